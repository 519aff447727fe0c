"""Finding the sound's offset from the picture, and how well each face's lips fit the sound.

Lips are compared with the sound at every shift. A speaker's fit peaks at one shift, again and
again; anyone else's peaks at random. Each track may lag the video a little, as in a call.
"""

import numpy as np
from scipy.special import expit, softmax

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND, Observations
from castline.models.lips import SHARPNESS, STRETCH_TICKS

# Half a second either way, and a little more so that a track can still lag at the limit.
SHIFTS = np.arange(-15, 16)
OFFSETS = np.arange(-14, 14.1, 0.25)
# The share of a speaker's stretches in which the lips show nothing.
UNCLEAR = 0.25
# Before any evidence, the spread in ticks of a video's offset, and of a track's about that.
VIDEO_SPREAD, TRACK_SPREAD = 5.0, 1.5
# The share of tracks whose lag has nothing to do with the video's.
STRAY_TRACKS = 0.001
# A row's own surroundings get no say in its track's offset, or they would vote for themselves.
OWN_TICKS = 31
# Frames that are held longer than this begin to hide the lips' timing.
CLEAR_FRAME_SECONDS = 0.06


def shift_ratios(
    observations: Observations, lips: Array, sound: Array, clear: Array | float = 1.0
) -> Array:
    """Rows x shifts: how much likelier each row is in sync at that shift than not in sync."""
    vectors, fits = lips.astype(np.float32), np.empty((len(lips), len(SHIFTS)), np.float32)
    # Only the part of a long sound that these rows reach is widened to 32 bits.
    first, last = observations.tick.min() + SHIFTS[0], observations.tick.max() + SHIFTS[-1]
    nearby = sound.take(np.arange(first, last + 1), 0, mode="clip").astype(np.float32)
    for n, shift in enumerate(SHIFTS):
        fits[:, n] = np.einsum("nd,nd->n", vectors, nearby[observations.tick + shift - first])
    chances = softmax(SHARPNESS * observations.smoothed(fits, STRETCH_TICKS), axis=1)
    telling = (1 - UNCLEAR) * np.asarray(clear, np.float32)[..., None]
    return np.asarray(1 + telling * (len(SHIFTS) * chances - 1))


def clearness(ticks: Array, frame_times: Array) -> Array:
    """0..1 at each tick: how well the frames there come close enough to show syllables."""
    times = ticks / TICKS_PER_SECOND
    bounds = np.searchsorted(frame_times, [times - 0.25, times + 0.25])
    first, last = np.maximum(bounds[0] - 1, 0), np.minimum(bounds[1], len(frame_times) - 1)
    squares = np.r_[0, np.cumsum(np.diff(frame_times) ** 2)]
    held = (squares[last] - squares[first]) / (frame_times[last] - frame_times[first] + 1e-6)
    return np.asarray(np.minimum(CLEAR_FRAME_SECONDS / (held + 1e-6), 1) ** 2)


def shift_votes(observations: Observations, ratios: Array, speech: Array) -> Array:
    """Rows x shifts: the log-likelihood of each shift, allowing that the face may be silent."""
    talking = 0.5 * expit(observations.motion) * speech.take(observations.tick, mode="clip")
    return np.asarray(np.log1p(talking[:, None] * (ratios - 1)) / STRETCH_TICKS)


def track_votes(observations: Observations, votes: Array) -> Array:
    """Tracks x shifts."""
    return np.add.reduceat(votes, np.flatnonzero(np.diff(observations.track, prepend=-1)))


def best_offset(votes: Array) -> float:
    """Ticks by which the sound comes after the picture, from the votes of a video's tracks.

    Each track has a lag of its own, so edited footage gets the middle of its clips' offsets.
    """
    lags = softmax(-((SHIFTS - OFFSETS[:, None]) ** 2) / (2 * TRACK_SPREAD**2), axis=1)
    most = votes.max(axis=1, keepdims=True).clip(0).astype(float)
    peaks, never_in_sync = np.exp(votes - most), np.exp(-most)
    fits = peaks @ lags.T + STRAY_TRACKS * peaks.mean(axis=1, keepdims=True) + never_in_sync
    return float(OFFSETS[(np.log(fits).sum(axis=0) - OFFSETS**2 / (2 * VIDEO_SPREAD**2)).argmax()])


def sync_odds(observations: Observations, ratios: Array, votes: Array, offset: float) -> Array:
    """For each row, the log-likelihood ratio of its lips being in sync."""
    whole = track_votes(observations, votes)[observations.track - observations.track[0]]
    elsewhere = whole - observations.summed(votes, OWN_TICKS)
    belief = softmax(elsewhere - (SHIFTS - offset) ** 2 / (2 * TRACK_SPREAD**2), axis=1)
    return np.asarray(np.log((belief * ratios).sum(axis=1)), np.float32)
