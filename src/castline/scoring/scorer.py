"""The log-likelihood ratio that two profiles are one person, by voice, by face and by both."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castline.columns import Array, unit
from castline.scoring.calibration import Calibration, calibration_for
from castline.scoring.profiles import KINDS, Profiles

# A voice's scatter is known from this much speech, which comes in segments of about this length.
MIN_SECONDS, SEGMENT_SECONDS = 3.0, 1.2
# The best of all divisions of one voice lies this many times further apart than a random one.
CHANCE_SPLIT = 1.2
# In a cast larger than this, a name's bar rises at each model's own rate.
USUAL_CAST = 6


class Scores(NamedTuple):
    """Log-likelihood ratios. A kind that either side lacks gives 0."""

    voice: Array
    face: Array
    redundancy: Array

    @property
    def fused(self) -> Array:
        return np.asarray(self.voice + self.face - self.redundancy)


@dataclass(frozen=True)
class Scorer:
    voice: Calibration
    face: Calibration

    @classmethod
    def for_weights(cls, weights: Mapping[str, str]) -> "Scorer":
        """`weights` has the hash of the model in each role."""
        return cls(*(calibration_for(k, weights.get(f"{k} embedding", "")) for k in KINDS))

    def all_pairs(self, first: Profiles, second: Profiles, own: Array | None = None) -> Scores:
        """Rows of `first` x rows of `second`.

        `own` gives the row of `second` that each of `first` was pooled into, or -1. It is left out
        of that row, so that it cannot vouch for itself.
        """
        scores = self._scores(first, second, paired=False)
        if own is not None and len(rows := np.flatnonzero(own >= 0)):
            rest = self.paired(first[rows], second[own[rows]].less(first[rows]))
            scores.voice[rows, own[rows]], scores.face[rows, own[rows]] = rest.voice, rest.face
        return scores

    def paired(self, first: Profiles, second: Profiles) -> Scores:
        """Each row of `first` against the same row of `second`."""
        return self._scores(first, second, paired=True)

    def separation(self, profiles: Profiles) -> Array:
        """Rows x rows: how far two voices lie apart, beyond what one voice's halves do; else 0.

        One room or one line makes all voices alike, which fools a cosine. Here the distance between
        two means is measured against the scatter about them, which the room shrinks just as much.
        """
        apart, rows = (
            np.zeros((len(profiles),) * 2, np.float32),
            profiles.voice_weight > MIN_SECONDS,
        )
        if rows.sum() > 1:
            weights = profiles.voice_weight[rows]
            means, counts = profiles.voice[rows] / weights[:, None], weights / SEGMENT_SECONDS
            squares = np.diag(products := means @ means.T)
            scatter = (counts * (1 - squares)).clip(1e-3)
            scatter = (scatter[:, None] + scatter) / (counts[:, None] + counts - 2)
            chance = 1 / counts[:, None] + 1 / counts
            ratio = (squares[:, None] + squares - 2 * products) / scatter - CHANCE_SPLIT * chance
            excess = np.log(np.maximum(ratio / self.voice.separation, 1))
            apart[np.ix_(rows, rows)] = excess / (1 + CHANCE_SPLIT * chance / self.voice.separation)
        return apart

    def name_margin(self, samples: Profiles, people: Profiles, sought: float) -> Array:
        """Samples x people: what to take off a match, so that strangers seldom get a name."""
        voice, face = (np.outer(samples.only(k)[1] > 0, people.only(k)[1] > 0) for k in KINDS)
        excess = np.log(max(sought / USUAL_CAST, 1))
        by_voice, by_face = (
            c.name_margin + c.large_cast_slope * excess for c in (self.voice, self.face)
        )
        margins = voice * by_voice + face * by_face
        return np.asarray(margins / np.maximum(voice.astype(int) + face, 1))

    def _scores(self, first: Profiles, second: Profiles, paired: bool) -> Scores:
        ratios, trusts = [], []
        for kind, calibration in zip(KINDS, (self.voice, self.face), strict=True):
            (ours, our_weight), (theirs, their_weight) = first.only(kind), second.only(kind)
            trust = calibration.reliability(our_weight if paired else our_weight[:, None])
            trust = trust * calibration.reliability(their_weight)
            ratio, rows = np.zeros(trust.shape, np.float32), np.flatnonzero(our_weight > 0)
            if len(rows) and their_weight.any():
                ours, theirs = unit(ours[rows]), unit(theirs)
                cosine = np.vecdot(ours, theirs[rows]) if paired else ours @ theirs.T
                ratio[rows] = calibration.log_ratio(cosine, trust[rows])
            ratios.append(ratio)
            trusts.append(trust)
        return Scores(ratios[0], ratios[1], self.face.redundancy * trusts[0] * trusts[1])
