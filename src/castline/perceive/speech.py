"""Hearing where speech is, where voices overlap, and where the speaker changes."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.ndimage import correlate1d, maximum_filter1d

from castline.columns import Array, Columns
from castline.evidence import SILENCE
from castline.models.segmentation import MEMBERS, SAMPLES_PER_TICK, Segmenter
from castline.perceive.levelling import segment_at_any_level
from castline.perceive.pool import ALONE, Batcher, InferencePool, Later

# The network was trained on ten seconds. Each tick is heard in three windows.
WINDOW_TICKS, HOP_TICKS = 250, 84
MIN_WINDOW_TICKS = 50
# Weights of the ticks to one side of a possible change: a third of a second, nearest first.
CHANGE_REACH = np.exp(-np.arange(8) / 4)


@dataclass(frozen=True, eq=False)
class SpeechTicks(Columns):
    """Consecutive ticks of sound."""

    tick: Array
    speech: Array
    overlap: Array
    change: Array
    samples: Array
    """Ticks x 640."""


@dataclass(frozen=True)
class _Window:
    start: int
    voices: Array
    """The chance that each of three local speakers talks at each tick."""
    figures: Array
    """Speech, overlap and change at each tick."""
    trust: Array


class SpeechDetector:
    """Averages the segmentation network over sliding windows."""

    def __init__(
        self,
        segmenter: Segmenter,
        first_tick: int = 0,
        window_ticks: int = WINDOW_TICKS,
        hop_ticks: int = HOP_TICKS,
        delay_ticks: int = WINDOW_TICKS,
        pool: InferencePool = ALONE,
        batch: int = 1,
    ) -> None:
        self.delay_ticks = delay_ticks
        self._segment = Batcher(partial(segment_at_any_level, segmenter), pool, batch)
        self._ahead = self._segment.ahead
        self._window_ticks, self._hop_ticks = window_ticks, hop_ticks
        self._blocks: list[Array] = [np.empty(0, np.float32)]
        self._sample_count = first_tick * SAMPLES_PER_TICK
        self._kept_from = self._settled = self._asked_to = first_tick
        self._next_end = first_tick + max(hop_ticks, delay_ticks)
        self._asked: deque[tuple[int, Later[Array]]] = deque()
        self._windows: list[_Window] = []

    def push(self, samples: Array) -> Iterator[SpeechTicks]:
        """`same_speaker` knows only the windows up to the one that was last given."""
        self._take(samples)
        while self._next_end * SAMPLES_PER_TICK <= self._sample_count:
            self._ask(self._next_end)
            self._next_end += self._hop_ticks
            yield from self._hear_all_but(self._ahead)

    def flush(self) -> Iterator[SpeechTicks]:
        yield from self._hear_all_but(0)
        end = self._sample_count // SAMPLES_PER_TICK
        if end > self._asked_to:
            self._ask(end)
            self._hear()
        yield from self._settle(end)

    def catch_up(self, samples: Array) -> tuple[list[SpeechTicks], SpeechTicks]:
        """Hear one window, however much has come: the settled ticks, and a draft of the rest."""
        self._take(samples)
        end = self._sample_count // SAMPLES_PER_TICK
        self._ask(end)
        return list(self._hear_all_but(0)), self._heard(end)

    def same_speaker(self, first: tuple[int, int], second: tuple[int, int]) -> float:
        """The chance that two recent spans of ticks share a speaker; NaN if far apart."""
        votes = []
        for window in self._windows:
            spans = [
                window.voices[max(start - window.start, 0) : max(end - window.start, 0)]
                for start, end in (first, second)
            ]
            shares = [span.sum(axis=0) for span in spans]
            if (support := min(share.sum() for share in shares)) >= 1:
                a, b = (share / share.sum() for share in shares)
                votes.append((a @ b, min(support, 10)))
        if not votes:
            return np.nan
        chances, weights = zip(*votes, strict=True)
        return float(np.average(chances, weights=weights))

    def _take(self, samples: Array) -> None:
        self._blocks.append(samples)
        self._sample_count += len(samples)

    def _ticks(self, start: int, end: int) -> Array:
        if len(self._blocks) > 1:
            self._blocks = [np.concatenate(self._blocks)]
        first, last = ((tick - self._kept_from) * SAMPLES_PER_TICK for tick in (start, end))
        return self._blocks[0][first:last].reshape(-1, SAMPLES_PER_TICK)

    def _window_to(self, end: int) -> Array:
        return self._ticks(max(self._kept_from, end - self._window_ticks), end)

    def _ask(self, end: int) -> None:
        ticks = self._window_to(end)
        padded = np.pad(ticks, ((0, max(MIN_WINDOW_TICKS - len(ticks), 0)), (0, 0)))
        self._asked.append((end, self._segment(padded.ravel())))
        self._asked_to = end

    def _hear_all_but(self, windows: int) -> Iterator[SpeechTicks]:
        while len(self._asked) > windows:
            yield from self._settle(self._hear() - self.delay_ticks)

    def _hear(self) -> int:
        """Take in the oldest window that was asked for, and give its end."""
        end, classes = self._asked.popleft()
        ticks = self._window_to(end)
        start = end - len(ticks)
        self._windows.append(self._window(start, ticks, classes()[: len(ticks)]))
        keep = min(start, self._settled)
        self._blocks = [self._blocks[0][(keep - self._kept_from) * SAMPLES_PER_TICK :]]
        self._kept_from = keep
        self._windows = [w for w in self._windows if w.start > start - 3 * self._window_ticks]
        return end

    def _settle(self, end: int) -> Iterator[SpeechTicks]:
        if end > self._settled:
            heard, self._settled = self._heard(end), end
            yield heard

    def _heard(self, end: int) -> SpeechTicks:
        start = self._settled
        speech, overlap, change = self._average(start, end).T
        return SpeechTicks(np.arange(start, end), speech, overlap, change, self._ticks(start, end))

    def _window(self, start: int, ticks: Array, classes: Array) -> _Window:
        # The network takes any level for full volume, and can hear speech in pure silence.
        classes[maximum_filter1d(ticks.std(axis=1), 3) < SILENCE] = np.eye(len(MEMBERS))[0]
        figures = [1 - classes[:, 0], classes[:, 4:].sum(axis=1), _change(classes[:, 1:4])]
        # The network is least sure at a window's ends, where it lacks context.
        trust = np.hamming(len(ticks))
        return _Window(start, classes @ MEMBERS, np.stack(figures, axis=1), trust)

    def _average(self, start: int, end: int) -> Array:
        total, trust = np.zeros((end - start, 3)), np.full((end - start, 1), 1e-9)
        for window in self._windows:
            first, last = max(start, window.start), min(end, window.start + len(window.trust))
            if first < last:
                own = slice(first - window.start, last - window.start)
                total[first - start : last - start] += window.figures[own] * window.trust[own, None]
                trust[first - start : last - start] += window.trust[own, None]
        return np.asarray(total / trust, np.float32)


def _change(alone: Array) -> Array:
    """How much the lone speaker just before each tick differs from the one just after."""
    zeros = np.zeros_like(CHANGE_REACH)
    before, after = (
        correlate1d(alone, np.concatenate(weights), axis=0, mode="constant")
        for weights in ((CHANGE_REACH[::-1], zeros), (zeros, CHANGE_REACH))
    )
    shares = [side / (side.sum(axis=1, keepdims=True) + 0.2) for side in (before, after)]
    gained, lost = (np.maximum(sign * (shares[1] - shares[0]), 0).sum(axis=1) for sign in (1, -1))
    return np.asarray(np.minimum(gained, lost))
