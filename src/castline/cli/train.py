"""`castline train`"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli.options import output_option
from castline.cli.terminal import progress_bars, show_table

if TYPE_CHECKING:
    from castline.papers.hu2015.experiments import Score


def register(app: typer.Typer) -> None:
    app.command()(train)


def train(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT",
            help="Reviewed analyses, or videos with a .faces.csv and an .rttm beside them.",
        ),
    ],
    output: Annotated[Path, output_option("MODEL.onnx", "The model to write.")],
    person: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Learn only the people named so. Repeatable."),
    ] = None,
    test: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="INPUT", help="Run the experiments of Hu et al. (2015) on this. Repeatable."
        ),
    ] = None,
    epochs: Annotated[int, typer.Option(metavar="N", min=1, help="Passes over the faces.")] = 12,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**32, help="One seed gives one model.")
    ] = 0,
) -> None:
    """Train a model of one cast, for `analyze --cast-model`."""
    from castline.train import run

    with progress_bars() as progress:
        training = run.train(
            inputs,
            output,
            people=person or (),
            test=test or (),
            epochs=epochs,
            seed=seed,
            progress=progress,
        )
    rows = [[name, *map(str, counts)] for name, counts in training.samples.items()]
    show_table(["Person", "Faces", "Sounds"], rows)
    if training.report:
        print()
        show_scores(training.scores)
        print(f"\nFigures and confusion matrices are in {training.report}")
    print(f"\nSaved in {output}")


def show_scores(scores: Iterable["Score"]) -> None:
    from castline.papers.hu2015.experiments import PAPER

    rows = []
    for score in scores:
        figures = (score.accuracy, score.balanced, score.crowded, PAPER.get(score.method))
        cells = ["" if figure is None else f"{figure:.1f}" for figure in figures]
        rows.append([score.experiment, score.method, str(score.count), *cells])
    show_table(["Experiment", "Method", "Cases", "Right", "Balanced", "Crowded", "Paper"], rows)
