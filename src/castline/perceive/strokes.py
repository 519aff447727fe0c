"""A cheap test for where text could be: dense, sharp edges that hold still."""

import numpy as np
from scipy import ndimage

from castline.columns import Array

# Steps in brightness between neighbouring samples. A stroke is found by a strong step, and is still
# there while a weak one remains, so that noise cannot make it flicker.
STRONG, WEAK = 56, 24
# Samples down and across one cell.
CELL = (4, 8)
MIN_CELL_STROKES, MIN_REGION_STROKES = 4, 16
# A line has changed when any piece of it keeps less than this share of its strokes.
MIN_KEPT = 0.65
Window = tuple[slice, slice]


class Strokes:
    """The upright edges of one frame, on a grid of samples."""

    def __init__(self, gray: Array) -> None:
        step = 1 if min(gray.shape) <= 480 else max(2, min(gray.shape) // 540)
        self.samples = gray[::step, ::step].astype(np.int16)
        flat = self.samples.ravel()
        self.steps = np.append(flat[1:] - flat[:-1], np.int16(0)).reshape(self.samples.shape)
        self.steps[:, -1] = 0
        self.signs = (self.steps > WEAK).view(np.int8) - (self.steps < -WEAK).view(np.int8)

    def held_since(self, before: "Strokes") -> Array:
        """Where a strong edge was there in the earlier frame too."""
        return np.asarray((np.abs(self.steps) > STRONG) & (self.signs == before.signs))

    def held_share(self, window: Window, held: Array) -> float:
        """The share of a window's strong edges that are among the `held`."""
        strong = int((np.abs(self.steps[window]) > STRONG).sum())
        return float(np.count_nonzero(held[window]) / max(strong, 1))

    def still_shows(self, window: Window, signs: Array) -> bool:
        """Whether the strokes that a line had are all still in its window."""
        had = np.count_nonzero(signs, axis=0)
        kept = np.count_nonzero(signs * self.signs[window] > 0, axis=0)
        pieces = np.arange(0, max(len(had) - len(signs), 1), max(len(signs), 4))
        had, kept = np.add.reduceat(had, pieces), np.add.reduceat(kept, pieces)
        # A few strokes may be the picture behind the letters.
        return bool((kept >= MIN_KEPT * had - 2).all() and kept.sum() > MIN_KEPT * had.sum())

    def regions(self, edges: Array) -> list[tuple[float, Window]]:
        """The windows in which the edges are dense, each with its likeness to text, best first."""
        rows, columns = (side // cell for side, cell in zip(edges.shape, CELL, strict=True))
        whole = edges[: rows * CELL[0], : columns * CELL[1]].view(np.uint8)
        down = whole.reshape(rows, CELL[0], columns * CELL[1]).sum(axis=1, dtype=np.uint8)
        counts = sum(down[:, n :: CELL[1]] for n in range(CELL[1]))
        dense = np.asarray(counts) >= MIN_CELL_STROKES
        pairs = dense[:, 1:] & dense[:, :-1]
        if not pairs.any():
            return []
        labels, _ = ndimage.label(ndimage.maximum_filter1d(pairs, 3, axis=1))
        found = []
        for down_cells, across in ndimage.find_objects(labels):
            window = (
                slice(down_cells.start * CELL[0], down_cells.stop * CELL[0]),
                slice(across.start * CELL[1], (across.stop + 1) * CELL[1]),
            )
            if likeness := self._likeness(window, edges):
                found.append((likeness, window))
        return sorted(found, key=lambda region: -region[0])

    def _likeness(self, window: Window, edges: Array) -> float:
        """Letters have high contrast, two sides to each stroke, and level strokes as well.

        Print scores about 1 and more, and most scenery under a half.
        """
        steps = self.steps[window][edges[window]]
        if len(steps) < MIN_REGION_STROKES:
            return 0.0
        rising = float((steps > 0).mean())
        level = np.count_nonzero(np.abs(np.diff(self.samples[window], axis=0)) > STRONG)
        return float(
            np.abs(steps).mean()
            / 100
            * min(1, min(rising, 1 - rising) / 0.4)
            * min(1, level / len(steps) / 0.35)
            * min(1, self.held_share(window, edges) / 0.8)
            * min(1, len(steps) / np.count_nonzero(edges[window].any(axis=1)) / 6)
        )
