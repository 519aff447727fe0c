"""The JSON of Whisper, WhisperX, whisper-timestamped and whisper.cpp, and tables of words."""

import io
import json
import math
import re
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from castline.errors import InputError
from castline.result import Passage
from castline.tables.cells import MAX_NUMBER
from castline.tables.delimited import MAX_LINE_CHARACTERS, parse_table
from castline.tables.headers import SECONDS, find_header
from castline.words.labels import is_no_one
from castline.words.limits import check_passage
from castline.words.passages import (
    TimedWord,
    rejoined,
    tidy,
    timed_passage,
    whole_sentences,
    with_times,
)
from castline.words.tokens import LETTERS_A_SECOND

COLUMNS = {
    "start": ("start_time", "begin", "begin_time"),
    "end": ("end_time", "stop"),
    "text": ("transcript", "transcription"),
    "speaker": ("speaker_name", "name", "person"),
}
# People say about 15 characters a second. This lies midway, by ratio, to the same in milliseconds.
SLOWEST_PACE = 0.5
MIN_WORD_ROWS = 5
# Whisper's TSV quotes nothing, so a quotation mark in it is part of the words.
_QUOTED_CELL = r'"(?:[^"\n]|""|\n(?!\d+\t))*+"(?=\t|$)'
_BARE_QUOTE = re.compile(rf'^\d+\t\d+\t(?!{_QUOTED_CELL})[^"\t\n]*+"', re.MULTILINE)
_MISSHAPEN = (KeyError, TypeError, ValueError, AttributeError, OverflowError)
_PROBABILITIES = ("probability", "confidence", "p")
_CURE = "Give the JSON that Whisper, WhisperX or whisper.cpp wrote."


def json_passages(text: str, path: str | Path) -> list[Passage]:
    try:
        return segment_passages(json.loads(text, strict=False), path)
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply. {_CURE}") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Check that it is whole.") from error


def segment_passages(document: Any, path: str | Path) -> list[Passage]:
    """From a list of segments, or a mapping that holds one."""
    if (segments := _segments(document)) is None:
        raise InputError(f"{path} has no list of segments. {_CURE}")
    rows = [_passages(s, f"{path}, segment {n}") for n, s in enumerate(segments, 1)]
    passages = [passage for row in rows for passage in row]
    if segments and "offsets" in segments[0] and len(passages) == len(segments):
        passages = rejoined(passages, [segment["text"] or "" for segment in segments])
    return _sentences(passages)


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
    return _sentences(passages)


def _sentences(passages: list[Passage]) -> list[Passage]:
    """Rows of one word each are a list of timed words."""
    single = [" " not in passage.text and len(passage.text) < 30 for passage in passages]
    if len(passages) >= MIN_WORD_ROWS and sum(single) >= 0.9 * len(single):
        passages = list(map(with_times, passages))
    return whole_sentences(passages)


def _segments(document: Any) -> list[Any] | None:
    if isinstance(document, Mapping):
        keys = ("segments", "transcription", "result", "chunks", "words")
        return _segments(document.get(next((key for key in keys if key in document), None)))
    return document if isinstance(document, list) else None


def _span(item: Any) -> tuple[float, float]:
    if "offsets" in item:
        return float(item["offsets"]["from"]) / 1000, float(item["offsets"]["to"]) / 1000
    if "timestamp" in item:  # Transformers leaves the last chunk's end open.
        start, end = item["timestamp"]
        return float(start), float(end or start + len(item["text"]) / LETTERS_A_SECOND)
    return float(item["start"]), float(item["end"])


def _speaker(item: Any) -> str:
    speaker = (item.get("speaker") or item.get("person")) if isinstance(item, Mapping) else None
    return tidy(speaker) if isinstance(speaker, str) else ""


def _passages(segment: Any, where: str) -> list[Passage]:
    """The segment; or, where its words name several people, a passage for each run of them."""
    try:
        start, end = _span(segment)
        text = "".join([segment["text" if "text" in segment else "word"] or ""])
        pieces = list(segment.get("words") or segment.get("tokens") or ())
    except _MISSHAPEN as error:
        raise InputError(
            f"{where} needs a start, an end and a text, but is {_brief(segment)}. {_CURE}"
        ) from error
    check_passage(where, start, end, text)
    words = [(word, _speaker(piece)) for piece in pieces if (word := _timed_word(piece))]
    whole = timed_passage(
        max(start, 0.0), end, text, [word for word, _ in words], _speaker(segment)
    )
    names = {name for _, name in words if not is_no_one(name)}
    if names <= {whole.tag} or len(whole.word_times) != len(words):
        return [whole]
    passages, done, first = [], 0, 0
    for name, run in groupby(words, lambda pair: pair[1] or whole.tag):
        own = [word for word, _ in run]
        done += len(own)
        last = sum(whole.word_lengths[:done]) if done < len(words) else len(whole.text)
        span = whole.word_times[done - len(own)][0], whole.word_times[done - 1][1]
        passages.append(timed_passage(*span, whole.text[first:last], own, name))
        first = last
    return passages


def _timed_word(piece: Any) -> TimedWord | None:
    # WhisperX gives numerals no time, and Whisper's tokens are bare numbers.
    with suppress(*_MISSHAPEN):
        text, span = piece.get("word") or piece["text"], _span(piece)
        chance = next((piece[key] for key in _PROBABILITIES if key in piece), 1)
        if isinstance(text, str) and math.isfinite(sum(span)):
            known = isinstance(chance, float) and 0 <= chance <= 1
            return TimedWord(text, *span, round(float(chance), 2) if known else 1.0)
    return None


def _brief(segment: Any) -> str:
    if isinstance(segment, dict):
        segment = {key: segment.get(key) for key in ("start", "end", "text")}
    return reprlib.repr(segment)
