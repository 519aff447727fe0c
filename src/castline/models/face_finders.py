"""Finding faces in a picture, with YuNet or BlazeFace."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from castline.columns import Array
from castline.models.catalog import YUNET
from castline.models.choose import Choice
from castline.models.detections import Detections
from castline.models.runtime import OnnxNetwork, from_tflite
from castline.settings import Device


class Scalable(Protocol):
    """A picture. Those of one batch have one size."""

    width: int
    height: int

    def planes(self, width: int, height: int) -> Array: ...


def _scaled(picture: Scalable, scale: float) -> Array:
    sides = (max(1, round(side * scale)) for side in (picture.width, picture.height))
    return picture.planes(*sides)


def _letterboxed(pictures: Sequence[Array], width: int, height: int) -> Array:
    batch = np.zeros((len(pictures), 3, height, width), np.float32)
    for canvas, planes in zip(batch, pictures, strict=True):
        canvas[:, : planes.shape[1], : planes.shape[2]] = planes
    return batch


class YuNet:
    # Scores that continue a track, that begin one, and that prove one; from drama-dev.
    faint, fair, sure = 0.4, 0.65, 0.78
    PIXELS = 640 * 360
    STRIDES = (8, 16, 32)

    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device, _of_any_size)

    def __call__(self, pictures: Sequence[Scalable], zoom: float = 1.0) -> list[Detections]:
        size = pictures[0].width, pictures[0].height
        scale = zoom * math.sqrt(self.PIXELS / math.prod(size))
        width, height = (math.ceil(side * scale / 32 - 1e-6) * 32 for side in size)
        bgr = _letterboxed([_scaled(picture, scale)[::-1] for picture in pictures], width, height)
        # The graph joins the cells of all its pictures into one list.
        outputs = [out.reshape(len(bgr), -1, out.shape[-1]) for out in self._network(bgr)]
        return [
            self._faces(dict(zip(self._network.outputs, own, strict=True)), width, scale)
            for own in zip(*outputs, strict=True)
        ]

    def _faces(self, out: dict[str, Array], width: int, scale: float) -> Detections:
        found = []
        for stride in self.STRIDES:
            score = np.sqrt((out[f"cls_{stride}"] * out[f"obj_{stride}"]).clip(0, 1)).ravel()
            cells = np.flatnonzero(score >= self.faint)
            corner = np.stack(np.divmod(cells, width // stride)[::-1], axis=1)
            shape = out[f"bbox_{stride}"][cells]
            centre, half = corner + shape[:, :2], np.exp(shape[:, 2:]) / 2
            points = corner[:, None] + out[f"kps_{stride}"][cells].reshape(-1, 5, 2)
            box = np.hstack([centre - half, centre + half])
            found.append(Detections(box, points, score[cells]).moved(stride / scale))
        return Detections.join(found).merged()


def _of_any_size(path: Path) -> bytes:
    """The published graph declares one picture of 640x640, though every layer works at any size."""
    import onnx

    model = onnx.load_model_from_string(path.read_bytes())
    sides = model.graph.input[0].type.tensor_type.shape.dim
    sides[0].dim_param, sides[2].dim_param, sides[3].dim_param = "batch", "height", "width"
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())


class BlazeFace:
    faint, fair, sure = 0.25, 0.45, 0.6
    SIDE, STRIDE = 192, 4
    # Its square boxes, reshaped to YuNet's, so that later stages see one kind of box.
    BOX_SHAPE, BOX_LIFT = np.array([0.9, 1.2]), 0.08
    # Half the mouth's width over the distance between the eyes, in the alignment template.
    HALF_MOUTH = 0.41

    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device, from_tflite)

    def __call__(self, pictures: Sequence[Scalable], zoom: float = 1.0) -> list[Detections]:
        tiles, places = zip(*(self._tiles(picture, zoom) for picture in pictures), strict=True)
        squares = _letterboxed([tile for own in tiles for tile in own], self.SIDE, self.SIDE)
        outputs = zip(*self._network(squares * np.float32(2 / 255) - 1), strict=True)
        return [
            Detections.join([self._faces(*next(outputs)).moved(*place) for place in own]).merged()
            for own in places
        ]

    def _tiles(
        self, picture: Scalable, zoom: float
    ) -> tuple[list[Array], list[tuple[float, tuple[float, float]]]]:
        """The squares to search, and the scale and shift that put each back in the picture."""
        short, long = sorted([picture.width, picture.height])
        scale = min(zoom, 1) * self.SIDE / long
        tiles, places = [_scaled(picture, scale)], [(1 / scale, (0.0, 0.0))]
        if zoom >= 1 and long > 1.2 * short:
            # The whole picture shrinks small faces too far; square tiles keep them.
            planes, side = _scaled(picture, self.SIDE / short), self.SIDE
            tiles += [planes[:, :side, :side], planes[:, -side:, -side:]]
            far = picture.width - short, picture.height - short
            places += [(short / side, (0, 0)), (short / side, far)]
        return tiles, places

    def _faces(self, shapes: Array, logits: Array) -> Detections:
        cells = np.flatnonzero(logits > math.log(self.faint / (1 - self.faint)))
        anchor = (np.stack(np.divmod(cells, self.SIDE // self.STRIDE)[::-1], 1) + 0.5) * self.STRIDE
        shape = shapes[cells]
        centre = anchor + shape[:, :2] - shape[:, 2:4] * [0, self.BOX_LIFT]
        half = shape[:, 2:4] * self.BOX_SHAPE / 2
        points = anchor[:, None] + shape[:, 4:12].reshape(-1, 4, 2)
        reach = self.HALF_MOUTH * (points[:, 1:2] - points[:, :1])
        points = np.hstack([points[:, :3], points[:, 3:] - reach, points[:, 3:] + reach])
        score = 1 / (1 + np.exp(-logits[cells, 0]))
        return Detections(np.hstack([centre - half, centre + half]), points, score)


FaceFinder = YuNet | BlazeFace


def load_face_finder(choice: Choice) -> FaceFinder:
    return (YuNet if choice.model == YUNET else BlazeFace)(choice.path, choice.device)
