"""`castline demo`"""

from pathlib import Path
from typing import Annotated

import typer

from castline.cli.analyze import show_people
from castline.cli.options import ModelSetOption, ModelsOption, output_option
from castline.cli.review import open_library, show
from castline.cli.terminal import progress_bars


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
    output: Annotated[Path, output_option("DIR", "The folder to write.")] = Path("castline-demo"),
    open_page: Annotated[
        bool, typer.Option("--open", help="Then open the demo in the browser, until Ctrl+C.")
    ] = False,
) -> None:
    """Make a short synthetic video, analyse it and render it."""
    from castline.api import analyze
    from castline.demo.film import make_demo

    with progress_bars() as progress:
        video, cast = make_demo(output, models, progress)
        analysis = analyze(
            video,
            cast,
            subtitles=video.with_suffix(".srt"),
            progress=progress,
            models=models,
            model_set=model_set,
        )
        rendered = analysis.render(output / "demo-named.mp4", progress)
    print("The video is synthetic: still portraits with moving mouths, and computer voices.")
    print("Its cast has one photo of each face. The narrator is not in the cast.\n")
    show_people(analysis)
    print(f"\nVideo:    {video}\nCast:     {cast}\nAnalysis: {analysis.path}\nWatch:    {rendered}")
    if open_page:
        print()
        library = open_library(output, cast, models=models, model_set=model_set)
        show(library, analysis.path.resolve(), port=None, open_browser=True)
