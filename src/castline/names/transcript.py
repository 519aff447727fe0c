"""Names for the speakers of a labelled transcript, with no recording."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from castline.errors import InputError
from castline.names.assign import assign
from castline.names.labels import POSSIBLE, read_label
from castline.names.spoken import spoken_names
from castline.result import Caption, FoundName, Passage, Person, Words
from castline.tables.delimited import parse_table
from castline.tables.text import read_text
from castline.words.limits import check_words
from castline.words.meetings import docx_text
from castline.words.subtitles import read_words
from castline.words.tags import find_parts
from castline.words.transcripts import COLUMNS

# Another tool's label inside the text, such as "[SPEAKER_00]:" or "Speaker B:".
_ANONYMOUS = re.compile(
    r"[\s>*-]*\[?((?:speaker|spkr?|s|guest|person)[ _]?(?:\d+|(?<=[ _])[a-z])|[a-z](?=:))"
    r"(?:\]:?|:)\**\s*",
    re.IGNORECASE,
)
_ANY_LABEL = re.compile(r"[\s*]*\[?([^\s:\[*][^:\]*]{0,39})\]?:\**(?:\s+|$)")

Row = tuple[str, str]
"""A speaker's label, and what they say."""


class _Said(msgspec.Struct):
    speaker: str
    text: str


def find_names(transcript: str | Path) -> tuple[FoundName, ...]:
    """The names that the words of a transcript give to its speakers.

    Args:
        transcript: A file with speaker labels, such as whisperX's JSON, subtitles, a table, or
            text whose lines open with a label and a colon.

    Returns:
        Each speaker's names, the likeliest first. `person` is the speaker's label.
    """
    captions = list(_labelled(_read(transcript)))
    people = list(dict.fromkeys(caption.person.name for caption in captions if caption.person))
    if not people:
        raise InputError(
            f"{transcript} does not say who speaks. Give a transcript with speaker labels, or "
            "analyse the recording with --subtitles."
        )
    named = [p for p in people if (label := read_label(p)) and label.likeness >= POSSIBLE]
    return assign(spoken_names(captions), people, named)


def _read(path: str | Path) -> Words:
    """Captions need times, but names do not: a transcript with none is read too."""
    try:
        return read_words(path)
    except InputError:
        text = docx_text(path) if zipfile.is_zipfile(path) else read_text(path)
        read = _UNTIMED.get(Path(path).suffix.lower())
        if not (rows := read(text, Path(path)) if read else []):
            raise
    words = Words(tuple(Passage(0.0, 0.0, said, tag) for tag, said in rows))
    check_words(path, words)
    return words


def _untimed_lines(text: str, path: Path) -> list[Row]:
    """A label holds until the next one, so it may stand on a line of its own."""
    rows, tag = [], ""
    for line in text.splitlines():
        if label := _ANY_LABEL.match(line):
            tag, line = label[1].strip(), line[label.end() :]
        rows += [(tag, line)] if line.strip() else []
    return rows if tag else []


def _untimed_table(text: str, path: Path) -> list[Row]:
    table = parse_table(io.StringIO(text), path, COLUMNS)
    if "start" in table or "speaker" not in table or "text" not in table:
        return []
    return list(zip(table.labels("speaker").tolist(), table.cells["text"].tolist(), strict=True))


def _untimed_json(text: str, path: Path) -> list[Row]:
    try:
        return [(row.speaker, row.text) for row in msgspec.json.decode(text, type=list[_Said])]
    except (msgspec.DecodeError, RecursionError):
        return []


_UNTIMED = {
    **dict.fromkeys((".txt", ".md", ".docx"), _untimed_lines),
    **dict.fromkeys((".csv", ".tsv"), _untimed_table),
    ".json": _untimed_json,
}


def _labelled(words: Words) -> Iterator[Caption]:
    """A label inside the text holds until the next one."""
    carried = ""
    for passage, parts in zip(words.passages, find_parts(words, ()), strict=True):
        for part in parts:
            text, label = passage.text[part.words_from : part.last], passage.tag or part.name
            if inside := _ANONYMOUS.match(passage.text, part.first, part.last):
                text, label = passage.text[inside.end() : part.last], label or inside[1]
            is_new = part.words_from > part.first
            carried = "" if passage.tag else label or ("" if is_new else carried)
            label = label or carried
            yield Caption(passage.start, passage.end, text, Person(label) if label else None)
