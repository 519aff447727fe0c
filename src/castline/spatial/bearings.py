"""Which direction of sound is which person, learnt from the recording with no calibration.

Each person gets a histogram of the directions that sound comes from while they speak. Bursts of
wrong directions add to everyone's histogram alike, so they weaken the cue but seldom mislead.
"""

import numpy as np

from castline.columns import Array, spread
from castline.evidence import Directions

SECTORS = 72
# Small arrays are this accurate on speech in a room.
BLUR_DEGREES = 7.0
# Errors of direction last for seconds, so a longer span counts as only this long.
MAX_SPAN_SECONDS = 3.0
# Each person's histogram has a prior of this many seconds of everybody's sound.
PRIOR_SECONDS = 2.0
# The share of any span's directions that is noise, whoever speaks.
STRAY_SHARE = 0.03
# Rounds of expectation-maximisation. It converges by then on the simulated meetings.
ROUNDS = 12


def bearing_cue(directions: Directions, starts: Array, ends: Array, chances: Array) -> Array:
    """For each span of speech and each person, the log-likelihood ratio of its directions.

    `chances` (spans x people) comes from the other cues. Each span is scored by histograms that
    leave it out, so the cue does not just repeat them. It is 0 where there is no direction.
    """
    shares, confidence = histograms(directions, starts, ends)
    if not confidence.any() or not chances.size:
        return np.zeros(chances.shape)
    seconds = np.minimum(ends - starts, MAX_SPAN_SECONDS) * confidence
    blurred, ratio = blur(shares), np.ones(chances.shape)
    itself = (shares * blurred).sum(axis=1, keepdims=True)
    for _ in range(ROUNDS):
        own = seconds[:, None] * _responsibilities(chances, ratio)
        matched = (shares @ (blurred.T @ own) - own * itself).clip(0)
        ratio = _ratio(matched, own.sum(axis=0) - own)
    return np.asarray(np.log1p(confidence[:, None] * (ratio - 1)))


def histograms(directions: Directions, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Each span's share of sound in each sector, and its readings' confidence from 0 to 1."""
    rows, span = spread(*np.searchsorted(directions.time, [starts, ends]))
    sector = np.rint(directions.degrees[rows] * SECTORS / 360).astype(int) % SECTORS
    sums = np.bincount(span * SECTORS + sector, directions.confidence[rows], len(starts) * SECTORS)
    sums = sums.reshape(-1, SECTORS)
    total, count = sums.sum(axis=1), np.bincount(span, minlength=len(starts))
    # Sensors scale confidence differently, so it is divided by its running mean.
    mean = total / count.clip(1)
    usual = np.cumsum(mean) / np.cumsum(mean > 0).clip(1)
    return sums / total.clip(1e-9)[:, None], (mean / usual.clip(1e-9)).clip(0, 1)


def blur(shares: Array) -> Array:
    steps = np.abs(np.arange(SECTORS) - np.arange(SECTORS)[:, None])
    apart = np.minimum(steps, SECTORS - steps) * 360 / SECTORS
    bell = np.exp(-0.5 * np.minimum(apart / BLUR_DEGREES, 8) ** 2)
    return np.asarray(shares @ (bell / bell[0].sum()))


def _ratio(matched: Array, seconds: Array) -> Array:
    """How much likelier each span's directions are for each person than for anyone."""
    total = matched.sum(axis=-1, keepdims=True) + PRIOR_SECONDS / SECTORS
    usual = total / (seconds.sum(axis=-1, keepdims=True) + PRIOR_SECONDS)
    density = (matched + PRIOR_SECONDS * usual) / (seconds + PRIOR_SECONDS)
    return np.asarray((1 - STRAY_SHARE) * density / usual + STRAY_SHARE)


def _responsibilities(chances: Array, ratio: Array) -> Array:
    # What the chances leave over belongs to someone unknown, whose ratio is 1.
    nobody = (1 - chances.sum(axis=1, keepdims=True)).clip(1e-9)
    return np.asarray(chances * ratio / ((chances * ratio).sum(axis=1, keepdims=True) + nobody))
