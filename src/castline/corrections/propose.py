"""Turning what a user asks of the result before them into a correction, or refusing it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from unicodedata import category

from castline.corrections.anchors import Spans, anchors_of, row_at, spot_of, track_spots
from castline.corrections.constraints import Constraints
from castline.corrections.entries import (
    Claim,
    Correction,
    FaceClaim,
    Other,
    Span,
    Spot,
    without,
)
from castline.corrections.overrides import SLIVER_SECONDS
from castline.corrections.phrases import (
    Wordable,
    checked_text,
    find_phrases,
    phrase_at,
    phrases_of,
    replacements,
    word_claims,
    wording,
)
from castline.errors import InputError
from castline.evidence import NOBODY
from castline.result import Caption, Person, Result, Turn, Word, last_number
from castline.tables.labels import tidy_name
from castline.timecode import clock

MAX_NAME_LENGTH = 100

Speech = Turn | float | Span
"""A turn, a second inside one, or a start and an end."""


class Proposer:
    def __init__(self, result: Result, constraints: Constraints) -> None:
        self._result, self._constraints = result, constraints
        self._names = {person.name.casefold(): person.name for person in result.people}

    def rename(self, old: str, new: str | None) -> Correction:
        old = self._person(old)
        new = self.next_number() if new is None else _checked(new)
        if new == old:
            raise InputError(f"{old} already has that name. Give another.")
        if self._names.get(new.casefold(), old) != old:
            raise InputError(
                f"Someone is already called {new}. Merge the two, or give another name."
            )
        return self._anchored(Correction(f"Renamed {old} to {new}", renames=((old, new),)), [old])

    def merge(self, name: str, into: str | None) -> Correction:
        if into is None:
            return self._remove(person_named(self._result, name))
        one, other = person_named(self._result, name), person_named(self._result, into)
        # A name outlives a number, whichever way round the two were given.
        name, into = (other.name, one.name) if one.named > other.named else (one.name, other.name)
        if name == into:
            raise InputError(f"Both names are {name}. Give two people to merge.")
        merged = Correction(f"Merged {name} into {into}", renames=((name, into),))
        return self._anchored(merged, [name, into])

    def reassign(self, speech: Sequence[Speech], name: str | None) -> Correction:
        name = self._target(name)
        claims = tuple(self._claim(part, name) for part in speech)
        if not claims:
            raise InputError("No turn was given. Give one or more.")
        sources = [claim.was for claim in claims]
        vouched = self._vouched(name, sources)
        if name == NOBODY:
            # A numbered person may be all laughter, but a named one must never vanish unasked.
            named = {person.name for person in self._result.people if person.named}
            claims, vouched = tuple(replace(c, teaches=c.was not in named) for c in claims), []
        what = (
            f"the turn at {clock(int(claims[0].start))}"
            if len(claims) == 1
            else f"{len(claims)} turns"
        )
        summary = f"Gave {what} to {name or 'nobody'}"
        if set(sources) == {name} != {NOBODY}:
            summary = f"Confirmed {what} as {name}"
        return self._anchored(Correction(summary, claims=claims), vouched)

    def split(self, speech: Sequence[Speech], name: str | None) -> Correction:
        if name is not None and _checked(name).casefold() in self._names:
            raise InputError(f"Someone is already called {name}. Reassign the turns to them.")
        return self.reassign(speech, name or self.next_number())

    def move(self, speech: Speech, start: float, end: float) -> Correction:
        old = self._claim(speech, NOBODY)
        if old.was == NOBODY:
            raise InputError(
                f"Nobody speaks at {clock(int(old.start))}. Give a time inside a turn."
            )
        start, end = self._span(start, end)
        shared = _within(old.shared, start, end)
        trimmed = [
            Claim(first, last, NOBODY, old.was, _within(old.shared, first, last), teaches=False)
            for first, last in without((old.start, old.end), [(start, end)])
        ]
        claims = (*trimmed, Claim(start, end, old.was, NOBODY, shared))
        summary = f"Moved the edges of the turn at {clock(int(start))}"
        return self._anchored(Correction(summary, claims=claims), [old.was])

    def reassign_face(self, spot: Spot, name: str | None) -> Correction:
        faces, name = self._result.faces, self._target(name)
        row = row_at(spot, faces.tick, faces.box) if math.isfinite(spot.time) else None
        if row is None:
            raise InputError(
                f"There is no face at {spot.x:g},{spot.y:g} at {spot.time:g} s. "
                "Give a point inside its box, as fractions of the picture."
            )
        was = self._result.people[faces.person[row]].name if faces.person[row] >= 0 else NOBODY
        summary = f"Gave the face at {clock(int(spot.time))} to {name or 'nobody'}"
        claimed = Correction(summary, faces=(FaceClaim(spot_of(faces, row), name),))
        return self._anchored(claimed, self._vouched(name, [was]))

    def reassign_words(self, words: Word | Sequence[Word], name: str | None) -> Correction:
        name, phrases = self._target(name), phrases_of(self._result, words)
        claims = tuple(word_claims(self._result, phrases, name))
        count = sum(map(len, phrases))
        what = f"{count} words" if count > 1 else "the word"
        summary = f"Gave {what} at {clock(int(phrases[0][0].start))} to {name or 'nobody'}"
        return self._anchored(Correction(summary, claims=claims), [])

    def reword(self, target: Wordable, text: str) -> Correction:
        text = checked_text(text)
        phrase = phrase_at(self._result, target)
        what = "caption" if isinstance(target, Caption | float | int) else "words"
        summary = f"{'Reworded' if text else 'Removed'} the {what} at {clock(int(phrase[0].start))}"
        return Correction(summary, wordings=(wording(phrase, text),))

    def replace(self, old: str, new: str, match_case: bool = False) -> Correction:
        if not (found := find_phrases(self._result, old, match_case)):
            raise InputError(f"Nobody says {old!r}. Give whole words, as the transcript has them.")
        places = f"{len(found)} places" if len(found) > 1 else "one place"
        wordings = tuple(replacements(found, old, checked_text(new)))
        return Correction(f"Replaced the words in {places}", wordings=wordings)

    def _remove(self, person: Person) -> Correction:
        result = self._result
        turns = [turn for turn in result.turns if turn.person == person]
        spots = track_spots(result.faces, result.people.index(person))
        return replace(
            self.reassign(turns, None) if turns else Correction(""),
            summary=f"Merged {person.name} into nobody",
            faces=tuple(FaceClaim(spot, NOBODY) for spot in spots),
        )

    def _person(self, name: str) -> str:
        return person_named(self._result, name).name

    def _target(self, name: str | None) -> str:
        return (
            NOBODY if name is None else self._names.get(_checked(name).casefold(), _checked(name))
        )

    def _vouched(self, name: str, sources: Iterable[str]) -> list[str]:
        """Giving a part to a newcomer or to nobody says that the rest stays with its owner.

        Giving it to someone who is here does not: the owner may be that same person, split in two.
        """
        return [name] if name.casefold() in self._names else [s for s in sources if s != NOBODY]

    def next_number(self) -> str:
        return (
            f"Speaker {max(self._constraints.last_number, last_number(self._names.values())) + 1}"
        )

    def _span(self, start: float, end: float) -> Span:
        length = self._result.source.duration or math.inf
        if not (
            0 <= start < length
            and math.isfinite(end)
            and min(end, length) - start >= SLIVER_SECONDS - 1e-6
        ):
            raise InputError(
                f"{start:g} s to {end:g} s is no turn. Give a start and an end inside the video, "
                f"at least {SLIVER_SECONDS} s apart."
            )
        return start, min(end, length)

    def _claim(self, speech: Speech, name: str) -> Claim:
        spans = Spans(self._result.turns)
        if isinstance(speech, Turn):
            start, end, was = speech.start, speech.end, self._person(speech.person.name)
            if (start, end) not in [(t.start, t.end) for t, _ in spans.during(start, end)]:
                start, end = self._span(start, end)
        elif isinstance(speech, tuple):
            start, end = self._span(*speech)
            seconds = spans.speakers([(start, end)])
            was = max(seconds, key=seconds.__getitem__, default=NOBODY)
            return Claim(start, end, name, was)
        else:
            there = [turn for turn, _ in spans.during(speech, speech + 1e-6)]
            if not there:
                raise InputError(f"Nobody speaks at {speech:g} s. Give a time inside a turn.")
            start, end, was = there[-1].start, there[-1].end, there[-1].person.name
        others = [t for t, _ in spans.during(start, end) if t.person.name not in (was, name)]
        shared = _within([(t.start, t.end, t.person.name) for t in others], start, end)
        return Claim(start, end, name, was, shared)

    def _anchored(self, correction: Correction, holds: Iterable[str]) -> Correction:
        """Anchor those who are newly vouched for, and anyone whom the log has not met."""
        holds, constraints = tuple(dict.fromkeys(holds)), self._constraints
        names = {*self._names.values()} - constraints.known | {*holds} - constraints.held
        spans = Spans(self._result.turns)
        leaving = {
            id(turn)
            for claim in correction.claims
            for turn, _ in spans.during(claim.start, claim.end)
            if turn.person.name != claim.name
        }
        staying = [turn for turn in self._result.turns if id(turn) not in leaving]
        return replace(
            correction, anchors=anchors_of(self._result, names, holds, staying), holds=holds
        )


def person_named(result: Result, name: str) -> Person:
    """The person with this name, in any letter case."""
    for person in result.people:
        if tidy_name(person.name).casefold() == tidy_name(name).casefold():
            return person
    people = ", ".join(person.name for person in result.people[:12]) or "there are none"
    raise InputError(f"Nobody is called {tidy_name(name)}. Give one of the people: {people}.")


def _within(others: Iterable[Other], start: float, end: float) -> tuple[Other, ...]:
    return tuple((max(a, start), min(b, end), who) for a, b, who in others if a < end and b > start)


def _checked(name: str) -> str:
    name = tidy_name(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(category(c) in ("Cc", "Cs") for c in name):
        raise InputError(f"That is no name. Give 1 to {MAX_NAME_LENGTH} printable characters.")
    return name
