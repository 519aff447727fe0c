"""Speech without sound: segments wherever some face's lips, and its listeners, say so."""

import numpy as np

from castline.columns import Array, runs
from castline.evidence import Observations, Segments

# From drama-dev with its sound removed.
SPEECH_ODDS, MIN_TICKS, MAX_TICKS = 0.0, 8, 25


def silent_segments(observations: Observations, head_odds: Array) -> Segments:
    odds = observations.smoothed(observations.motion + head_odds, MAX_TICKS)
    speech = np.bincount(observations.tick[odds > SPEECH_ODDS], minlength=1) > 0
    edges = [
        np.linspace(start, end, -((start - end) // MAX_TICKS) + 1).astype(np.int32)
        for start, end in runs(speech)
        if end - start >= MIN_TICKS
    ]
    none = np.empty(0, np.int32)
    starts = np.concatenate([none, *(run[:-1] for run in edges)])
    ends = np.concatenate([none, *(run[1:] for run in edges)])
    zeros = np.zeros((len(starts), 1), np.float32)
    return Segments(starts, ends, np.ones_like(starts), zeros, zeros[:, 0], zeros + np.nan)
