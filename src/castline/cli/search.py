"""`castline search`"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli.options import JsonOption
from castline.cli.terminal import progress_bars, show_table

if TYPE_CHECKING:
    from castline.search.query import Moment


def register(app: typer.Typer) -> None:
    app.command()(search)


def search(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A folder with analyses anywhere under it.")
    ],
    query: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY", help="Words, said or shown: word, word* or '\"a phrase\"'."
        ),
    ] = None,
    speaker: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Said by this person. Repeatable.")
    ] = None,
    on_screen: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="With this person in view. Repeatable.")
    ] = None,
    talking_with: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="NAME", help="Said in an exchange with this person. Repeatable."
        ),
    ] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", min=0, help="The most moments to give; 0 gives all.")
    ] = 100,
    as_json: JsonOption = False,
    reel: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Cut the moments into one video.")
    ] = None,
) -> None:
    """Find moments by their words, their speaker or who is in view."""
    from castline.search.query import find

    with progress_bars() as progress:
        moments = find(
            folder,
            " ".join(query or ()),
            speaker=speaker,
            on_screen=on_screen,
            talking_with=talking_with,
            limit=limit or None,
            progress=progress,
        )
    if as_json:
        for moment in moments:
            print(json.dumps(vars(moment), default=str, ensure_ascii=False))
    elif moments:
        show_table(["File", "From", "To", "Speaker", "Words"], map(_row, moments))
    if not moments:
        print("Nothing was found.", file=sys.stderr)
    elif len(moments) == limit:
        print(f"These are the first {limit}. For all of them, add --limit 0.", file=sys.stderr)
    if reel:
        from castline.search.reel import cut_reel

        with progress_bars() as progress:
            cut_reel(moments, reel, progress)
        print(f"Saved the reel as {reel}", file=sys.stderr)


def _row(moment: "Moment") -> list[str]:
    from castline.timecode import stamp

    here = Path.cwd()
    video = moment.video.relative_to(here) if moment.video.is_relative_to(here) else moment.video
    seen = f"(on screen: {', '.join(moment.on_screen)})" if moment.on_screen else ""
    start, end = (stamp(time, 1, hour_digits=1) for time in (moment.start, moment.end))
    who = "(text on screen)" if moment.written else moment.speaker or ""
    return [str(video), start, end, who, moment.text or seen]
