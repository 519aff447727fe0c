"""Finding the coloured border that a call draws around the tile of whoever speaks."""

from itertools import combinations

import numpy as np
from scipy import ndimage

from castline.columns import Array
from castline.evidence import Box
from castline.media.pictures import Picture

# Lines are looked for in a picture of this size, averaged along them over a few pixels.
WIDTH, HEIGHT, ALONG = 640, 360, 8
# A border's colour differs by this much from gray, and from the pixels this far to both sides.
MIN_COLOUR, SIDE = 24, 4
MIN_WIDTH, MIN_HEIGHT, MIN_DRAWN = 6, 20, 0.6
MAX_LINES = 16


def find_highlight(picture: Picture) -> Box | None:
    """The one rectangle with a thin coloured border, or None if there is not just one."""
    level = _ridges(picture.planes(WIDTH // ALONG, HEIGHT))
    long = ndimage.maximum_filter1d(ndimage.minimum_filter1d(level, 3, axis=1), 5, axis=1)
    lines = [
        ((rows.start + rows.stop) // 2, columns.start, columns.stop)
        for rows, columns in ndimage.find_objects(ndimage.label(long)[0])
        if columns.stop - columns.start >= MIN_WIDTH
    ]
    lines = sorted(sorted(lines, key=lambda line: line[1] - line[2])[:MAX_LINES])
    pairs = [
        (top, bottom, min(left, other_left), max(right, other_right))
        for (top, left, right), (bottom, other_left, other_right) in combinations(lines, 2)
        if bottom - top >= MIN_HEIGHT
        and min(right, other_right) - max(left, other_left)
        >= MIN_DRAWN * max(right - left, other_right - other_left)
    ]
    if not pairs:
        return None
    upright = _ridges(picture.planes(WIDTH, HEIGHT // ALONG).transpose(0, 2, 1))
    boxes = []
    for top, bottom, left, right in pairs:
        drawn = upright[:, top // ALONG + 1 : bottom // ALONG].mean(axis=1)
        sides = [_side(drawn, cell * ALONG) for cell in (left + 1, right - 1)]
        if sides[0] is not None and sides[1] is not None and sides[1] > sides[0]:
            boxes.append((sides[0] / WIDTH, top / HEIGHT, sides[1] / WIDTH, bottom / HEIGHT))
    return boxes[0] if boxes and np.ptp(boxes, axis=0).max() < 0.03 else None


def _ridges(planes: Array) -> Array:
    """Where a row's colour stands out from the rows above and below it."""
    red, green, blue = planes.astype(np.int16)
    colour = np.pad(np.stack([red - green, blue - green]), ((0, 0), (SIDE, SIDE), (0, 0)))
    own = colour[:, SIDE:-SIDE]
    apart = [
        np.abs(own - other).max(axis=0)
        for other in (0, colour[:, : -2 * SIDE], colour[:, 2 * SIDE :])
    ]
    return np.asarray(np.minimum.reduce(apart) > MIN_COLOUR)


def _side(drawn: Array, near: int) -> int | None:
    """The column of an upright line near a place."""
    first = max(near - 3 * ALONG, 0)
    column = first + int(drawn[first : near + 3 * ALONG].argmax())
    return column if drawn[column] >= MIN_DRAWN else None
