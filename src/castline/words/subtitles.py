"""Reading a subtitle file or a transcript, whichever format its content shows."""

import logging
import re
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from castline.errors import InputError
from castline.result import Passage, Words
from castline.tables.text import read_text
from castline.words.limits import check_passage, check_words
from castline.words.markup import ass_passages, tagged_passages
from castline.words.meetings import (
    docx_text,
    name_line_passages,
    stamped_passages,
    with_display_names,
)
from castline.words.passages import whole_sentences
from castline.words.rolling import Cue, unrolled
from castline.words.transcripts import json_passages, table_passages

log = logging.getLogger("castline")

FORMATS = "SRT, WebVTT, ASS, Whisper's JSON, a meeting's transcript with its times, or a table"
# Machine translation puts spaces after the colons, and word processors restyle the arrow.
_STAMP = r"(?:(\d{1,9}): ?)?(\d{1,2}): ?(\d{1,2})(?:[.,:] ?(\d{1,3})\d{0,3})?(?!\d)"
_ARROW = r"(?:[-\u2010-\u2014]{1,3} ?(?:>|&gt;)|\u2192)"
_INDENT = r"[\s\u200e\u200f\u202a-\u202e]*+"
_TIMING = re.compile(rf"{_INDENT}{_STAMP}\s*{_ARROW}\s*{_STAMP}(?!:\d)")
_SBV_TIMING = re.compile(rf"\s*+(?=\d+:\d\d:\d\d\.\d{{3}},){_STAMP},{_STAMP}[ \t]*$", re.MULTILINE)
_NEARLY_TIMING = re.compile(
    rf"{_INDENT}(-?\d+:\d.*-->|\d+:\d\d:\d\d[.,]\d+\W+\d+:\d\d:|\S+ --> \d+:\d)"
)
_WEBVTT_BLOCK = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_ASS_EVENTS = re.compile(r"^[ \t]*+\[Events\]\s*+(Format:|Dialogue:|Comment:|;|\Z)", re.M | re.I)
_ASS_FIELDS = "layer,start,end,style,name,marginl,marginr,marginv,effect,text"


def read_words(path: str | Path) -> Words:
    """The words of a subtitle file or a transcript, in any of the formats that castline reads."""
    text = docx_text(path) if zipfile.is_zipfile(path) else read_text(path)
    return checked_words(*_read(text, path), path, str(Path(path).resolve()))


def checked_words(passages: list[Passage], segments: bool, name: str | Path, origin: str) -> Words:
    """`name` is what messages call the transcript."""
    if not passages:
        log.warning("%s holds no words, so there will be no captions.", name)
    passages = sorted(with_display_names(passages), key=lambda passage: passage.start)
    words = Words(tuple(passages), origin, segments)
    check_words(name, words)
    return words


def _read(text: str, path: str | Path) -> tuple[list[Passage], bool]:
    """The passages, and whether they are a transcript's, still to be cut into captions."""
    if re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', text):
        return json_passages(text, path), True
    if _ASS_EVENTS.search(text):
        # Typesetters repeat an event on several layers, for outlines and shadows.
        return list(dict.fromkeys(_ass(text, path))), False
    webvtt = bool(re.match(r"\s*WEBVTT", text, re.IGNORECASE))
    if (cues := list(_cues(text, path, webvtt))) or webvtt:
        if not webvtt and (named := name_line_passages(cues)):
            return named, True
        rolled = unrolled(cues, webvtt)
        passages = [p for cue in rolled or cues for p in tagged_passages(*cue, webvtt=webvtt)]
        return (whole_sentences(passages), True) if rolled else (passages, False)
    if (rows := table_passages(text, path)) is not None:
        return rows, True
    if stamped := stamped_passages(text, path):
        return stamped, True
    raise InputError(f"{path} holds no timed words. Give {FORMATS}.")


