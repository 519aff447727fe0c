"""`castline rename`, `merge`, `split`, `reassign`, `move`, `reword`, `undo`, `redo` and `queue`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli.batch import follow_in_archive
from castline.cli.options import AnalysisArgument, NameArgument
from castline.cli.terminal import show_table
from castline.errors import InputError

if TYPE_CHECKING:
    from castline.analysis import Analysis
    from castline.corrections.changes import Outcome

WHEN_HELP = "A moment inside a turn (83.5 or 1:23.5), or a span (1:20-1:25)."
When = Annotated[str, typer.Argument(metavar="WHEN", help=WHEN_HELP)]


def register(app: typer.Typer) -> None:
    for command in (rename, merge, split, reassign, move, reword, undo, redo, queue):
        app.command()(command)


def rename(
    analysis: AnalysisArgument,
    old: Annotated[str, typer.Argument(metavar="OLD", help='Their name now, such as "Speaker 2".')],
    new: Annotated[
        str, typer.Argument(metavar="NEW", help='Their new name; "" gives them a number.')
    ],
) -> None:
    """Give a person a name."""
    _show(_load(analysis).rename(old, new or None))
    follow_in_archive(analysis)


def merge(
    analysis: AnalysisArgument,
    name: NameArgument,
    into: Annotated[str, typer.Argument(metavar="INTO", help="Whose name is kept.")],
) -> None:
    """Make two people one."""
    _show(_load(analysis).merge(name, into))
    follow_in_archive(analysis)


def split(
    analysis: AnalysisArgument,
    when: Annotated[list[str], typer.Argument(metavar="WHEN", help=WHEN_HELP)],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The new person's name.  [default: a number]"),
    ] = None,
) -> None:
    """Make a new person of some turns. Those like them follow."""
    _show(_load(analysis).split([_speech(part) for part in when], name))


def reassign(
    analysis: AnalysisArgument,
    when: When,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Someone here, or a new name.")
    ] = None,
    nobody: Annotated[bool, typer.Option("--nobody", help="It is no person's.")] = False,
    face: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y", help="The face at this point (0..1 of the picture), not the turn."
        ),
    ] = None,
) -> None:
    """Give a turn or a face to another person. Those like it follow."""
    if nobody == (name is not None):
        raise InputError("Give either a NAME or --nobody.")
    if face is None:
        _show(_load(analysis).reassign(_speech(when), name))
    elif point := re.fullmatch(r"(\d*\.?\d+), ?(\d*\.?\d+)", face):
        _show(
            _load(analysis).reassign_face(_seconds(when), (float(point[1]), float(point[2])), name)
        )
    else:
        raise InputError(f"{face} is no point. Give fractions of the picture, such as 0.3,0.4.")


def move(
    analysis: AnalysisArgument,
    when: Annotated[str, typer.Argument(metavar="WHEN", help="A moment inside the turn.")],
    span: Annotated[str, typer.Argument(metavar="START-END", help="Its new edges.")],
) -> None:
    """Move a turn's edges."""
    edges = _speech(span)
    if not isinstance(edges, tuple):
        raise InputError(f"{span} is no span. Give a start and an end, such as 1:20-1:25.")
    _show(_load(analysis).move(_seconds(when), *edges))


def reword(
    analysis: AnalysisArgument,
    when: Annotated[str, typer.Argument(metavar="WHEN", help="A moment when it is shown.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help='The new words; "" removes it.')],
) -> None:
    """Fix a caption's words."""
    _show(_load(analysis).reword(_seconds(when), text))


def undo(analysis: AnalysisArgument) -> None:
    """Take back the last correction."""
    _show(_load(analysis).undo())
    follow_in_archive(analysis)


def redo(analysis: AnalysisArgument) -> None:
    """Make an undone correction again."""
    _show(_load(analysis).redo())
    follow_in_archive(analysis)


def queue(analysis: AnalysisArgument) -> None:
    """List the turns most worth checking."""
    rows = [
        [f"{d.start:.2f}-{d.end:.2f}", d.person or "nobody", d.reason]
        for d in _load(analysis).queue()
    ]
    show_table(["Seconds", "Person", "Why"], rows)


def _load(folder: Path) -> "Analysis":
    from castline.analysis import load

    return load(folder)


def _seconds(text: str) -> float:
    if not re.fullmatch(r"(\d{1,6}:){0,2}(\d{1,6}([.,]\d*)?|\.\d+)", text.strip()):
        raise InputError(f"{text} is no time. Give seconds such as 83.5, or 1:23.5.")
    parts = text.replace(",", ".").split(":")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts)))


def _speech(text: str) -> float | tuple[float, float]:
    start, _, end = text.partition("-")
    return (_seconds(start), _seconds(end)) if start and end else _seconds(text)


def _show(outcome: "Outcome") -> None:
    print(f"{outcome.summary}.")
    if outcome.faces:
        print(f"Other face tracks that changed person: {outcome.faces}.")
    if outcome.changes:
        print("This speech changed with it:")
        rows = [
            [f"{c.start:.2f}-{c.end:.2f}", c.was or "nobody", c.now or "nobody"]
            for c in outcome.changes
        ]
        show_table(["Seconds", "Was", "Now"], rows)
