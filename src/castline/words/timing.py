"""When each word is said: by the transcript's own times, or by fitting its text to the speech.

Times rest on the transcript and the sound alone. They never depend on who speaks, so a correction
can be anchored to them.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND, Evidence
from castline.result import Passage
from castline.words.tokens import LETTERS_A_SECOND, Token, even_edges, spoken_length

# Whisper times a word's end well, but lets its start run back through the pause before it. So a
# word is cut to this many times its usual length.
MAX_STRETCH = 1.5
# Silence counts for this share of speech when words are spread over a span.
SILENCE_WEIGHT = 0.02
# Words are never said faster than this many times the usual pace. Where too little speech was
# heard to hold them, they spread into the silence.
MAX_PACE = 2.0
# The variance of a phrase's length, in square seconds for each second that it should take.
PHRASE_VARIANCE = 0.06
# Log-odds for a phrase to end in a pause, and for a new speaker to start where a change is heard.
PAUSE_ODDS, CHANGE_ODDS = 3.0, 4.0
# A phrase's end is sought within this many standard deviations, at up to this many places.
SEARCH_DEVIATIONS, SEARCH_PLACES = 6.0, 96

Span = tuple[float, float]


class Speech:
    """For each tick, the chances that anyone speaks and that the speaker changes."""

    def __init__(self, chance: Array, change: Array) -> None:
        # Past the end of the sound there is silence.
        self.chance, self.change = np.append(chance, 0.0), np.append(change, 0.0)

    @classmethod
    def unknown(cls) -> "Speech":
        return cls(np.empty(0), np.empty(0))

    @classmethod
    def of(cls, evidence: Evidence) -> "Speech":
        if evidence.is_mute:
            return cls.unknown()
        segments, change = evidence.segments, evidence.activity.change.copy()
        # The segmentation marks a change inside speech. Across a pause, it compares the two sides.
        np.maximum.at(change, segments.start, np.nan_to_num(1 - segments.same[:, 0]))
        return cls(evidence.activity.speech, change)


def given_times(passage: Passage, tokens: Sequence[Token]) -> tuple[list[Span], list[float]]:
    """Each token's times and probability, from a passage that has word times.

    Tokens that share one timed word share its time, with any untimed ones before them.
    """
    ends = list(accumulate(passage.word_lengths))
    times = [*passage.word_times, (passage.word_times[-1][1], passage.end)]
    chances = [*(passage.word_probabilities or [1.0] * len(ends)), 1.0]
    spans: list[Span] = []
    probabilities: list[float] = []
    for first, run in groupby(tokens, lambda token: bisect_right(ends, token.first)):
        group = list(run)
        # A token may also cover several timed pieces, as "o'clock" does.
        last = bisect_right(ends, group[-1].first + len(group[-1].text.rstrip(".,!?")) - 1)
        last = max(min(last, len(ends) - 1), first)
        lengths = [spoken_length(token.text) for token in group]
        usual, reached = sum(lengths) / LETTERS_A_SECOND, spans[-1][1] if spans else passage.start
        start, end = times[first][0], times[last][1]
        if len(group) > 1:
            start = min(start, end - usual)
        start = max(start, end - MAX_STRETCH * usual, reached)
        spans += pairwise(even_edges(lengths, start, end))
        probabilities += [min(chances[first : last + 1])] * len(group)
    return spans, probabilities


def aligned_times(
    lengths: Sequence[float], breaks: Sequence[float], start: float, end: float, speech: Speech
) -> list[Span]:
    """The times of words that are said between `start` and `end`.

    `breaks` has, for each word, how likely a pause and a new speaker are after it, from 0 to 1.
    Words are spread evenly over the speech, not the silence, and phrases end in the pauses.
    """
    count = max(round((end - start) * TICKS_PER_SECOND), 1)
    ticks = round(start * TICKS_PER_SECOND) + np.arange(count)
    chance = speech.chance.take(ticks, mode="clip")
    done = np.cumsum([0.0, *lengths])
    needed = done[-1] / LETTERS_A_SECOND / MAX_PACE * TICKS_PER_SECOND
    weight = (chance > 0.5) + max(SILENCE_WEIGHT, (needed - (chance > 0.5).sum()) / count)
    # The seconds of speech before each tick, and before each word at an even pace.
    clock = np.append(0.0, np.cumsum(weight)) / TICKS_PER_SECOND
    even = done / done[-1] * clock[-1]

    words = np.flatnonzero(breaks[:-1]) + 1
    strength = np.asarray(breaks)[words - 1]
    change = speech.change.take(ticks, mode="clip")
    ends = _phrase_ends(even[words], strength, clock, 1 - chance, change)
    spoken = np.interp(even, [0, *even[words], even[-1]], [0, *ends, clock[-1]])

    # Each word leaves out the silence at both its ends.
    edges = np.interp(spoken, clock, np.arange(count + 1))
    heard = np.r_[-1, np.flatnonzero(chance > 0.5), count]
    onset = heard[np.searchsorted(heard, edges[:-1] + 0.5).clip(max=len(heard) - 1)]
    offset = heard[np.searchsorted(heard, edges[1:] - 1.5, "right").clip(1) - 1] + 1
    has_speech = (onset < offset) & (needed < len(heard))
    firsts = np.where(has_speech & (onset > edges[:-1] + 1.5), onset, edges[:-1])
    lasts = np.where(has_speech & (offset < edges[1:] - 1.5), offset, edges[1:])
    firsts, lasts = (start + edge * (end - start) / count for edge in (firsts, lasts))
    spans, reached = [], start
    for first, last in zip(firsts.round(3).tolist(), lasts.round(3).tolist(), strict=True):
        first = max(first, reached)
        reached = max(min(last, end), round(first + 0.001, 3))
        spans.append((first, reached))
    return spans


def _phrase_ends(even: Array, strength: Array, clock: Array, pause: Array, change: Array) -> Array:
    """Where on the clock the phrases end, by a Viterbi search near their places at an even pace."""
    total = clock[-1]
    reach = SEARCH_DEVIATIONS * np.sqrt(PHRASE_VARIANCE * even * (1 - even / total))
    firsts = np.searchsorted(clock, even - reach).clip(0, len(pause) - 1)
    lasts = np.searchsorted(clock, even + reach).clip(firsts + 1, len(pause))
    places, steps, score = [np.zeros(1)], [], np.zeros(1)
    for n, usual in enumerate(np.diff([0, *even, total]) if len(even) else ()):
        if n < len(even):
            near = slice(firsts[n], lasts[n])
            odds = strength[n] * (
                PAUSE_ODDS * pause[near] + CHANGE_ODDS * strength[n] * change[near]
            )
            best = _block_peaks(odds)
            here, gain = clock[near][best], odds[best]
        else:
            here, gain = np.array([total]), np.zeros(1)
        length = here[:, None] - places[-1]
        paths = score - (length - usual) ** 2 / (2 * PHRASE_VARIANCE * usual)
        paths -= 1e6 * (length < usual / (2 * MAX_PACE))
        steps.append(paths.argmax(axis=1))
        score = paths.max(axis=1) + gain
        places.append(here)
    ends, at = [], 0
    for step, before in zip(steps[:0:-1], places[-2:0:-1], strict=True):
        at = step[at]
        ends.append(before[at])
    return np.maximum.accumulate(ends[::-1]) if ends else np.empty(0)


def _block_peaks(odds: Array) -> Array:
    """The index of the highest value in each of up to `SEARCH_PLACES` blocks."""
    width = -(-len(odds) // SEARCH_PLACES)
    blocks = np.append(odds, np.full(-len(odds) % width, -1.0)).reshape(-1, width)
    return np.asarray(blocks.argmax(axis=1) + width * np.arange(len(blocks)))
