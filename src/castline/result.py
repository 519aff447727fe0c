"""What the decision found: people, their turns, faces and captions. It holds no embeddings."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from castline.columns import Array, Columns
from castline.evidence import TICKS_PER_SECOND, Box, ScreenText, Source

DOUBTFUL = 0.7
"""The confidence under which a word's speaker is marked as doubtful."""
WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60"
"""The characters of Chinese and Japanese, which have no spaces between words."""
NUMBERED = re.compile(r"Speaker \d+")

_UNSPACED_BREAK = re.compile(rf"(?<=[{WIDE}])\n(?=[{WIDE}])")
# Those who talk most take this many first seats, whose colours all differ.
LEADING_SEATS = 8

BY_HAND = "correction"
"""The cue of a turn that the user set."""
OVERLAYS, MENTIONS = "overlays", "mentions"
"""The cues of names that are read on screen, and of names that are said."""


@dataclass(frozen=True)
class Person:
    """Someone who speaks, or is in the cast and is seen. The name is unique in a result."""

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
class Word:
    """A word, the seconds between which it is said, and who says it."""

    start: float
    end: float
    text: str
    """With its punctuation. In Chinese, Japanese and Thai, a character or a few."""
    person: Person | None = None
    """None where nobody is heard to say it."""
    confidence: float = 1.0
    """The chance that the person is right."""
    space: str = " "
    """What stands before it in running text: a space, a line break or nothing."""
    ends_sentence: bool = False
    caption: int = 0
    """The index of its caption."""
    probability: float = 1.0
    """The recogniser's chance that the text is right; 1 where that is unknown."""
    overlapped: bool = False
    """Whether someone else speaks at the same time."""
    spoken: bool = True
    """False for a sound's description, such as "[laughs]", and for other marks."""

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def doubtful(self) -> bool:
        """Whether its speaker should be checked before it is quoted."""
        return self.person is not None and self.confidence < DOUBTFUL


def text_of(words: Iterable[Word], lines: bool = False) -> str:
    """The words as running text. `lines` keeps their line breaks."""
    text = "".join(word.space + word.text for word in words).lstrip(" \n")
    return text if lines else _UNSPACED_BREAK.sub("", text).replace("\n", " ")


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
    word_probabilities: tuple[float, ...] = ()
    """The recogniser's chance that each of those words is right, where it is known."""
    continues: bool = False
    """Whether it shared one pair of times with the passage before, so its start is a guess."""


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
    in_time: bool = False
    """Whether their times are final: checked against the speech, or kept at the user's wish."""
    retiming: tuple[float, float] = (1.0, 0.0)
    """The factor and then the seconds by which their times were changed from those given."""
    notes: tuple[str, ...] = ()
    """What a user should know of them, such as that they were moved in time."""


@dataclass(frozen=True)
class NameEvidence:
    """One place in the recording that shows or says a name."""

    cue: str
    """Either "overlays", for text on screen, or "mentions", for the words."""
    start: float
    end: float
    text: str
    """The text as it was read, or the sentence that was said."""
    box: Box | None = None
    """Where the text is: x1, y1, x2, y2 as fractions of the picture."""


@dataclass(frozen=True)
class FoundName:
    """A name that the recording itself gives to a person."""

    person: str
    """What the person is called now. Empty for someone who is shown but never heard."""
    name: str
    confidence: float
    applied: bool
    """Whether the person bears the name. If not, it is an offer, which a rename accepts."""
    role: str = ""
    """A title, a job or an organisation that came with the name."""
    evidence: tuple[NameEvidence, ...] = ()
    """The strongest first."""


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
    """Everything that an analysis found, as `Analysis.result`. It holds no embeddings."""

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
    words: tuple[Word, ...] = ()
    """Caption by caption, so in order of time except where two captions overlap."""
    transcribed: bool = False
    """Whether the captions were cut from a transcript, and are not a subtitle file's own."""
    seats: tuple[tuple[str, int], ...] = ()
    """The seats that people keep through corrections, by name. Read them with `seating`."""
    names: tuple[FoundName, ...] = ()
    """The names that the recording shows or says, with each person's likeliest first."""
    screen_text: tuple[ScreenText, ...] = ()
    """Every line that was read on screen, in order of start."""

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

    def caption_words(self) -> list[tuple[Word, ...]]:
        """The words of each caption."""
        rows: list[list[Word]] = [[] for _ in self.captions]
        for word in self.words:
            rows[word.caption].append(word)
        return [tuple(row) for row in rows]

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
