"""What a user changed. It is tied to times and face positions, so it outlives the evidence."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from castline.errors import InputError

Span = tuple[float, float]
"""A start and an end, in seconds."""
Other = tuple[float, float, str]
"""A span, and who else speaks in it."""


@dataclass(frozen=True)
class Spot:
    """The middle of a face at one moment, in fractions of the picture."""

    time: float
    x: float
    y: float


@dataclass(frozen=True)
class Anchor:
    """Who a name stood for when the user saw it."""

    name: str
    speech: tuple[Span, ...] = ()
    """The person's surest speech, surest first."""
    face: Spot | None = None
    """Where they were seen, if they never speak."""


@dataclass(frozen=True)
class Claim:
    """`name` speaks in this span, and `was` does not. Either may be nobody."""

    start: float
    end: float
    name: str
    was: str
    shared: tuple[Other, ...] = ()
    """Those who speak at the same time, and keep their turns."""
    teaches: bool = True
    """False where the claim says nothing about the voice, as with a trimmed edge."""
    words: str = ""
    """The words that were given to `name`, where the user chose words and not a span."""

    @property
    def alone(self) -> list[Span]:
        return without((self.start, self.end), [other[:2] for other in self.shared])

    def renamed(self, now: Callable[[str], str]) -> "Claim":
        shared = tuple((start, end, now(name)) for start, end, name in self.shared)
        return replace(self, name=now(self.name), was=now(self.was), shared=shared)


@dataclass(frozen=True)
class FaceClaim:
    """The track that passes through a spot has this name."""

    spot: Spot
    name: str


@dataclass(frozen=True)
class Wording:
    """New text for the words `was`, which were said in this span."""

    start: float
    end: float
    text: str
    was: str


@dataclass(frozen=True)
class Forgotten:
    """What keeps a forgotten person out of later evidence and words. It holds no name."""

    speech: tuple[Span, ...] = ()
    faces: tuple[Spot, ...] = ()
    salt: str = ""
    full_names: tuple[str, ...] = ()
    """A salted hash of each name that they had."""
    name_parts: tuple[tuple[int, str], ...] = ()
    """The length and the hash of each name, and of each word of one, to blot out of text."""


@dataclass(frozen=True)
class Correction:
    """One step of undo."""

    summary: str
    anchors: tuple[Anchor, ...] = ()
    holds: tuple[str, ...] = ()
    """The people whom the user has vouched for by this step: their anchors bind from now on."""
    renames: tuple[tuple[str, str], ...] = ()
    """Old and new names. A new name that someone already has merges the two."""
    claims: tuple[Claim, ...] = ()
    faces: tuple[FaceClaim, ...] = ()
    wordings: tuple[Wording, ...] = ()
    forgotten: Forgotten | None = None

    @property
    def teaches(self) -> bool:
        """Whether the decision has to run again."""
        merges = any(new in self.holds for _, new in self.renames)
        return bool(merges or self.claims or self.faces)

    def builds_on(self, earlier: "Correction") -> bool:
        """Whether it is about the same speech or words, or a name that `earlier` changed."""
        names = {*self.holds, *(name for pair in self.renames for name in pair)}
        names |= {name for claim in self.claims for name in (claim.name, claim.was)}
        names |= {face.name for face in self.faces}
        pairs: list[tuple[Claim | Wording, Claim | Wording]]
        pairs = [*product(self.claims, earlier.claims), *product(self.wordings, earlier.wordings)]
        return any(name in names for pair in earlier.renames for name in pair) or any(
            ours.start < theirs.end and theirs.start < ours.end for ours, theirs in pairs
        )


Entry = Correction | Literal["undo", "redo"]


@dataclass(frozen=True)
class History:
    """What a log's entries come to."""

    done: tuple[Correction, ...] = ()
    undone: tuple[Correction, ...] = ()
    """What can be redone, the next one last."""
    entries: int = 0

    def after(self, entry: Entry) -> "History":
        done, undone = self.done, self.undone
        if isinstance(entry, Correction):
            done, undone = (*done, entry), ()
        elif entry == "undo":
            done, undone = done[:-1], undone + done[-1:]
        else:
            done, undone = done + undone[-1:], undone[:-1]
        return History(done, undone, self.entries + 1)

    def after_undoing(self, step: Correction) -> list[Entry]:
        """The entries that must follow an "undo" for `step` to go, and the later steps to stay."""
        if step not in self.done:
            raise InputError("That correction has already been undone.")
        later = self.done[len(self.done) - self.done[::-1].index(step) :]
        if any(one.forgotten for one in (step, *later)):
            raise InputError("Forgetting cannot be undone, nor can what came before it.")
        if built := next((one for one in later if one.builds_on(step)), None):
            raise InputError(f'"{built.summary}" came later, and builds on it. Undo that first.')
        if not later:
            return []
        # The later steps count on the anchors of those whom `step` was the first to meet.
        own = {anchor.name for anchor in later[0].anchors}
        anchors = (*(a for a in step.anchors if a.name not in own), *later[0].anchors)
        undos: list[Entry] = ["undo"] * len(later)
        return [*undos, replace(later[0], anchors=anchors), *later[1:]]


def without(span: Span, holes: Iterable[Span]) -> list[Span]:
    """The parts of a span that lie in none of the holes."""
    (start, end), parts = span, []
    for first, last in sorted(hole for hole in holes if hole[0] < span[1] and hole[1] > span[0]):
        parts.append((start, first))
        start = max(start, last)
    return [(first, last) for first, last in [*parts, (start, end)] if last > first]
