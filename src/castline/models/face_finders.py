"""Finding faces in a picture, with YuNet or BlazeFace."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from castline.columns import Array
from castline.models.catalog import YUNET
from castline.models.choose import Choice
from castline.models.detections import Detections
from castline.models.runtime import OnnxNetwork, from_tflite, of_any_size
from castline.settings import Device

# Both networks halve their input five times.
SIDE_STEP = 32


class Scalable(Protocol):
    """A picture. Those of one batch have one size."""

    width: int
    height: int

    def planes(self, width: int, height: int) -> Array: ...


class FaceFinder(ABC):
    faint: float
    """The score that continues a track."""
    fair: float
    """The score that begins one."""
    sure: float
    """The score that proves one."""
    clear: float
    """The score that a face on its side seldom reaches."""
    PIXELS: int
    """The area to which a picture is scaled at zoom 1."""

    def __call__(self, pictures: Sequence[Scalable], zoom: float = 1.0) -> list[Detections]:
        """The faces in each picture, in its own pixels."""
        size, scale = (pictures[0].width, pictures[0].height), zoom * self.scale(pictures[0])
        width, height = (max(1, round(side * scale)) for side in size)
        padded = (-(-side // SIDE_STEP) * SIDE_STEP for side in (height, width))
        batch = np.zeros((len(pictures), 3, *padded), np.uint8)
        for canvas, picture in zip(batch, pictures, strict=True):
            canvas[:, :height, :width] = picture.planes(width, height)
        return [found.moved(1 / scale).merged() for found in self.detect(batch)]

    def scale(self, picture: Scalable) -> float:
        """By how much a picture is scaled at zoom 1."""
        return math.sqrt(self.PIXELS / (picture.width * picture.height))

    @abstractmethod
    def detect(self, batch: Array) -> list[Detections]:
        """For images x RGB x height x width: each image's candidates, several to a face."""


class YuNet(FaceFinder):
    faint, fair, sure, clear = 0.4, 0.65, 0.78, 0.88  # From drama-dev.
    PIXELS = 640 * 360
    STRIDES = (8, 16, 32)

    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device, of_any_size)

    def detect(self, batch: Array) -> list[Detections]:
        outputs = dict(zip(self._network.outputs, self._network(batch[:, ::-1]), strict=True))
        # The graph joins the cells of all its images into one list.
        classes, objects, shapes, points = (
            np.concatenate(
                [outputs[f"{kind}_{n}"].reshape(len(batch), -1, width) for n in self.STRIDES], 1
            )
            for kind, width in (("cls", 1), ("obj", 1), ("bbox", 4), ("kps", 10))
        )
        scores = np.sqrt((classes * objects).clip(0, 1))[..., 0]
        grid, found = _cells(*batch.shape[2:], self.STRIDES), []
        for n, score in enumerate(scores):
            cells = np.flatnonzero(score >= self.faint)
            corner, stride, shape = grid[cells, :2], grid[cells, 2:], shapes[n, cells]
            centre, half = corner + shape[:, :2], np.exp(shape[:, 2:]) / 2
            box = np.hstack([centre - half, centre + half]) * stride
            marks = (corner[:, None] + points[n, cells].reshape(-1, 5, 2)) * stride[..., None]
            found.append(Detections(box, marks, score[cells]))
        return found


class BlazeFace(FaceFinder):
    faint, fair, sure, clear = 0.25, 0.45, 0.6, 0.82
    PIXELS = 320 * 180
    STRIDE = 4
    # Its square boxes, reshaped to YuNet's, so that later stages see one kind of box.
    BOX_SHAPE, BOX_LIFT = np.array([0.9, 1.2]), 0.08
    # Half the mouth's width over the distance between the eyes, in the alignment template.
    HALF_MOUTH = 0.41

    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device, from_tflite)

    def detect(self, batch: Array) -> list[Detections]:
        anchors = (_cells(*batch.shape[2:], (self.STRIDE,))[:, :2] + 0.5) * self.STRIDE
        outputs = self._network(batch * np.float32(2 / 255) - 1)
        return [self._faces(anchors, *own) for own in zip(*outputs, strict=True)]

    def _faces(self, anchors: Array, shapes: Array, logits: Array) -> Detections:
        cells = np.flatnonzero(logits > math.log(self.faint / (1 - self.faint)))
        anchor, shape = anchors[cells], shapes[cells]
        centre = anchor + shape[:, :2] - shape[:, 2:4] * [0, self.BOX_LIFT]
        half = shape[:, 2:4] * self.BOX_SHAPE / 2
        points = anchor[:, None] + shape[:, 4:12].reshape(-1, 4, 2)
        reach = self.HALF_MOUTH * (points[:, 1:2] - points[:, :1])
        points = np.hstack([points[:, :3], points[:, 3:] - reach, points[:, 3:] + reach])
        score = 1 / (1 + np.exp(-logits[cells, 0]))
        return Detections(np.hstack([centre - half, centre + half]), points, score)


@lru_cache(32)
def _cells(height: int, width: int, strides: tuple[int, ...]) -> Array:
    """The column, row and stride of each of a network's output cells."""
    grids = [np.indices((height // n, width // n)).reshape(2, -1)[::-1].T for n in strides]
    return np.vstack(
        [np.c_[grid, np.full(len(grid), n)] for grid, n in zip(grids, strides, strict=True)]
    )


def load_face_finder(choice: Choice) -> FaceFinder:
    return (YuNet if choice.model == YUNET else BlazeFace)(choice.path, choice.device)
