"""The voice in some spans of time."""

from collections.abc import Iterable, Sequence

import numpy as np

from castline.columns import Array, spread, unit
from castline.corrections.entries import Span
from castline.evidence import TICKS_PER_SECOND, Evidence
from castline.scoring.calibration import reliability

# An embedding of a word or two is not made up for in full, or its noise would win.
LEAST_TRUST = 0.7
# A person's sample is the most typical of this many of their surest turns.
SAMPLE_CHOICES = 7


class Voices:
    def __init__(self, evidence: Evidence) -> None:
        self._segments, self._scale = evidence.segments, evidence.voice_scale
        self._middles = (self._segments.start + self._segments.end) / 2 / TICKS_PER_SECOND

    def of(self, spans: Iterable[Span]) -> Array:
        """An embedding whose product with another is their cosine, made up for its own noise."""
        rows = spread(*self._middles.searchsorted(np.array(list(spans)).reshape(-1, 2)).T)[0]
        weights = self._segments.weight[rows]
        trust = max(float(reliability(weights.sum(), self._scale)), LEAST_TRUST)
        return np.asarray(unit(weights @ self._segments.embedding[rows]) / trust)

    def sample(self, surest: Sequence[Span]) -> Span:
        """The most typical: another's long turn among a person's must not stand for them."""
        choices = surest[:SAMPLE_CHOICES]
        if len(choices) < 3:
            return choices[0]
        embeddings = unit(np.array([self.of([span]) for span in choices]))
        return choices[int((embeddings @ embeddings.sum(axis=0)).argmax())]
