"""The JSON of Whisper, WhisperX, whisper-timestamped and whisper.cpp, and tables of words."""

import io
import json
import math
import re
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from castline.errors import InputError
from castline.result import Passage
from castline.tables.cells import MAX_NUMBER
from castline.tables.delimited import MAX_LINE_CHARACTERS, parse_table
from castline.tables.headers import SECONDS, find_header
from castline.words.joining import rejoined, whole_sentences
from castline.words.limits import check_passage
from castline.words.markup import tidy

COLUMNS = {
    "start": ("start_time", "begin", "begin_time"),
    "end": ("end_time", "stop"),
    "text": ("transcript", "transcription"),
    "speaker": ("speaker_name", "name", "person"),
}
# People say about 15 characters a second. This lies midway, by ratio, to the same in milliseconds.
SLOWEST_PACE = 0.5
# Whisper's TSV quotes nothing, so a quotation mark in it is part of the words.
_QUOTED_CELL = r'"(?:[^"\n]|""|\n(?!\d+\t))*+"(?=\t|$)'
_BARE_QUOTE = re.compile(rf'^\d+\t\d+\t(?!{_QUOTED_CELL})[^"\t\n]*+"', re.MULTILINE)
_MISSHAPEN = (KeyError, TypeError, ValueError, AttributeError, OverflowError)
_CURE = "Give the JSON that Whisper, WhisperX or whisper.cpp wrote."

TimedWord = tuple[str, float, float]


def json_passages(text: str, path: str | Path) -> list[Passage]:
    try:
        segments = _segments(json.loads(text, strict=False))
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply. {_CURE}") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Check that it is whole.") from error
    if segments is None:
        raise InputError(f"{path} has no list of segments. {_CURE}")
    passages = [_passage(s, f"{path}, segment {n}") for n, s in enumerate(segments, 1)]
    if segments and "offsets" in segments[0]:
        passages = rejoined(passages, [segment["text"] or "" for segment in segments])
    return whole_sentences(passages)


def table_passages(text: str, path: str | Path) -> list[Passage] | None:
    """Whisper's TSV, whisper.cpp's CSV or a spreadsheet. None if it is no table of words."""
    if len(find_header(text[:MAX_LINE_CHARACTERS], COLUMNS).places) < 2:
        return None
    table = parse_table(io.StringIO(text), Path(path), COLUMNS, quoted=not _BARE_QUOTE.search(text))
    table.require("start", "end", "text")
    start, end = (table.seconds(name, most=MAX_NUMBER) for name in ("start", "end"))
    table.refuse("end", end < start, "That is before its start. Check the decimal mark.")
    lengths = np.strings.str_len(table.cells["text"])
    stated = table.has_clocks("start") or table.unit("start", SECONDS)
    if not stated and lengths.any():
        slow = lengths < SLOWEST_PACE * (end - start)
        scale = 1000 if slow[lengths > 0].mean() > 0.5 else 1
        start, end = start / scale, end / scale
    tags = table.labels("speaker").tolist() if "speaker" in table else [""] * len(table)
    columns = (column.tolist() for column in (table.lines, start, end, table.cells["text"]))
    passages = []
    for line, first, last, said, tag in zip(*columns, tags, strict=True):
        check_passage(f"{path}, line {line}", first, last, said)
        passages.append(timed_passage(first, last, said, tag=tidy(tag)))
    return [passage for passage in passages if passage.text]


def timed_passage(
    start: float, end: float, text: str, words: Iterable[TimedWord] = (), tag: str = ""
) -> Passage:
    """The text is kept whole; a word that has no time, or is not in it, only loses its time."""
    text, done, lengths = tidy(text), 0, []
    times: list[tuple[float, float]] = []
    end = max(start, end)
    for word, first, last in words:
        if (word := tidy(word)) and (place := text.find(word, done)) >= 0:
            lengths.append(place + len(word) - done)
            done += lengths[-1]
            first = min(max(first, times[-1][1] if times else start), end)
            times.append((round(first, 3), round(min(max(first, last), end), 3)))
    return Passage(round(start, 3), round(end, 3), text, tag, False, tuple(times), tuple(lengths))


def _segments(document: Any) -> list[Any] | None:
    if isinstance(document, dict):
        keys = (key for key in ("segments", "transcription", "result") if key in document)
        return _segments(document.get(next(keys, None)))
    return document if isinstance(document, list) else None


def _span(item: Any) -> tuple[float, float]:
    if "offsets" in item:
        return float(item["offsets"]["from"]) / 1000, float(item["offsets"]["to"]) / 1000
    return float(item["start"]), float(item["end"])


def _passage(segment: Any, where: str) -> Passage:
    try:
        (start, end), text = _span(segment), "".join([segment["text"] or ""])
        pieces = list(segment.get("words") or segment.get("tokens") or ())
    except _MISSHAPEN as error:
        raise InputError(
            f"{where} needs a start, an end and a text, but is {_brief(segment)}. {_CURE}"
        ) from error
    check_passage(where, start, end, text)
    words = []
    for piece in pieces:
        # WhisperX gives numerals no time, and Whisper's tokens are bare numbers.
        with suppress(*_MISSHAPEN):
            word, span = piece.get("word") or piece["text"], _span(piece)
            if isinstance(word, str) and math.isfinite(sum(span)):
                words.append((word, *span))
    speaker = segment.get("speaker")
    tag = tidy(speaker) if isinstance(speaker, str) else ""
    return timed_passage(max(start, 0.0), end, text, words, tag)


def _brief(segment: Any) -> str:
    if isinstance(segment, dict):
        segment = {key: segment.get(key) for key in ("start", "end", "text")}
    return reprlib.repr(segment)