def _cues(text: str, path: str | Path, webvtt: bool) -> Iterator[Cue]:
    """SubRip's, WebVTT's and SBV's. pysubs2 would drop the voices, and text in brackets."""
    lines = text.split("\n")
    pattern = _TIMING if "-->" in text or not _SBV_TIMING.match(text) else _SBV_TIMING
    timings = {n: found for n, line in enumerate(lines) if (found := pattern.match(line))}
    if not timings and "-->" not in text:
        return
    for n, line in enumerate(lines):
        if n not in timings and _NEARLY_TIMING.match(line):
            raise InputError(
                f"{path}, line {n + 1}: {line.strip()[:60]!r} is not a pair of times. "
                "Write them as 00:01:02.345 --> 00:01:04.000."
            )
    stamps = [found.groups()[at : at + 4] for found in timings.values() for at in (0, 4)]
    times = iter([_seconds(*stamp) for stamp in _padded(stamps)])
    for n, following in pairwise([*timings, len(lines)]):
        body = [line.strip() for line in lines[n + 1 : following]]
        said = "\n".join((_webvtt_body if webvtt else _subrip_body)(body, following < len(lines)))
        start, end = next(times), next(times)
        check_passage(f"{path}, line {n + 1}", start, end, said)
        yield start, max(start, end), said


def _padded(stamps: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Older Teams files pad no field with zeros, so their 0:0:10.90 is 10.090 s."""
    fractions = [fraction for *_, fraction in stamps if fraction]
    if (
        any(hours and len(minutes + seconds) < 4 for hours, minutes, seconds, _ in stamps)
        and any(len(fraction) == 3 for fraction in fractions)
        and all(fraction == str(int(fraction)) for fraction in fractions)
    ):
        return [(*whole, (fraction or "").zfill(3)) for *whole, fraction in stamps]
    return stamps


def _subrip_body(lines: list[str], followed: bool) -> list[str]:
    """The last line before a pair of times is the next caption's number, if it is a number."""
    filled = [line for line in lines if line]
    # Alone and just under the times, with an empty line after, a number is what was said.
    said = len(filled) == 1 and lines[0] and not lines[-1]
    return filled[:-1] if followed and filled and filled[-1].isdigit() and not said else filled


def _webvtt_body(lines: list[str], followed: bool) -> list[str]:
    """Without the notes that follow a caption, or the next caption's identifier."""
    blocks = "\n".join(["", *lines]).split("\n\n")
    if followed and len(blocks) > 1 and lines[-1]:
        blocks.pop()
    return blocks[:1] + [block for block in blocks[1:] if not _WEBVTT_BLOCK.match(block.strip())]


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return float(f"{whole}.{fraction or 0}")


def _ass(text: str, path: str | Path) -> Iterator[Passage]:
    """pysubs2 ignores the Format line, and passes over a line that is cut short."""
    names, slanted = _ASS_FIELDS.split(","), set[str]()
    for number, line in enumerate(text.split("\n"), 1):
        kind, _, rest = (part.strip() for part in line.partition(":"))
        if (kind := kind.lower()) == "format":
            names = [name.strip() for name in rest.lower().replace("actor", "name").split(",")]
        elif line.strip().lower() == "[events]":
            names = _ASS_FIELDS.split(",")
        elif kind in ("style", "dialogue"):
            fields = dict(zip(names, map(str.strip, rest.split(",", len(names) - 1)), strict=False))
            if kind == "dialogue":
                yield from _event(fields, slanted, f"{path}, line {number}")
            elif fields.get("italic", "0") != "0":
                slanted.add(fields.get("name", ""))


def _event(fields: dict[str, str], slanted: set[str], where: str) -> list[Passage]:
    if "text" not in fields:
        raise InputError(f"{where} has too few fields. Give each one that the Format line names.")
    times = []
    for stamp in (fields.get("start", ""), fields.get("end", "")):
        if not (found := re.fullmatch(f"-?{_STAMP}", stamp)):
            raise InputError(f"{where}: {stamp[:40]!r} is not a time. Write it as 0:01:02.34.")
        times.append(0.0 if stamp.startswith("-") else _seconds(*found.groups()))
    start, end, italic = times[0], max(times), fields.get("style") in slanted
    passages = ass_passages(start, end, fields["text"], fields.get("name", ""), italic)
    # A drawing may be far longer than any words.
    check_passage(where, start, end, "".join(passage.text for passage in passages))
    return passages
