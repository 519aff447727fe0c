"""`castline group`"""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from castline.cli.group_inputs import (
    CamerasOption,
    FlipOption,
    HeadsArgument,
    Inputs,
    OffsetsOption,
    SensorsOption,
    TruthOption,
    UnwrapOption,
)
from castline.cli.options import MICROPHONES, MicrophonesOption, output_option
from castline.cli.terminal import progress_bars, show_table
from castline.errors import InputError
from castline.timecode import clock


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Find who speaks in a group, from head and sound directions.",
        no_args_is_help=True,
    )
    for command in (identify, train, study, locate):
        group.command()(command)
    app.add_typer(group, name="group")


def identify(
    heads: HeadsArgument,
    output: Annotated[
        Path | None,
        output_option("TURNS.rttm", "The file to write.  [default: standard output]"),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A model from `group train`.  [default: the shipped one]"
        ),
    ] = None,
    look_ahead: Annotated[bool, typer.Option(help="Let later frames decide earlier ones.")] = True,
    heads_only: Annotated[
        bool, typer.Option("--heads-only", help="Ignore what analyses made of voices and lips.")
    ] = False,
    directions: SensorsOption = None,
    microphones: MicrophonesOption = None,
    cameras: CamerasOption = None,
    offsets: OffsetsOption = None,
) -> None:
    """Find the turns. The shipped model needs no training on the group."""
    from castline import group as groups
    from castline.export.rttm import rttm_lines
    from castline.store.outputs import write_output

    inputs = Inputs(heads, directions, microphones, cameras, offsets)
    if output:
        inputs.check_output(output, model)
    trained = groups.load_model(model) if model else None
    group = inputs.read()
    if heads_only:
        group = replace(group, belief=group.belief * math.nan)
    turns = trained.identify(group, look_ahead) if trained else groups.identify(group, look_ahead)
    if output is None:
        print(rttm_lines(group.name, turns), end="")
        return
    write_output(output, rttm_lines(group.name, turns))
    talk = {name: [t.duration for t in turns if t.person.name == name] for name in group.people}
    rows = [(name, clock(sum(own)), str(len(own))) for name, own in talk.items()]
    show_table(("Person", "Talk time", "Turns"), rows)
    print(f"\nSaved in {output}")


def train(
    heads: HeadsArgument,
    output: Annotated[Path, output_option("MODEL.npz", "The model to write.")],
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="nearest, forest, linear, rbf, linear-detectors or rbf-detectors."
        ),
    ] = "rbf",
    truth: TruthOption = None,
    flip: FlipOption = None,
    unwrap: UnwrapOption = True,
    directions: SensorsOption = None,
    microphones: MicrophonesOption = None,
    cameras: CamerasOption = None,
    offsets: OffsetsOption = None,
) -> None:
    """Train the 2017 paper's method on one group in its seats."""
    from castline import group as groups
    from castline.papers.ienaga2017 import fitting  # noqa: F401 (A missing extra is told before the reading.)

    inputs = Inputs(heads, directions, microphones, cameras, offsets, truth)
    inputs.check_output(output)
    group = inputs.read()
    groups.train(group, method, flip or (), unwrap).save(output)
    frames = (group.speaker >= 0).sum()
    print(f"Trained {method} on {frames} frames of {', '.join(group.people)}. Saved in {output}")


def study(
    heads: HeadsArgument,
    output: Annotated[Path, output_option("DIR", "The folder to write.")],
    truth: TruthOption = None,
    flip: FlipOption = None,
    unwrap: UnwrapOption = False,
    directions: SensorsOption = None,
    sectors: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help="A sensor's people, by rising angle. Once a sensor.  [default: from the labels]",
        ),
    ] = None,
    microphones: MicrophonesOption = None,
    cameras: CamerasOption = None,
    offsets: OffsetsOption = None,
) -> None:
    """Make the 2017 paper's tables and figures for a labelled group."""
    from castline.papers.ienaga2017.figures import FILES, save_study
    from castline.papers.ienaga2017.study import run_study

    if output.is_file():
        raise InputError(f"{output} is a file. Give the name of a folder to write.")
    inputs = Inputs(heads, directions, microphones, cameras, offsets, truth)
    for name in FILES:
        inputs.check_output(output / name)
    group = inputs.read().flipped(flip or ())
    with progress_bars() as progress:
        found = run_study(group, [names.split(",") for names in sectors or ()], unwrap, progress)
    save_study(found, output)
    for title, table in found.tables.items():
        print(f"{title} (%)")
        rows = [
            (row, *("-" if cell is None else f"{cell:.1f}" for cell in cells.values()))
            for row, cells in table.items()
        ]
        show_table(("", *next(iter(table.values()))), rows)
        print()
    print(f"{found.frames} frames with one speaker. Saved in {output}")


def locate(
    recording: Annotated[
        Path, typer.Argument(metavar="RECORDING", help="The raw channels of a microphone array.")
    ],
    microphones: Annotated[str, MICROPHONES],
    output: Annotated[
        Path | None,
        output_option("LOG.csv", "The file to write, with ten directions a second."),
    ] = None,
) -> None:
    """Find where a recording's sound comes from."""
    from castline.perceive.directions import survey
    from castline.store.outputs import check_output, write_output

    if output:
        check_output(output, [recording, microphones])
    found, overall = survey(recording, microphones)
    if not found.confidence.any():
        raise InputError(f"{recording} is silent or too short. Check that the array was recording.")
    print(f"Most of the sound comes from {overall:.0f} degrees.")
    if output:
        rows = zip(found.time, found.degrees, found.confidence, strict=True)
        lines = (f"{time:.3f},{degrees:.0f},{sure:.4f}\n" for time, degrees, sure in rows)
        write_output(output, "time,degrees,confidence\n" + "".join(lines))
        print(f"Saved in {output}")
