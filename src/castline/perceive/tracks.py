"""Following faces: the finder looks at key frames, and faces glide in between."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from castline.columns import Array, unit
from castline.media.pictures import Picture
from castline.media.squares import square
from castline.models.detections import Detections, box_overlap
from castline.models.face_finders import FaceFinder
from castline.perceive.pool import ALONE, Batcher, InferencePool, Later

KEY_TICKS = 4
# A face that the finder loses is held in place this long, in case it returns.
HOLD_TICKS = 16
MIN_OVERLAP = 0.2
# A face whose surroundings correlate less with its last view is another face in the same place,
# as when a call swaps its tiles or a cut goes unseen.
MIN_LIKENESS = 0.2
MAX_FACES = 64
PATCH_PIXELS, PATCH_SIDE = 12, 1.2


@dataclass(frozen=True)
class Face:
    """One face at one tick, in pixels of the picture as displayed."""

    tick: int
    track: int
    picture: Picture
    box: Array
    points: Array
    score: float = 0.0
    """The finder's score; 0 between key frames and while the face is held."""
    crowd: int = 1
    """At a key frame, how many faces were clearly found in it."""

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
    """The ticks up to a key frame, and the faces found in it."""

    ticks: list[tuple[int, Picture]]
    found: Later[Detections]
    begins_shot: bool


class Tracker:
    def __init__(self, finder: FaceFinder, pool: InferencePool = ALONE) -> None:
        self.delay_ticks = KEY_TICKS * (1 + pool.ahead)
        self._finder, self._find, self._ahead = finder, Batcher(finder, pool), pool.ahead
        self._waiting: list[tuple[int, Picture]] = []
        self._searched: deque[_Stretch] = deque()
        self._open: list[tuple[Face, Array]] = []
        self._in_shot = False
        self._count = 0

    @property
    def open_tracks(self) -> set[int]:
        return {face.track for face, _ in self._open}

    def push(self, tick: int, picture: Picture, is_cut: bool = False) -> list[Face]:
        """The faces of the ticks that are now settled, each track's in order of tick."""
        if is_cut:
            self._end_shot()
        self._waiting.append((tick, picture))
        if not self._in_shot or len(self._waiting) >= KEY_TICKS:
            self._search()
        return self._settle_all_but(self._ahead)

    def flush(self) -> list[Face]:
        """End the shot."""
        self._end_shot()
        faces = self._settle_all_but(0)
        self._open = []
        return faces

    def _end_shot(self) -> None:
        if self._waiting:
            self._search()
        self._in_shot = False

    def _search(self) -> None:
        found = self._find(self._waiting[-1][1])
        self._searched.append(_Stretch(self._waiting, found, not self._in_shot))
        self._waiting, self._in_shot = [], True

    def _settle_all_but(self, stretches: int) -> list[Face]:
        faces = []
        while len(self._searched) > stretches:
            faces += self._settle(self._searched.popleft())
        return faces

    def _settle(self, stretch: _Stretch) -> list[Face]:
        if stretch.begins_shot:
            self._open = []
        waiting, found = stretch.ticks, stretch.found()[:MAX_FACES]
        tick, picture = waiting[-1]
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
            face = Face(tick, track, picture, found.box[n], found.points[n], score, crowd)
            faces += [_between(last or face, face, waiting, n) for n in range(len(waiting) - 1)]
            faces.append(face)
            still_open.append((face, patch))
        taken = np.array([face.box for face, _ in still_open]).reshape(-1, 4)
        for last, patch in self._open:
            replaced = box_overlap(last.box[None], taken).max(initial=0) >= MIN_OVERLAP
            if not replaced and tick - last.tick <= HOLD_TICKS:
                faces += [_between(last, last, waiting, n) for n in range(len(waiting))]
                still_open.append((last, patch))
        self._open = still_open
        return faces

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


def _between(first: Face, second: Face, waiting: list[tuple[int, Picture]], n: int) -> Face:
    share = (n + 1) / len(waiting)
    box = first.box + share * (second.box - first.box)
    points = first.points + share * (second.points - first.points)
    return Face(waiting[n][0], second.track, waiting[n][1], box, points)


def _patch(picture: Picture, box: Array) -> Array:
    about = square((box[:2] + box[2:]) / 2, PATCH_SIDE * (box[3] - box[1]), PATCH_PIXELS)
    pixels = picture.cut(about, PATCH_PIXELS, gray=True)
    return unit((pixels - pixels.mean()).ravel())
