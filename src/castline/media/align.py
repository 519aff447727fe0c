"""The time between two recordings of one room, from the sound that both heard."""

from pathlib import Path

import numpy as np
from scipy import fft, signal, stats

from castline.columns import Array
from castline.errors import InputError
from castline.media.sound import SAMPLE_RATE, read_sound

FRAMES_PER_SECOND = 100
FRAME = SAMPLE_RATE // FRAMES_PER_SECOND
# The first bin of each band; bins are 100 Hz apart.
BANDS = (2, 5, 10, 20, 40)
# The best match over the second best: at most 1.9 among pairs of unrelated clips, and at least
# 2.7 between a clip and its copy under echo and noise.
MIN_LEAD, RIVAL_APART_SECONDS = 2.3, 0.5
PIECES, PIECE_SECONDS, MAX_DRIFT = 7, 90, 0.002


def onsets(path: Path, track: int | None = None) -> Array:
    """How sharply each band grows louder in each frame: alike for every microphone in a room."""
    levels, waiting = [np.empty((0, len(BANDS)), np.float32)], np.empty(0, np.float32)
    for block in read_sound(path, track=track):
        waiting = np.concatenate([waiting, block])
        if whole := len(waiting) // FRAME * FRAME:
            power = np.abs(fft.rfft(waiting[:whole].reshape(-1, FRAME))) ** 2
            levels.append(np.log(np.add.reduceat(power, BANDS, axis=1) + 1e-6))
            waiting = waiting[whole:]
    level = np.concatenate(levels)
    if len(level) < FRAMES_PER_SECOND:
        raise InputError(f"{path} has no sound to align it by. Give each input's --offset.")
    rise = np.clip(level[2:] - level[:-2], 0, 3)
    return np.asarray(rise - rise.mean(axis=0))


def start_on(reference: Array, other: Array) -> float | None:
    """Seconds on the reference's clock at which the other begins; None if they share no sound."""
    match = signal.fftconvolve(reference, other[::-1], axes=0).sum(axis=1)
    lags, best = signal.correlation_lags(len(reference), len(other)), match.argmax()
    rival = match[np.abs(lags - lags[best]) > RIVAL_APART_SECONDS * FRAMES_PER_SECOND].max()
    return float(lags[best] / FRAMES_PER_SECOND) if match[best] > MIN_LEAD * rival else None


def clock_on(reference: Array, other: Array) -> tuple[float, float] | None:
    """As `start_on`, and also the share by which the reference's clock runs faster.

    Two recorders part by some frames an hour, so a long recording is matched a piece at a time.
    """
    piece, found = PIECE_SECONDS * FRAMES_PER_SECOND, []
    for first in (
        np.linspace(0, len(other) - piece, PIECES, dtype=int) if len(other) > 4 * piece else ()
    ):
        if (start := start_on(reference, other[first : first + piece])) is not None:
            found.append(
                ((first + piece / 2) / FRAMES_PER_SECOND, start - first / FRAMES_PER_SECOND)
            )
    if len(found) >= 3:
        times, starts = np.transpose(found)
        line = stats.siegelslopes(starts, times)
        if abs(line.slope) < MAX_DRIFT:
            return float(line.intercept), float(line.slope)
    start = start_on(reference, other)
    return None if start is None else (start, 0.0)
