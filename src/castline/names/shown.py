"""Names that the screen suggests for the people of a result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from castline.columns import Array
from castline.names.labels import DOUBTFUL, LIKELY, POSSIBLE, RUN_ON
from castline.names.spelling import can_be_same, folded, is_same
from castline.names.ties import Tie
from castline.result import OVERLAYS, FoundName, NameEvidence, Result

TRUST = {"tile": 1.0, "caption": 0.98, "highlight": 1.0, "card": 0.6, "guess": 0.6}
# Among the tiles of a call nearly every label is a name, however odd it looks.
IN_A_CALL = {DOUBTFUL: 0.7, RUN_ON: 0.9, POSSIBLE: 0.92, LIKELY: 0.97}
MIN_SECONDS = 1.0
# With the first share of a name's time, or of a person's, a tie is doubtful. The second is sure.
SHARES = (0.3, 0.8)
# A caption under a face that is not seen to speak may still be the speaker's.
VOICE_OVER_CHANCE = 0.3


class Seconds(dict[str, float]):
    """A tally of time."""

    def __missing__(self, key: str) -> float:
        return 0.0

    def total(self) -> float:
        return sum(self.values())

    def ranked(self) -> list[str]:
        return sorted(self, key=lambda key: -self[key])


def shown_names(result: Result, ties: Sequence[Tie]) -> list[FoundName]:
    """Each person's possible names. None is applied yet."""
    speech = _Speech(result)
    seconds: dict[str, Seconds] = defaultdict(Seconds)
    backing: dict[tuple[str, str], list[Tie]] = defaultdict(list)
    for name, own in by_name(ties).items():
        for tie in own:
            for person, time in _holders(tie, result, speech):
                seconds[name][person] += time * TRUST[tie.kind]
                backing[name, person].append(tie)
    best = {key: best_chance(own) for key, own in backing.items()}
    held: dict[str, list[str]] = defaultdict(list)
    for name, person in backing:
        held[person].append(name)
    found = []
    for (name, person), own in backing.items():
        time = seconds[name][person]
        rivals = [n for n in held[person] if person and not can_be_same(n, name)]
        # A rival that is shown for long has no more say than one that is shown clearly.
        against = sum(
            min(seconds[n][person], 2 * time) * (best[n, person] / best[name, person]) ** 3
            for n in rivals
            if _leads(seconds[n], person)
        )
        known = sum(t for p, t in seconds[name].items() if p or not person)
        shares = np.interp([time / known, time / (time + against)], SHARES, (0.25, 1))
        chance = best[name, person] * shares.prod() * min(time / MIN_SECONDS, 1)
        if person or _leads(seconds[name], person):
            found.append(_found(person, name, float(chance), own))
    return found + list(_voice_overs(found, speech))


def by_name(ties: Sequence[Tie]) -> dict[str, list[Tie]]:
    """The ties under each name, spelt as it was read for longest."""
    seconds = Seconds()
    for tie in ties:
        seconds[tie.name.label.name] += (tie.end - tie.start) * tie.name.label.likeness
    first: dict[str, str] = {}
    spelt = {n: first.setdefault(folded(n).replace(" ", ""), n) for n in seconds.ranked()}
    grouped = defaultdict(list)
    for tie in ties:
        grouped[spelt[tie.name.label.name]].append(tie)
    return grouped


def _holders(tie: Tie, result: Result, speech: "_Speech") -> Iterator[tuple[str, float]]:
    """Whom a tie gives the name to, and for how many seconds. A face that is nobody's is ""."""
    if tie.track >= 0:
        yield result.people[tie.person].name if tie.person >= 0 else "", tie.end - tie.start
    else:
        yield from speech.during(tie.start, tie.end)


def _leads(seconds: Seconds, person: str) -> bool:
    return seconds[person] > SHARES[0] * seconds.total()


def chance_of(tie: Tie) -> float:
    """The chance that one tie is right, from its label and its kind."""
    likeness = tie.name.label.likeness
    if tie.kind in ("tile", "highlight"):
        likeness = IN_A_CALL.get(likeness, likeness)
    return likeness * TRUST[tie.kind]


def best_chance(ties: list[Tie]) -> float:
    """The chance of the best ties, if they last. A card that returns is a camera left off."""
    cards = {tie.name.line.start for tie in ties if tie.kind == "card"}
    if len(cards) > 1 and all(tie.kind == "card" for tie in ties):
        return ties[0].name.label.likeness * 0.9
    ranked = sorted(ties, key=chance_of, reverse=True)
    lasting = np.cumsum([tie.end - tie.start for tie in ranked])
    return chance_of(ranked[int(lasting.searchsorted(lasting[-1] / 3))])


def _found(person: str, name: str, chance: float, ties: list[Tie]) -> FoundName:
    stays = {tie.name.line: tie for tie in sorted(ties, key=lambda tie: tie.end - tie.start)}
    longest = sorted(stays.values(), key=lambda tie: tie.name.line.start - tie.name.line.end)
    role = next(filter(None, (tie.name.label.role for tie in longest)), "")
    evidence = [
        NameEvidence(OVERLAYS, line.start, line.end, line.text, line.box)
        for line in (tie.name.line for tie in longest)
    ]
    return FoundName(person, name, chance, False, role, tuple(evidence))


def _voice_overs(found: list[FoundName], speech: "_Speech") -> Iterator[FoundName]:
    """Offer a name that is nobody's to whoever speaks for most of the time that it is shown."""
    for name in found:
        if not name.person and sum(is_same(f.name, name.name) for f in found) == 1:
            shown = name.evidence[0]
            for person, time in speech.during(shown.start, shown.end):
                has_name = any(f.person == person and f.confidence > 0.5 for f in found)
                if time > (shown.end - shown.start) / 2 and not has_name:
                    yield replace(
                        name, person=person, confidence=name.confidence * VOICE_OVER_CHANCE
                    )


class _Speech:
    """How long each person speaks between two times."""

    def __init__(self, result: Result) -> None:
        self._people = [turn.person.name for turn in result.turns]
        self._starts: Array = np.array([turn.start for turn in result.turns])
        self._ends: Array = np.array([turn.end for turn in result.turns])
        self._reach = np.maximum.accumulate(self._ends)

    def during(self, start: float, end: float) -> list[tuple[str, float]]:
        seconds = Seconds()
        for n in range(self._reach.searchsorted(start), self._starts.searchsorted(end)):
            seconds[self._people[n]] += max(
                min(end, self._ends[n]) - max(start, self._starts[n]), 0
            )
        return [(person, time) for person, time in seconds.items() if time > 0]
