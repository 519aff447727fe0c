"""Finding the cuts between shots."""

from collections import deque
from functools import lru_cache

import numpy as np
from PIL import Image

from castline.columns import Array
from castline.media.pictures import Picture

# The thumbnail's cells down and across, each the mean of a square of samples.
ROWS, COLUMNS, SAMPLES = 18, 32, 4
# A cut changes the picture by this share of its contrast, and by this many times the motion just
# before it; from drama-dev and the sitcom clips.
MIN_CHANGE, MIN_JUMP = 0.25, 2.5
# A cut in an inset leaves all but a block of cells within the first difference, and changes most of
# that block by the second. The block has at least this many cells a side.
STILL, CHANGED, MOST_CELLS, MIN_INSET_CELLS = 0.15, 0.4, 0.6, 3


class CutFinder:
    delay_ticks = 0

    def __init__(self) -> None:
        self._last: Array | None = None
        self._size, self._contrast = (0, 0), 0.0
        self._differences: deque[Array] = deque(maxlen=3)
        self._changes: deque[float] = deque([0.0], maxlen=3)

    def push(self, picture: Picture) -> bool:
        """Whether a new shot begins with this picture."""
        # The root lifts the shadows, where a dark scene keeps its detail.
        thumbnail = np.sqrt(_thumbnail(picture.gray), dtype="f")
        last, self._last = self._last, thumbnail
        last_contrast, self._contrast = self._contrast, float(thumbnail.std())
        size, self._size = self._size, (picture.width, picture.height)
        if last is None:
            return False
        if size != self._size:
            return True
        contrast = (self._contrast + last_contrast) / 2
        difference = np.abs(thumbnail - last)
        change = float(difference.mean()) / (contrast + 0.2)
        is_cut = change > max(MIN_CHANGE, MIN_JUMP * max(self._changes))
        is_cut = is_cut or self._is_cut_in_inset(difference)
        if change:
            self._differences.append(difference)
        if change > 0.002:  # A repeated frame says nothing of the motion.
            self._changes.append(change)
        elif min(self._changes) > MIN_CHANGE:
            self._changes.append(0.0)
        return is_cut

    def _is_cut_in_inset(self, difference: Array) -> bool:
        if np.count_nonzero(difference > CHANGED) < MIN_INSET_CELLS**2 or not self._differences:
            return False
        rows, columns = np.nonzero(difference > STILL)
        block = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        inset, motion = difference[block], max(each[block].mean() for each in self._differences)
        return bool(
            min(inset.shape) >= MIN_INSET_CELLS
            and inset.size < difference.size / 2
            and (inset > CHANGED).mean() > MOST_CELLS
            and inset.mean() > MIN_JUMP * motion
        )


def _thumbnail(gray: Array) -> Array:
    rows, columns = _spaced(ROWS, len(gray)), _spaced(COLUMNS, gray.shape[1])
    return np.asarray(Image.fromarray(gray[rows].take(columns, axis=1)).reduce(SAMPLES))


@lru_cache(16)
def _spaced(cells: int, side: int) -> Array:
    return np.arange(cells * SAMPLES) * side // (cells * SAMPLES)
