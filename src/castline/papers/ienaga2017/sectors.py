"""The paper's method of sound direction alone: equal sectors, and the most confident sensor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from castline.columns import Array


@dataclass(frozen=True, eq=False)
class Sectors:
    low: Array
    """Each sensor's least angle."""
    high: Array
    counts: Array
    """How many people are in front of each sensor."""
    people: Array
    """The person in each sector, in order of sensor and then of angle."""

    @classmethod
    def fit(
        cls, readings: Array, labels: Array, people: int, seating: Sequence[Sequence[int]] = ()
    ) -> "Sectors":
        """`seating` lists each sensor's people by rising angle.

        Without it, the sensors share the people evenly, and each sector goes to the person who
        fits it best in the labels.
        """
        angles = np.ma.masked_invalid(readings[..., 0])
        low, high = angles.min(axis=0).filled(0), angles.max(axis=0).filled(0)
        if seating:
            return cls(low, high, np.array([len(s) for s in seating]), np.concatenate(seating))
        counts = np.array([max(len(s), 1) for s in np.array_split(range(people), len(low))])
        sector = cls(low, high, counts, np.arange(counts.sum()))(readings)
        together = np.zeros((counts.sum(), people))
        np.add.at(together, (sector[sector >= 0], labels[sector >= 0]), 1)
        owners = together.argmax(axis=1)
        sectors, paired = linear_sum_assignment(together, maximize=True)
        owners[sectors] = paired
        return cls(low, high, counts, owners)

    def __call__(self, readings: Array) -> Array:
        """The speaker for each row of sensors by (angle, confidence); -1 with no reading."""
        sensor = np.where(np.isnan(readings[..., 0]), -1, readings[..., 1]).argmax(axis=1)
        angle, count = readings[np.arange(len(readings)), sensor, 0], self.counts[sensor]
        # Equation 4 prints max + min, which is 0 for a Kinect's range; the width is max - min.
        width = (self.high - self.low).clip(1e-9)[sensor] / count
        sector = (np.nan_to_num(angle - self.low[sensor]) // width).clip(0, count - 1).astype(int)
        first = np.cumsum(self.counts) - self.counts
        return np.where(np.isnan(angle), -1, self.people[first[sensor] + sector])
