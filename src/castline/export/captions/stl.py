"""Captions as EBU STL (Tech 3264): teletext subtitles in double height, boxed and coloured."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import BinaryIO

from ttconv.stl import iso6937

from castline.errors import InputError
from castline.export.captions.carrier import UNKNOWN, Box, Carrier
from castline.export.captions.layout import Shown
from castline.export.captions.phrases import declared_language
from castline.export.captions.rules import Rules
from castline.export.captions.speakers import BROADCAST_COLOURS
from castline.export.captions.track import Track, on_air
from castline.export.wrap import flowed
from castline.media.timecode import NTSC, Timecode, exact_rate, source_timecode
from castline.result import Result

# Of a row's 40 cells, four go to height, colour and the start of the box.
COLUMNS, TEXT_COLUMNS, ROWS = 40, 36, 23
MARGIN_X, MARGIN_Y = 0.05, 0.1
COLUMN, ROW = (1 - 2 * MARGIN_X) / COLUMNS, (1 - 2 * MARGIN_Y) / ROWS
LEFT, CENTRED, RIGHT = 1, 2, 3
TEXT_BYTES, LAST_BLOCK, MAX_SUBTITLES = 112, 0xFF, 0xFFFF
DOUBLE_HEIGHT, START_BOX, END_BOX, NEW_ROW, UNUSED = b"\x0d", b"\x0b", b"\x0a", b"\x8a", b"\x8f"

_COLOURS = dict(zip(BROADCAST_COLOURS, (b"\x07", b"\x03", b"\x06", b"\x02"), strict=True))
# The character tables after the first, which is ISO 6937: Cyrillic, Arabic, Greek and Hebrew.
_TABLES = ("iso8859_5", "iso8859_6", "iso8859_7", "iso8859_8")
# The format's number for a language is its place here, counted up from 1 or down from 127.
_EUROPEAN = (
    "sq br ca hr cy cs da de en es eo et eu fo fr fy ga gd gl is it se la lv lb lt hu mt nl no oc "
    "pl pt ro rm sr sk sl fi sv tr"
)
_LANGUAGES = {code: number for number, code in enumerate(_EUROPEAN.split(), 1)} | {
    "ar": 0x7E,
    "be": 0x79,
    "bg": 0x77,
    "el": 0x70,
    "he": 0x6C,
    "id": 0x6A,
    "mk": 0x63,
    "ru": 0x56,
    "uk": 0x49,
}


def stl_limits(result: Result, rules: Rules) -> tuple[Rules, Carrier]:
    rate = exact_rate(rules.frame_rate or result.source.frame_rate)
    # The format has 25 and 30 frames a second, and its 30 is read as 29.97.
    is_ntsc = round(rate) % 30 == 0 and (rate.denominator > 1 or rules.frame_rate > 0)
    rules = on_air(rules, TEXT_COLUMNS, float(30 * NTSC if is_ntsc else 25))
    # Teletext has a safe area of its own.
    rules = replace(rules, margin_x=MARGIN_X, margin_y=MARGIN_Y)
    return rules, Carrier((COLUMN, 2 * ROW), _snap, _alphabet(_table(result)).__contains__)


def write_stl(track: Track, file: BinaryIO) -> None:
    if len(track.captions) > MAX_SUBTITLES:
        raise InputError(f"An STL file holds {MAX_SUBTITLES:,} captions at most. Export .ttml.")
    source = source_timecode(track.result.source.path, track.result.source.frame_rate)
    rate = exact_rate(track.rate)
    timecode = source.at_rate(rate, drop=rate != 25 and (source.drop or not source.first))
    table = _table(track.result)
    blocks = [
        block
        for number, item in enumerate(track.captions, 1)
        for block in _text_blocks(number, item, timecode, _alphabet(table))
    ]
    file.write(_header(track, timecode, table, len(blocks)) + b"".join(blocks))


def _header(track: Track, timecode: Timecode, table: int, blocks: int) -> bytes:
    """The General Subtitle Information block."""

    def label(seconds: float) -> str:
        return "".join(f"{part:02}" for part in _parts(timecode, seconds))

    texts = (caption.text for caption in track.result.captions)
    language = declared_language(track.rules.language, texts).partition("-")[0].lower()
    today = f"{date.today():%y%m%d}"
    fields = [
        ("850", 3),  # The code page of this block.
        (f"STL{round(timecode.rate)}.01", 8),
        ("1", 1),  # Level 1 teletext.
        (f"{table:02}", 2),
        (f"{_LANGUAGES.get(language, 0):02X}", 2),
        (flowed(Path(track.result.source.path).stem), 32),
        ("", 5 * 32 + 16),  # Other titles, the translator and a reference.
        (f"{today}{today}00", 14),  # Made, revised, and the revision's number.
        (f"{blocks:05}{len(track.captions):05}001", 13),  # All in one group.
        (f"{COLUMNS}{ROWS}", 4),
        ("1", 1),  # The timecodes are meant for use.
        (label(0), 8),
        (label(track.captions[0].start if track.captions else 0), 8),
        ("11", 2),  # The first disk of one.
    ]
    return b"".join(text.encode("cp850", "replace")[:n].ljust(n) for text, n in fields).ljust(1024)


def _text_blocks(
    number: int, item: Shown, timecode: Timecode, alphabet: Mapping[str, bytes]
) -> Iterator[bytes]:
    """A caption's Text and Timing Information block, after any that its text overflows into."""
    rows = []
    for line, colour in zip(item.lines, item.line_colours, strict=True):
        letters = b"".join(alphabet[c] for c in line.replace(UNKNOWN, "?"))
        close = END_BOX * min(TEXT_COLUMNS - len(line), 2)
        rows.append(DOUBLE_HEIGHT + _COLOURS[colour] + 2 * START_BOX + letters + close)
    text = (2 * NEW_ROW).join(rows)
    times = [*_parts(timecode, item.start), *_parts(timecode, item.end)]
    row = round((item.box.y1 - MARGIN_Y) / ROW) + 1
    # The last block has to end with an unused byte.
    starts = range(0, len(text) + 1, TEXT_BYTES)
    for n, start in enumerate(starts):
        part = text[start : start + TEXT_BYTES].ljust(TEXT_BYTES, UNUSED)
        extension = LAST_BLOCK if start == starts[-1] else n
        yield struct.pack("<BH13B", 0, number, extension, 0, *times, row, _side(item.box), 0) + part


