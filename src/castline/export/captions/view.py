"""What the picture holds while a caption is up: faces, text, and the tiles of a call."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from castline.evidence import TICKS_PER_SECOND
from castline.export.captions.carrier import Box
from castline.result import Result

WHOLE = Box(0.0, 0.0, 1.0, 1.0)
# A caption can stand beside a face that is seen for this share of its time. A viewer can tell who
# speaks from less.
MIN_SEEN_SHARE, MIN_GLIMPSED_SHARE = 0.45, 0.3
# Faces in a shot this long have places of their own, as in a call, a panel or a two-shot.
MIN_STEADY_SECONDS = 3.0
# A face this far from the sides of a cell, as a share of its width, is that cell's.
MIN_INSET_SHARE = 0.25
# A face's box may reach past the edge of its tile, but this much of it is inside.
MIN_INSIDE_SHARE = 0.8


class Face(NamedTuple):
    box: Box
    """All that the face covers in a stretch of time."""
    person: int
    share: float
    """Of the time, for which it is seen."""


class Viewer:
    def __init__(self, result: Result) -> None:
        self._faces, self._text = result.faces, result.screen_text
        self._shots = [-np.inf, *result.cuts.tolist(), np.inf]
        self._duration = result.source.duration
        self._text_starts = [text.start for text in self._text]
        self._text_spans = np.array([(text.start, text.end) for text in self._text]).reshape(-1, 2)
        self._text_reach = list(accumulate((text.end for text in self._text), max))

    def faces(self, start: float, end: float) -> list[Face]:
        faces = self._faces
        first, last = faces.rows_at(np.array([start, end]))[0].tolist()
        if first >= last:
            return []
        order = first + np.argsort(faces.track[first:last], kind="stable")
        tracks, boxes = faces.track[order], faces.box[order]
        starts = [0, *(np.flatnonzero(tracks[1:] != tracks[:-1]) + 1).tolist()]
        ticks = max((end - start) * TICKS_PER_SECOND, 1)
        return [
            Face(Box(*low[:2], *high[2:]), person, (b - a) / ticks)
            for low, high, person, (a, b) in zip(
                np.minimum.reduceat(boxes, starts).tolist(),
                np.maximum.reduceat(boxes, starts).tolist(),
                faces.person[order[starts]].tolist(),
                pairwise([*starts, len(order)]),
                strict=True,
            )
        ]

    def text(self, start: float, end: float) -> list[Box]:
        first, last = bisect_right(self._text_reach, start), bisect_left(self._text_starts, end)
        rows = first + np.flatnonzero(self._text_spans[first:last, 1] > start)
        return [Box(*self._text[row].box) for row in rows.tolist()]

    def shot(self, time: float) -> int:
        return bisect_right(self._shots, time)

    def tile(self, face: Box, faces: list[Face], time: float) -> Box:
        """The part of the picture that is one face's own, in a shot that stays as it is."""
        start, end = self._shots[self.shot(time) - 1 : self.shot(time) + 1]
        if len(self._shots) > 2 and min(end, self._duration) - max(start, 0) < MIN_STEADY_SECONDS:
            return WHOLE
        return _tile(face, [other.box for other in faces if other.share >= MIN_SEEN_SHARE])


def speaker_face(faces: list[Face], person: int) -> Box | None:
    """Where a person's face is, if it stays in view."""
    own = [face for face in faces if face.person == person >= 0]
    if not own:
        return None
    main = max(own, key=lambda face: face.share).box
    # A track that breaks and resumes in the same place is one face.
    seen = sum(face.share for face in own if main.covers(face.box) > 0.3)
    elsewhere = sum(face.share for face in own) - seen
    return main if seen >= MIN_SEEN_SHARE and elsewhere < MIN_GLIMPSED_SHARE else None


def is_seen(faces: list[Face], person: int) -> bool:
    """Whether a viewer sees a person for enough of the time to tell that they speak."""
    return sum(face.share for face in faces if face.person == person) >= MIN_GLIMPSED_SHARE


def _tile(face: Box, boxes: list[Box]) -> Box:
    """A face's cell, if the faces fall one to a cell in rows of equal cells."""
    rows: list[list[Box]] = []
    for box in sorted({face, *boxes}, key=lambda box: box.middle[1]):
        if not rows or box.middle[1] > max(other.y2 for other in rows[-1]):
            rows.append([])
        rows[-1].append(box)
    down = next(n for n, row in enumerate(rows) if face in row)
    row, columns = sorted(rows[down]), max(map(len, rows))
    # A row with fewer faces than another has tiles whose cameras are off, or else is centred.
    across, within = divmod(face.middle[0] * columns, 1)
    if len(row) < columns and not MIN_INSET_SHARE < within < 1 - MIN_INSET_SHARE:
        across = row.index(face) + (columns - len(row)) / 2
    tile = Box(across / columns, down / len(rows), (across + 1) / columns, (down + 1) / len(rows))
    is_own = tile.covers(face) >= MIN_INSIDE_SHARE
    is_alone = all(tile.covers(box) < 1 - MIN_INSIDE_SHARE for box in boxes if box != face)
    return tile if is_own and is_alone else WHOLE
