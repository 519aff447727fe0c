"""The corrections that the page can ask for.

Each says what the user meant and what they saw. Where someone else has changed the analysis in the
meantime, a correction applies only if what the user saw still stands.
"""

from itertools import accumulate

from msgspec import Struct

from castline.analysis import Analysis
from castline.corrections.anchors import Spans
from castline.corrections.changes import Outcome
from castline.errors import InputError
from castline.result import BY_HAND, Person, Turn, Word
from castline.review.web import Seconds, Share
from castline.timecode import clock

# Less of a person than this in a span is a rounding of their turn's edge.
HEARD_SECONDS = 0.05
# The page guesses the times of words that it has just retyped, and may be this far out.
WORD_SLACK_SECONDS = 10


class StaleError(InputError):
    """What a correction was about is no longer as the user saw it."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} changed in the meantime. Look at it, and try again.")


class Speech(Struct):
    """A turn, a part of one, or with no person a span of the whole recording."""

    start: Seconds
    end: Seconds
    person: str | None
    heard: list[str]
    """Everyone whom the user saw to speak in the span."""

    def find(self, analysis: Analysis, strict: bool) -> Turn | tuple[float, float]:
        seconds = Spans(analysis.turns).speakers([(self.start, self.end)])
        heard = {name for name in seconds if seconds[name] > HEARD_SECONDS}
        if strict and heard != {*self.heard}:
            raise StaleError(f"The turn at {clock(int(self.start))}")
        # The user's own earlier corrections may have taught a part of it to someone else.
        if self.person in seconds and heard <= {*self.heard}:
            return Turn(self.start, self.end, Person(self.person))
        return self.start, self.end

    def is_set_to(self, analysis: Analysis, name: str | None) -> bool:
        """Whether the user has already given just this to a person."""
        there = [turn for turn, _ in Spans(analysis.turns).during(self.start, self.end)]
        return all(turn.person.name in (name, *self.others) for turn in there) and any(
            (turn.start, turn.end, turn.person.name) == (self.start, self.end, name)
            and BY_HAND in turn.cues
            for turn in there
        )

    @property
    def others(self) -> list[str]:
        return [name for name in self.heard if name != self.person]


class Quote(Struct):
    """Consecutive words, known by their text and by when they begin."""

    start: Seconds
    text: str
    heard: list[str | None] = []

    def find(self, analysis: Analysis) -> tuple[Word, ...]:
        words, letters = analysis.words, _letters(self.text)
        near = [n for n, w in enumerate(words) if abs(w.start - self.start) <= WORD_SLACK_SECONDS]
        for first in sorted(near, key=lambda n: abs(words[n].start - self.start)):
            texts = [_letters(word.text) for word in words[first : first + len(letters)]]
            lengths = [*accumulate(map(len, texts))]
            if len(letters) in lengths and "".join(texts).startswith(letters):
                return words[first : first + lengths.index(len(letters)) + 1]
        raise StaleError(f"The text at {clock(int(self.start))}")


class Action(Struct, tag_field="kind", tag=str.lower):
    def apply(self, analysis: Analysis, strict: bool) -> Outcome | None:
        """None if there is nothing to do. `strict` says that someone else has made changes."""
        raise NotImplementedError


class Giving(Action, kw_only=True):
    to: str | None
    """A name, or None for nobody."""
    new: bool = False
    """Whether the user meant a person who was not there."""

    def target(self, analysis: Analysis) -> str | None:
        if self.to is not None and not self.new:
            _check_present(analysis, self.to)
        return self.to


class Give(Giving):
    speech: list[Speech]

    def apply(self, analysis: Analysis, strict: bool) -> Outcome | None:
        if self.speech and all(part.is_set_to(analysis, self.to) for part in self.speech):
            return None
        found = [part.find(analysis, strict) for part in self.speech]
        return analysis.reassign([*found], self.target(analysis))


class GiveWords(Giving):
    words: Quote

    def apply(self, analysis: Analysis, strict: bool) -> Outcome | None:
        words = self.words.find(analysis)
        heard = {word.person.name if word.person else None for word in words}
        if strict and heard == {self.to} != {*self.words.heard}:
            return None
        if strict and heard != {*self.words.heard}:
            raise StaleError(f"The speaker at {clock(int(self.words.start))}")
        return analysis.reassign_words(words, self.target(analysis))


class GiveFace(Giving):
    time: Seconds
    x: Share
    y: Share

    def apply(self, analysis: Analysis, strict: bool) -> Outcome:
        return analysis.reassign_face(self.time, (self.x, self.y), self.target(analysis))


class Split(Action):
    speech: list[Speech]

    def apply(self, analysis: Analysis, strict: bool) -> Outcome:
        return analysis.split([part.find(analysis, strict) for part in self.speech])


class Move(Action):
    turn: Speech
    start: Seconds
    end: Seconds

    def apply(self, analysis: Analysis, strict: bool) -> Outcome:
        if not isinstance(turn := self.turn.find(analysis, strict), Turn):
            raise StaleError(f"The turn at {clock(int(self.turn.start))}")
        return analysis.move(turn, self.start, self.end)


class Rename(Action):
    old: str
    name: str | None

    def apply(self, analysis: Analysis, strict: bool) -> Outcome | None:
        last = analysis.history.done[-1:]
        if last and last[0].renames == ((self.old, self.name),):
            return None
        _check_present(analysis, self.old)
        return analysis.rename(self.old, self.name)


class Merge(Action):
    name: str
    into: str | None

    def apply(self, analysis: Analysis, strict: bool) -> Outcome:
        for name in filter(None, (self.name, self.into)):
            _check_present(analysis, name)
        return analysis.merge(self.name, self.into)


class Reword(Action):
    words: Quote
    text: str

    def apply(self, analysis: Analysis, strict: bool) -> Outcome:
        return analysis.reword(self.words.find(analysis), self.text)


class Replace(Action):
    old: str
    text: str
    match_case: bool
    matches: int
    """How many the user saw."""

    def apply(self, analysis: Analysis, strict: bool) -> Outcome:
        if strict and len(analysis.find(self.old, self.match_case)) != self.matches:
            raise StaleError("The text")
        return analysis.replace(self.old, self.text, self.match_case)


class Undo(Action):
    of: str | None = None
    """The id of the correction to take back. None means the last one."""

    def apply(self, analysis: Analysis, strict: bool) -> Outcome:
        if strict:
            raise StaleError("The list of changes")
        return analysis.undo()


class Redo(Action):
    def apply(self, analysis: Analysis, strict: bool) -> Outcome:
        if strict:
            raise StaleError("The list of changes")
        return analysis.redo()


AnyAction = (
    Give | GiveWords | GiveFace | Split | Move | Rename | Merge | Reword | Replace | Undo | Redo
)


def _check_present(analysis: Analysis, name: str) -> None:
    if all(person.name != name for person in analysis.people):
        raise StaleError(name)


def _letters(text: str) -> str:
    return "".join(text.split())
