"""The joined vector of Ienaga, Ozasa and Saito (2017): their equations 1 and 5."""

from dataclasses import dataclass

import numpy as np

from castline.columns import Array
from castline.spatial.gaze import wrap
from castline.spatial.table import HOLD_SECONDS, Group


def joined_vector(group: Group) -> Array:
    """For each step, everyone's roll, pitch and yaw, then each sensor's angle and confidence."""
    steps = len(group.time)
    return np.hstack([group.angles.reshape(steps, -1), sound_readings(group).reshape(steps, -1)])


def angle_columns(people: int, sensors: int) -> Array:
    return np.array([True] * 3 * people + [True, False] * sensors)


def sound_readings(group: Group) -> Array:
    """Steps x sensors x (angle, confidence): the latest reading, or NaN and 0 if it is old."""
    readings = np.empty((len(group.time), len(group.sensors), 2))
    for n, sensor in enumerate(group.sensors):
        last = np.searchsorted(sensor.time, group.time + 1e-6) - 1
        fresh = (last >= 0) & (group.time - sensor.time[last] <= HOLD_SECONDS)
        readings[:, n, 0] = np.where(fresh, sensor.degrees[last], np.nan)
        readings[:, n, 1] = sensor.confidence[last] * fresh
    return readings


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises each column by the training part's mean and deviation. NaN becomes 0."""

    centre: Array
    """The mean angle that each column is unwrapped around. NaN leaves the column as it is."""
    mean: Array
    deviation: Array

    @classmethod
    def fit(cls, vectors: Array, unwrapped: Array) -> "Scaling":
        sums = np.nansum(np.exp(1j * np.radians(np.nan_to_num(vectors))) * np.isfinite(vectors), 0)
        centre = np.where(unwrapped, np.degrees(np.angle(sums)), np.nan)
        known = np.ma.masked_invalid(_from_centre(vectors, centre))
        return cls(centre, known.mean(axis=0).filled(0), known.std(axis=0).filled(1).clip(1e-3))

    def __call__(self, vectors: Array) -> Array:
        scaled = (_from_centre(vectors, self.centre) - self.mean) / self.deviation
        return np.asarray(np.nan_to_num(scaled), np.float32)


def _from_centre(vectors: Array, centre: Array) -> Array:
    return np.where(np.isnan(centre), vectors, wrap(vectors - centre))
