"""Boxes about faces, and merging those that show the same one."""

from dataclasses import dataclass

import numpy as np

from castline.columns import Array, Columns

# Boxes that share more than this part of the smaller one show the same face.
SAME_FACE_OVERLAP = 0.5


@dataclass(frozen=True, eq=False)
class Detections(Columns):
    """Faces in pixels of the picture that was searched."""

    box: Array
    points: Array
    """Eyes, nose and mouth corners, each pair from the picture's left: n x 5 x 2."""
    score: Array

    @classmethod
    def none(cls) -> "Detections":
        return cls(np.empty((0, 4)), np.empty((0, 5, 2)), np.empty(0))

    def moved(self, scale: float, shift: tuple[float, float] = (0, 0)) -> "Detections":
        box = self.box * scale + (*shift, *shift)
        return Detections(box, self.points * scale + shift, self.score)

    def merged(self) -> "Detections":
        """One row a face: the mean of the rows that show it, which is steadier than the best."""
        if len(self) < 2:
            return self
        left, rows = np.argsort(-self.score), []
        while len(left):
            common, best_area, areas = _areas(self.box[left[:1]], self.box[left])
            alike = common[0] >= SAME_FACE_OVERLAP * np.minimum(best_area[0], areas[0])
            alike[0] = True
            close = left[alike & (common[0] >= 0.5 * np.maximum(best_area[0], areas[0]))]
            rows.append(close if len(close) else left[:1])
            left = left[~alike]
        mix = np.zeros((len(rows), len(self)))
        for face, members in enumerate(rows):
            mix[face, members] = self.score[members] ** 2 / (self.score[members] ** 2).sum()
        best = self.score[[members[0] for members in rows]]
        return Detections(mix @ self.box, np.tensordot(mix, self.points, 1), best)


def _areas(first: Array, second: Array) -> tuple[Array, Array, Array]:
    a, b = first[:, None], second[None]
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    own = [(box[..., 2:] - box[..., :2]).prod(-1) for box in (a, b)]
    return sides.clip(min=0).prod(-1), own[0], own[1]


def box_overlap(first: Array, second: Array) -> Array:
    """Intersection over union of every pair of boxes."""
    common, a, b = _areas(first, second)
    return np.asarray(common / np.maximum(a + b - common, 1e-9))
