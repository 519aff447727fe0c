"""A person's embeddings, pooled. It is the one form in which people are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import sparse

from castline.columns import Array, Columns, spread
from castline.evidence import TICKS_PER_SECOND, Evidence, Samples, Segments, Tracks
from castline.result import Result

Kind = Literal["voice", "face"]
KINDS: tuple[Kind, Kind] = ("voice", "face")


@dataclass(frozen=True, eq=False)
class Profiles(Columns):
    """One row for each person, segment, track or sample. Rows are pooled by adding them."""

    voice: Array
    """The sum of the voice embeddings, each times its weight."""
    voice_weight: Array
    """Seconds of speech."""
    face: Array
    face_weight: Array
    """The number of clear, frontal views that the face embeddings are worth."""

    @staticmethod
    def of(kind: Kind, table: Segments | Tracks | Samples, worth: float = 1.0) -> "Profiles":
        weight = np.asarray(worth * table.weight, np.float32)
        own = (table.embedding * weight[:, None], weight)
        absent = (np.zeros((len(table), 0), np.float32), np.zeros_like(weight))
        return Profiles(*own, *absent) if kind == "voice" else Profiles(*absent, *own)

    @staticmethod
    def stack(parts: Sequence["Profiles"]) -> "Profiles":
        """Join rows. A part with no embeddings of one kind need not know how wide they are."""
        columns = []
        for kind in KINDS:
            sums, weights = zip(*(part.only(kind) for part in parts), strict=True)
            width = max(total.shape[1] for total in sums)
            sums = tuple(np.pad(total, ((0, 0), (0, width - total.shape[1]))) for total in sums)
            columns += [np.concatenate(column, dtype=np.float32) for column in (sums, weights)]
        return Profiles(*columns)

    def only(self, kind: Kind) -> tuple[Array, Array]:
        """The summed embeddings of one kind, and their weights."""
        return getattr(self, kind), getattr(self, f"{kind}_weight")

    def pooled(self, members: Array | sparse.csr_array) -> Self:
        """One row for each group. `members` is rows x groups."""
        across = members.T
        return type(self)(*(across @ column for column in vars(self).values()))

    def less(self, other: "Profiles") -> "Profiles":
        """Each row without the same row of `other`, which was pooled into it."""
        columns = []
        for kind in KINDS:
            (total, weight), (part, part_weight) = self.only(kind), other.only(kind)
            rest = weight - part_weight
            columns += [total - part, np.where(rest > 1e-3, rest, 0)]
        return Profiles(*columns)


def membership(labels: Array, groups: int | None = None) -> sparse.csr_array:
    """Rows x groups, with a 1 where a row is in a group. A label of -1 is in none."""
    held = labels >= 0
    shape = (len(labels), int(labels.max(initial=-1)) + 1 if groups is None else groups)
    return sparse.csr_array(
        (np.ones(held.sum(), np.float32), labels[held], np.r_[0, np.cumsum(held)]), shape=shape
    )


def rows_of(evidence: Evidence) -> Profiles:
    """A row for each segment, and then for each track."""
    return Profiles.stack(
        [Profiles.of("voice", evidence.segments), Profiles.of("face", evidence.tracks)]
    )


def owners(result: Result, evidence: Evidence, confidence: float = 0.0) -> Array:
    """For each of `rows_of`, its person's place in the result; -1 if it has none, or two.

    Turns that are less sure than `confidence` count as nobody's.
    """
    place = {person: index for index, person in enumerate(result.people)}
    turns = [turn for turn in result.turns if turn.confidence >= confidence]
    rows, turn = segments_in(evidence.segments, [(turn.start, turn.end) for turn in turns])
    owner = np.full(len(evidence.segments) + len(evidence.tracks), -1)
    owner[rows] = np.array([place[turn.person] for turn in turns], int)[turn]
    owner[rows[(np.bincount(rows)[rows] > 1) | (evidence.segments.voices[rows] > 1)]] = -1
    owner[len(evidence.segments) + result.faces.track] = result.faces.person
    return owner


def segments_in(segments: Segments, spans: Sequence[tuple[float, float]]) -> tuple[Array, Array]:
    """Each segment whose middle lies in a span of seconds, and the number of that span."""
    middles = (segments.start + segments.end) / 2 / TICKS_PER_SECOND
    return spread(*middles.searchsorted(np.array(spans).reshape(-1, 2)).T)
