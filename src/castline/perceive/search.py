"""Where to look for faces: about the known ones often, in the whole picture less often.

A search of the whole picture only proposes faces. Each is then measured in a small region cut at
the frame's full resolution, so its landmarks are as exact in a thumbnail as in a close-up.
"""

import math
from dataclasses import replace

import numpy as np

from castline.columns import Array
from castline.media.pictures import Picture
from castline.media.squares import square
from castline.models.detections import Detections, box_overlap
from castline.models.face_finders import FaceFinder

MAX_FACES = 64
# A region's size, and its side over the face's height.
REGION_PIXELS, REGION_SIDE = 96, 2.2
# Boxes that overlap less than this do not show the same face.
MIN_OVERLAP = 0.2
# While faces are in view, the whole picture is searched this often, at each zoom in turn.
SEARCH_TICKS, SEARCH_ZOOMS = 12, (1.0, 0.7, 1.0, 0.5)
# Close searches, for small faces, may cost as much as one search at zoom 1 in this many ticks.
# One such search is free while no face is over this share of the picture's height.
CLOSE_TICKS, CLOSE_ZOOM, LARGE_FACE = 30, 1.8, 0.15
# Enlarging a picture more than this shows nothing new, and a face under this height says nothing.
MAX_ENLARGING, MIN_FACE_PIXELS = 1.25, 16
# Motion is looked for in this many rows of pixels, as a change of this many gray levels. The
# margin about it is a share of the picture.
MOTION_ROWS, MOTION_LEVELS, MOTION_MARGIN = 90, 12, 0.05


class FaceSearch:
    """Finds the faces in one video's key frames."""

    def __init__(self, finder: FaceFinder) -> None:
        self._finder = finder
        self._searches = self._searched_at = 0
        self._close_from = -math.inf
        self._last_gray: Array | None = None

    def __call__(self, tick: int, picture: Picture, known: Array, begins_shot: bool) -> Detections:
        """`known` has the boxes in which faces were last seen."""
        proposed = Detections.none()
        if begins_shot:
            self._searches = 0
        if begins_shot or not len(known) or tick - self._searched_at >= SEARCH_TICKS:
            zoom = SEARCH_ZOOMS[self._searches % len(SEARCH_ZOOMS)]
            self._searches, self._searched_at = self._searches + 1, tick
            found = [*self._finder([picture], zoom), self._search_closely(tick, picture, known)]
            proposed = Detections.join(found).merged()[:MAX_FACES]
        unmatched = box_overlap(known, proposed.box).max(axis=1, initial=0) < MIN_OVERLAP
        measured = self.measure(picture, np.vstack([proposed.box, known[unmatched]]))
        # A proposal stands where its region shows no face, as at the picture's edge.
        same = box_overlap(measured.box, proposed.box) >= MIN_OVERLAP
        best = np.maximum(measured.score, (same * proposed.score).max(axis=1, initial=0))
        found = [replace(measured, score=best), proposed[same.sum(axis=0) == 0]]
        return Detections.join(found).merged()[:MAX_FACES]

    def measure(self, picture: Picture, boxes: Array) -> Detections:
        """The face, if any, that lies at each box."""
        if not len(boxes):
            return Detections.none()
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        sides = REGION_SIDE * (boxes[:, 3] - boxes[:, 1])
        regions = [
            picture.cut(square(centre, side, REGION_PIXELS), REGION_PIXELS)
            for centre, side in zip(centres, sides, strict=True)
        ]
        detected, faces = self._finder.detect(np.array(regions).transpose(0, 3, 1, 2)), []
        for box, centre, side, found in zip(boxes, centres, sides, detected, strict=True):
            found = found.moved(side / REGION_PIXELS, tuple(centre - side / 2))
            faces.append(found[box_overlap(found.box, box[None])[:, 0] >= MIN_OVERLAP])
        return Detections.join(faces).merged()

    def _search_closely(self, tick: int, picture: Picture, known: Array) -> Detections:
        """Small faces in the part that moves. A smaller part is searched more often."""
        moving, finder = self._moving_part(picture), self._finder
        if moving is None:
            return Detections.none()
        area = np.prod(moving[1] - moving[0]) * picture.width * picture.height
        scale = max(math.sqrt(finder.PIXELS / area), CLOSE_ZOOM * finder.scale(picture))
        scale = min(scale, MAX_ENLARGING)
        is_free = (known[:, 3] - known[:, 1] < LARGE_FACE * picture.height).all()
        wait = max(CLOSE_TICKS * (area * scale**2 / finder.PIXELS - is_free), SEARCH_TICKS)
        if scale <= MAX_ENLARGING * finder.scale(picture) or tick - self._close_from < wait:
            return Detections.none()
        self._close_from, rgb = tick, picture.rgb
        (left, top), (right, bottom) = np.ceil(moving * rgb.shape[1::-1]).astype(int)
        part = Picture.from_rgb(picture.time, rgb[top:bottom, left:right])
        stretch = picture.height / len(rgb)
        (found,) = finder([part], scale * stretch / finder.scale(part))
        found = found.moved(stretch, (left * stretch, top * stretch))
        is_large = found.box[:, 3] - found.box[:, 1] >= MIN_FACE_PIXELS
        return found[is_large & (found.score >= finder.fair)]

    def _moving_part(self, picture: Picture) -> Array | None:
        """The corners, as fractions, of the box about all that changed since the last search."""
        step = max(len(picture.gray) // MOTION_ROWS, 1)
        gray = picture.gray[::step, ::step].astype(np.int16)
        last, self._last_gray = self._last_gray, gray
        if last is None or last.shape != gray.shape:
            return np.array([[0.0, 0.0], [1.0, 1.0]])
        changed = np.abs(gray - last) > MOTION_LEVELS
        columns, rows = (np.flatnonzero(changed.any(axis=axis)) for axis in (0, 1))
        if not len(rows):
            return None
        corners = np.array([[columns[0], rows[0]], [columns[-1], rows[-1]]]) / gray.shape[::-1]
        return np.asarray(corners + MOTION_MARGIN * np.array([[-1], [1]])).clip(0, 1)
