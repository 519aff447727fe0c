"""A frame to draw on. It stays in YUV, so the rest of the picture keeps its colours for free."""

from functools import lru_cache
from threading import get_ident

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image, ImageFilter

from castline.columns import Array
from castline.edit.timeline import WHOLE, Rect, even, fit
from castline.media.colour import yuv_matrix
from castline.media.pictures import Picture

BLACK = (16, 128, 128)
BT601, BT709 = Colorspace.ITU601, Colorspace.ITU709
# FFmpeg's numbers for a frame's matrix.
TAGS = {1: BT709, 5: BT601, 6: BT601}
# Players take an untagged picture for BT.601 up to this size, and for BT.709 above it.
STANDARD_DEFINITION = (1024, 576)
# The blurred backdrop is made at this many pixels a side, and keeps this share of its brightness.
BACKDROP_SIDE, BACKDROP_BLUR, BACKDROP_LIGHT = 64, 3.0, 0.55

Planes = list[Array]
"""Y, U and V of a 4:2:0 picture at video levels."""


def matrix_of(frame: av.VideoFrame) -> Colorspace:
    """The matrix with which a player turns a frame into colours."""
    long, short = sorted((frame.width, frame.height), reverse=True)
    is_small = long <= STANDARD_DEFINITION[0] and short <= STANDARD_DEFINITION[1]
    return TAGS.get(frame.colorspace, BT601 if is_small else BT709)


def _yuv_from_rgb(matrix: Colorspace) -> Array:
    """For each of Y, U and V: what red, green and blue add to it, and its level for black."""
    to_rgb = np.reshape(yuv_matrix(matrix, ColorRange.MPEG), (3, 4))[:, :3]
    return np.asarray(np.c_[np.linalg.inv(to_rgb), BLACK])


class Sprite:
    """An RGBA image, made ready to be pasted many times."""

    def __init__(self, image: Image.Image) -> None:
        self.width, self.height = map(even, image.size)
        self._image = image.crop((0, 0, self.width, self.height))
        self._layers: dict[Colorspace, list[tuple[Array, Array]]] = {}

    def layers(self, matrix: Colorspace) -> list[tuple[Array, Array]]:
        """For each plane, in 256ths: how much of it shows through, and what is added."""
        if matrix not in self._layers:
            self._layers[matrix] = []
            to_levels = _yuv_from_rgb(matrix)
            for pixels, planes in ((self._image, [0]), (self._image.reduce(2), [1, 2])):
                opacity = np.asarray(pixels.getchannel("A"), np.uint16)
                opacity += opacity >> 7
                for plane in planes:
                    levels = pixels.convert("RGB").convert("L", tuple(to_levels[plane]))
                    self._layers[matrix].append((256 - opacity, np.asarray(levels) * opacity + 128))
        return self._layers[matrix]


