"""`castline render`"""

from pathlib import Path
from typing import Annotated

import typer

from castline.cli.options import AnalysisArgument, PlacementOption
from castline.cli.terminal import progress_bars


def register(app: typer.Typer) -> None:
    app.command()(render)


def render(
    analysis: AnalysisArgument,
    file: Annotated[
        Path, typer.Argument(metavar="OUT.mp4", help="The video to write: .mp4, .mkv or .mov.")
    ],
    placement: PlacementOption = None,
    boxes: Annotated[bool, typer.Option(help="Box and name whoever is speaking.")] = True,
) -> None:
    """Copy the video with names, boxes and captions burnt in."""
    from castline.analysis import load

    with progress_bars() as progress:
        written = load(analysis).render(
            file, progress, placement=placement or "speaker", boxes=boxes
        )
    print(written)
