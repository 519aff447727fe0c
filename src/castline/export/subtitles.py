"""Captions as SubRip, WebVTT and ASS."""

import html
import logging
import re
from dataclasses import replace
from typing import TextIO

from castline.export import Placement
from castline.export.colours import palette, rgb
from castline.export.layout import Shown, lay_out
from castline.export.stage import FONT_SHARE, canvas_size
from castline.export.wrap import flowed, named_wrap
from castline.result import Caption, Result
from castline.timecode import stamp

log = logging.getLogger("castline")

WORDLESS = "\u2026"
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


def write_srt(result: Result, file: TextIO) -> None:
    colours = dict(zip(result.people, palette(result), strict=False))
    blocks = []
    for number, caption in enumerate(_worded(result).captions, 1):
        text = "\n".join(named_wrap(caption.person.name if caption.person else "", caption.text))
        text = re.sub(
            r"<(?=[a-zA-Z/])|\\(?=[Nnh])|-(?=->)", rf"\g<0>{_JOINER}", text.translate(_BRACES)
        )
        if caption.italic:
            text = f"<i>{text}</i>"
        if caption.person:
            text = f'<font color="{colours[caption.person]}">{text}</font>'
        blocks.append(subrip_block(number, caption.start, caption.end, text))
    file.write("".join(blocks))


def subrip_block(number: int, start: float, end: float, markup: str) -> str:
    return f"{number}\n{stamp(start, point=',')} --> {stamp(end, point=',')}\n{markup}\n\n"


def write_vtt(result: Result, file: TextIO, placement: Placement = "speaker") -> None:
    shown, colours = lay_out(_worded(result), placement), palette(result)
    people = sorted({item.person for item in shown} - {-1})
    rules = [f"::cue(.person{n + 1}) {{ color: {colours[n]}; }}" for n in people]
    # FFmpeg 5 reads no caption after a STYLE block. WebVTT lets a lone carriage return end the
    # empty line before it, and then FFmpeg takes the block for part of the header.
    blocks = ["\n".join(["WEBVTT", "\rSTYLE", *rules]) if rules else "WEBVTT"]
    for item in shown:
        text = html.escape("\n".join(item.lines), quote=False)
        if item.caption.italic:
            text = f"<i>{text}</i>"
        if item.caption.person:
            name = html.escape(flowed(item.caption.person.name), quote=False)
            text = f"<v {name}><c.person{item.person + 1}>{text}</c></v>"
        blocks.append(f"{stamp(item.start)} --> {stamp(item.end)}{_vtt_place(item)}\n{text}")
    file.write("\n\n".join(blocks) + "\n")


def _vtt_place(item: Shown) -> str:
    """Chromium knows no alignment of `line` or `position`, so only their defaults are used."""
    if item.at_bottom:
        return ""
    x = item.box.middle[0]
    # The text is centred in its size, and a size to spare keeps a wide font from wrapping.
    size = int(200 * min(x, 1 - x))
    return f" line:{item.box.y1:.1%} position:{x:.1%} size:{size}% align:center"


def write_ass(result: Result, file: TextIO, placement: Placement = "speaker") -> None:
    width, height = canvas_size(result.source)
    size = FONT_SHARE * min(width, height) * ASS_LINE_EMS
    shown, colours = lay_out(_worded(result), placement), palette(result)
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
    for n in sorted({-1, *(item.person for item in shown)}):
        colour = f"&H00{bytes(rgb(colours[n])[::-1]).hex().upper()}"
        # In libass, border style 4 is a box behind the text, and encoding -1 finds each line's
        # direction, for Arabic and Hebrew. Other renderers draw an outline and a shadow.
        lines.append(
            f"Style: {_ass_style(n)},Arial,{size:.1f},{colour},{colour},&H00000000,&H60000000,"
            f"0,0,0,0,100,100,0,0,4,{size / 20:.1f},{size / 14:.1f},2,0,0,{round(size * 0.6)},-1"
        )
    lines += [
        "",
        "[Events]",
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text",
    ]
    for item in shown:
        x, y = item.box.middle
        overrides = "" if item.at_bottom else rf"\an5\pos({x * width:.0f},{y * height:.0f})"
        overrides += r"\i1" * item.caption.italic
        text = r"\N".join(map(_ass_text, item.lines))
        name = flowed(item.caption.person.name) if item.caption.person else ""
        start, end = (stamp(time, 2, hour_digits=1) for time in (item.start, item.end))
        lines.append(
            f"Dialogue: 0,{start},{end},{_ass_style(item.person)},{name.replace(',', ';')},0,0,0,,"
            + (f"{{{overrides}}}{text}" if overrides else text)
        )
    file.write("\n".join(lines) + "\n")


def _ass_style(person: int) -> str:
    return f"Person{person + 1}" if person >= 0 else "Default"


def _ass_text(line: str) -> str:
    return line.replace("\\", f"\\{_JOINER}").replace("{", r"\{").replace("}", r"\}")


def _worded(result: Result) -> Result:
    """With no words, each turn is a caption that only names its speaker."""
    if result.captions:
        return result
    log.warning("There are no words, so captions hold only names. Use --subtitles or --transcribe.")
    captions = (Caption(turn.start, turn.end, WORDLESS, turn.person) for turn in result.turns)
    return replace(result, captions=tuple(captions))
