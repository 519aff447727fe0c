"""Asking the index for moments."""

import logging
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from castline.errors import InputError
from castline.progress import Progress, silent
from castline.search.index import BLOCK, entry_of, open_index
from castline.search.terms import folded, name_term, word_conditions
from castline.tables.labels import plain

log = logging.getLogger("castline")

LIMIT = 100
MAX_QUERY_CHARACTERS = 1000
NAMES_SHOWN = 8
_ANY_WORDS = "SELECT 1 FROM moments WHERE text != '' LIMIT 1"

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class Moment:
    """A sentence, a turn that has no words, a line of text on screen, or people in view."""

    analysis: Path
    video: Path
    """Where the video was when it was analysed."""
    start: float
    end: float
    speaker: str | None
    text: str
    on_screen: tuple[str, ...]
    talking_with: tuple[str, ...]
    written: bool = False
    """Whether the text was read on screen, and not said."""


def find(
    folder: str | Path,
    words: str = "",
    *,
    speaker: Names = None,
    on_screen: Names = None,
    talking_with: Names = None,
    limit: int | None = LIMIT,
    among: Sequence[Path] | None = None,
    progress: Progress = silent,
) -> list[Moment]:
    """The moments, in the analyses under a folder, that meet every condition.

    A name is matched whole, or else by any of its words, in any letter case.

    Args:
        folder: A folder with analyses anywhere under it.
        words: All must be said, or shown on screen.
            A word matches its other forms, as "movies" does "movie"; words
            "in quotes" match exactly and in order; and `word*` takes any ending.
        speaker: One of these people says them.
        on_screen: All of these people are seen.
        talking_with: One of these people speaks just before or after.
        limit: The most moments to give; None gives them all.
        among: The only analyses under the folder to read; by default all.
        progress: Called while the index is brought up to date.
    """
    speakers, seen, partners = map(_listed, (speaker, on_screen, talking_with))
    if len(words) > MAX_QUERY_CHARACTERS:
        raise InputError(f"The query is over {MAX_QUERY_CHARACTERS} characters. Shorten it.")
    if limit is not None and limit < 1:
        raise InputError(f"The limit is {limit}. Give 1 or more.")
    if words.strip() and not word_conditions(words):
        raise InputError(f"{words!r} holds no letters or digits to look for. Give a word.")
    spoken = bool(words.strip() or speakers or partners)
    if not (spoken or seen):
        raise InputError("There is nothing to look for. Give words, or a person.")

    with open_index(Path(folder), progress, among) as index:
        languages = index.execute("SELECT DISTINCT language FROM analyses")
        conditions = word_conditions(words, [language for (language,) in languages])
        known = [name for (name,) in index.execute("SELECT DISTINCT name FROM names")]
        wanted = [("speaker", speakers), ("partners", partners), *(("seen", [n]) for n in seen)]
        for column, names in wanted:
            if names:
                if not (matched := [name for typed in names for name in _matching(typed, known)]):
                    return []
                conditions.append(f"{column}: ({' OR '.join(map(name_term, matched))})")
        if not spoken:
            conditions.append("kind: seen")
        moments = _moments(index, Path(folder), " AND ".join(conditions), limit)
        if not moments and words.strip() and not index.execute(_ANY_WORDS).fetchone():
            log.warning("These analyses hold no words. Analyse with --subtitles or --transcribe.")
    if not moments and folded(words.strip()) in map(folded, known):
        log.warning("Nobody says %r. For what that person says, use --speaker.", words)
    return sorted(moments, key=lambda moment: (str(moment.analysis), moment.start))


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _matching(typed: str, known: list[str]) -> list[str]:
    key, keys = plain(folded(typed)), {name: plain(folded(name)) for name in known}
    found = [name for name in known if keys[name] == key]
    found = found or [name for name in known if f" {key} " in f" {keys[name]} "]
    if not found:
        alike = sorted(known, key=lambda name: -SequenceMatcher(None, key, keys[name]).ratio())
        some = ", ".join(alike[:NAMES_SHOWN]) + ", ..." * (len(known) > NAMES_SHOWN)
        log.warning("Nobody in these analyses is called %s. They have: %s", typed, some or "nobody")
    return found


def _moments(
    index: sqlite3.Connection, folder: Path, match: str, limit: int | None
) -> list[Moment]:
    rows = index.execute(
        "SELECT moments.* FROM terms CROSS JOIN moments ON moments.id = terms.rowid "
        "WHERE terms MATCH ? ORDER BY terms.rowid",
        (match,),
    )
    moments: list[Moment] = []
    current, analysis, video = None, folder, folder
    for row in rows:
        entry, number = entry_of(row[1:]), row[0] // BLOCK
        if number == current and entry.kind == "seen" and moments[-1].end == entry.start:
            throughout = tuple(name for name in moments[-1].on_screen if name in entry.seen)
            moments[-1] = replace(moments[-1], end=entry.end, on_screen=throughout)
            continue
        if len(moments) == limit:
            break
        if number != current:
            paths = index.execute("SELECT path, video FROM analyses WHERE id = ?", (number,))
            relative, video = (Path(os.fsdecode(path)) for path in paths.fetchone())
            current, analysis = number, folder / relative
        moments.append(Moment(analysis, video, *entry[:6], entry.kind == "shown"))
    rows.close()
    return moments
