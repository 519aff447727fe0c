"""What the decision found: people, their turns, faces and captions. It holds no embeddings."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from castline.columns import Array, Columns
from castline.evidence import TICKS_PER_SECOND, Source

NUMBERED = re.compile(r"Speaker \d+")
# Those who talk most take this many first seats, whose colours all differ.
LEADING_SEATS = 8

BY_HAND = "correction"
"""The cue of a turn that the user set."""


@dataclass(frozen=True)
class Person:
    name: str
    named: bool = True
    """False for a numbered person such as "Speaker 2"."""


@dataclass(frozen=True)
class Turn:
    """A stretch of one person's speech, in seconds. Turns overlap where people do."""

    start: float
    end: float
    person: Person
    confidence: float = 1.0
    """The chance that the person is right."""
    cues: Mapping[str, float] = field(default_factory=dict)
    """What each cue said for this person against the runner-up, as a log-likelihood ratio."""
    runner_up: str | None = None
    """The next most likely person's name; None if that is nobody else in the video."""

    @property
    def duration(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Caption:
    """One person's words, and the seconds between which they are shown."""

    start: float
    end: float
    text: str
    """Plain text, without the speaker's name. It may hold line breaks."""
    person: Person | None = None
    """None for words that nobody is heard to say, such as a sound's description."""
    italic: bool = False


@dataclass(frozen=True)
class Passage:
    """A subtitle file's caption or a transcript's segment, as it was given."""

    start: float
    end: float
    text: str
    tag: str = ""
    """The speaker, where the format has a place for one outside the text."""
    italic: bool = False
    word_times: tuple[tuple[float, float], ...] = ()
    """The start and end of each of `word_lengths`' words, where they are known."""
    word_lengths: tuple[int, ...] = ()
    """How many characters of the text each word takes, with the space before it."""


@dataclass(frozen=True)
class Words:
    """What is said in a video, before anyone is known to say it."""

    passages: tuple[Passage, ...] = ()
    origin: str = ""
    """The file that they were read from, or the model that heard them."""
    segments: bool = False
    """Whether the passages are a transcript's segments, still to be cut into captions."""
    recording: str = ""
    """Stands for the file and the sound track that they were given for."""


@dataclass(frozen=True, eq=False)
class Faces(Columns):
    """One row for each face at each tick (25 a second), in order of tick."""

    tick: Array
    track: Array
    box: Array
    """x1, y1, x2, y2 as fractions of the picture as displayed."""
    pose: Array
    """Yaw (to the picture's right), pitch (up) and roll (clockwise) in degrees."""
    person: Array
    """An index into the people; -1 for someone who is not in the cast and never speaks."""
    speaking: Array
    """The chance that this face is speaking."""

    @property
    def time(self) -> Array:
        return self.tick / TICKS_PER_SECOND

    def rows_at(self, times: Array) -> tuple[Array, Array]:
        """The first row, and the row after the last, of the faces on screen at each time."""
        ticks = np.floor(times * TICKS_PER_SECOND + 0.5).astype(self.tick.dtype)
        return np.searchsorted(self.tick, ticks), np.searchsorted(self.tick, ticks, "right")

    def at(self, time: float) -> "Faces":
        """The faces on screen at a time in seconds."""
        first, last = self.rows_at(np.array([time]))
        return self[first[0] : last[0]]


@dataclass(frozen=True, eq=False)
class Result:
    source: Source
    people: tuple[Person, ...]
    """Everyone who speaks, in order of their first turn; then members who are only seen."""
    turns: tuple[Turn, ...]
    """In order of start."""
    faces: Faces
    frame_times: Array
    """Seconds at which each of the file's frames is shown."""
    cuts: Array
    """Seconds at which each shot after the first begins."""
    sound_offset: float = 0.0
    """Seconds by which the sound comes after the picture."""
    models: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What a user should know of this result, such as a damaged span or why it is empty."""
    captions: tuple[Caption, ...] = ()
    """In order of start. Empty where there are no words."""
    seats: tuple[tuple[str, int], ...] = ()
    """The seats that people keep through corrections, by name. Read them with `seating`."""

    def seating(self) -> list[int]:
        """Each person's seat, counted from 0. It gives them their colour, and their digit."""
        names = {person.name for person in self.people}
        seats = {name: seat for name, seat in self.seats if name in names}
        talk, taken = self.talk(), {*seats.values()}
        leading = sorted(self.people, key=lambda person: -talk[person][0])[:LEADING_SEATS]
        free = (seat for seat in count() if seat not in taken)
        for person in sorted(self.people, key=lambda person: person not in leading):
            if person.name not in seats:
                seats[person.name] = next(free)
        return [seats[person.name] for person in self.people]

    def talk(self) -> dict[Person, tuple[float, int]]:
        """Each person's seconds of speech and number of turns."""
        totals = dict.fromkeys(self.people, (0.0, 0))
        for turn in self.turns:
            seconds, count = totals[turn.person]
            totals[turn.person] = (seconds + turn.duration, count + 1)
        return totals


def person_called(name: str) -> Person:
    return Person(name, named=not NUMBERED.fullmatch(name))


def free_numbers(taken: Collection[str]) -> Iterator[str]:
    """The labels for unnamed people in order, less those that are taken."""
    return (f"Speaker {n}" for n in count(1) if f"Speaker {n}" not in taken)


def last_number(names: Iterable[str]) -> int:
    """The highest number among names such as "Speaker 2"."""
    return max((int(name.split()[-1]) for name in names if NUMBERED.fullmatch(name)), default=0)
