"""What a caption format can carry, which the layout has to know beforehand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castline.export.wrap import base_letters

UNKNOWN = "\ufffd"
"""Stands for a character that a format lacks, until it is written as a question mark."""

# The nearest plain spelling of characters that the broadcast alphabets lack.
_PLAIN = {
    **dict.fromkeys("\u2018\u2019\u201a\u02bc`\u00b4", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"'),
    **dict.fromkeys("\u2010\u2011\u2013\u2212", "-"),
    **dict.fromkeys("\u266b\u266c\u2669", "\u266a"),
    "\u266a": "#",
    "\u2014": "--",
    **dict(zip("\u0142\u0141\u0111\u0110\u0131\u00f0\u00d0", "lLdDidD", strict=True)),
    "\u0153": "oe",
    "\u0152": "OE",
    "\u00e6": "ae",
    "\u00c6": "AE",
    "\u00fe": "th",
    "\u00de": "Th",
    "\u20ac": "EUR",
}


class Box(NamedTuple):
    """In fractions of the picture."""

    x1: float
    y1: float
    x2: float
    y2: float

    @property
    def middle(self) -> tuple[float, float]:
        return (self.x1 + self.x2) / 2, (self.y1 + self.y2) / 2

    def covers(self, other: "Box") -> float:
        """The share of the other box that lies under this one."""
        width = min(self.x2, other.x2) - max(self.x1, other.x1)
        height = min(self.y2, other.y2) - max(self.y1, other.y1)
        if width <= 0 or height <= 0:
            return 0.0
        return width * height / ((other.x2 - other.x1) * (other.y2 - other.y1))


@dataclass(frozen=True)
class Carrier:
    """The default is a format with no limits of its own."""

    cell: tuple[float, float] | None = None
    """Where all characters are one size, its width and height as fractions of the picture."""
    snap: Callable[[Box], Box] | None = None
    """Gives the nearest place at which the format can put a box."""
    has: Callable[[str], bool] | None = None
    """Whether a character is in the format's alphabet."""
    load_frames: Callable[[Sequence[str]], int] | None = None
    """How many frames it takes to send a caption's lines ahead of showing them."""
    movable: bool = True
    """False where the player alone decides the place."""

    def spell(self, text: str) -> str:
        """The text in the format's alphabet, as nearly as it can be."""
        if self.has is None or all(map(self.has, text)):
            return text
        return "".join(map(self._nearest, text))

    def _nearest(self, character: str) -> str:
        assert self.has is not None
        if self.has(character):
            return character
        plain = _PLAIN.get(character) or base_letters(character)
        return UNKNOWN if plain == character else self.spell(plain)
