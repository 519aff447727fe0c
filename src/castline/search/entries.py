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
# A label that keeps coming back is found once in this long.
REPEAT_SECONDS = 600.0


class Entry(NamedTuple):
    start: float
    end: float
    speaker: str | None
    text: str
    seen: tuple[str, ...]
    partners: tuple[str, ...] = ()
    """The speakers just before and just after this one in the conversation."""
    spoken: bool = True
    """False for text on screen, and for a stretch in which the same people are in view."""

    @property
    def kind(self) -> str:
        return "said" if self.spoken else "shown" if self.text else "seen"


def entries(result: Result) -> list[Entry]:
    """What is said, in order of time, then what is written on screen, and then who is seen."""
    seen: dict[int, tuple[str, ...]] = defaultdict(tuple)
    for second, person in zip(*(column.tolist() for column in seen_seconds(result)), strict=True):
        seen[second] += (result.people[person].name,)
    partners = _Partners(figures(result).exchanges)
    found, filled = [], list(seen)

    def in_view(start: float, end: float) -> tuple[str, ...]:
        span = range(round(start), round(end)) or [int(start)]
        seconds = filled[bisect_left(filled, span[0]) : bisect_right(filled, span[-1])]
        return tuple(dict.fromkeys(name for second in seconds for name in seen[second]))

    for remark in sentences(result):
        names = in_view(remark.start, remark.end)
        speaker = remark.person.name if remark.person else None
        found.append(
            Entry(remark.start, remark.end, speaker, remark.text, names, partners.of(remark))
        )
    last_shown: dict[str, float] = {}
    for line in result.screen_text:
        if line.text and line.start >= last_shown.get(line.text, -REPEAT_SECONDS) + REPEAT_SECONDS:
            last_shown[line.text] = line.start
            end = min(line.end, line.start + MAX_SENTENCE_SECONDS)
            found.append(
                Entry(line.start, end, None, line.text, in_view(line.start, end), (), False)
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
