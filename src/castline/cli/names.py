"""`castline names`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli.options import JsonOption
from castline.cli.terminal import show_table

if TYPE_CHECKING:
    from castline.result import FoundName

MAX_QUOTE_CHARACTERS = 70


def register(app: typer.Typer) -> None:
    app.command()(names)


def names(
    source: Annotated[
        Path,
        typer.Argument(metavar="SOURCE", help="An analysis, or a transcript with speaker labels."),
    ],
    as_json: JsonOption = False,
    forget: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Forget this person in every analysis under SOURCE."),
    ] = None,
) -> None:
    """List the names that a recording shows or says, with their evidence."""
    if forget is not None:
        from castline.cast.forget import forget_person

        print("\n".join(f"Forgotten in {place}" for place in forget_person(forget, None, [source])))
        return
    found = _found_in(source)
    if as_json:
        print(json.dumps([asdict(name) for name in found], ensure_ascii=False, indent=1))
    elif found:
        show_table(["Person", "Name", "Role", "Confidence", "", "At", "Evidence"], map(_row, found))
    else:
        print("No names were found.")


def _found_in(source: Path) -> "tuple[FoundName, ...]":
    analysed = source.with_name(f"{source.name}.castline") if source.is_file() else source
    if analysed.is_dir():
        from castline.analysis import load

        return load(analysed).names
    from castline.names.transcript import find_names

    return find_names(source)


def _row(name: "FoundName") -> list[str]:
    from textwrap import shorten

    from castline.timecode import clock

    best = name.evidence[0]
    quote = shorten(best.text, MAX_QUOTE_CHARACTERS, placeholder=" ...")
    return [
        name.person or "(not heard)",
        name.name,
        name.role,
        f"{name.confidence:.0%}",
        "applied" if name.applied else "offered",
        clock(int(best.start)),
        f"on screen: {quote}" if best.box else f'"{quote}"',
    ]
