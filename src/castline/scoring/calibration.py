"""What a model's cosines mean. A calibration belongs to weights, and is found by their hash."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from platformdirs import user_data_path

from castline.columns import Array
from castline.scoring.profiles import Kind
from castline.store.records import load_document, save_document

SHIPPED = Path(__file__).with_name("calibrations.json")
# An embedding is sometimes of the wrong thing altogether, so no one comparison counts for more.
MAX_RATIO = 16.0


@dataclass(frozen=True)
class Calibration:
    """Cosines as two Gaussians of one spread, whose means shrink as the samples get weaker."""

    same: float
    """The typical cosine between long samples of one person."""
    different: float
    spread: float
    """The standard deviation about either."""
    half_weight: float
    """The weight at which an embedding is half signal and half noise."""
    kind: Kind
    name_margin: float = 0.0
    """The log-odds by which a match with a cast's sample is less sure than its cosine says."""
    large_cast_slope: float = 1.0
    """What that margin gains for each e-fold of members in a large cast."""
    separation: float = 0.3
    """For voices: the ratio of distance to scatter from which two means are two people."""
    redundancy: float = 7.0
    """For faces: look-alikes tend to sound alike, so both prove this much less than their sum."""
    look_alike_margin: float = 0.0
    """For faces: the log-odds by which two clear views of one video must match better.

    One person's clear views are nearly the same, so a middling match there is a look-alike.
    """
    clear_name_margin: float = 0.0
    """For faces: what `name_margin` gains in clear footage, where look-alikes match well too."""
    sha256: tuple[str, ...] = ()
    """The files that hold these weights."""

    @property
    def middle(self) -> float:
        return (self.same + self.different) / 2

    def reliability(self, weight: Array) -> Array:
        """The share of an embedding's direction that is the person, not noise."""
        return np.asarray(np.sqrt(weight / (weight + np.float32(self.half_weight))))

    def log_ratio(self, cosine: Array, trust: Array) -> Array:
        """Same person against different people. `trust` is the product of both reliabilities."""
        slope = (self.same - self.different) / self.spread**2
        margin = trust * (cosine - trust * self.middle)
        return np.asarray(MAX_RATIO * np.tanh(margin * (slope / MAX_RATIO)))

    def lowered(self, ratio: Array, by: Array) -> Array:
        """A ratio less some log-odds, taken off before it levels out. No evidence stays none."""
        level = np.arctanh((ratio / MAX_RATIO).clip(-0.999, 0.999)) - by / MAX_RATIO
        return np.where(ratio == 0, 0, MAX_RATIO * np.tanh(level))


@cache
def calibration_for(kind: Kind, sha256: str) -> Calibration:
    """Weights that have no calibration get that of the preferred model of their kind."""
    if not is_shipped(sha256) and (own := _own_file(kind, sha256)).is_file():
        return load_document(own, Calibration)
    of_kind = [calibration for calibration in read_calibrations() if calibration.kind == kind]
    return next((one for one in of_kind if sha256 in one.sha256), of_kind[0])


def is_shipped(sha256: str) -> bool:
    return any(sha256 in calibration.sha256 for calibration in read_calibrations())


def save_calibration(calibration: Calibration) -> Path:
    save_document(path := _own_file(calibration.kind, calibration.sha256[0]), calibration)
    calibration_for.cache_clear()
    return path


@cache
def read_calibrations(path: Path = SHIPPED) -> list[Calibration]:
    return [*msgspec.json.decode(path.read_bytes(), type=dict[str, Calibration]).values()]


def _own_file(kind: Kind, sha256: str) -> Path:
    return user_data_path("castline") / "calibrations" / f"{kind}-{sha256}.json"
