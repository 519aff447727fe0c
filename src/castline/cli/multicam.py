"""`castline multicam`"""

from pathlib import Path
from typing import Annotated

import typer

from castline.cli.options import (
    CastOption,
    CoresOption,
    DeviceOption,
    ModelSetOption,
    ModelsOption,
    output_option,
)
from castline.cli.terminal import progress_bars, show_table
from castline.timecode import clock


def register(app: typer.Typer) -> None:
    app.command()(multicam)


def multicam(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="VIDEO...",
            help="Each camera's video or analysis. The first, or a sound file, gives the sound.",
        ),
    ],
    output: Annotated[
        Path,
        output_option("FILE", "A video: .mp4 .mkv .mov. A timeline: .fcpxml .xml. A list: .csv."),
    ],
    min_shot: Annotated[float, typer.Option(metavar="SECONDS", help="The shortest shot.")] = 2.0,
    offset: Annotated[
        list[float] | None,
        typer.Option(
            metavar="SECONDS",
            help="When an input begins. Once an input.  [default: by its sound]",
        ),
    ] = None,
    cast: CastOption = None,
    cores: CoresOption = None,
    device: DeviceOption = "cpu",
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
) -> None:
    """Align the cameras of one conversation, and cut to whoever speaks."""
    from castline.group import multicam

    with progress_bars() as progress:
        cut = multicam.multicam(
            inputs,
            output,
            cast=cast,
            min_shot=min_shot,
            offsets=offset,
            progress=progress,
            cores=cores,
            device=device,
            models=models,
            model_set=model_set,
        )
    rows = []
    for camera in cut.cameras:
        shots = [
            shot.end - shot.start for shot in cut.timeline.shots if shot.footage == camera.footage
        ]
        start = f"{camera.start - cut.timeline.start:.2f} s"
        rows.append(
            [camera.name, start, str(len(shots)), clock(sum(shots)), ", ".join(camera.people)]
        )
    show_table(["Camera", "Begins", "Shots", "On screen", "Shows"], rows)
    print(f"\nSaved {output}")
