"""An edit before it is written: which part of which file is seen and heard, and when."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND, Source
from castline.export.captions.stage import BLANK_SIZE, canvas_size

Rect = tuple[float, float, float, float]
"""x1, y1, x2, y2."""
Size = tuple[int, int]
"""Width and height in pixels."""
WHOLE: Rect = (0.0, 0.0, 1.0, 1.0)
# A file with a variable frame rate may state its clock's rate, such as 1000, in place of one.
MAX_RATE, VARIABLE_RATE = 240, 30


@dataclass(frozen=True)
class Footage:
    """A file to cut from."""

    source: Source
    sound_track: int | None = None

    @property
    def size(self) -> Size:
        return canvas_size(self.source)

    @property
    def rate(self) -> Fraction:
        rate = self.source.frame_rate or TICKS_PER_SECOND
        return Fraction(rate if rate <= MAX_RATE else VARIABLE_RATE).limit_denominator(1001)


@dataclass(frozen=True, eq=False)
class Pane:
    """A crop of the footage, shown in a part of the frame. It may pan, and it never zooms."""

    times: Array
    """The keyframes' seconds on the timeline. The crop moves evenly between them."""
    crops: Array
    """A row of x1, y1, x2, y2 for each keyframe, in fractions of the footage."""
    place: Rect
    """In fractions of the frame."""

    @classmethod
    def fitted(cls, crop: Rect, footage_size: Size, size: Size) -> "Pane":
        """A still crop, as large as fits in the middle of the frame."""
        shape = (crop[2] - crop[0]) * footage_size[0], (crop[3] - crop[1]) * footage_size[1]
        return cls(np.zeros(1), np.array([crop]), fit(shape, size))

    def crop_at(self, time: float) -> Rect:
        x1, y1, x2, y2 = (float(np.interp(time, self.times, edge)) for edge in self.crops.T)
        return x1, y1, x2, y2

    def locate(self, boxes: Array, times: Array) -> Array:
        """Where boxes of the footage are in the frame, each at its own time."""
        corner = np.stack([np.interp(times, self.times, edge) for edge in self.crops.T[:2]], -1)
        scale = np.subtract(self.place[2:], self.place[:2]) / (
            self.crops[0, 2:] - self.crops[0, :2]
        )
        return np.asarray((boxes - np.tile(corner, 2)) * np.tile(scale, 2) + self.place[:2] * 2)


@dataclass(frozen=True)
class Span:
    """A stretch of the timeline that one file fills."""

    footage: Footage
    start: float
    end: float
    offset: float = 0.0
    """Added to a time on the timeline, it gives the time in the file."""


@dataclass(frozen=True)
class Shot(Span):
    panes: tuple[Pane, ...] = ()
    picture_size: Size = BLANK_SIZE
    """Of the footage in this shot. A phone that is turned while it records changes it."""
    name: str = ""
    """Who is shown."""

    @classmethod
    def whole(
        cls, span: Span, size: Size, name: str = "", picture_size: Size | None = None
    ) -> "Shot":
        """A shot of all of the footage's picture."""
        own = picture_size or span.footage.size
        panes = (Pane.fitted(WHOLE, own, size),)
        return cls(span.footage, span.start, span.end, span.offset, panes, own, name)

    @property
    def fills_frame(self) -> bool:
        return bool(area(np.array([pane.place for pane in self.panes])).sum() > 0.999)


@dataclass(frozen=True)
class Marker:
    start: float
    end: float
    name: str
    note: str = ""


@dataclass(frozen=True)
class Timeline:
    """An edit of one file keeps that file's clock, so it need not start at zero."""

    size: Size
    rate: Fraction
    shots: tuple[Shot, ...]
    """In order, with no gaps."""
    sound: tuple[Span, ...]
    """In order. What they leave out is silent."""
    markers: tuple[Marker, ...] = ()
    blur: bool = False
    """Whether a blurred copy of the picture, and not black, fills what the panes leave."""

    @property
    def start(self) -> float:
        return self.shots[0].start

    @property
    def end(self) -> float:
        return self.shots[-1].end

    @property
    def is_uncut(self) -> bool:
        """Whether it is one file from beginning to end, however it is framed."""
        footage = self.shots[0].footage
        spans = (*self.shots, *self.sound)
        is_one = all(span.footage == footage and not span.offset for span in spans)
        return is_one and self.start == 0 and self.end >= footage.source.duration

    def frame(self, time: float) -> int:
        """The number of the frame that begins nearest to a time."""
        return round((time - self.start) * self.rate)

    def shot_at(self, time: float) -> Shot:
        return self.shots[max(bisect_right(self._starts, time) - 1, 0)]

    def sound_of(self, shot: Span) -> Iterator[Span]:
        """The sound under a shot, cut to it."""
        for span in self.sound:
            start, end = max(span.start, shot.start), min(span.end, shot.end)
            if self.frame(start) < self.frame(end):
                yield replace(span, start=start, end=end)

    def markers_in(self, shot: Span) -> tuple[Marker, ...]:
        """Those that begin in a shot. Markers are in order."""
        first, last = (
            bisect_left(self.markers, self.frame(time), key=lambda marker: self.frame(marker.start))
            for time in (shot.start, shot.end)
        )
        return self.markers[first:last]

    @cached_property
    def _starts(self) -> list[float]:
        return [shot.start for shot in self.shots]


def fit(shape: tuple[float, float], size: tuple[float, float], within: Rect = WHOLE) -> Rect:
    """The largest rectangle of a shape in the middle of a part of a frame, in its fractions."""
    x1, y1, x2, y2 = within
    width, height = shape[0] / size[0], shape[1] / size[1]
    scale = min((x2 - x1) / width, (y2 - y1) / height)
    x, y = (x2 - x1 - width * scale) / 2, (y2 - y1 - height * scale) / 2
    return x1 + x, y1 + y, x2 - x, y2 - y


def even(length: float) -> int:
    """H.264 stores colour for two pixels at a time, so its sizes are even."""
    return max(int(length + 1) // 2 * 2, 2)


def overlap(a: Array, b: Array) -> Array:
    """The area that boxes share."""
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return np.asarray(sides.clip(0).prod(axis=-1))


def area(boxes: Array) -> Array:
    return overlap(boxes, boxes)
