"""How each view of one scene is framed: who is in it, and where its crops lie."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from castline.columns import Array
from castline.edit.follow import camera
from castline.edit.follow.regions import face_regions, is_slide, picture_region
from castline.edit.follow.subjects import find_subjects
from castline.edit.scenes import first_tick, picture_in
from castline.edit.switching import Speech
from castline.edit.timeline import WHOLE, Pane, Rect, Size, area, fit, overlap
from castline.evidence import TICKS_PER_SECOND
from castline.media.pictures import Picture
from castline.result import Result

Group = tuple[int, ...]
"""The subjects who share a crop."""
View = tuple[Group, ...]
"""A group for each pane. With none, it is the whole picture."""

# A crop is at least this share of the frame's size at 720p, or it would be too soft. In a tile that
# is too small for that, it is at least the second share of the frame's width.
LEAST_CROP, LEAST_TILE_CROP, NOMINAL_SIDE = 0.38, 0.2, 720
# Two people share one crop if it need be no more than this much wider than one person's.
TWO_SHOT_GROWTH = 1.35
# Each half of a split frame is this much tighter than a shot of its own.
SPLIT_TIGHTNESS = 0.82
# A cut between crops that share this much would look like a jump, so the camera pans instead.
JUMP_SHARE = 0.4


class Scene:
    """One of the footage's shots, for a frame of a size. Ticks count from the scene's first."""

    def __init__(
        self, result: Result, speech: Speech, size: Size, start: float, end: float
    ) -> None:
        self.size, self.picture_size = size, (result.source.width, result.source.height)
        self.first = first_tick(result, start)
        self.ticks = max(first_tick(result, end) - self.first, 1)
        self.subjects = find_subjects(result.faces, speech, self.first, self.first + self.ticks)
        self.usual = np.reshape([np.median(s.box[s.seen], axis=0) for s in self.subjects], (-1, 4))
        self._picture, self._regions = WHOLE, [WHOLE] * len(self.subjects)
        if Path(result.source.path).is_file() and (picture := picture_in(result, start, end)):
            self._look(result, picture)
        self._scale = np.array(self.picture_size * 2)
        self._sizes: dict[tuple[Group, Rect], Array] = {}

    def _look(self, result: Result, picture: Picture) -> None:
        """Find bars, tiles and slides."""
        self.picture_size = picture.width, picture.height
        self._picture = picture_region(picture.gray, self.usual)
        self._regions = face_regions(picture.gray, self.usual)
        text_lines = sum(line.start <= picture.time < line.end for line in result.screen_text)
        if is_slide(picture.gray, self._picture, self.usual, text_lines):
            self.subjects = []

    def pair(self, a: int, b: int) -> View | None:
        """Two subjects in one crop if they are close, or else in a split frame, if either works."""
        if not (self.subjects[a].seen & self.subjects[b].seen).any():
            return None
        if self._regions[a] == self._regions[b]:
            alone, both = self._size((a,), WHOLE), self._size((a, b), WHOLE)
            keeps_shape = np.isclose(both[0] / both[1], self.size[0] / self.size[1], rtol=0.02)
            if keeps_shape and both[0] <= TWO_SHOT_GROWTH * alone[0]:
                return ((a, b),)
        # Whoever is left in the footage is left or above, unless their tile is a row lower.
        a, b = sorted((a, b), key=lambda n: (round(self._regions[n][1], 1), self.usual[n, 0]))
        for own, other, place in zip((a, b), (b, a), self._places(2), strict=True):
            crop = self._around((own,), self.usual[own], place)
            if overlap(crop, self.usual[other]) > area(self.usual[other]) / 2:
                return None  # One face would be seen twice.
        return (a,), (b,)

    def would_jump(self, before: View, after: View, tick: int) -> bool:
        """Whether a cut between two views would change the framing too little."""
        if len(before) != 1 or len(after) != 1:
            return False
        groups = before[0], after[0]
        a, b = (
            self._around(g, self._boxes(g, slice(tick, tick + 1))[0] / self._scale, WHOLE)
            for g in groups
        )
        same_tile = self._regions[groups[0][0]] == self._regions[groups[1][0]]
        return same_tile and bool(overlap(a, b) > JUMP_SHARE * max(area(a), area(b)))

    def panes(self, views: Sequence[tuple[int, int, View]]) -> tuple[Pane, ...]:
        """The panes of one shot, in which the camera goes from view to view without a cut."""
        places = self._places(len(views[0][2]))
        panes = (
            self._pane([(slice(start, end), view[n]) for start, end, view in views], place)
            for n, place in enumerate(places)
        )
        return tuple(panes) or (Pane.fitted(self._picture, self.picture_size, self.size),)

    def _pane(self, parts: Sequence[tuple[slice, Group]], place: Rect) -> Pane:
        ticks, groups = slice(parts[0][0].start, parts[-1][0].stop), [group for _, group in parts]
        size = max((self._size(group, place) for group in groups), key=lambda size: size[0])
        boxes = np.concatenate([self._boxes(group, during) for during, group in parts])
        yaw = np.concatenate(
            [self.subjects[n].yaw[during] for during, group in parts for n in group]
        )
        others = [
            np.median(subject.box[ticks], axis=0) * self._scale
            for n, subject in enumerate(self.subjects)
            if all(n not in group for group in groups) and subject.seen[ticks].mean() > 0.5
        ]
        region, margin = self._scale * self._regions[groups[0][0]], self._margin(groups[0])
        corners = camera.camera_path(boxes, margin, yaw, size, region, np.reshape(others, (-1, 4)))
        moves = np.abs(np.diff(corners, axis=0)).max(axis=1, initial=0) > 1e-3
        keys = np.flatnonzero(np.r_[moves, False] | np.r_[False, moves]) if moves.any() else [0]
        times = (self.first + ticks.start + np.array(keys)) / TICKS_PER_SECOND
        crops = np.c_[corners, corners + size][keys] / self._scale
        return Pane(times, crops, fit(tuple(size.tolist()), self.size, place))

    def _places(self, panes: int) -> list[Rect]:
        if panes < 2:
            return [WHOLE] * panes
        if self.size[0] < self.size[1]:
            return [(0, 0, 1, 0.5), (0, 0.5, 1, 1)]
        return [(0, 0, 0.5, 1), (0.5, 0, 1, 1)]

    def _boxes(self, group: Group, ticks: slice | Array) -> Array:
        """In pixels, the box around a group at some ticks."""
        boxes = np.array([self.subjects[n].box[ticks] for n in group]) * self._scale
        return np.asarray(np.c_[boxes[..., :2].min(axis=0), boxes[..., 2:].max(axis=0)])

    def _face(self, group: Group) -> Array:
        """In pixels, the usual width and height of a group's largest face."""
        boxes = self.usual[list(group)] * self._scale
        return np.asarray((boxes[:, 2:] - boxes[:, :2]).max(axis=0))

    def _margin(self, group: Group) -> Array:
        return self._face(group) * camera.MARGIN * len(group)

    def _size(self, group: Group, place: Rect) -> Array:
        """One size serves a scene, so that a person looks the same in each of their shots."""
        if (group, place) not in self._sizes:
            width, height = np.subtract(place[2:], place[:2]) * self.size
            face = self._face(group)[1] * (1 if place == WHOLE else SPLIT_TIGHTNESS)
            region = self._scale * self._regions[group[0]]
            nominal = NOMINAL_SIDE / min(self.size)
            usual = camera.usual_size(face, width / height, region, LEAST_CROP * nominal * height)
            seen = self._boxes(group, np.all([self.subjects[n].seen for n in group], axis=0))
            needed = np.percentile(seen[:, 2:] - seen[:, :2], 95, axis=0) + 2 * self._margin(group)
            if self._regions[group[0]] != self._picture:
                needed[0] = max(needed[0], LEAST_TILE_CROP * nominal * width)
            self._sizes[group, place] = camera.holding(usual, needed, region)
        return self._sizes[group, place]

    def _around(self, group: Group, box: Array, place: Rect) -> Array:
        """A group's crop, centred on a box. Both are in fractions."""
        region, size = np.array(self._regions[group[0]]), self._size(group, place) / self._scale[:2]
        corner = ((box[:2] + box[2:] - size) / 2).clip(region[:2], region[2:] - size)
        return np.asarray(np.r_[corner, corner + size])
