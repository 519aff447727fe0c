"""Captions and names as images."""

from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageColor, ImageDraw, ImageFilter

from castline.edit.draw.canvas import Sprite
from castline.edit.draw.fonts import find_font, line_mask, text_width
from castline.edit.styles import SPEAKERS_COLOUR, Style
from castline.export.captions.stage import LINE_HEIGHT, PADDING_EMS
from castline.export.wrap import flowed, right_to_left

# In units of the font's size.
STROKE, HEAVY_STROKE, SHADOW, WORD_BOX_PADDING, CORNER = 0.06, 0.1, 0.07, 0.14, 0.2
SHADOW_COLOUR, ITALIC_SLANT = (0, 0, 0, 140), 0.2
NAME_FONT, ROLE_FONT, ROLE_SHARE = "Roboto Bold", "Roboto", 0.72
PLATE, NAME_INK, ROLE_INK = "#fffffff2", "#15151a", "#4a4a55"


class Text(NamedTuple):
    """A caption, ready to be drawn."""

    lines: tuple[str, ...]
    speaker_colours: tuple[str, ...]
    """One for each line."""
    italic: bool = False


class Lettering:
    """A caption in a style. One that runs wider than `room` pixels is shrunk."""

    def __init__(self, text: Text, style: Style, size: int, room: int) -> None:
        self._text, self._style, self._font = text, style, find_font(style.font)
        widest = max(self._width(line, size) for line in text.lines) + 2 * PADDING_EMS * size
        self._size = size = max(min(size, int(size * room / widest)), 1)
        self._pitch, self._spare = round(LINE_HEIGHT * size), size // 2
        self._inks = [self._mask(line) for line in text.lines]
        width = max(ink.width for ink in self._inks)
        self._corners = [
            ((width - ink.width) // 2, n * self._pitch) for n, ink in enumerate(self._inks)
        ]
        self._lit: dict[tuple[int, int, int], tuple[Sprite, int, int]] = {}

        image = Image.new("RGBA", (width, self._pitch * len(self._inks) + 2 * self._spare))
        for n in range(len(self._inks)):
            self._draw_behind(image, n)
        for n, ink in enumerate(self._inks):
            _paint(image, ink, self._colour(style.colour, n), *self._corners[n])
        self.sprite = Sprite(image)

    def lit(self, line: int, first: int, last: int) -> tuple[Sprite, int, int]:
        """The highlight for some characters of a line, and its place on the caption's sprite."""
        if (line, first, last) not in self._lit:
            self._lit[line, first, last] = self._draw_lit(line, first, last)
        return self._lit[line, first, last]

    def _draw_behind(self, image: Image.Image, line: int) -> None:
        style, size, (left, top) = self._style, self._size, self._corners[line]
        if style.backing:
            inset, y = self._spare - round(PADDING_EMS * size), top + self._spare
            box = (left + inset, y, left + self._inks[line].width - inset, y + self._pitch)
            image.paste(self._colour(style.backing, line), box)
        if style.outline:
            stroke = max(round((HEAVY_STROKE if style.capitals else STROKE) * size), 1)
            edge = self._mask(self._text.lines[line], stroke)
            shadow = edge.filter(ImageFilter.BoxBlur(SHADOW * size))
            _paint(image, shadow, SHADOW_COLOUR, left, top + round(SHADOW * size))
            _paint(image, edge, self._colour(style.outline, line), left, top)

    def _draw_lit(self, line: int, first: int, last: int) -> tuple[Sprite, int, int]:
        style, text, ink = self._style, self._text.lines[line], self._inks[line]
        ends = [self._spare + round(self._width(text[:end], self._size)) for end in (first, last)]
        x1, x2 = sorted(ink.width - x for x in ends) if right_to_left(text) else ends
        pad, (left, top) = round(WORD_BOX_PADDING * self._size), self._corners[line]
        # A sprite is pasted at even pixels, so this one starts at some of the caption's.
        x, y = (left + x1 - pad) // 2 * 2, top // 2 * 2
        image = Image.new("RGBA", (x2 - x1 + 2 * pad + 2, ink.height + 1))
        colour = self._colour(style.highlight, line)
        if style.highlight_box:
            plate = _rounded(x2 - x1 + 2 * pad, self._pitch, CORNER * self._size)
            _paint(image, plate, colour, left + x1 - pad - x, top + self._spare - y)
            colour = self._colour(style.colour, line)
        _paint(image, ink.crop((x1, 0, x2 + 1, ink.height)), colour, left + x1 - x, top - y)
        return Sprite(image), x, y

    def _cased(self, text: str) -> str:
        return text.upper() if self._style.capitals else text

    def _width(self, text: str, size: int) -> float:
        return text_width(self._cased(text), self._font, size)

    def _mask(self, line: str, stroke: int = 0) -> Image.Image:
        height = self._pitch + 2 * self._spare
        mask = line_mask(self._cased(line), self._font, self._size, height, stroke)
        if not self._text.italic:
            return mask
        slant = (1, ITALIC_SLANT, -ITALIC_SLANT * height / 2, 0, 1, 0)
        return mask.transform(mask.size, Image.Transform.AFFINE, slant, Image.Resampling.BILINEAR)

    def _colour(self, colour: str, line: int) -> tuple[int, ...]:
        colour = self._text.speaker_colours[line] if colour == SPEAKERS_COLOUR else colour
        return (*ImageColor.getrgb(colour), 255)[:4]


@lru_cache(maxsize=256)
def label_sprite(name: str, colour: str, size: int) -> Sprite:
    """The name on a speaker's box."""
    ink = line_mask(flowed(name), find_font(ROLE_FONT), size, round(1.4 * size))
    label = Image.new("RGBA", ink.size, colour)
    label.paste("black", (0, 0), ink)
    return Sprite(label)


@lru_cache(maxsize=8)
def name_sprite(name: str, role: str, accent: str, font: str, size: int, room: int) -> Sprite:
    """A name caption: a white plate with a coloured edge, and any role under the name."""
    rows = [(flowed(name), font, size, NAME_INK)]
    rows += [(flowed(role), ROLE_FONT, round(ROLE_SHARE * size), ROLE_INK)] * bool(role)
    inks = [line_mask(text, find_font(own), em, round(1.25 * em)) for text, own, em, _ in rows]
    bar, pad = max(round(0.2 * size), 1), round(0.25 * size)
    width = bar + max(ink.width for ink in inks) + 2 * pad
    image = Image.new("RGBA", (width, sum(ink.height for ink in inks) + 2 * pad), PLATE)
    image.paste(accent, (0, 0, bar, image.height))
    top = pad
    for ink, (_, _, em, colour) in zip(inks, rows, strict=True):
        image.paste(colour, (bar + pad + size // 2 - em // 2, top), ink)
        top += ink.height
    shaped = Image.new("RGBA", image.size, (255, 255, 255, 0))
    shaped.paste(image, mask=_rounded(*image.size, CORNER * size))
    shaped.thumbnail((room, image.height), Image.Resampling.LANCZOS)
    return Sprite(shaped)


def _paint(image: Image.Image, mask: Image.Image, colour: tuple[int, ...], x: int, y: int) -> None:
    layer = Image.new("RGBA", mask.size, colour)
    layer.putalpha(mask.point([n * colour[3] // 255 for n in range(256)]))
    image.alpha_composite(layer, (x, y))


def _rounded(width: int, height: int, radius: float) -> Image.Image:
    """Drawn large and shrunk, which smooths its corners."""
    mask = Image.new("L", (3 * max(width, 1), 3 * height))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *mask.size), 3 * radius, 255)
    return mask.reduce(3)
