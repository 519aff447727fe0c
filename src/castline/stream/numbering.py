"""Giving strangers their numbers, and finding the same strangers in each new decision."""

from collections import Counter, deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from castline.columns import Array
from castline.decide.links import segment_at
from castline.evidence import Samples
from castline.result import Person, free_numbers
from castline.scoring.profiles import KINDS, Kind, Profiles
from castline.stream.audio import HALF_STEP_TICKS
from castline.stream.memory import MEMORY_TICKS, RecentEvidence

VOICE, FACE = KINDS
Key = tuple[Kind, int]
"""A segment, by the tick of its start, or a track, by its number."""

# A number follows a part of its evidence only if no other part is this many times greater.
MAX_OUTVOTED = 3


def pooled(*parts: Profiles) -> Profiles:
    """All their rows as one."""
    rows = Profiles.stack([Profiles.of(FACE, Samples.none()), *parts])
    return rows.pooled(np.ones((len(rows), 1), np.float32))


NOTHING = pooled()


@dataclass(eq=False)
class Known:
    """A member of the cast, or a stranger, who has no `person` until first announced."""

    person: Person | None = None
    kept: Profiles = NOTHING
    """From evidence that has left the memory."""
    profiles: Profiles = NOTHING
    """That, the cast's samples, and what is still in the memory."""
    is_found: bool = False
    """Whether the decision holds them to be here, or did until their evidence left the memory."""
    alias: "Known | None" = None
    """The number that a member goes by while their name is in doubt."""
    last_tick: int = 0
    """When they were last announced."""

    @property
    def named(self) -> bool:
        return self.person is not None and self.person.named

    @property
    def is_unheard(self) -> bool:
        return not self.profiles.voice_weight[0]

    @property
    def has_face(self) -> bool:
        return bool(self.profiles.face_weight[0])


class Numbering:
    """A number stays with the speech and the face for which it was announced."""

    def __init__(self, names: Collection[str]) -> None:
        self._numbers = free_numbers(names)
        self._announced: deque[tuple[int, int | None, Known]] = deque(
            maxlen=MEMORY_TICKS // HALF_STEP_TICKS
        )

    def announce(self, known: Known, tick: int, track: int | None) -> Person:
        known.person = known.person or Person(next(self._numbers), named=False)
        known.last_tick = tick
        if not known.named:
            self._announced.append((tick, track, known))
        return known.person

    def withdraw(self, known: Known) -> list[tuple[int, int | None]]:
        """Retire a number, and give each tick and track for which it was announced."""
        own = [(tick, track) for tick, track, other in self._announced if other is known]
        others = (each for each in self._announced if each[2] is not known)
        self._announced = deque(others, self._announced.maxlen)
        return own

    def votes(
        self, recent: RecentEvidence, owners: Mapping[Key, int], holders: Mapping[Key, Known]
    ) -> Counter[tuple[int, Known]]:
        """How much evidence each of a decision's people shares with each stranger.

        `owners` gives each segment's and track's person in that decision, segments first, and
        `holders` who had it until now.
        """
        owner, votes = list(owners.values()), Counter[tuple[int, Known]]()
        ticks: Array = np.array([tick for tick, _, _ in self._announced], int) - recent.first
        segments = segment_at(recent.evidence.segments, ticks).tolist()
        for segment, (_, track, known) in zip(segments, self._announced, strict=True):
            votes[owner[segment] if segment >= 0 else -1, known] += 2
            votes[-1 if track is None else owners.get((FACE, track), -1), known] += 2
        votes.update(
            (owners.get(key, -1), known) for key, known in holders.items() if not known.named
        )
        return Counter({pair: count for pair, count in votes.items() if pair[0] >= 0})


def match(found: dict[int, Known], votes: Counter[tuple[int, Known]], members: list[Known]) -> None:
    """Add to `found` the stranger that each of a decision's other people is, if any.

    A number whose evidence has gone to a member becomes that member's alias.
    """
    # Numbers that have been given come first, and then the greatest share.
    ranked = sorted(votes, key=lambda pair: (pair[1].person is None, -votes[pair]))
    most = {known: votes[n, known] for n, known in reversed(ranked)}
    for n, known in ranked:
        is_free = n not in found and known not in found.values()
        if is_free and MAX_OUTVOTED * votes[n, known] >= most[known]:
            found[n] = known
    for member in members:
        member.alias = None if member.alias in found.values() else member.alias
    for n, known in ranked:
        taken = [*found.values(), *(member.alias for member in members)]
        if n in found and found[n].named and known.person and known not in taken:
            found[n].alias = found[n].alias or known
