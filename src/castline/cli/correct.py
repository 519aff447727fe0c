"""The commands that correct an analysis, from `castline rename` to `undo`, and `queue`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli.batch import follow_in_archive
from castline.cli.options import AnalysisArgument, NameArgument
from castline.cli.terminal import show_table
from castline.errors import InputError
from castline.timecode import parse_seconds

if TYPE_CHECKING:
    from castline.analysis import Analysis
    from castline.corrections.changes import Outcome
    from castline.result import Word

# A transcript gives the time of a paragraph, which its last words are well after.
NEAR_SECONDS = 90
WHEN_HELP = "A moment inside a turn (83.5 or 1:23.5), or a span (1:20-1:25)."
When = Annotated[str, typer.Argument(metavar="WHEN", help=WHEN_HELP)]


def register(app: typer.Typer) -> None:
    for command in (rename, merge, split, reassign, move, reword, replace, undo, redo, queue):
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
    words: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Only these words, where they are said nearest WHEN."),
    ] = None,
) -> None:
    """Give a turn, a face or some words to another person. Like turns and faces follow."""
    if face and words:
        raise InputError("Give either --face or --words.")
    if nobody == (name is not None):
        raise InputError("Give either a NAME or --nobody.")
    if words is not None:
        opened = _load(analysis)
        _show(opened.reassign_words(_phrase(opened, words, parse_seconds(when)), name))
    elif face is None:
        _show(_load(analysis).reassign(_speech(when), name))
    elif point := re.fullmatch(r"(\d*\.?\d+), ?(\d*\.?\d+)", face):
        _show(
            _load(analysis).reassign_face(
                parse_seconds(when), (float(point[1]), float(point[2])), name
            )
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
    _show(_load(analysis).move(parse_seconds(when), *edges))


def reword(
    analysis: AnalysisArgument,
    when: Annotated[str, typer.Argument(metavar="WHEN", help="A moment when it is shown.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help='The new words; "" removes it.')],
) -> None:
    """Fix a caption's words."""
    _show(_load(analysis).reword(parse_seconds(when), text))


def replace(
    analysis: AnalysisArgument,
    old: Annotated[str, typer.Argument(metavar="OLD", help="A whole word or a phrase.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help='What takes its place; "" removes it.')],
    match_case: Annotated[bool, typer.Option("--match-case", help="Capitals must agree.")] = False,
) -> None:
    """Fix a word everywhere that it is said."""
    _show(_load(analysis).replace(old, new, match_case))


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


def _phrase(analysis: "Analysis", text: str, time: float) -> "tuple[Word, ...]":
    def distance(words: "tuple[Word, ...]") -> float:
        return max(words[0].start - time, time - words[-1].end)

    nearest = min(analysis.find(text), key=distance, default=None)
    if nearest is None or distance(nearest) > NEAR_SECONDS:
        raise InputError(f"Nobody says {text!r} near {time:g} s. Check the words and the time.")
    return nearest


def _speech(text: str) -> float | tuple[float, float]:
    start, _, end = text.partition("-")
    return (parse_seconds(start), parse_seconds(end)) if start and end else parse_seconds(text)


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
