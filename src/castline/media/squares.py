"""Cutting small, tilted squares out of a picture."""

import math

import numpy as np
from PIL import Image

from castline.columns import Array

# Up to this much shrinking, neighbours are blended; beyond it, several samples are averaged.
BLENDED_SHRINK, MAX_SAMPLES = 1.5, 4

Sampling = tuple[float, float, float, float, float, float]
"""Pillow's affine coefficients: they take a point of the square to a point of the image."""


def square(centre: Array, side: float, size: int, radians: float = 0.0) -> Array:
    """The transform that takes `side` pixels about a centre, tilted clockwise, to `size`."""
    scale = size / max(side, 1.0)
    cos, sin = scale * math.cos(radians), scale * math.sin(radians)
    x, y = centre.tolist()
    return np.array(
        [[cos, sin, size / 2 - cos * x - sin * y], [-sin, cos, size / 2 + sin * x - cos * y]]
    )


def crop(image: Array, centre: Array, side: float, size: int, radians: float = 0.0) -> Array:
    return warp(image, square(centre, side, size, radians), size)


def warp(image: Array, transform: Array, size: int) -> Array:
    """A square cut by a 2x3 transform, without aliasing. The image's edges go on for ever."""
    a, b, x, c, d, y = sampling(transform)
    columns, rows = _reach(x, a * size, b * size), _reach(y, c * size, d * size)
    part = Image.fromarray(_take(_take(image, rows).swapaxes(0, 1), columns).swapaxes(0, 1))
    return np.asarray(sample(part, (a, b, x - columns.start, c, d, y - rows.start), size))


def sampling(transform: Array) -> Sampling:
    """The inverse of a transform. Pillow puts a pixel's middle half a pixel past its index."""
    (a, b, shift_x), (c, d, shift_y) = transform.tolist()
    area, shift_x, shift_y = a * d - b * c, shift_x + 0.5, shift_y + 0.5
    a, b, c, d = d / area, -b / area, -c / area, a / area
    return a, b, 0.5 - a * shift_x - b * shift_y, c, d, 0.5 - c * shift_x - d * shift_y


def sample(
    image: Image.Image, where: Sampling, size: int, fill: int = 0, smooth: bool = True
) -> Image.Image:
    """A square of an image, with `fill` outside it. Unless `smooth`, each pixel is the nearest."""
    a, b, x, c, d, y = where
    shrink = math.sqrt(abs(a * d - b * c))
    samples = min(math.ceil(shrink), MAX_SAMPLES) if smooth and shrink > BLENDED_SHRINK else 1
    way = Image.Resampling.BILINEAR if smooth and samples == 1 else Image.Resampling.NEAREST
    finer = (a / samples, b / samples, x, c / samples, d / samples, y)
    side = size * samples
    cut = image.transform((side, side), Image.Transform.AFFINE, finer, way, fillcolor=fill)
    return cut.reduce(samples) if samples > 1 else cut


def _reach(corner: float, *sides: float) -> range:
    """The pixels along one axis that a square covers."""
    low, high = (corner + sum(pick(side, 0) for side in sides) for pick in (min, max))
    return range(math.floor(low) - 1, math.ceil(high) + 2)


def _take(image: Array, rows: range) -> Array:
    if rows.start >= 0 and rows.stop <= len(image):
        return image[rows.start : rows.stop]
    return image.take(rows, axis=0, mode="clip")
