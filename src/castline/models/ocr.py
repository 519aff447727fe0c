"""Reading text with the two PP-OCR networks that RapidOCR publishes.

They run on castline's own sessions. RapidOCR itself is not installed: it brings 190 MB of OpenCV
and other packages, and OpenCV's copy of FFmpeg clashes with PyAV's on macOS.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

from castline.columns import Array
from castline.models.choose import Choices
from castline.models.runtime import OnnxNetwork

TEXT_ROLES = ("text finder", "text reader")
# The detector's sides are multiples of its stride, and the recogniser's lines have one height.
STRIDE, LINE_HEIGHT = 32, 48
MAX_LINE_WIDTH = 2400
# The detector marks each line's core. These are RapidOCR's values for finding and widening it.
CORE_CHANCE, MIN_LINE_CHANCE, WIDENING = 0.3, 0.5, 1.6


class TextReader:
    """Finds level lines of text in RGB pixels, and reads them."""

    def __init__(self, choices: Choices) -> None:
        self._detector, self._recogniser = (
            OnnxNetwork(choices[role].path, choices[role].device) for role in TEXT_ROLES
        )
        # The first class is CTC's blank.
        self._characters = ["", *self._recogniser.metadata["character"].splitlines(), " "]

    def find(self, pixels: Array, scale: float = 1.0) -> list[Array]:
        """Each line's x1, y1, x2, y2 in pixels. The picture is first enlarged by `scale`."""
        height, width = pixels.shape[:2]
        size = (max(round(width * scale), 1), max(round(height * scale), 1))
        padding = ((0, -size[1] % STRIDE), (0, -size[0] % STRIDE), (0, 0))
        chances = self._detector(_batch(np.pad(_resized(pixels, size), padding, "edge")))[0][0, 0]
        labels, _ = ndimage.label(chances[: size[1], : size[0]] > CORE_CHANCE)
        boxes = []
        for rows, columns in ndimage.find_objects(labels):
            tall, wide = rows.stop - rows.start, columns.stop - columns.start
            if 3 <= tall <= 1.5 * wide and chances[rows, columns].mean() > MIN_LINE_CHANCE:
                margin = WIDENING * tall * wide / (2 * (tall + wide))
                core = np.array([columns.start, rows.start, columns.stop, rows.stop])
                box = (core + margin * np.array([-1, -1, 1, 1])) / scale
                boxes.append(box.round().astype(int).clip(0, [width, height] * 2))
        return boxes

    def read(self, pixels: Array) -> tuple[str, float]:
        """The text of one line, and the mean chance of its characters."""
        width = round(LINE_HEIGHT * pixels.shape[1] / pixels.shape[0])
        line = _resized(pixels, (int(np.clip(width, 16, MAX_LINE_WIDTH)), LINE_HEIGHT))
        chances = self._recogniser(_batch(line))[0][0]
        classes = chances.argmax(axis=1)
        kept = np.flatnonzero((classes > 0) & (np.diff(classes, prepend=0) != 0))
        text = " ".join("".join(self._characters[n] for n in classes[kept]).split())
        return text, float(chances[kept, classes[kept]].mean()) if text else 0.0


def _resized(pixels: Array, size: tuple[int, int]) -> Array:
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC))


def _batch(pixels: Array) -> Array:
    """The networks take BGR planes from -1 to 1."""
    return pixels.transpose(2, 0, 1)[None, ::-1] / np.float32(127.5) - 1
