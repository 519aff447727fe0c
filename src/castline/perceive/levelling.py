"""Hearing a quiet voice beside a loud one.

The segmentation network scales each window to one level, and then misses a voice that is 25 dB
under another. Levelling every window would hide who is who, so it is only a second try.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from castline.columns import Array
from castline.evidence import SILENCE
from castline.models.segmentation import SAMPLES_PER_TICK, Segmenter

# Levelling follows the loudness over this many ticks.
LEVEL_TICKS = 15
# Percentiles of a window's levels: its noise, and its loud sound.
NOISE, LOUD = 2, 90
# A tick may hide speech if it is this many times the noise, and levelling raises it this much.
OVER_NOISE, MIN_GAIN = 4, 4
# The second try is kept if it is this sure of speech, at this many ticks that the first doubted.
SURE, DOUBTED, MIN_TICKS = 0.9, 0.4, 12


def segment_at_any_level(segmenter: Segmenter, windows: Sequence[Array]) -> list[Array]:
    """For each window, the chance of each of the segmentation's classes at each tick."""
    first_tries = zip(windows, segmenter(windows), strict=True)
    return [_better_try(segmenter, window, classes) for window, classes in first_tries]


def _better_try(segmenter: Segmenter, window: Array, classes: Array) -> Array:
    ticks = window.reshape(-1, SAMPLES_PER_TICK)
    level = ticks.std(axis=1)
    noise, loud = np.percentile(level, [NOISE, LOUD]) + SILENCE
    nearby = np.log(np.maximum(maximum_filter1d(level, LEVEL_TICKS), OVER_NOISE * noise))
    gain = np.exp((np.log(loud) - uniform_filter1d(nearby, LEVEL_TICKS)).clip(0))
    hidden = (1 - classes[:, 0] < DOUBTED) & (level > OVER_NOISE * noise) & (gain > MIN_GAIN)
    if hidden.sum() < MIN_TICKS:
        return classes
    (again,) = segmenter([np.asarray(ticks * gain[:, None], np.float32).ravel()])
    return again if (1 - again[hidden, 0] > SURE).sum() >= MIN_TICKS else classes
