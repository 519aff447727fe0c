"""Drawing boxes, names and captions on a frame."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from castline.columns import Array
from castline.export import Placement
from castline.export.canvas import Canvas, Sprite
from castline.export.captions.layout import Shown, lay_out
from castline.export.captions.stage import FONT_SHARE, LINE_HEIGHT, MARGIN, PADDING_EMS
from castline.export.colours import palette, rgb
from castline.export.fonts import line_mask
from castline.export.wrap import flowed
from castline.result import Result, Turn

# A name's size against a caption's, and the darkness behind a caption.
NAME_SHARE, BACKING = 0.62, (0, 0, 0, 190)
MIN_PIXELS = 9


class Overlay:
    def __init__(
        self, result: Result, placement: Placement = "speaker", boxes: bool = True
    ) -> None:
        self._result = result
        self._index = {person: n for n, person in enumerate(result.people)}
        self._colours = palette(result)
        self._boxes = boxes
        self._shown = lay_out(result, placement)
        self._turn_spans, self._shown_spans = _spans(result.turns), _spans(self._shown)

    def draw(self, canvas: Canvas, time: float) -> None:
        """Box each speaker who is in view. One who is not is named by a caption, or else alone."""
        width, height = canvas.width, canvas.height
        size = max(round(FONT_SHARE * min(width, height)), MIN_PIXELS)
        shown = [self._shown[n] for n in _during(self._shown_spans, time)]
        faces = self._result.faces.at(time)
        bottom = round(min([1 - MARGIN, *(s.box.y1 for s in shown if s.at_bottom)]) * height)
        speakers = [
            self._index[self._result.turns[n].person] for n in _during(self._turn_spans, time)
        ]
        # A box stays through the pauses inside a caption, so that it does not blink.
        speakers += [item.person for item in shown if item.person >= 0]
        for person in dict.fromkeys(speakers if self._boxes else ()):
            name = flowed(self._result.people[person].name)
            label = name_sprite(
                name, self._colours[person], max(round(size * NAME_SHARE), MIN_PIXELS)
            )
            if len(own := faces[faces.person == person]):
                box = own.box[own.speaking.argmax()] * (width, height, width, height)
                x1, y1, x2, y2 = box.round().astype(int).tolist()
                canvas.outline(x1, y1, x2, y2, rgb(self._colours[person]), max(size // 32, 1) * 2)
                above = any(s.person == person and s.box.y2 * height <= y1 for s in shown)
                canvas.paste(label, x1, y2 if above else y1 - label.height)
            elif all(item.person != person for item in shown):
                bottom -= label.height + size // 4
                canvas.paste(label, (width - label.width) // 2, bottom)
        for item in shown:
            x, y = item.box.middle
            room = round((item.box.x2 - item.box.x1) * width)
            text = caption_sprite(item.lines, self._colours[item.person], size, room)
            canvas.paste(
                text, round(x * width - text.width / 2), round(y * height - text.height / 2)
            )


def _spans(items: Sequence[Turn | Shown]) -> Array:
    return np.array([[item.start for item in items], [item.end for item in items]])


def _during(spans: Array, time: float) -> list[int]:
    found: list[int] = np.flatnonzero((spans[0] <= time) & (time < spans[1])).tolist()
    return found


@lru_cache(maxsize=256)
def name_sprite(name: str, colour: str, size: int) -> Sprite:
    ink = line_mask(name, size, round(1.4 * size))
    label = Image.new("RGBA", (ink.width + size // 2 * 2, ink.height), rgb(colour))
    label.paste("black", (size // 2, 0), ink)
    return Sprite(label)


@lru_cache(maxsize=16)
def caption_sprite(lines: tuple[str, ...], colour: str, size: int, room: int) -> Sprite:
    """No wider than `room`: a font that runs wider than the layout allowed for is narrowed."""
    height, padding = round(LINE_HEIGHT * size), round(PADDING_EMS * size)
    inks = [line_mask(line, size, height) for line in lines]
    width = max((ink.width for ink in inks), default=0) + 2 * padding
    image = Image.new("RGBA", (width, max(height * len(inks), 1)))
    for n, ink in enumerate(inks):
        left, top = (width - ink.width) // 2, n * height
        image.paste(BACKING, (left - padding, top, left + ink.width + padding, top + height))
        image.paste((*rgb(colour), 255), (left, top), ink)
    return Sprite(image.resize((room, image.height)) if width > room > 0 else image)
