"""What a user can choose about a rendered video."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from castline.edit.styles import SPEAKERS_COLOUR, STYLES, Style
from castline.edit.timeline import Size, even
from castline.errors import InputError
from castline.export import Placement

SHAPES = ("9:16", "1:1", "4:5", "16:9")
"""The usual shapes. Any other, from 1:3 to 3:1, works too."""
MAX_ASPECT = 3
HEIGHTS, FONT_SIZES = (90, 4320), (2, 20)
COLOUR_FIELDS = ("colour", "outline", "backing", "highlight")


@dataclass(frozen=True)
class RenderOptions:
    """The keywords of `render`, `still` and `clips`. None keeps the style's own value."""

    follow: str | None = None
    """A shape such as "9:16", to which the picture is cropped around whoever speaks."""
    style: str | Style | None = None
    """A name from `STYLES`, or a style of your own. The default is "labelled", or "bold" with
    `follow`."""
    height: int | None = None
    """The video's height in pixels."""
    font: str | None = None
    """An installed font's name, or a font file."""
    font_size: float | None = None
    """In percent of the picture's shorter side."""
    colour: str | None = None
    """Of the words: a CSS name, #rrggbb, or "speaker" for each person's own."""
    outline: str | None = None
    """A colour, or "none"."""
    backing: str | None = None
    """The colour of a box behind each line, or "none"."""
    highlight: str | None = None
    """The colour of the word that is being said, or "none"."""
    placement: Placement | None = None
    """Captions stand beside the "speaker" or at the "bottom"."""
    names: bool | None = None
    """Whether a name caption introduces each named person when they first speak."""
    boxes: bool | None = None
    """Whether the speaker's face is boxed and labelled."""
    preset: str | None = None
    """A caption preset, such as "bbc". Its rules take the place of the style's."""
    rules: Mapping[str, object] | None = None
    """New values for some of the caption rules, by name."""

    def size(self, footage: Size) -> Size:
        """The video's width and height. A reframed one is 720p, or 1080p from such footage."""
        width, height = map(float, footage)
        if self.follow is not None:
            aspect, side = _aspect(self.follow), 1080 if min(footage) >= 1080 else 720
            width, height = side * max(aspect, 1), side / min(aspect, 1)
        if self.height is not None:
            _check_range("height", self.height, *HEIGHTS, "pixels")
            width, height = width * self.height / height, self.height
        return even(width), even(height)

    def chosen_style(self) -> Style:
        """The style, with these options' changes."""
        style = self.style or ("bold" if self.follow else "labelled")
        if isinstance(style, str):
            if style not in STYLES:
                raise InputError(f"No style is called {style}. Use {', '.join(STYLES)}.")
            style = STYLES[style]
        given = {field.name: getattr(self, field.name, None) for field in fields(style)}
        style = replace(style, **{name: v for name, v in given.items() if v is not None})
        _check_range("font size", style.font_size, *FONT_SIZES, "percent of the shorter side")
        colours = {name: _colour(name, getattr(style, name)) for name in COLOUR_FIELDS}
        return replace(style, **colours)  # type: ignore[arg-type]


def _aspect(shape: str) -> float:
    number = r"\s*(\d+(?:\.\d+)?)\s*"
    match = re.fullmatch(f"{number}[:x/]{number}", shape)
    aspect = float(match[1]) / float(match[2]) if match and float(match[2]) else 0
    if not 1 / MAX_ASPECT <= aspect <= MAX_ASPECT:
        raise InputError(
            f"{shape} is not a shape to follow in. Use {', '.join(SHAPES)} or the like."
        )
    return aspect


def _check_range(name: str, value: float, least: float, most: float, unit: str) -> None:
    if not least <= value <= most:
        raise InputError(f"The {name} {value:g} is out of range. Give {least} to {most} {unit}.")


def _colour(field: str, text: str) -> str:
    from PIL.ImageColor import getrgb

    text = text.strip().lower()
    if text == SPEAKERS_COLOUR:
        return text
    if text in ("", "none") and field != "colour":
        return ""
    # A shell takes # for a comment, so people leave it out.
    text = f"#{text}" if re.fullmatch(r"[0-9a-f]{3,8}", text) else text
    try:
        getrgb(text)
    except ValueError:
        raise InputError(
            f"{text} is not a colour. Give a name such as yellow, or #ffcc00."
        ) from None
    return text
