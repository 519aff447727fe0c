"""Laying what the user set exactly over a result, whatever the decision made of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from castline.corrections.anchors import Spans, row_at
from castline.corrections.entries import Claim, FaceClaim, Span, without
from castline.evidence import NOBODY
from castline.result import (
    BY_HAND,
    Caption,
    Faces,
    FoundName,
    Person,
    Result,
    Turn,
    Word,
    person_called,
)

# Stands for certainty among a turn's cues, which have to stay finite for JSON.
CERTAIN = 99.0
# What is left of a turn beside a claim is dropped if it is too short to hold a syllable.
SLIVER_SECONDS = 0.1
# In a claim, the least chance of speaking for its person's face; the others have at most the rest.
CLAIMED_SPEAKING = 0.95

Said = TypeVar("Said", Caption, Word)


def with_names(result: Result, names: Mapping[str, str]) -> Result:
    """Rename people. Those who end with one name become one person."""
    names = {old: new for old, new in names.items() if old != new}
    if not names:
        return result
    now = {p.name: person_called(names[p.name]) if p.name in names else p for p in result.people}

    def given(said: Said) -> Said:
        if said.person and said.person.name in names:
            return replace(said, person=now[said.person.name])
        return said

    def followed(found: FoundName) -> FoundName:
        person = names.get(found.person, found.person)
        return replace(found, person=person, applied=person == found.name)

    def renamed(turn: Turn) -> Turn:
        if turn.person.name not in names and turn.runner_up not in names:
            return turn
        person, rival = now[turn.person.name], names.get(turn.runner_up or "", turn.runner_up)
        rival = None if rival == person.name else rival
        return Turn(turn.start, turn.end, person, turn.confidence, turn.cues, rival)

    result = replace(
        result,
        people=tuple(now.values()),
        seats=tuple((now[name].name, seat) for name, seat in result.seats if name in now),
        turns=tuple(map(renamed, result.turns)),
        captions=tuple(map(given, result.captions)),
        words=tuple(map(given, result.words)),
        names=tuple(map(followed, result.names)),
    )
    if len(set(result.people)) == len(result.people):
        return result
    return _in_order(replace(result, turns=_joined(result.turns)))


def with_claims(result: Result, claims: Sequence[Claim], faces: Sequence[FaceClaim]) -> Result:
    """Later claims lie over earlier ones."""
    if not claims and not faces:
        return result
    claimed = [claim.name for claim in claims] + [face.name for face in faces]
    people = {person.name: person for person in result.people}
    people |= {name: person_called(name) for name in claimed if name != NOBODY}
    place = {name: index for index, name in enumerate(people)} | {NOBODY: -1}
    seen = replace(
        result.faces, person=result.faces.person.copy(), speaking=result.faces.speaking.copy()
    )
    for face in faces:
        if (row := row_at(face.spot, seen.tick, seen.box)) is not None:
            seen.person[seen.track == seen.track[row]] = place[face.name]

    spans = Spans(result.turns)
    touched = {id(turn) for claim in claims for turn, _ in spans.during(claim.start, claim.end)}
    turns = [turn for turn in result.turns if id(turn) in touched]
    for claim in claims:
        turns = [part for turn in turns for part in _cut(turn, claim)]
        for start, end, other in claim.shared:
            # The decision may have filled the overlap with the claim's two people.
            if other in people and not any(t.start < end and t.end > start for t in turns):
                turns += [Turn(start, end, people[other], 0.5)] * (other != claim.name)
        if claim.name != NOBODY:
            turns.append(Turn(claim.start, claim.end, people[claim.name], 1.0, {BY_HAND: CERTAIN}))
        _set_speaking(seen, claim.alone, place[claim.name])
    turns += [turn for turn in result.turns if id(turn) not in touched]
    turns.sort(key=lambda turn: (turn.start, turn.end, turn.person.name))
    laid = replace(result, people=tuple(people.values()), turns=tuple(turns), faces=seen)
    return _in_order(laid, keep={face.name for face in faces})


def _cut(turn: Turn, claim: Claim) -> list[Turn]:
    if turn.end <= claim.start or turn.start >= claim.end:
        return [turn]
    holes = (
        [(claim.start, claim.end)] if turn.person.name in (claim.name, claim.was) else claim.alone
    )
    parts = without((turn.start, turn.end), holes)
    if parts == [(turn.start, turn.end)]:
        return [turn]
    return [replace(turn, start=a, end=b) for a, b in parts if b - a >= SLIVER_SECONDS]


def _set_speaking(faces: Faces, spans: list[Span], person: int) -> None:
    for first, last in faces.rows_at(np.array(spans).reshape(-1, 2))[0].tolist():
        chance, own = faces.speaking[first:last], faces.person[first:last] == person
        chance[:] = np.where(
            own & (person >= 0), chance.clip(CLAIMED_SPEAKING), chance.clip(0, 1 - CLAIMED_SPEAKING)
        )


def _joined(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Nobody talks over themselves."""
    kept: list[Turn] = []
    latest: dict[Person, int] = {}
    for turn in turns:
        row = latest.get(turn.person)
        if row is not None and turn.start < kept[row].end:
            kept[row] = replace(kept[row], end=max(kept[row].end, turn.end))
        else:
            latest[turn.person] = len(kept)
            kept.append(turn)
    return tuple(kept)


def _in_order(result: Result, keep: Collection[str] = ()) -> Result:
    """Speakers by their first turn, then those who are only seen; nobody else, and nobody twice."""
    seen = np.bincount(result.faces.person + 1, minlength=len(result.people) + 1)[1:]
    only_seen = [p for n, p in enumerate(result.people) if seen[n] and (p.named or p.name in keep)]
    people = dict.fromkeys([*(turn.person for turn in result.turns), *only_seen])
    place = {person: index for index, person in enumerate(people)}
    index = np.array([*(place.get(person, -1) for person in result.people), -1], np.int32)
    faces = replace(result.faces, person=index[result.faces.person])
    return replace(result, people=tuple(people), faces=faces)
