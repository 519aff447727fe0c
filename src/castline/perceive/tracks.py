"""Following faces: the finder looks at key frames, and faces glide in between."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from castline.columns import Array, unit
from castline.media.pictures import Picture
from castline.media.squares import square
from castline.models.detections import box_overlap
from castline.models.face_finders import FaceFinder
from castline.perceive.orientation import Orientation
from castline.perceive.search import MIN_OVERLAP, SEARCH_TICKS, FaceSearch

KEY_TICKS = 4
# A face that the finder loses is held in place this long, in case it returns.
HOLD_TICKS = 16
# A face whose surroundings correlate less with its last view is another face in the same place,
# as when a call swaps its tiles or a cut goes unseen.
MIN_LIKENESS = 0.2
PATCH_PIXELS, PATCH_SIDE = 12, 1.2


@dataclass(frozen=True)
class Face:
    """One face at one tick, in pixels of `picture`, which is turned to stand it upright."""

    tick: int
    track: int
    picture: Picture
    box: Array
    points: Array
    score: float = 0.0
    """The finder's score; 0 between key frames and while the face is held."""
    crowd: int = 1
    """At a key frame, how many faces were clearly found in it."""
    quarter_turns: int = 0
    """By which the picture was turned, counter-clockwise, from how it is displayed."""

    @property
    def displayed_box(self) -> Array:
        """As fractions of the picture as displayed."""
        x1, y1, x2, y2 = self.box / ([self.picture.width, self.picture.height] * 2)
        for _ in range(self.quarter_turns):
            x1, y1, x2, y2 = 1 - y2, x1, 1 - y1, x2
        return np.array([x1, y1, x2, y2])

    @property
    def centre(self) -> Array:
        return np.asarray((self.box[:2] + self.box[2:]) / 2)

    @property
    def height(self) -> float:
        return float(self.box[3] - self.box[1])

    @property
    def tilt(self) -> float:
        """Radians clockwise, from eyes to mouth: in profile, the line between the eyes fails."""
        x, y = (self.points[0] + self.points[1] - self.points[3] - self.points[4]).tolist()
        return math.atan2(x, -y)


@dataclass(frozen=True)
class _Stretch:
    """The ticks up to a key frame, and the boxes that tracks had in it."""

    ticks: list[tuple[int, Picture]]
    taken: Array


