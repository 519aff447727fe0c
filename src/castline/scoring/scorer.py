"""The log-likelihood ratio that two profiles are one person, by voice, by face and by both."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castline.columns import Array, unit
from castline.scoring.calibration import Calibration, calibration_for
from castline.scoring.profiles import KINDS, Profiles

# People who look alike tend to sound alike, so the two prove this much less than their sum.
REDUNDANCY = 7.0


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
        return Scores(ratios[0], ratios[1], REDUNDANCY * trusts[0] * trusts[1])
