"""The ready looks of burnt-in captions."""

from dataclasses import dataclass

from castline.export import Placement

SPEAKERS_COLOUR = "speaker"
"""In place of a colour: the colour of whoever speaks."""


@dataclass(frozen=True)
class Style:
    """How captions look. A colour is a CSS name or #rrggbb, with optional alpha; "" is none."""

    description: str
    captions: bool = True
    font: str = "Roboto Medium"
    """An installed font's name, or a font file."""
    font_size: float = 5.0
    """In percent of the picture's shorter side."""
    line_length: int = 42
    """Characters. A line is shorter where the picture is too narrow for so many."""
    capitals: bool = False
    colour: str = "white"
    outline: str = ""
    backing: str = ""
    """The colour of a box behind each line."""
    highlight: str = ""
    """The colour of the word that is being said."""
    highlight_box: bool = False
    """Whether that colour fills a box behind the word, and not its letters."""
    placement: Placement = "bottom"
    names: bool = True
    """Whether a name caption introduces each named person when they first speak."""
    boxes: bool = False
    """Whether the speaker's face is boxed and labelled."""


STYLES = {
    "labelled": Style(
        "A box and a name on the speaker, with captions beside them in their colour.",
        font="Roboto",
        colour=SPEAKERS_COLOUR,
        backing="#000000be",
        placement="speaker",
        names=False,
        boxes=True,
    ),
    "clean": Style(
        "White captions with a dark edge, as in a film.", font_size=5.6, outline="black"
    ),
    "boxed": Style("White captions on a dark box, as on television.", backing="#000000c8"),
    "bold": Style(
        "A few large capitals at a time, with the current word in yellow, for phones.",
        font="Roboto Black",
        font_size=8.0,
        line_length=17,
        capitals=True,
        outline="black",
        highlight="#ffe14d",
    ),
    "pill": Style(
        "A few words at a time, with a coloured box that follows the current word.",
        font="Roboto Bold",
        font_size=7.2,
        line_length=21,
        outline="black",
        highlight="#6c3ce9",
        highlight_box=True,
    ),
    "none": Style("The picture alone, with nothing drawn on it.", captions=False, names=False),
}
