"""Captions as SubRip, WebVTT and ASS."""

import html
import re
from dataclasses import replace
from itertools import groupby
from typing import TextIO

from castline.export.captions.carrier import Carrier
from castline.export.captions.layout import Shown
from castline.export.captions.rules import Rules
from castline.export.captions.stage import FONT_SHARE, canvas_size
from castline.export.captions.track import Track
from castline.export.colours import NOBODYS, rgb
from castline.export.wrap import flowed
from castline.result import Result
from castline.timecode import stamp

# libass sizes a font by its line, and browsers by its em: Arial's line is this many ems.
ASS_LINE_EMS = 1.12
# An invisible word joiner, which keeps a player from reading the next character as markup.
_JOINER = "\u2060"
# Players that draw SubRip with libass hide or obey whatever is in braces. Wide ones are text.
_BRACES = str.maketrans("{}", "\uff5b\uff5d")
_ASS_STYLE = (
    "Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, "
    "Italic, Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, "
    "Alignment, MarginL, MarginR, MarginV, Encoding"
)


def no_limits(result: Result, rules: Rules) -> tuple[Rules, Carrier]:
    return rules, Carrier()


def srt_limits(result: Result, rules: Rules) -> tuple[Rules, Carrier]:
    """SubRip has no places."""
    return replace(rules, placement="bottom", font_size=FONT_SHARE), Carrier(movable=False)


def vtt_limits(result: Result, rules: Rules) -> tuple[Rules, Carrier]:
    """The browser sets the font's size."""
    return replace(rules, font_size=FONT_SHARE), Carrier()


def write_srt(track: Track, file: TextIO) -> None:
    for number, item in enumerate(track.captions, 1):
        parts = []
        for _, colour, lines in _runs(item):
            text = "\n".join(lines).translate(_BRACES)
            text = re.sub(r"<(?=[a-zA-Z/])|\\(?=[Nnh])|-(?=->)", rf"\g<0>{_JOINER}", text)
            text = f"<i>{text}</i>" if item.caption.italic else text
            parts.append(text if colour == NOBODYS else f'<font color="{colour}">{text}</font>')
        file.write(subrip_block(number, item.start, item.end, "\n".join(parts)))


def subrip_block(number: int, start: float, end: float, markup: str) -> str:
    return f"{number}\n{stamp(start, point=',')} --> {stamp(end, point=',')}\n{markup}\n\n"


def write_vtt(track: Track, file: TextIO) -> None:
    blocks, classes = [], {}
    for item in track.captions:
        parts = []
        for person, colour, lines in _runs(item):
            text = html.escape("\n".join(lines), quote=False)
            text = f"<i>{text}</i>" if item.caption.italic else text
            if colour != NOBODYS:
                classes[person] = colour
                text = f"<c.person{person + 1}>{text}</c>"
            if name := track.voice(person):
                text = f"<v {html.escape(flowed(name), quote=False)}>{text}</v>"
            parts.append(text)
        times = f"{stamp(item.start)} --> {stamp(item.end)}{_vtt_place(item, track.rules)}"
        blocks.append("\n".join([times, *parts]))
    styles = [f"::cue(.person{n + 1}) {{ color: {classes[n]}; }}" for n in sorted(classes)]
    # FFmpeg 5 reads no caption after a STYLE block. WebVTT lets a lone carriage return end the
    # empty line before it, and then FFmpeg takes the block for part of the header.
    header = "\n".join(["WEBVTT", "\rSTYLE", *styles]) if styles else "WEBVTT"
    file.write("\n\n".join([header, *blocks]) + "\n")


def _vtt_place(item: Shown, rules: Rules) -> str:
    """Chromium knows no alignment of `line` or `position`, so only their defaults are used."""
    if item.at_bottom and rules.placement == "bottom" and not rules.preset:
        return ""
    x, line = item.box.middle[0], f" line:{item.box.y1:.1%}"
    if abs(x - 0.5) < 0.001:
        return line
    # The text is centred in its size, and a size to spare keeps a wide font from wrapping.
    return f"{line} position:{x:.1%} size:{int(200 * min(x, 1 - x))}% align:center"


def write_ass(track: Track, file: TextIO) -> None:
    (width, height), rules = canvas_size(track.result.source), track.rules
    size = rules.font_size * min(width, height) * ASS_LINE_EMS
    lines = [
        "[Script Info]",
        "ScriptType: v4.00+",
        f"PlayResX: {width}",
        f"PlayResY: {height}",
        "WrapStyle: 0",
        "ScaledBorderAndShadow: yes",
        "YCbCr Matrix: None",
        "",
        "[V4+ Styles]",
        f"Format: {_ASS_STYLE}",
    ]
    colours = {-1: NOBODYS} | {item.person: item.colour for item in track.captions}
    bottom = round(rules.margin_y * height + size / 7)
    for n in sorted(colours):
        colour = f"&H00{_ass_colour(colours[n])}"
        # In libass, border style 4 is a box behind the text, and encoding -1 finds each line's
        # direction, for Arabic and Hebrew. Other renderers draw an outline and a shadow.
        lines.append(
            f"Style: {_ass_style(n)},Arial,{size:.1f},{colour},{colour},&H00000000,&H60000000,"
            f"0,0,0,0,100,100,0,0,4,{size / 20:.1f},{size / 14:.1f},2,0,0,{bottom},-1"
        )
    lines += [
        "",
        "[Events]",
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text",
    ]
    for item in track.captions:
        x, y = item.box.middle
        overrides = "" if item.at_bottom else rf"\an5\pos({x * width:.0f},{y * height:.0f})"
        overrides += r"\i1" * item.caption.italic
        is_mixed = len(set(item.line_colours)) > 1
        text = r"\N".join(
            rf"{{\c&H{_ass_colour(colour)}&}}" * is_mixed + _ass_text(line)
            for line, colour in zip(item.lines, item.line_colours, strict=True)
        )
        name = flowed(track.voice(item.person)) if len(set(item.line_people)) == 1 else ""
        start, end = (stamp(time, 2, hour_digits=1) for time in (item.start, item.end))
        lines.append(
            f"Dialogue: 0,{start},{end},{_ass_style(item.person)},{name.replace(',', ';')},0,0,0,,"
            + (f"{{{overrides}}}{text}" if overrides else text)
        )
    file.write("\n".join(lines) + "\n")


def _runs(item: Shown) -> list[tuple[int, str, list[str]]]:
    """The caption's lines, grouped by speaker and colour."""
    rows = zip(item.line_people, item.line_colours, item.lines, strict=True)
    runs = groupby(rows, lambda row: (row[0], row[1]))
    return [(person, colour, [row[2] for row in run]) for (person, colour), run in runs]


def _ass_colour(colour: str) -> str:
    return bytes(rgb(colour)[::-1]).hex().upper()


def _ass_style(person: int) -> str:
    return f"Person{person + 1}" if person >= 0 else "Default"


def _ass_text(line: str) -> str:
    return line.replace("\\", f"\\{_JOINER}").replace("{", r"\{").replace("}", r"\}")
