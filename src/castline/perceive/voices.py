"""Cutting speech into short segments, and taking a voice embedding of each."""

from collections import deque

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, uniform_filter1d

from castline.columns import Array, runs
from castline.evidence import TICKS_PER_SECOND, Segments
from castline.models.voice_embeddings import VoiceEmbedder
from castline.perceive.speech import SpeechDetector, SpeechTicks

# These thresholds and lengths come from drama-dev and composed panels.
SPEECH_CHANCE, OVERLAP_CHANCE, CHANGE_CHANCE = 0.4, 0.5, 0.25
# A short, doubtful word is speech from half its peak, if its peak is over this. From talk/.
WORD_CHANCE = 0.3
# Below this, an overlap is more often an echo or music than a second speaker.
TWO_VOICES_CHANCE = 0.7
MIN_TICKS, MAX_TICKS = 4, 45
# A long stretch is split no nearer its ends than this, so that both halves give a fair embedding.
MIN_SPLIT_TICKS = 20
# An embedding of two voices at once is worth this share of a clean one.
OVERLAP_WORTH = 0.3
NEIGHBOURS = 3


def no_segments() -> Segments:
    count, table = np.empty(0, np.int32), np.empty((0, NEIGHBOURS), np.float32)
    return Segments(count, count, count, table[:, :0], table[:, 0], table)


class SegmentCutter:
    """Ends a segment at a pause, an overlap or a change of speaker, or else between words."""

    def __init__(self, detector: SpeechDetector, embedder: VoiceEmbedder) -> None:
        self.delay_ticks = detector.delay_ticks + MAX_TICKS + MIN_SPLIT_TICKS
        self._detector, self._embedder = detector, embedder
        self._waiting: list[SpeechTicks] = []
        self._recent: deque[tuple[int, int]] = deque([(-1, -1)] * NEIGHBOURS, maxlen=NEIGHBOURS)

    def push(self, heard: SpeechTicks) -> list[Segments]:
        self._waiting.append(heard)
        return self._cut(final=False)

    def flush(self) -> list[Segments]:
        return self._cut(final=True) if self._waiting else []

    def _cut(self, final: bool) -> list[Segments]:
        heard = SpeechTicks.join(self._waiting)
        spans, keep = _spans(heard), len(heard)
        if not final:
            # The last span may go on, and a shorter sound at the very end may grow into one.
            keep = max(len(heard) - MIN_TICKS, 0)
            if spans and spans[-1][1] >= keep:
                keep = spans.pop()[0]
        self._waiting = [heard[keep:]] if keep < len(heard) else []
        return [self._segment(heard[start:end]) for start, end in spans]

    def _segment(self, heard: SpeechTicks) -> Segments:
        span = (int(heard.tick[0]), int(heard.tick[-1]) + 1)
        same = [self._detector.same_speaker(earlier, span) for earlier in self._recent]
        self._recent.appendleft(span)
        overlap = heard.overlap.mean()
        worth = OVERLAP_WORTH if overlap > OVERLAP_CHANCE else 1
        weight = heard.speech.sum() / TICKS_PER_SECOND * worth
        return Segments(
            start=np.array([span[0]], np.int32),
            end=np.array([span[1]], np.int32),
            voices=np.array([1 + (overlap > TWO_VOICES_CHANCE)], np.int32),
            embedding=self._embedder(heard.samples.ravel())[None].astype(np.float32),
            weight=np.array([weight], np.float32),
            same=np.array([same], np.float32),
        )


def _spans(heard: SpeechTicks) -> list[tuple[int, int]]:
    peak = maximum_filter1d(heard.speech, TICKS_PER_SECOND)
    is_speech = (peak > WORD_CHANCE) & (heard.speech > np.minimum(peak / 2, SPEECH_CHANCE))
    overlap = median_filter(heard.overlap, 5, mode="nearest") > OVERLAP_CHANCE
    is_peak = (heard.change > CHANGE_CHANCE) & (heard.change == maximum_filter1d(heard.change, 11))
    breaks = np.flatnonzero(np.diff(overlap, prepend=overlap[0]) | (is_peak & ~overlap))
    loudness = np.log(uniform_filter1d(np.mean(heard.samples**2, axis=1), 2).clip(1e-9))
    weakness: Array = 30 * heard.change + 10 * (1 - heard.speech) - loudness
    spans = []
    for start, end in runs(is_speech).tolist():
        for stop in [*breaks[(breaks > start) & (breaks <= end - MIN_TICKS)].tolist(), end]:
            while stop - start > MAX_TICKS:
                first, last = (
                    start + MIN_SPLIT_TICKS,
                    min(start + MAX_TICKS, stop - MIN_SPLIT_TICKS),
                )
                split = first + int(weakness[first : last + 1].argmax())
                spans.append((start, split))
                start = split
            if stop - start >= MIN_TICKS:
                spans.append((start, stop))
                start = stop
    return spans
