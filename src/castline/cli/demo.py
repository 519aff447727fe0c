"""`castline demo`"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from castline.cli.analyze import show_people
from castline.cli.options import ModelSetOption, ModelsOption, output_option
from castline.cli.review import has_browser, open_library, show
from castline.cli.terminal import progress_bars


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
    output: Annotated[Path, output_option("DIR", "The folder to write.")] = Path("castline-demo"),
    open_page: Annotated[
        bool | None,
        typer.Option(
            "--open/--no-open",
            help="Then show the demo in the review page, until Ctrl+C.  "
            "[default: if typed at a prompt, on a machine with a browser]",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Make a short synthetic video, analyse it, render it and open it."""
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
    if open_page is None:
        open_page = was_typed() and has_browser()
    if not open_page:
        print(f"Review:   castline review {output}")
    else:
        print()
        library = open_library(output, cast, models=models, model_set=model_set)
        show(library, analysis.path.resolve(), port=None, open_browser=True)


def was_typed() -> bool:
    """Whether someone ran this at a prompt. A script must not be left waiting for Ctrl+C.

    A script inherits its terminal, but only a command that was typed leads the foreground job.
    """
    if sys.platform != "win32" and not os.environ.get("CI"):
        with suppress(OSError, ValueError):
            return sys.stdin.isatty() and os.tcgetpgrp(sys.stdout.fileno()) == os.getpid()
    return False
