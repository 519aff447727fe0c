"""Reading the text on screen, only where it appears or changes."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND, Box, Highlight, Overlays, ScreenText
from castline.media.pictures import Picture
from castline.models.choose import Choices
from castline.models.ocr import TEXT_ROLES, TextReader
from castline.perceive.highlights import find_highlight
from castline.perceive.strokes import CELL, Strokes, Window

SAMPLE_TICKS = 12
HALF_STEP_SECONDS = SAMPLE_TICKS / TICKS_PER_SECOND / 2
MIN_CONFIDENCE = 0.8
# Regions under the first likeness are never read, and those under the second only with spare time.
MIN_LIKENESS, PRINT_LIKENESS = 0.45, 0.8
# A line with fewer of its strokes in the last sample is still arriving.
MIN_HELD = 0.65
REMEMBERED_LINES = 200
# Reading is rationed in pixels given to the networks, so the result is the same on any machine:
# what a span starts with and can save up, and what each second adds.
PRINT_RATION, GUESS_RATION = (6_000_000, 70_000), (250_000, 5_000)
# A pixel of the recogniser costs this many of the detector's, and each call a few thousand more.
READ_COST, CALL_COST = 4, 4000

Stay = TypeVar("Stay", ScreenText, Highlight)


@dataclass(eq=False)
class _Line:
    """A line of text, and the strokes by which it is known again."""

    shown: ScreenText
    window: Window
    signs: Array
    began: float = 0.0


class OverlayReader:
    """Takes each tick's picture, and gives the text and the highlights on `flush`."""

    def __init__(self, choices: Choices) -> None:
        self._choices, self._can_read = choices, all(role in choices for role in TEXT_ROLES)
        self._before: Strokes | None = None
        self._looked_at = np.empty((0, 0), np.int8)
        self._open: list[_Line] = []
        self._gone: deque[_Line] = deque(maxlen=REMEMBERED_LINES)
        self._text: list[ScreenText] = []
        self._highlights: list[Highlight] = []
        self._rations = {ration: ration[0] for ration in (PRINT_RATION, GUESS_RATION)}
        self._now = 0.0

    @cached_property
    def _reader(self) -> TextReader:
        return TextReader(self._choices)

    def push(self, tick: int, picture: Picture) -> None:
        if tick % SAMPLE_TICKS or not self._can_read:
            return
        self._now = tick / TICKS_PER_SECOND
        strokes, before = Strokes(picture.gray), self._before
        self._before = strokes
        if before is None or before.signs.shape != strokes.signs.shape:
            self._close(self._open)
            self._gone.clear()
            self._looked_at = np.zeros_like(strokes.signs)
        else:
            self._close([o for o in self._open if not strokes.still_shows(o.window, o.signs)])
            self._find_new(picture, strokes, strokes.held_since(before))
        if len(self._open) > 1 and (box := find_highlight(picture)):
            span = (max(self._now - HALF_STEP_SECONDS, 0), self._now + HALF_STEP_SECONDS)
            self._highlights.append(Highlight(*span, box))

    def recent(self, seconds: float) -> Overlays:
        """For a run that goes on: the text of its last seconds. All else is dropped."""
        self._text = [line for line in self._text if line.end > self._now - seconds]
        self._highlights.clear()
        shown = [replace(line.shown, end=self._now) for line in self._open]
        return join_overlays([Overlays((*self._text, *shown))])

    def flush(self) -> Overlays:
        self._now += 2 * HALF_STEP_SECONDS
        self._close(self._open)
        return join_overlays([Overlays(tuple(self._text), tuple(self._highlights))])

    def _close(self, lines: Iterable[_Line]) -> None:
        for line in list(lines):
            self._open.remove(line)
            self._gone.appendleft(line)
            self._looked_at[line.window] = 0
            # A line that is replaced at once was only a part of its successor.
            if line.began < self._now:
                line.shown = replace(line.shown, end=self._now - HALF_STEP_SECONDS)
                self._text.append(line.shown)

    def _begin(self, line: _Line, strokes: Strokes) -> None:
        """The line was in the last sample too, so it came between that one and the one before."""
        ends = [gone.shown.end for gone in self._gone if _covers(gone.window, line.window)]
        line.shown = replace(line.shown, start=max(self._now - 3 * HALF_STEP_SECONDS, 0, *ends))
        line.began = self._now
        self._open.append(line)
        self._looked_at[line.window] = strokes.signs[line.window]

    def _find_new(self, picture: Picture, strokes: Strokes, held: Array) -> None:
        for (most, rate), left in self._rations.items():
            self._rations[most, rate] = min(most, left + rate * SAMPLE_TICKS // TICKS_PER_SECOND)
        for likeness, window in strokes.regions(held & (self._looked_at != strokes.signs)):
            if likeness < MIN_LIKENESS:
                break
            # The widest first, as "Ada" would also match the start of "Ada Byron".
            known = [line for line in self._gone if _shared(line.window, window)]
            for line in sorted(known, key=lambda line: -line.signs.shape[1]):
                is_free = not any(_covers(line.window, other.window) for other in self._open)
                if is_free and strokes.still_shows(line.window, line.signs):
                    self._gone.remove(line)
                    self._begin(line, strokes)
            unread = held[window] & (self._looked_at[window] != strokes.signs[window])
            ration = PRINT_RATION if likeness >= PRINT_LIKENESS else GUESS_RATION
            if unread.sum() > max(8, 0.1 * held[window].sum()) and self._rations[ration] > 0:
                self._rations[ration] -= self._read(picture, strokes, held, window)

    def _read(self, picture: Picture, strokes: Strokes, held: Array, region: Window) -> int:
        """Read the lines in a region, and give the cost."""
        pixels, grid = picture.rgb, np.array(strokes.signs.shape[::-1] * 2)
        size = np.array(pixels.shape[1::-1] * 2)
        boxes, cost = self._whole_lines(pixels, self._around(region, grid) * size // grid)
        settled = True
        for box in boxes:
            left, top, right, bottom = box
            window = _window(box * grid // size)
            signs = strokes.signs[window] * held[window]
            is_new = (signs != 0) & (signs != self._looked_at[window])
            if not _shared(window, region) or is_new.sum() < 6:
                continue
            if strokes.held_share(window, held) < MIN_HELD:
                settled = False
                continue
            text, confidence = self._reader.read(pixels[top:bottom, left:right])
            cost += CALL_COST + READ_COST * 48 * 48 * int(right - left) // int(bottom - top)
            if confidence >= MIN_CONFIDENCE and sum(map(str.isalnum, text)) > 1:
                self._close([line for line in self._open if _covers(line.window, window)])
                shown = ScreenText(0, 0, text, _box(box / size), round(confidence, 3))
                self._begin(_Line(shown, window, signs), strokes)
        if settled:
            self._looked_at[region] = strokes.signs[region]
        return cost

    def _whole_lines(self, pixels: Array, crop: Array) -> tuple[list[Array], int]:
        """The lines in a crop, which grows until none runs out of its sides; and the cost."""
        height, width = pixels.shape[:2]
        scale, cost = max(1, min(2, 720 / min(height, width))), 0
        x1, y1, x2, y2 = crop.tolist()
        for growth in (width // 12, width // 3, 0):
            found = self._reader.find(pixels[y1:y2, x1:x2], scale)
            boxes = [box + np.array([x1, y1, x1, y1]) for box in found]
            cost += CALL_COST + int((x2 - x1) * (y2 - y1) * scale**2)
            level = [box for box in boxes if y1 < box[1] or box[3] < y2]
            cut_left = x1 > 0 and any(box[0] <= x1 for box in level)
            cut_right = x2 < width and any(box[2] >= x2 for box in level)
            if not cut_left and not cut_right:
                break
            x1, x2 = max(x1 - growth * cut_left, 0), min(x2 + growth * cut_right, width)
        return boxes, cost

    def _around(self, region: Window, grid: Array) -> Array:
        """The region with a margin, and with any line that it continues."""
        tall = region[0].stop - region[0].start
        margin = np.array([2 * CELL[1] + min(tall, 24), CELL[0] + 2 + min(tall // 4, 8)])
        box = _corners(region) + np.r_[-margin, margin]
        reach = (region[0], slice(box[0], box[2]))
        for line in self._open:
            if _shared(line.window, reach):
                other = _corners(line.window) + np.array([-4, -2, 4, 2])
                box = np.r_[np.minimum(box, other)[:2], np.maximum(box, other)[2:]]
        return np.asarray(box.clip(0, grid))


def join_overlays(spans: Sequence[Overlays]) -> Overlays:
    """One record for each unbroken stay of a line or a highlight."""
    text = _stays(line for span in spans for line in span.text)
    return Overlays(text, _stays(lit for span in spans for lit in span.highlights))


def _stays(parts: Iterable[Stay]) -> tuple[Stay, ...]:
    stays: list[Stay] = []
    latest: dict[str, list[int]] = {}
    for part in sorted(parts, key=lambda part: (part.start, part.box[1], part.box[0])):
        key = part.text if isinstance(part, ScreenText) else ""
        alike = latest[key] = [n for n in latest.get(key, []) if part.start - stays[n].end < 0.3]
        same = [n for n in alike if np.abs(np.subtract(stays[n].box, part.box)).max() < 0.02]
        if same:
            stays[same[0]] = replace(stays[same[0]], end=max(stays[same[0]].end, part.end))
        else:
            alike.append(len(stays))
            stays.append(part)
    return tuple(replace(s, start=round(s.start, 2), end=round(s.end, 2)) for s in stays)


def _window(box: Array) -> Window:
    return slice(int(box[1]), int(box[3]) + 1), slice(int(box[0]), int(box[2]) + 1)


def _corners(window: Window) -> Array:
    return np.array([window[1].start, window[0].start, window[1].stop, window[0].stop])


def _box(fractions: Array) -> Box:
    x1, y1, x2, y2 = fractions.round(4).tolist()
    return x1, y1, x2, y2


def _shared(one: Window, other: Window) -> int:
    tall, wide = (
        max(min(a.stop, b.stop) - max(a.start, b.start), 0) for a, b in zip(one, other, strict=True)
    )
    return int(tall * wide)


def _covers(one: Window, other: Window) -> bool:
    """Whether two windows hold the same line, and not two that touch."""
    return _shared(one, other) > min(_shared(one, one), _shared(other, other)) / 2
