"""Drawing a line of text in any script, in a chosen font or else one that this machine has."""

import logging
import math
import os
import re
import unicodedata
from functools import cache, lru_cache
from itertools import chain, groupby
from pathlib import Path

import font_roboto
from PIL import Image, ImageDraw, ImageFont, features

from castline.errors import InputError
from castline.export.wrap import right_to_left

log = logging.getLogger("castline")

FOLDERS = (
    font_roboto.font_directory,
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("${WINDIR}/Fonts", "${LOCALAPPDATA}/Microsoft/Windows/Fonts"),
)
# Tried first for a character that the chosen font lacks. They have many scripts.
PREFERRED = ("arial", "helvetica", "notosans", "dejavusans")
PROBE_SIZE, EVEN_SIZE = 24, 36
_UNASSIGNED = "\U0010fffe"
_HEAVY = re.compile(r"bold|black|heavy")
_STYLED = re.compile(r"italic|oblique|light|thin|medium|mono|condensed|lastresort")


@cache
def find_font(name: str) -> Path:
    """A font file, from its path or from a name such as "Arial Bold"."""
    if Path(name).is_file():
        if not _name_of(Path(name)):
            raise InputError(f"{name} is not a font that can be read. Give a .ttf or .otf file.")
        return Path(name)
    by_file = (font for font in _installed() if _plain(font.stem) == _plain(name))
    by_name = (font for font in _installed() if _plain(_name_of(font)) == _plain(name))
    if not _plain(name) or (font := next(chain(by_file, by_name), None)) is None:
        raise InputError(f"No font here is called {name}. Install it, or give its file.")
    return font


def line_mask(text: str, font: Path, size: int, height: int, stroke: int = 0) -> Image.Image:
    """The ink of a line of text, with `size // 2` spare pixels at each end for a stroke."""
    width, fine = round(text_width(text, font, size)) + size // 2 * 2, _fineness(size)
    mask = Image.new("L", (width * fine, height * fine))
    draw, x, y = ImageDraw.Draw(mask), float(size // 2 * fine), (height / 2 + 0.34 * size) * fine
    for own, run in _runs(text, font):
        sized = _sized(own, size * fine)
        draw.text((x, y), run, 255, sized, "ls", stroke_width=stroke * fine)
        x += sized.getlength(run)
    return mask.reduce(fine)


def text_width(text: str, font: Path, size: int) -> float:
    fine = _fineness(size)
    return sum(_sized(own, size * fine).getlength(run) for own, run in _runs(text, font)) / fine


def _fineness(size: int) -> int:
    """Small text is drawn larger and shrunk, as letters on whole pixels are unevenly spaced."""
    return math.ceil(EVEN_SIZE / size)


def _runs(text: str, chosen: Path) -> list[tuple[Path, str]]:
    """The text from left to right, in as few fonts as can draw it."""
    letters = [c for c in text if unicodedata.category(c)[0] not in "ZC"]
    firsts = dict.fromkeys(_font_for(letter, chosen) for letter in letters)
    if any(map(right_to_left, letters)):
        _check_shaping()
    # In one font, Pillow orders mixed directions itself.
    for font in firsts:
        if all(_has(font, letter) for letter in letters):
            return [(font, text)]
    fonts: list[Path] = []
    for c in text:
        stays = fonts and (c not in letters or (not c.isalpha() and _has(fonts[-1], c)))
        fonts.append(fonts[-1] if stays else _font_for(c, chosen))
    runs = [
        (font, "".join(c for _, c in group))
        for font, group in groupby(zip(fonts, text, strict=True), lambda pair: pair[0])
    ]
    if not right_to_left(text):
        return runs
    # A left-to-right run's closing space and stop belong on its left, where the line goes on.
    return [
        (font, f"\u200f{run}" if features.check("raqm") else run) for font, run in reversed(runs)
    ]


@cache
def _installed() -> list[Path]:
    folders = [Path(os.path.expandvars(folder)).expanduser() for folder in FOLDERS]
    return [file for folder in folders for file in sorted(folder.rglob("*.[oOtT][tT][fFcC]"))]


@cache
def _fallbacks(chosen: Path) -> list[Path]:
    """Every font, with the plain ones of the chosen font's weight first."""

    def rank(font: Path) -> tuple[bool, bool, bool, bool]:
        name = _plain(font.stem)
        other_weight = bool(_HEAVY.search(name)) != bool(_HEAVY.search(chosen.stem.lower()))
        is_rare = _HEAVY.sub("", name) not in PREFERRED
        return bool(_STYLED.search(name)), other_weight, is_rare, "sans" not in name

    return [chosen, *sorted(_installed(), key=rank)]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]|regular|book$", "", name.lower())


def _name_of(font: Path) -> str:
    """Its family and style; nothing for a file that is no font."""
    try:
        return " ".join(filter(None, _sized(font, PROBE_SIZE).getname()))
    except OSError:
        return ""


@cache
def _font_for(character: str, chosen: Path) -> Path:
    if unicodedata.category(character) == "Mc":
        _check_shaping()
    for font in _fallbacks(chosen):
        if _has(font, character):
            return font
    if unicodedata.category(character)[0] not in "ZC":
        _warn_once(unicodedata.name(character, "these").split()[0].title())
    return chosen


@cache
def _has(font: Path, character: str) -> bool:
    """A font draws a character that it lacks as it draws an unassigned one."""
    try:
        return _ink(font, character) != _ink(font, _UNASSIGNED)
    except OSError:  # A damaged font, or one of bitmaps in other sizes.
        return False


@lru_cache(maxsize=4096)
def _ink(font: Path, character: str) -> bytes:
    image = Image.new("L", (3 * PROBE_SIZE, 2 * PROBE_SIZE))
    probe = _sized(font, PROBE_SIZE, ImageFont.Layout.BASIC)
    ImageDraw.Draw(image).text((PROBE_SIZE, 0), character, 255, probe)
    return image.tobytes()


@lru_cache(maxsize=32)
def _sized(font: Path, size: int, layout: ImageFont.Layout | None = None) -> ImageFont.FreeTypeFont:
    return ImageFont.FreeTypeFont(font, size, layout_engine=layout)


@cache
def _warn_once(script: str) -> None:
    log.warning("No font here has %s characters. Install one, such as a Noto font.", script)


@cache
def _check_shaping() -> None:
    if not features.check("raqm"):
        log.warning("Arabic, Hebrew and Indic text will be drawn wrongly. Install FriBiDi.")
