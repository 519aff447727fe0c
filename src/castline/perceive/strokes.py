"""A cheap test for where text could be: dense, sharp edges that hold still."""

import numpy as np
from scipy import ndimage

from castline.columns import Array

# Steps in brightness between neighbouring samples. A stroke is found by a strong step, and is still
# there while a weak one remains, so that noise cannot make it flicker.
STRONG, WEAK = 56, 24
# Samples down and across one cell.
CELL = (4, 8)
MIN_CELL_STROKES, MAX_WORD_CELLS = 4, 4
# The fewest strokes in a line, and how many a row of it usually has; the same for a short word.
LINE_STROKES, WORD_STROKES = (16, 6), (12, 3)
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
        counts = np.asarray(sum(down[:, n :: CELL[1]] for n in range(CELL[1])))
        dense = counts >= MIN_CELL_STROKES
        pairs = dense[:, 1:] & dense[:, :-1]
        labels, _ = ndimage.label(ndimage.maximum_filter1d(pairs, 3, axis=1))
        lines = [
            _in_samples(tall, slice(wide.start, wide.stop + 1))
            for tall, wide in ndimage.find_objects(labels)
        ]
        found = [(self._likeness(window, edges, LINE_STROKES), window) for window in lines]
        words = _lone_words(counts, lines=[window for likeness, window in found if likeness])
        found += [(self._likeness(window, edges, WORD_STROKES), window) for window in words]
        return sorted((region for region in found if region[0]), key=lambda region: -region[0])

    def _likeness(self, window: Window, edges: Array, strokes: tuple[int, int]) -> float:
        """Letters have high contrast, two sides to each stroke, and level strokes as well.

        Print scores about 1 and more, and most scenery under a half.
        """
        steps = self.steps[window][edges[window]]
        if len(steps) < strokes[0]:
            return 0.0
        rising = float((steps > 0).mean())
        level = np.count_nonzero(np.abs(np.diff(self.samples[window], axis=0)) > STRONG)
        return float(
            np.abs(steps).mean()
            / 100
            * min(1, min(rising, 1 - rising) / 0.4)
            * min(1, level / len(steps) / 0.35)
            * min(1, self.held_share(window, edges) / 0.8)
            * min(1, len(steps) / np.count_nonzero(edges[window].any(axis=1)) / strokes[1])
        )


def _lone_words(counts: Array, lines: list[Window]) -> list[Window]:
    """Small clusters of strokes with none around them. A short name is too sparse for a line."""
    labels, _ = ndimage.label(counts, np.ones((3, 3)))
    strokes = np.bincount(labels.ravel(), counts.ravel())
    strokes[0] = 0
    for rows, columns in lines:
        cells = (
            slice(s.start // n, s.stop // n) for s, n in zip((rows, columns), CELL, strict=True)
        )
        strokes[labels[tuple(cells)]] = 0
    return [
        _in_samples(*cells)
        for cells, total in zip(ndimage.find_objects(labels), strokes[1:], strict=True)
        if total >= WORD_STROKES[0] and all(s.stop - s.start <= MAX_WORD_CELLS for s in cells)
    ]


def _in_samples(rows: slice, columns: slice) -> Window:
    return (
        slice(rows.start * CELL[0], rows.stop * CELL[0]),
        slice(columns.start * CELL[1], columns.stop * CELL[1]),
    )