def _parts(timecode: Timecode, seconds: float) -> tuple[int, int, int, int]:
    return timecode.parts(timecode.first + round(Fraction(seconds) * timecode.rate))


def _table(result: Result) -> int:
    """The character table that holds most of the words' characters."""
    used = {character for caption in result.captions for character in caption.text}
    letters = set(filter(str.isalpha, used))
    return max(range(len(_TABLES) + 1), key=lambda n: len(letters & _alphabet(n).keys()))


@cache
def _alphabet(table: int) -> dict[str, bytes]:
    codes = [bytes([byte]) for byte in (*range(0x20, 0x7F), *range(0xA1, 0x100))]
    if table:
        pairs = [(code.decode(_TABLES[table - 1], "replace"), code) for code in codes]
    else:  # An accent is a byte of its own, before its letter.
        codes = [code for code in codes if not 0xC1 <= code[0] <= 0xCF]
        codes += [
            bytes([accent, letter]) for accent in range(0xC1, 0xD0) for letter in range(65, 123)
        ]
        pairs = [(iso6937.decode(code, "ignore")[0], code) for code in codes]
        pairs.append(("$", b"\xa4"))  # This table's 0x24 is the general currency sign.
    # Teletext has no curly quotes.
    return {
        c: code
        for c, code in pairs
        if c.isprintable() and c not in f"{UNKNOWN}\u2018\u2019\u201c\u201d"
    }


def _side(box: Box) -> int:
    centre = box.middle[0]
    flush_left = MARGIN_X + (box.x2 - box.x1) / 2
    sides = {CENTRED: 0.5, LEFT: flush_left, RIGHT: 1 - flush_left}
    return min(sides, key=lambda side: abs(sides[side] - centre))


def _snap(box: Box) -> Box:
    """Teletext sets a caption on a row, at the left, in the middle or at the right."""
    width = box.x2 - box.x1
    x = {LEFT: MARGIN_X, CENTRED: (1 - width) / 2, RIGHT: 1 - MARGIN_X - width}[_side(box)]
    y = MARGIN_Y + round((box.y1 - MARGIN_Y) / ROW) * ROW
    return Box(x, y, x + width, y + box.y2 - box.y1)