class Tracker:
    delay_ticks = KEY_TICKS

    def __init__(self, finder: FaceFinder) -> None:
        self._finder, self._search = finder, FaceSearch(finder)
        self._orientation = Orientation(finder)
        self._waiting: list[tuple[int, Picture]] = []
        self._open: list[tuple[Face, Array]] = []
        self._earlier: deque[_Stretch] = deque(maxlen=SEARCH_TICKS // KEY_TICKS - 1)
        self._in_shot = False
        self._count = 0

    @property
    def open_tracks(self) -> set[int]:
        return {face.track for face, _ in self._open}

    def push(self, tick: int, picture: Picture, is_cut: bool = False) -> list[Face]:
        """The faces of the ticks that are now settled, each track's in order of tick."""
        faces = self.flush() if is_cut else []
        self._waiting.append((tick, picture))
        if not self._in_shot or len(self._waiting) >= KEY_TICKS:
            faces += self._settle()
        return faces

    def flush(self) -> list[Face]:
        """End the shot."""
        faces = self._settle() if self._waiting else []
        self._open, self._in_shot = [], False
        return faces

    def _settle(self) -> list[Face]:
        """Take the last waiting picture as a key frame."""
        displayed, turns = self._waiting[-1][1], self._orientation.quarter_turns
        waiting = [(tick, picture.turned(turns)) for tick, picture in self._waiting]
        tick, picture = waiting[-1]
        known = np.array([face.box for face, _ in self._open]).reshape(-1, 4)
        found = self._search(tick, picture, known, begins_shot=not self._in_shot)
        if self._orientation.update(tick, displayed, found.score.max(initial=0)):
            self._open, self._in_shot = [], False
            return self._settle()
        if not self._in_shot:
            self._earlier.clear()
        self._waiting, self._in_shot = [], True
        patches = [_patch(picture, box) for box in found.box]
        earlier = self._match(found.box, patches)
        faces, still_open, crowd = [], [], int((found.score >= self._finder.fair).sum())
        for n, patch in enumerate(patches):
            last = self._open[earlier[n]][0] if n in earlier else None
            if last is None and found.score[n] < self._finder.fair:
                continue
            track = last.track if last else self._count
            self._count += last is None
            score = float(found.score[n])
            face = Face(tick, track, picture, found.box[n], found.points[n], score, crowd, turns)
            faces += (
                _glide(last, face, waiting) if last else self._traced_back(face, patch, waiting)
            )
            still_open.append((face, patch))
        taken = np.array([face.box for face, _ in still_open]).reshape(-1, 4)
        for last, patch in self._open:
            replaced = box_overlap(last.box[None], taken).max(initial=0) >= MIN_OVERLAP
            if not replaced and tick - last.tick <= HOLD_TICKS:
                faces += [_between(last, last, waiting, n) for n in range(len(waiting))]
                still_open.append((last, patch))
        self._open = still_open
        self._earlier.append(_Stretch(waiting, taken))
        return faces

    def _traced_back(
        self, face: Face, patch: Array, ticks: list[tuple[int, Picture]]
    ) -> list[Face]:
        """A new face may have come into view at any time since the last search."""
        faces: list[Face] = []
        for stretch in reversed(self._earlier):
            tick, picture = stretch.ticks[-1]
            found = self._search.measure(picture, face.box[None])
            if (
                found.score.max(initial=0) < self._finder.fair
                or box_overlap(found.box[:1], stretch.taken).max(initial=0) >= MIN_OVERLAP
                or _patch(picture, found.box[0]) @ patch < MIN_LIKENESS
            ):
                break
            before = replace(
                face,
                tick=tick,
                picture=picture,
                box=found.box[0],
                points=found.points[0],
                score=float(found.score[0]),
            )
            faces, face, ticks = _glide(before, face, ticks) + faces, before, stretch.ticks
        return _glide(face, face, ticks) + faces

    def _match(self, boxes: Array, patches: list[Array]) -> dict[int, int]:
        """For each box that continues an open track, that track's place among them."""
        if not self._open or not patches:
            return {}
        fit = box_overlap(boxes, np.array([face.box for face, _ in self._open]))
        fit[np.array(patches) @ np.array([patch for _, patch in self._open]).T < MIN_LIKENESS] = 0
        pairs = {}
        while fit.max() >= MIN_OVERLAP:
            new, old = divmod(int(fit.argmax()), fit.shape[1])
            pairs[new] = old
            fit[new], fit[:, old] = 0, 0
        return pairs


def _glide(first: Face, second: Face, waiting: list[tuple[int, Picture]]) -> list[Face]:
    """The faces after one key frame, up to and with the next."""
    return [*(_between(first, second, waiting, n) for n in range(len(waiting) - 1)), second]


def _between(first: Face, second: Face, waiting: list[tuple[int, Picture]], n: int) -> Face:
    share = (n + 1) / len(waiting)
    box = first.box + share * (second.box - first.box)
    points = first.points + share * (second.points - first.points)
    return Face(waiting[n][0], second.track, waiting[n][1], box, points, 0, 1, second.quarter_turns)


def _patch(picture: Picture, box: Array) -> Array:
    about = square((box[:2] + box[2:]) / 2, PATCH_SIDE * (box[3] - box[1]), PATCH_PIXELS)
    pixels = picture.cut(about, PATCH_PIXELS, gray=True)
    return unit((pixels - pixels.mean()).ravel())
