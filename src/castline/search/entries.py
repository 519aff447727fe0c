"""The moments of one analysis, as the index holds them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from castline.export.figures import figures, floor_holders, seen_seconds
from castline.export.remarks import remarks, wordless_turns
from castline.result import Caption, Person, Result, Turn

# Captions are joined into sentences, so that a phrase is found across their breaks.
MAX_SENTENCE_SECONDS = 20.0


class Entry(NamedTuple):
    start: float
    end: float
    speaker: str | None
    text: str
    seen: tuple[str, ...]
    partners: tuple[str, ...] = ()
    """The speakers just before and just after this one in the conversation."""
    spoken: bool = True
    """False for a stretch in which the same people are on screen, whoever speaks."""


def entries(result: Result) -> list[Entry]:
    """What is said, in order of time, and then who is seen."""
    seen: dict[int, tuple[str, ...]] = defaultdict(tuple)
    for second, person in zip(*(column.tolist() for column in seen_seconds(result)), strict=True):
        seen[second] += (result.people[person].name,)
    partners = _Partners(figures(result).exchanges)
    found, filled = [], list(seen)
    for remark in sentences(result):
        span = range(round(remark.start), round(remark.end)) or [int(remark.start)]
        seconds = filled[bisect_left(filled, span[0]) : bisect_right(filled, span[-1])]
        names = tuple(dict.fromkeys(name for second in seconds for name in seen[second]))
        speaker = remark.person.name if remark.person else None
        found.append(
            Entry(remark.start, remark.end, speaker, remark.text, names, partners.of(remark))
        )
    length = result.source.duration or float("inf")
    for (_, names), run in groupby(enumerate(seen), lambda at: (at[1] - at[0], seen[at[1]])):
        seconds = [second for _, second in run]
        found.append(Entry(seconds[0], min(seconds[-1] + 1, length), None, "", names, spoken=False))
    return found


def sentences(result: Result) -> list[Caption]:
    """Each sentence, and each turn that has no words, in order of start."""
    said = remarks(result, 0, MAX_SENTENCE_SECONDS) + wordless_turns(result)
    return sorted(said, key=lambda remark: remark.start)


class _Partners:
    def __init__(self, exchanges: list[list[Turn]]) -> None:
        self._starts = [turns[0].start for turns in exchanges]
        self._floors: list[tuple[list[float], list[Person]]] = []
        for turns in exchanges:
            firsts = [next(run) for _, run in groupby(floor_holders(turns), lambda t: t.person)]
            self._floors.append(([t.start for t in firsts], [t.person for t in firsts]))

    def of(self, remark: Caption) -> tuple[str, ...]:
        if remark.person is None or not self._floors:
            return ()
        middle = (remark.start + remark.end) / 2
        starts, people = self._floors[max(bisect_right(self._starts, middle) - 1, 0)]
        place = max(bisect_left(starts, middle) - 1, 0)
        # A word thrown in under another's speech is said to them.
        near = (
            people[max(place - 1, 0) : place + 2]
            if people[place] == remark.person
            else [people[place]]
        )
        return tuple(dict.fromkeys(person.name for person in near if person != remark.person))
