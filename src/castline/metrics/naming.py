"""How much of each person's speech is given their name."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from castline.columns import Array
from castline.metrics.timeline import Slices, together
from castline.tables.labels import UNSCORED, is_name, plain
from castline.tables.rttm import Spans

# Seconds left out at each end of a true turn, where labels are seldom exact.
EDGE = 0.1
SILENCE, OTHERS = "(no speech)", "(others)"
# Without a limit, a whole data set's speakers would make a matrix of tens of millions of cells.
MAX_SIDE = 500


@dataclass(frozen=True, eq=False)
class Confusion:
    """Seconds of each true speaker's speech (rows) given to each of the result's (columns)."""

    truth: tuple[str, ...]
    result: tuple[str, ...]
    """The speakers paired with the rows come first, in that order. The last column is no speech."""
    seconds: Array


@dataclass(frozen=True)
class PersonScore:
    """Percentages of a named person's scored speech. The four add up to 100."""

    name: str
    seconds: float
    named: float
    misnamed: float
    unnamed: float
    missed: float


def _capped(keys: list[str]) -> list[str]:
    return keys if len(keys) <= MAX_SIDE else [*keys[: MAX_SIDE - 1], OTHERS]


class Naming:
    """Who was taken for whom, summed over recordings."""

    def __init__(self, guests: Collection[str]) -> None:
        self._guests = set(map(plain, guests))
        self._spellings: dict[str, str] = {SILENCE: SILENCE, OTHERS: OTHERS}
        self._names: set[str] = set()
        self._seconds: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, truth: Spans, result: Spans, regions: Spans, recording: str) -> None:
        """Count the time when one true speaker talks alone. Names given at once share it."""
        truth, result = self._keyed(truth, recording), self._keyed(result, recording)
        inner = Spans(truth.start + EDGE, truth.end - EDGE, truth.name)
        inner = inner[(inner.end - inner.start > 1e-6) & (inner.name != UNSCORED)]
        slices = Slices(truth, inner, result, regions)
        alone = slices.speakers(truth)[1].sum(axis=0) == 1
        scored = slices.lengths * (alone & slices.inside(regions))
        (rows, true), (columns, given) = slices.speakers(inner), slices.speakers(result)
        count = given.sum(axis=0)
        seconds = np.c_[
            together(true, given, scored / count.clip(1)), true @ (scored * ~(count > 0))
        ]
        columns.append(SILENCE)
        for row, column in zip(*np.nonzero(seconds > 1e-6), strict=True):
            self._seconds[rows[row]][columns[column]] += float(seconds[row, column])

    def people(self) -> tuple[PersonScore, ...]:
        """The truth's named people, the most talkative first."""
        return tuple(self._person(key) for key in self._rows() if self._is_member(key))

    def strangers(self) -> float | None:
        """The percentage of other people's speech that is given a name that is not theirs."""
        others = [key for key in self._seconds if not self._is_member(key)]
        total = sum(sum(self._seconds[key].values()) for key in others)
        return 100 * sum(map(self._misnamed, others)) / total if total and self.people() else None

    def confusion(self) -> Confusion:
        heard: dict[str, float] = defaultdict(float)
        for given in self._seconds.values():
            for key, amount in given.items():
                heard[key] += amount
        heard.pop(SILENCE, None)
        rows = _capped(self._rows())
        columns = _capped(sorted(heard, key=heard.__getitem__, reverse=True))
        row_of = {key: n for n, key in enumerate(rows)}
        column_of = {key: n for n, key in enumerate([*columns, SILENCE])}
        seconds = np.zeros((len(rows), len(column_of)))
        for true, given in self._seconds.items():
            for key, amount in given.items():
                seconds[row_of.get(true, -1), column_of.get(key, -2)] += amount
        # A person's own name goes on the diagonal even where another took more of their speech.
        fit = seconds[:, :-1].copy()
        for row, key in enumerate(rows):
            if key in self._names and key in column_of:
                fit[row, column_of[key]] += seconds.sum()
        partners = linear_sum_assignment(fit, maximize=True)[1].tolist()
        order = list(dict.fromkeys([*partners, *column_of.values()]))
        labels = [self._spellings[key] for key in column_of]
        return Confusion(
            tuple(self._spellings[key] for key in rows),
            tuple(labels[place] for place in order),
            seconds[:, order],
        )

    def _keyed(self, spans: Spans, recording: str) -> Spans:
        """A name is one person in every recording; a number is a person of its own in each."""
        labels, owners = np.unique(spans.name, return_inverse=True)
        keys = []
        for label in labels.tolist():
            key, spelling = plain(label), label.replace("_", " ")
            if is_name(key) or key == UNSCORED:
                self._names.add(key)
            elif recording:
                key, spelling = f"{recording}: {key}", f"{recording}: {spelling}"
            self._spellings.setdefault(key, spelling)
            keys.append(key)
        return Spans(spans.start, spans.end, np.array(keys, str)[owners])

    def _is_member(self, key: str) -> bool:
        return key in self._names and key not in self._guests

    def _rows(self) -> list[str]:
        totals = {key: sum(given.values()) for key, given in self._seconds.items()}
        return sorted(totals, key=lambda key: (not self._is_member(key), -totals[key]))

    def _misnamed(self, key: str) -> float:
        return sum(
            s for name, s in self._seconds[key].items() if name in self._names and name != key
        )

    def _person(self, key: str) -> PersonScore:
        given: Mapping[str, float] = self._seconds[key]
        total = sum(given.values())
        unnamed = sum(s for name, s in given.items() if name not in self._names and name != SILENCE)
        parts = (given.get(key, 0.0), self._misnamed(key), unnamed, given.get(SILENCE, 0.0))
        return PersonScore(self._spellings[key], total, *(100 * (part / total) for part in parts))
