"""Reading a subtitle file or a transcript, whichever format its content shows."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from castline.errors import InputError
from castline.result import Passage, Words
from castline.tables.text import read_text
from castline.words.limits import check_passage, check_words
from castline.words.markup import ass_passages, tagged_passages
from castline.words.transcripts import json_passages, table_passages

log = logging.getLogger("castline")

FORMATS = "SRT, WebVTT, ASS, Whisper's JSON, or a table of start, end and text"
# Machine translation puts spaces after the colons, and word processors restyle the arrow.
_STAMP = r"(?:(\d{1,9}): ?)?(\d{1,2}): ?(\d{1,2})(?:[.,:] ?(\d{1,3})\d{0,3})?(?!\d)"
_ARROW = r"(?:[-\u2010-\u2014]{1,3} ?(?:>|&gt;)|\u2192)"
_INDENT = r"[\s\u200e\u200f\u202a-\u202e]*+"
_TIMING = re.compile(rf"{_INDENT}{_STAMP}\s*{_ARROW}\s*{_STAMP}(?!:\d)")
_NEARLY_TIMING = re.compile(
    rf"{_INDENT}(-?\d+:\d.*-->|\d+:\d\d:\d\d[.,]\d+\W+\d+:\d\d:|\S+ --> \d+:\d)"
)
_WEBVTT_BLOCK = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_ASS_EVENTS = re.compile(r"^[ \t]*+\[Events\]\s*+(Format:|Dialogue:|Comment:|;|\Z)", re.M | re.I)
_ASS_FIELDS = "layer,start,end,style,name,marginl,marginr,marginv,effect,text"


def read_words(path: str | Path) -> Words:
    text, segments = read_text(path), False
    webvtt = bool(re.match(r"\s*WEBVTT", text, re.IGNORECASE))
    if re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', text):
        passages, segments = json_passages(text, path), True
    elif _ASS_EVENTS.search(text):
        # Typesetters repeat an event on several layers, for outlines and shadows.
        passages = list(dict.fromkeys(_ass(text, path)))
    elif (blocks := list(_blocks(text, path, webvtt))) or webvtt:
        passages = [p for block in blocks for p in tagged_passages(*block, webvtt=webvtt)]
    elif (rows := table_passages(text, path)) is not None:
        passages, segments = rows, True
    else:
        raise InputError(f"{path} holds no timed words. Give {FORMATS}.")
    if not passages:
        log.warning("%s holds no words, so there will be no captions.", path)
    passages.sort(key=lambda passage: passage.start)
    words = Words(tuple(passages), str(Path(path).resolve()), segments)
    check_words(path, words)
    return words


def _blocks(text: str, path: str | Path, webvtt: bool) -> Iterator[tuple[float, float, str]]:
    """SubRip's and WebVTT's captions. pysubs2 would drop the voices, and text in brackets."""
    lines = text.split("\n")
    timings = {n: found for n, line in enumerate(lines) if (found := _TIMING.match(line))}
    if not timings and "-->" not in text:
        return
    for n, line in enumerate(lines):
        if n not in timings and _NEARLY_TIMING.match(line):
            raise InputError(
                f"{path}, line {n + 1}: {line.strip()[:60]!r} is not a pair of times. "
                "Write them as 00:01:02.345 --> 00:01:04.000."
            )
    for (n, timing), following in zip(timings.items(), [*timings, None][1:], strict=True):
        body = [line.strip() for line in lines[n + 1 : following]]
        said = "\n".join((_webvtt_body if webvtt else _subrip_body)(body, following is not None))
        start, end = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
        check_passage(f"{path}, line {n + 1}", start, end, said)
        yield start, max(start, end), said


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
