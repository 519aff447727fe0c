"""The experiments of Ienaga, Ozasa and Saito (2017), on any labelled group.

Only frames with one speaker count. The training part is always the earlier one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.papers.ienaga2017 import fitting
from castline.papers.ienaga2017.classifiers import vote
from castline.papers.ienaga2017.model import METHODS, labelled_frames
from castline.papers.ienaga2017.sectors import Sectors
from castline.papers.ienaga2017.vector import Scaling, angle_columns
from castline.progress import Progress, silent
from castline.spatial.table import Group

TRAINING_PERCENT, AMOUNTS_PERCENT = 80, (50, 60, 70, 80, 90)
FOREST_RUNS = 10
TITLES = {
    "nearest": "NN",
    "forest": "RF",
    "linear": "Linear SVM",
    "rbf": "RBF SVM",
    "linear-detectors": "Linear detectors",
    "rbf-detectors": "RBF detectors",
}

Figures = dict[str, dict[str, float | None]]
"""Percentages by row and column; None where the frames cannot give one."""


@dataclass(frozen=True, eq=False)
class Study:
    people: tuple[str, ...]
    frames: int
    tables: dict[str, Figures]
    """By title."""
    confusion: Array
    """Test frames by true and found speaker, for the RBF SVM."""
    components: Array
    """The test frames on their first two principal components."""
    speakers: Array
    """The test frames' true speakers."""
    splits: list[tuple[int, int, int, float | None]]
    """Figure 5: where training ends and the test begins and ends, in percent; the accuracy."""


class Trials:
    """Trains on the first part of the frames, and caches the predictions for the rest."""

    def __init__(self, group: Group, unwrap: bool = False, progress: Progress = silent) -> None:
        self.vectors, self.labels = labelled_frames(group)
        self.people = len(group.people)
        self.faces = tuple(range(3 * self.people))
        self._unwrapped = angle_columns(self.people, len(group.sensors)) & unwrap
        self._found: dict[tuple[object, ...], Array | None] = {}
        self._progress, self._done = progress, count(1)
        self._total = 2 * self.people + len(METHODS) * (1 + bool(group.sensors)) + 4

    def cut(self, percent: int) -> int:
        return len(self.labels) * percent // 100

    def found(
        self,
        method: str,
        columns: tuple[int, ...],
        percent: int = TRAINING_PERCENT,
        person: int | None = None,
    ) -> Array | None:
        """Runs x test frames: the predicted speaker or, given `person`, whether they speak."""
        key = (method, columns, percent, person)
        if key not in self._found:
            labels = self.labels if person is None else (self.labels == person).astype(int)
            self._found[key] = self._run(method, list(columns), self.cut(percent), labels)
            self._progress("Training", next(self._done), self._total)
        return self._found[key]

    def accuracy(
        self,
        method: str,
        columns: tuple[int, ...],
        percent: int = TRAINING_PERCENT,
        test: tuple[int, int] | None = None,
    ) -> float | None:
        found, (first, after) = self.found(method, columns, percent), test or (percent, 100)
        if found is None:
            return None
        right, cut = found == self.labels[self.cut(percent) :], self.cut(percent)
        return _percent(right[:, self.cut(first) - cut : self.cut(after) - cut])

    def scaled(self, columns: list[int], cut: int) -> Array:
        vectors = self.vectors[:, columns]
        return Scaling.fit(vectors[:cut], self._unwrapped[columns])(vectors)

    def _run(self, method: str, columns: list[int], cut: int, labels: Array) -> Array | None:
        if len(set(labels[:cut])) < 2:
            return None
        vectors = self.scaled(columns, cut)
        trained = (method, vectors[:cut], labels[:cut], self.people)
        parameters, runs = fitting.search(*trained), FOREST_RUNS if method == "forest" else 1
        classifiers = (fitting.fit(*trained, parameters, seed) for seed in range(runs))
        return np.array([vote(one, vectors[cut:]).argmax(axis=1) for one in classifiers])


def run_study(
    group: Group,
    seating: Sequence[Sequence[str]] = (),
    unwrap: bool = False,
    progress: Progress = silent,
) -> Study:
    """`seating` names the people in front of each sensor, by rising angle."""
    if len(seating) not in (0, len(group.sensors)):
        raise InputError("Give --sectors once for each --directions, in the same order.")
    seats = [group.places(names) for names in seating]
    trials = Trials(group, unwrap, progress)
    faces, cut = trials.faces, trials.cut(TRAINING_PERCENT)
    found, truth = trials.found("rbf", faces), trials.labels[cut:]
    if found is None:
        raise InputError(f"Only one person speaks in the first 80% of {group.name}. Label more.")
    tables: dict[str, Figures] = {
        "Table 1. Utterance detection for each person": _detection(trials, group.people),
        "Table 2. Speaker identification from the joined face directions": {
            "Accuracy": {title: trials.accuracy(method, faces) for method, title in TITLES.items()}
        },
        "Table 3. The RBF SVM for each amount of training data": {
            "Accuracy": {f"{n}%": trials.accuracy("rbf", faces, n) for n in AMOUNTS_PERCENT}
        },
        "Table 4. Identification with sound direction": _with_sound(trials, seats),
    }
    confusion = np.zeros((trials.people, trials.people), int)
    np.add.at(confusion, (truth, found[0]), 1)
    tested = trials.scaled(list(faces), cut)[cut:]
    tested -= tested.mean(axis=0)
    components = tested @ np.linalg.svd(tested, full_matrices=False)[2][:2].T
    parts = [(80, 80, 100), (80, 80, 90), (80, 90, 100), (90, 90, 100)]
    splits = [(n, a, b, trials.accuracy("rbf", faces, n, (a, b))) for n, a, b in parts]
    return Study(group.people, len(trials.labels), tables, confusion, components, truth, splits)


def _detection(trials: Trials, people: Sequence[str]) -> Figures:
    """Balanced accuracy is the mean over speaking and silent frames, so chance is 50."""
    table: Figures = {}
    for person, name in enumerate(people):
        speaks = trials.labels[trials.cut(TRAINING_PERCENT) :] == person
        own = trials.faces[3 * person : 3 * person + 3]
        for row, columns in (("Alone", own), ("Joined", trials.faces)):
            found = trials.found("rbf-detectors", columns, person=person)
            plain = balanced = None
            if found is not None:
                right = found[0] == speaks
                plain = _percent(right)
                if 0 < speaks.mean() < 1:
                    balanced = _percent(np.array([right[speaks].mean(), right[~speaks].mean()]))
            table.setdefault(row, {})[name] = plain
            table.setdefault(f"{row}, balanced", {})[name] = balanced
    return table


def _with_sound(trials: Trials, seats: list[list[int]]) -> Figures:
    everything, cut = tuple(range(trials.vectors.shape[1])), trials.cut(TRAINING_PERCENT)
    has_sound, alone = everything != trials.faces, None
    if has_sound:
        readings = trials.vectors[:, len(trials.faces) :].reshape(len(trials.labels), -1, 2)
        sectors = Sectors.fit(readings[:cut], trials.labels[:cut], trials.people, seats)
        alone = _percent(sectors(readings[cut:]) == trials.labels[cut:])
    return {
        title: {
            "Face + sound": trials.accuracy(method, everything) if has_sound else None,
            "Face": trials.accuracy(method, trials.faces),
            "Sound": alone,
        }
        for method, title in TITLES.items()
    }


def _percent(right: Array) -> float:
    return round(100 * float(right.mean()), 1)
