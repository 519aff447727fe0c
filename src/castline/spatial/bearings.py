"""Which direction of sound is which person, learnt from the recording with no calibration.

Each person has a profile: how often sound comes from each direction while they speak. Bursts of
wrong directions raise the floor of every profile alike, so they weaken the cue and mislead little.
"""

import numpy as np

from castline.columns import Array, spread
from castline.evidence import Directions

SECTORS = 72
# Small arrays are this accurate on speech in a room.
BLUR_DEGREES = 7.0
# Directions err together for seconds, so a longer span teaches no more than this.
MAX_SPAN_SECONDS = 3.0
# Each profile starts as this many seconds of everybody's sound.
PRIOR_SECONDS = 2.0
# The share of any span's directions that is noise, whatever the profiles say.
STRAY_SHARE = 0.03
# Profiles stop sharpening by then on the simulated meetings.
ROUNDS = 12


def bearing_cue(directions: Directions, starts: Array, ends: Array, chances: Array) -> Array:
    """For each span of speech and each person, the log-likelihood ratio of its directions.

    `chances` (spans by people) is what the other cues believe. A span is judged by profiles that
    leave it out, so the cue never echoes that belief. It is 0 where there is no direction.
    """
    heard, sureness = histograms(directions, starts, ends)
    if not sureness.any() or not chances.size:
        return np.zeros(chances.shape)
    seconds = np.minimum(ends - starts, MAX_SPAN_SECONDS) * sureness
    blurred, ratio = blur(heard), np.ones(chances.shape)
    itself = (heard * blurred).sum(axis=1, keepdims=True)
    for _ in range(ROUNDS):
        own = seconds[:, None] * _shares(chances, ratio)
        matched = (heard @ (blurred.T @ own) - own * itself).clip(0)
        ratio = _ratio(matched, own.sum(axis=0) - own)
    return np.asarray(np.log1p(sureness[:, None] * (ratio - 1)))


def histograms(directions: Directions, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Each span's share of sound in each sector, and how sure its readings are, from 0 to 1."""
    rows, span = spread(*np.searchsorted(directions.time, [starts, ends]))
    sector = np.rint(directions.degrees[rows] * SECTORS / 360).astype(int) % SECTORS
    sums = np.bincount(span * SECTORS + sector, directions.confidence[rows], len(starts) * SECTORS)
    sums = sums.reshape(-1, SECTORS)
    total, count = sums.sum(axis=1), np.bincount(span, minlength=len(starts))
    # Sensors scale confidence differently, so it counts against the usual so far.
    mean = total / count.clip(1)
    usual = np.cumsum(mean) / np.cumsum(mean > 0).clip(1)
    return sums / total.clip(1e-9)[:, None], (mean / usual.clip(1e-9)).clip(0, 1)


def blur(heard: Array) -> Array:
    steps = np.abs(np.arange(SECTORS) - np.arange(SECTORS)[:, None])
    apart = np.minimum(steps, SECTORS - steps) * 360 / SECTORS
    bell = np.exp(-0.5 * np.minimum(apart / BLUR_DEGREES, 8) ** 2)
    return np.asarray(heard @ (bell / bell[0].sum()))


def _ratio(matched: Array, seconds: Array) -> Array:
    """How much likelier each span's directions are under each profile than in general."""
    total = matched.sum(axis=-1, keepdims=True) + PRIOR_SECONDS / SECTORS
    usual = total / (seconds.sum(axis=-1, keepdims=True) + PRIOR_SECONDS)
    density = (matched + PRIOR_SECONDS * usual) / (seconds + PRIOR_SECONDS)
    return np.asarray((1 - STRAY_SHARE) * density / usual + STRAY_SHARE)


def _shares(chances: Array, ratio: Array) -> Array:
    # What the chances leave over belongs to someone unknown, whose ratio is 1.
    nobody = (1 - chances.sum(axis=1, keepdims=True)).clip(1e-9)
    return np.asarray(chances * ratio / ((chances * ratio).sum(axis=1, keepdims=True) + nobody))