class Canvas:
    """Black until a picture is shown on it. Its sides are even."""

    def __init__(self, width: int, height: int, matrix: Colorspace) -> None:
        self.width, self.height, self.matrix = width, height, matrix
        self.frame = av.VideoFrame(width, height, "yuv420p")
        self.frame.colorspace, self.frame.color_range = matrix, ColorRange.MPEG
        self.planes = _planes(self.frame)
        for plane, level in zip(self.planes, BLACK, strict=True):
            plane[:] = level

    def planes_of(self, picture: Picture, size: tuple[int, int]) -> Planes:
        """A picture upright and in this canvas's colours, padded to the shape of a size."""
        frame = picture.sdr_frame
        matrix = self.matrix if frame.format.is_rgb else matrix_of(frame)
        is_full = frame.color_range == ColorRange.JPEG
        if is_full or (frame.format.name, matrix) != ("yuv420p", self.matrix):
            frame = _scaler(get_ident(), "colours").reformat(
                frame,
                format="yuv420p",
                src_colorspace=matrix,
                dst_colorspace=self.matrix,
                src_color_range=frame.color_range,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
        planes = [np.rot90(plane, picture.quarter_turns) for plane in _planes(frame)]
        if abs(picture.width / picture.height * size[1] / size[0] - 1) < 0.01:
            return planes
        shaped = Canvas(even(size[0]), even(size[1]), self.matrix)
        shaped.show(planes, WHOLE, fit((picture.width, picture.height), size))
        return shaped.planes

    def show(self, planes: Planes, crop: Rect, place: Rect) -> None:
        """Fill a part of the canvas with a crop of a picture. Both are in fractions."""
        x1, y1, x2, y2 = (np.array(place) * (self.size * 2) / 2).round() * 2
        parts = self._parts(int(x1), int(y1), int(x2 - x1), int(y2 - y1))
        (height, width), (rows, columns) = parts[0].shape, planes[0].shape
        x, across, wide, left = _window(crop[0], crop[2], columns, width)
        y, down, tall, top = _window(crop[1], crop[3], rows, height)
        cut = _scaled(_parts(planes, x, y, across, down), wide, tall)
        for part, window in zip(parts, _parts(cut, left, top, width, height), strict=True):
            part[:] = window

    def show_blurred(self, planes: Planes, crop: Rect) -> None:
        """Fill the canvas with the middle of a crop, out of focus and dimmed."""
        rows, columns = planes[0].shape
        x1, y1, x2, y2 = fit(self.size, (columns, rows), crop)
        small = []
        for plane, level, step in zip(planes, BLACK, (1, 2, 2), strict=True):
            rows, columns = plane.shape
            part = plane[
                int(y1 * rows) : int(y2 * rows) + 1, int(x1 * columns) : int(x2 * columns) + 1
            ]
            image = Image.fromarray(part).resize((BACKDROP_SIDE // step,) * 2, Image.Resampling.BOX)
            blurred = np.asarray(
                image.filter(ImageFilter.GaussianBlur(BACKDROP_BLUR / step)), float
            )
            small.append((level + (blurred - level) * BACKDROP_LIGHT).round().astype(np.uint8))
        self.show(small, WHOLE, WHOLE)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def outline(
        self, x1: int, y1: int, x2: int, y2: int, colour: tuple[int, int, int], thickness: int
    ) -> None:
        x1, y1, x2, y2 = (max(edge, 0) // 2 * 2 for edge in (x1, y1, x2, y2))
        across, down = (x2 - x1 + thickness, thickness), (thickness, y2 - y1)
        yuv = (_yuv_from_rgb(self.matrix) @ (*colour, 1)).round()
        for side in ((x1, y1, *across), (x1, y2, *across), (x1, y1, *down), (x2, y1, *down)):
            for part, value in zip(self._parts(*side), yuv, strict=True):
                part[:] = value

    def paste(self, sprite: Sprite, x: int, y: int, opacity: float = 1.0) -> tuple[int, int]:
        """With its top left corner as near a point as keeps it in the picture. Returns that."""
        x = max(min(x, self.width - sprite.width), 0) // 2 * 2
        y = max(min(y, self.height - sprite.height), 0) // 2 * 2
        self.blend(sprite, x, y, opacity)
        return x, y

    def blend(self, sprite: Sprite, x: int, y: int, opacity: float = 1.0) -> None:
        """With its top left corner at even pixels. What is past the right or bottom is lost."""
        parts = self._parts(x, y, sprite.width, sprite.height)
        for part, (through, added) in zip(parts, sprite.layers(self.matrix), strict=True):
            inside = np.s_[: part.shape[0], : part.shape[1]]
            covered = (part * through[inside] + added[inside]) >> 8
            part[:] = covered if opacity >= 1 else part * (1 - opacity) + covered * opacity

    def _parts(self, x: int, y: int, width: int, height: int) -> Planes:
        return _parts(self.planes, x, y, width, height)


def _planes(frame: av.VideoFrame) -> Planes:
    return [
        np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[
            : plane.height, : plane.width
        ]
        for plane in frame.planes
    ]


def _parts(planes: Planes, x: int, y: int, width: int, height: int) -> Planes:
    """Views of a rectangle whose width and height are even."""
    return [
        plane[y // step : y // step + height // step, x // step : x // step + width // step]
        for plane, step in zip(planes, (1, 2, 2), strict=True)
    ]


def _window(start: float, end: float, whole: int, target: int) -> tuple[int, int, int, int]:
    """Along one side: where to cut the picture, how much, the length to scale that to, and where
    in it the crop begins.

    A cut must lie on even pixels, which would make a slow pan judder. So it is a little larger
    than the crop, and the crop is taken from it after scaling.
    """
    whole, length = whole // 2 * 2, round((end - start) * whole, 3)
    span = min(even(np.ceil(length)) + 2, whole)
    origin = int(np.clip(start * whole // 2 * 2, 0, whole - span))
    scaled = max(even(round(span * target / length)), target)
    inside = np.clip(round((start * whole - origin) * target / length), 0, scaled - target)
    return origin, span, scaled, int(inside)


def _scaled(planes: Planes, width: int, height: int) -> Planes:
    if planes[0].shape == (height, width):
        return planes
    frame = av.VideoFrame(planes[0].shape[1], planes[0].shape[0], "yuv420p")
    for plane, part in zip(_planes(frame), planes, strict=True):
        plane[:] = part
    scaler = _scaler(get_ident(), planes[0].shape, width, height)
    return _planes(scaler.reformat(frame, width, height, interpolation="BICUBIC", threads=1))


@lru_cache(8)
def _scaler(*_thread_and_job: object) -> VideoReformatter:
    """Setting one up costs more than using it does."""
    return VideoReformatter()
