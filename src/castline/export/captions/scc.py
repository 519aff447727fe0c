"""Captions as Scenarist's SCC: CEA-608 pop-on captions for channel 1.

The channel carries two bytes a frame. A caption is loaded into hidden memory while the one before
it is up, and a single command then shows it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TextIO

from ttconv.scc.codes import SccChannel
from ttconv.scc.codes.control_codes import SccControlCode
from ttconv.scc.codes.extended_characters import SccExtendedCharacter
from ttconv.scc.codes.mid_row_codes import SccMidRowCode
from ttconv.scc.codes.preambles_address_codes import SccPreambleAddressCode
from ttconv.scc.codes.special_characters import SccSpecialCharacter
from ttconv.scc.codes.standard_characters import TO_SCC_BYTES
from ttconv.style_properties import NamedColors

from castline.export.captions.carrier import UNKNOWN, Box, Carrier
from castline.export.captions.layout import Shown
from castline.export.captions.rules import Rules
from castline.export.captions.speakers import BROADCAST_COLOURS
from castline.export.captions.track import Track, on_air
from castline.export.colours import NOBODYS
from castline.export.wrap import base_letters
from castline.media.timecode import NTSC, source_timecode
from castline.result import Result

RATE = 30 * NTSC
# The grid of characters fills the middle 80% of the picture.
COLUMNS, ROWS, MARGIN = 32, 15, 0.1
CELL = (1 - 2 * MARGIN) / COLUMNS, (1 - 2 * MARGIN) / ROWS
# Frames at most, with each command sent twice: to start loading, erase and show; and to place,
# colour and slant a line.
CAPTION_FRAMES, LINE_FRAMES = 9, 8

LOAD, CLEAR, SHOW, ERASE = (SccControlCode[n].get_ch1_value() for n in ("RCL", "ENM", "EOC", "EDM"))
_TABS = [SccControlCode[f"TO{n}"].get_ch1_value() for n in (1, 2, 3)]
_COLOURS = dict(zip(BROADCAST_COLOURS, ("white", "yellow", "cyan", "green"), strict=True))
_SPECIAL = {c.get_unicode_value(): c.get_ch1_value() for c in SccSpecialCharacter}
# Decoders differ on the drawing characters, and curly quotes cost five frames each.
_EXTENDED = {
    character: code.get_ch1_value()
    for code in SccExtendedCharacter
    if (character := code.get_unicode_value()) < "\u0100"
}


def scc_limits(result: Result, rules: Rules) -> tuple[Rules, Carrier]:
    rules = on_air(rules, COLUMNS, float(RATE))
    rules = replace(
        rules, margin_x=max(rules.margin_x, MARGIN), margin_y=max(rules.margin_y, MARGIN)
    )
    return rules, Carrier(CELL, _snap, _has, _load_frames)


def write_scc(track: Track, file: TextIO) -> None:
    source = source_timecode(track.result.source.path, track.result.source.frame_rate)
    # Non-drop labels run slow, so they are used only where the source's own do.
    runs_slow = source.first > 0 and source.rate.denominator > 1 and not source.drop
    timecode = source.at_rate(RATE, drop=not runs_slow)
    file.write("Scenarist_SCC V1.0\n")
    for frame, words in _schedule(track.captions):
        pairs = " ".join(bytes(map(_with_parity, word.to_bytes(2))).hex() for word in words)
        file.write(f"\n{timecode.label(timecode.first + frame)}\t{pairs}\n")


def _schedule(captions: Sequence[Shown]) -> Iterator[tuple[int, list[int]]]:
    """The frame at which each run of byte pairs starts to be sent."""
    free, erase_at = 0, None
    for item in captions:
        load, show_at = _load(item), round(item.start * RATE)
        if erase_at is not None and show_at - erase_at < 2:
            erase_at = None  # Showing a caption takes the last one away.
        # Load as late as can be, around the erasing, and keep each command with its repeat.
        sent = [(show_at, [SHOW, SHOW])]
        for words in reversed(load):
            frame = sent[-1][0] - len(words)
            if erase_at is not None and frame < erase_at + 2:
                sent.append((min(erase_at, sent[-1][0] - 2), [ERASE, ERASE]))
                frame, erase_at = sent[-1][0] - len(words), None
            sent.append((frame, words))
        if erase_at is not None:
            sent.append((erase_at, [ERASE, ERASE]))
        for frame, words in _as_lines(sent[::-1]):
            yield (frame := max(frame, free)), words
            free = frame + len(words)
        erase_at = round(item.end * RATE)
    if erase_at is not None:
        yield max(erase_at, free), [ERASE, ERASE]


def _as_lines(sent: list[tuple[int, list[int]]]) -> Iterator[tuple[int, list[int]]]:
    """Showing and erasing get lines of their own, as some readers time a line as a whole."""
    for is_timed, run in groupby(sent, lambda part: part[1][0] in (SHOW, ERASE)):
        parts = list(run)
        if is_timed:
            yield from parts
        else:
            yield parts[0][0], [word for _, words in parts for word in words]


def _load(item: Shown) -> list[list[int]]:
    """The byte pairs that put a caption into hidden memory, in groups that stay together."""
    groups = [[LOAD, LOAD], [CLEAR, CLEAR]]
    top, middle = round((item.box.y1 - MARGIN) / CELL[1]), (item.box.middle[0] - MARGIN) / CELL[0]
    for row, (line, colour) in enumerate(zip(item.lines, item.line_colours, strict=True), top + 1):
        column = min(max(int(middle - len(line) / 2 + 1e-6), 0), COLUMNS - len(line))
        codes = _position(row, column, COLUMNS - len(line), colour, item.caption.italic)
        groups += [[code, code] for code in codes] + _text(line)
    return groups


def _position(row: int, column: int, spare: int, colour: str, italic: bool) -> list[int]:
    """The commands that take the cursor to a column, in a colour. `spare` cells are unused."""

    def preamble(colour: str = NOBODYS, indent: int | None = None, italic: bool = False) -> int:
        named = NamedColors[_COLOURS[colour]].value
        code = SccPreambleAddressCode(SccChannel.CHANNEL_1, row, named, indent, italic)
        return int(code.get_ch1_packet())

    def tab(columns: int) -> list[int]:
        return [_TABS[columns - 1]] if columns else []

    # A preamble gives an indent or a look, not both, and a look set later takes a cell.
    is_coloured = colour != NOBODYS
    if is_coloured and italic and spare and column < 5:
        return [preamble(colour), *tab(max(column - 1, 0)), SccMidRowCode.ITALICS.get_ch1_value()]
    if (is_coloured or italic) and column < 4:
        return [preamble(colour, italic=italic), *tab(column)]
    looks = [_COLOURS[colour].upper()] * is_coloured + ["ITALICS"] * italic
    indent, rest = divmod(column - len(looks), 4)
    codes = [SccMidRowCode[look].get_ch1_value() for look in looks]
    return [preamble(indent=4 * indent), *tab(rest), *codes]


def _text(line: str) -> list[list[int]]:
    groups: list[list[int]] = []
    waiting: list[int] = []
    for character in [*line.replace(UNKNOWN, "?"), ""]:
        code = None if character in TO_SCC_BYTES else _SPECIAL.get(character)
        if character and code is None:
            # An extended character overwrites a plain one, which older decoders show instead.
            plain = character if character in TO_SCC_BYTES else base_letters(character)
            waiting.append(TO_SCC_BYTES.get(plain, TO_SCC_BYTES[" "]))
            code = None if character in TO_SCC_BYTES else _EXTENDED[character]
        if waiting and (code or len(waiting) == 2 or not character):
            groups.append([int.from_bytes(bytes(waiting).ljust(2, b"\0"))])
            waiting = []
        if code:
            groups.append([code, code])
    return groups


def _load_frames(lines: Sequence[str]) -> int:
    return CAPTION_FRAMES + sum(LINE_FRAMES + sum(map(len, _text(line))) for line in lines)


def _has(character: str) -> bool:
    return character in TO_SCC_BYTES or character in _SPECIAL or character in _EXTENDED


def _snap(box: Box) -> Box:
    x, y = (
        MARGIN + round((edge - MARGIN) / cell + 1e-6) * cell
        for edge, cell in zip(box[:2], CELL, strict=True)
    )
    return Box(x, y, x + box.x2 - box.x1, y + box.y2 - box.y1)


def _with_parity(byte: int) -> int:
    return byte | (byte.bit_count() + 1) % 2 << 7
