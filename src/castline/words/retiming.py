"""Bringing subtitles into time when they are late, early or made for another frame rate.

The captions' pattern of speech and silence, and their starts, are correlated with the sound's at
every offset and at each usual ratio of frame rates.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from castline.columns import Array, unit
from castline.evidence import TICKS_PER_SECOND
from castline.result import Words
from castline.words.timing import Speech
from castline.words.tokens import LETTERS_A_SECOND, spoken_length

MAX_SHIFT_SECONDS = 120
FILM = 24000 / 1001
# The frame rates that the subtitles were made for and that the video has.
RATES = [(25.0, 25.0), (FILM, 25), (25, FILM), (24, 25), (25, 24), (FILM, 24), (24, FILM)]
# Captions that are nearer than this to their speech are left alone, as are fewer than this many.
MIN_SHIFT_SECONDS, MIN_CAPTIONS = 0.25, 5
# Fits are counted in standard deviations of those that chance gives. The best must reach the
# first figure, and beat the subtitles as given by the second.
MIN_FIT, MIN_GAIN = 4.5, 3.0
# What another frame rate costs a fit, and what each tenfold of the shift does.
RATE_COST, SHIFT_COST = 1.5, 0.7
# A caption stays up after its words. They take at most this many times their usual length.
MAX_STRETCH = 1.3
# Slow changes in the amount of speech say little of the offset, and are taken out.
TREND_SECONDS, ONSET_SECONDS = 6, 0.1


@dataclass(frozen=True)
class Fit:
    """A time in the video is `rate` times a time in the subtitles, plus `shift`."""

    rates: tuple[float, float]
    shift: float

    def moved(self, time: float) -> float:
        return round(max(time * self.rates[0] / self.rates[1] + self.shift, 0.0), 3)


def retimed(words: Words, speech: Speech) -> Words:
    """The words in time with the speech, with a note if they had to be moved."""
    if (fit := best_fit(words, speech)) is None:
        return words
    passages = tuple(
        replace(
            passage,
            start=fit.moved(passage.start),
            end=fit.moved(passage.end),
            word_times=tuple((fit.moved(a), fit.moved(b)) for a, b in passage.word_times),
        )
        for passage in words.passages
    )
    faults = [f"{abs(fit.shift):.1f} s {'late' if fit.shift < 0 else 'early'}"]
    if fit.rates != RATES[0]:
        drift = "made for {:.5g} frames a second in place of {:.5g}".format(*fit.rates)
        faults = [drift, *faults] if abs(fit.shift) >= MIN_SHIFT_SECONDS else [drift]
    note = (
        f"The subtitles were {' and '.join(faults)}, and are now in time with the speech. "
        "--keep-times leaves them as they were."
    )
    retiming = fit.rates[0] / fit.rates[1], fit.shift
    return replace(words, passages=passages, retiming=retiming, notes=(*words.notes, note))


def best_fit(words: Words, speech: Speech) -> Fit | None:
    """None where the subtitles are in time, or no other timing is clearly right."""
    spans = np.reshape(
        [
            (p.start, min(p.end, p.start + MAX_STRETCH * spoken_length(p.text) / LETTERS_A_SECOND))
            for p in words.passages
            if not p.continues and not p.text.startswith(("[", "(", "\u266a"))
        ],
        (-1, 2),
    )
    if len(spans) < MIN_CAPTIONS or not (speech.chance > 0.5).any():
        return None
    reach = MAX_SHIFT_SECONDS * TICKS_PER_SECOND
    size = 1 << (len(speech.chance) + 3 * reach).bit_length()
    onsets = np.maximum(
        np.diff(speech.chance > 0.5, prepend=False) * (speech.chance > 0.5), speech.change
    )
    heard = np.fft.rfft(_features(speech.chance, onsets), size)
    lags = np.arange(-reach, reach + 1)
    scores = np.empty((len(RATES), len(lags)))
    for row, (made_for, played_at) in zip(scores, RATES, strict=True):
        shown = np.fft.rfft(_shown(spans * made_for / played_at, len(speech.chance) + reach), size)
        row[:] = np.fft.irfft((heard * shown.conj()).sum(axis=0), size)[lags]
    # Only offsets at which most of the captions meet the sound show what chance can do.
    around = np.abs(lags - lags[scores.max(axis=0).argmax()])
    near = around <= max(len(speech.chance) // 3, 5 * TICKS_PER_SECOND)
    scores /= 1.48 * np.median(np.abs(scores[:, near])) + 1e-9
    shifts = lags / TICKS_PER_SECOND
    scores -= SHIFT_COST * np.log10(np.maximum(np.abs(shifts), 1))
    scores[1:] -= RATE_COST
    rate, place = np.unravel_index(scores.argmax(), scores.shape)
    given = scores[0, np.abs(shifts) <= MIN_SHIFT_SECONDS].max()
    if scores[rate, place] < max(MIN_FIT, given + MIN_GAIN):
        return None
    return Fit(RATES[rate], float(shifts[place]))


def _shown(spans: Array, ticks: int) -> Array:
    edges = np.round(spans * TICKS_PER_SECOND).astype(int).clip(0, ticks)
    starts, ends = (np.bincount(edge, minlength=ticks + 1)[:ticks] for edge in edges.T)
    return _features(np.cumsum(starts - ends) > 0, starts > 0)


def _features(active: Array, onsets: Array) -> Array:
    """Speech and its starts, each without its trend and at length 1."""
    rows = np.array([active, gaussian_filter1d(1.0 * onsets, ONSET_SECONDS * TICKS_PER_SECOND)])
    return unit(rows - uniform_filter1d(rows, TREND_SECONDS * TICKS_PER_SECOND))
