"""Turning a video's stored colours into ordinary RGB: the YUV matrices, and HDR tone mapping."""

from functools import cache
from typing import Protocol

import numpy as np
from av.video.reformatter import ColorRange, ColorTrc
from PIL import Image, ImageFilter

from castline.columns import Array

# The shares of red and blue in brightness, by FFmpeg's number for the matrix. Others are BT.601.
LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
BT601_SHARES = (0.299, 0.114)
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
# Paper white in HDR, and the peak of the display for which HLG is rendered.
WHITE_NITS, HLG_PEAK_NITS = 203, 1000
# Light up to this share of white is kept as it is, and the rest is compressed.
KNEE = 0.6
DISPLAY_GAMMA, TABLE_SIDE = 2.4, 33


class Tagged(Protocol):
    """A frame, or a stream's codec context."""

    @property
    def color_trc(self) -> int: ...


def is_hdr(video: Tagged) -> bool:
    return video.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


@cache
def yuv_matrix(colourspace: int, colour_range: int) -> tuple[float, ...]:
    """From 8-bit YUV to RGB, as the twelve numbers that `Image.convert` takes."""
    red, blue = LUMA_SHARES.get(colourspace, BT601_SHARES)
    to_red, to_blue = np.array([1, 0, 2 - 2 * red]), np.array([1, 2 - 2 * blue, 0])
    to_green = ([1, 0, 0] - red * to_red - blue * to_blue) / (1 - red - blue)
    matrix, black = np.array([to_red, to_green, to_blue]), [0, 128, 128]
    if colour_range != ColorRange.JPEG:
        matrix, black = matrix * [255 / 219, 255 / 224, 255 / 224], [16, 128, 128]
    return tuple(np.c_[matrix, -matrix @ black].ravel().tolist())


def tone_mapped(image: Image.Image, transfer: int) -> Image.Image:
    """A PQ or HLG picture in BT.2020, as a BT.709 display should show it."""
    return image.filter(_table(transfer))


@cache
def _table(transfer: int) -> ImageFilter.Color3DLUT:
    # Red changes fastest in Pillow's table.
    signal = np.indices((TABLE_SIDE,) * 3).reshape(3, -1).T[:, ::-1] / (TABLE_SIDE - 1)
    nits = _pq_nits(signal) if transfer == ColorTrc.SMPTE2084 else _hlg_nits(signal)
    light = (nits / WHITE_NITS @ BT2020_TO_BT709.T).clip(0)
    # Scaling the three colours alike keeps the hue of highlights.
    peak = light.max(axis=1, keepdims=True).clip(KNEE)
    over = (peak - KNEE) / (1 - KNEE)
    light *= (KNEE + (1 - KNEE) * over / (1 + over)) / peak
    return ImageFilter.Color3DLUT(TABLE_SIDE, (light ** (1 / DISPLAY_GAMMA)).astype(np.float32))


def _pq_nits(signal: Array) -> Array:
    """SMPTE ST 2084."""
    root = signal ** (1 / 78.84375)
    ratio = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
    return np.asarray(10000 * ratio ** (1 / 0.1593017578125))


def _hlg_nits(signal: Array) -> Array:
    """ITU-R BT.2100."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.asarray(HLG_PEAK_NITS * scene * (scene @ [[0.2627], [0.678], [0.0593]]) ** 0.2)
