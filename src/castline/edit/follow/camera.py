"""Framing faces as a camera operator would. Everything here is in the footage's pixels."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from castline.columns import Array
from castline.edit.timeline import area, overlap

# A crop's height in face heights: head and shoulders. An upright one has the square's area.
SHOT_SIZE = 3.7
# A crop that would take more than this share of the picture's height takes all of it.
NEARLY_WHOLE = 0.85
# The room kept beside and above a face, in its own width and height.
MARGIN = 0.12
# A face that needs this much more than the crop's width gets a crop at least that much wider, with
# a blurred backdrop above and below. Thin strips of backdrop would look like a mistake.
OVERFLOW, WIDER = 1.1, 4 / 3
# The middle of a face stands this far down the crop.
EYE_LINE = 0.37
# A face in profile has this share of the crop's width more in front of it.
LOOK_ROOM, PROFILE_DEGREES = 0.07, 45
# A face may use this share of the room around it before the camera follows.
TOLERANCE = 0.7
# A pan takes this long, and one that must catch up with a face that long.
PAN_TICKS, QUICK_PAN_TICKS = 33, 11
# A shot this short gives up half of the margin rather than pan.
SHORT_TICKS = 130
# To keep a neighbour's face from being halved, the crop may shift by these shares of its width.
SHIFTS = np.array([0, -0.05, 0.05, -0.1, 0.1, -0.15, 0.15])


def usual_size(face_height: float, aspect: float, region: Array, least_height: float) -> Array:
    """The width and height of a crop of one person, of a shape, inside a region."""
    width, height = region[2:] - region[:2]
    most = min(height, width / aspect)
    wanted = max(SHOT_SIZE * face_height / min(aspect, 1) ** 0.5, least_height)
    chosen = most if wanted > NEARLY_WHOLE * most else wanted
    return np.array([aspect * chosen, chosen], float)


def holding(size: Array, needed: Array, region: Array) -> Array:
    """A size no less than is needed. It changes shape only where the region has no room."""
    room = region[2:] - region[:2]
    grown = size * np.clip((needed / size).max(), 1, max((room / size).min(), 1))
    if needed[0] > OVERFLOW * grown[0]:
        grown[0] = max(needed[0] * OVERFLOW, WIDER * grown[0])
    return np.asarray(np.minimum(grown, room))


def camera_path(
    boxes: Array, margin: Array, yaw: Array, size: Array, region: Array, others: Array
) -> Array:
    """The crop's top left corner at each tick, which keeps a moving box inside it.

    `others` are the boxes of faces that should be wholly in or wholly out.
    """
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    look = LOOK_ROOM * np.clip(np.median(yaw) / PROFILE_DEGREES, -1, 1)
    ideal = middles - size * (0.5 - look, EYE_LINE)
    ideal[:, 0] += _shift(np.median(ideal, axis=0), size, region, others)
    # The corners at which the box, with its margin, touches the crop's far and near edges.
    low, high = boxes[:, 2:] + margin - size, boxes[:, :2] - margin
    low, high = np.minimum(low, (low + high) / 2), np.maximum(high, (low + high) / 2)
    ideal = ideal.clip(low, high)
    low, high, ideal = (x.clip(region[:2], region[2:] - size) for x in (low, high, ideal))
    path = np.stack([_axis(low[:, n], high[:, n], ideal[:, n], margin[n]) for n in (0, 1)], axis=1)
    return path.clip(region[:2], region[2:] - size)


def _shift(corner: Array, size: Array, region: Array, others: Array) -> float:
    corners = (corner + np.outer(SHIFTS, (size[0], 0))).clip(region[:2], region[2:] - size)
    crops = np.c_[corners, corners + size]
    inside = overlap(crops[:, None], others[None]) / np.maximum(area(others), 1)
    halved = np.minimum(2 * inside, 2 - 2 * inside).clip(max=0.5).sum(axis=1)
    return float(SHIFTS[(halved + np.abs(SHIFTS)).argmin()] * size[0])


def _axis(low: Array, high: Array, ideal: Array, margin: float) -> Array:
    """A path between two bounds that stands still for as long as it can."""
    least, most = low.max(), high.min()
    if least - most <= margin and len(low) < SHORT_TICKS:
        still = np.clip(np.median(ideal), least, most) if least <= most else (least + most) / 2
        return np.full(len(low), still)
    # Bounds that look half a pan ahead and behind still hold once the steps are eased.
    near_low = maximum_filter1d(ideal + TOLERANCE * (low - ideal), PAN_TICKS, mode="nearest")
    near_high = minimum_filter1d(ideal + TOLERANCE * (high - ideal), PAN_TICKS, mode="nearest")
    steps = np.empty(len(low))
    for start, end in _holds(near_low, near_high):
        # A hold's ends belong to the pans beside it, and must not pull it off centre.
        trim = min(PAN_TICKS, (end - start) // 3)
        inner = slice(start + trim * (start > 0), end - trim * (end < len(low)))
        least, most = near_low[inner].max(), near_high[inner].min()
        steps[start:end] = np.clip(np.median(ideal[inner]), least, most)
    # Where a face moves too fast for any bound to hold, the camera goes along with it.
    is_fast = near_low > near_high
    steps = np.where(is_fast, (near_low + near_high) / 2, steps.clip(near_low, near_high))
    path = _eased(steps, PAN_TICKS)
    ahead = maximum_filter1d((low - path).clip(0), QUICK_PAN_TICKS, mode="nearest")
    back = maximum_filter1d((path - high).clip(0), QUICK_PAN_TICKS, mode="nearest")
    return np.asarray(path + _eased(ahead - back, QUICK_PAN_TICKS))


def _holds(low: Array, high: Array) -> list[tuple[int, int]]:
    """The fewest stretches in each of which one position is within the bounds."""
    edges, least, most = [0], -np.inf, np.inf
    for tick, (a, b) in enumerate(zip(low.tolist(), high.tolist(), strict=True)):
        least, most = max(least, a), min(most, b)
        if least > most and tick:
            edges.append(tick)
            least, most = a, b
    return list(pairwise([*edges, len(low)]))


def _eased(values: Array, ticks: int) -> Array:
    """Averaged twice, so that a step becomes a move that speeds up and slows down."""
    once = uniform_filter1d(values, ticks // 2 | 1, mode="nearest")
    return np.asarray(uniform_filter1d(once, ticks // 2 | 1, mode="nearest"))
