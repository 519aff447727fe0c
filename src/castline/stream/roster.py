"""The people of a live run. Each decision renews their embeddings, never their numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from castline.columns import Array, unit
from castline.decide.build import PHOTO_WORTH, RECORDING_WORTH
from castline.decide.decide import decide
from castline.decide.people import free_numbers
from castline.evidence import TICKS_PER_SECOND, Calibration, Cast, Samples, Segments, Tracks
from castline.result import Person, Result
from castline.scoring.calibration import calibrated, log_ratio, reliability, wccn
from castline.settings import Settings
from castline.stream.memory import RecentEvidence

KINDS = VOICE, FACE = "voice", "face"
# What has left the memory counts for no more than this, so that an early mistake fades.
MAX_KEPT = {VOICE: 60.0, FACE: 20.0}
# Above these log-odds, someone in the memory is a numbered person from before.
SAME_PERSON = 1.0
# Beyond this many strangers, the one who has been away longest is forgotten.
MAX_STRANGERS = 200


@dataclass(frozen=True, eq=False)
class Profile:
    """Embeddings of one kind times their weights, summed."""

    total: Array = field(default_factory=lambda: np.zeros(1, np.float32))
    weight: float = 0.0

    @classmethod
    def of(cls, embeddings: Array, weights: Array) -> "Profile":
        return cls(weights @ embeddings, float(weights.sum())) if len(weights) else cls()

    def __add__(self, other: "Profile") -> "Profile":
        return Profile(self.total + other.total, self.weight + other.weight)

    def within(self, weight: float) -> "Profile":
        share = weight / max(self.weight, weight)
        return Profile(self.total * share, self.weight * share)


Profiles = dict[str, Profile]


def _blank() -> Profiles:
    return dict.fromkeys(KINDS, Profile())


@dataclass(eq=False)
class Known:
    """A member of the cast, or a stranger, who has no `person` until first announced."""

    person: Person | None = None
    kept: Profiles = field(default_factory=_blank)
    """From the cast's samples, and from evidence that has left the memory."""
    profiles: Profiles = field(default_factory=_blank)
    """Those and what is still in the memory."""
    last_tick: int = 0

    @property
    def named(self) -> bool:
        return self.person is not None and self.person.named


class Roster:
    def __init__(self, cast: Cast, scales: dict[str, Calibration], settings: Settings) -> None:
        self._cast, self._settings = cast, settings
        self._usual, self._scales = scales, scales
        self._scatter: Array = np.empty((0, 0))
        names = sorted({*cast.faces.name.tolist(), *cast.voices.name.tolist()})
        self._members = {name: Known(Person(name)) for name in names}
        self._strangers: list[Known] = []
        self._numbers = free_numbers(names)
        self._held: dict[str, dict[int, tuple[Known, Profile]]] = {kind: {} for kind in KINDS}
        self.present: list[Known] = list(self._members.values())
        self._renew({})

    def next_number(self) -> Person:
        return Person(next(self._numbers), named=False)

    def owner(self, kind: str, key: int) -> Known | None:
        """Who has the segment that starts at a tick, or the track of a number."""
        return self._held[kind][key][0] if key in self._held[kind] else None

    def likeness(
        self, kind: str, embeddings: Array, weights: Array, people: Sequence[Known]
    ) -> Array:
        """Embeddings x people: the log-likelihood ratio of being the same person."""
        ratios = np.zeros((len(weights), len(people)))
        columns = [n for n, known in enumerate(people) if known.profiles[kind].weight]
        if columns and weights.any() and kind not in self._settings.without:
            profiles, scale = [people[n].profiles[kind] for n in columns], self._scales[kind]
            both = unit(np.array([*embeddings, *(profile.total for profile in profiles)]))
            both = wccn(both, self._scatter) if kind == FACE else both
            theirs = reliability(np.array([profile.weight for profile in profiles]), scale)
            trust = reliability(weights, scale)[:, None] * theirs
            cosines = both[: len(embeddings)] @ both[len(embeddings) :].T
            ratios[:, columns] = log_ratio(cosines, trust, scale)
        return ratios

    def refresh(self, recalled: RecentEvidence) -> None:
        evidence = recalled.evidence
        segments, tracks = evidence.segments, evidence.tracks
        keys = {VOICE: (segments.start + recalled.first).tolist(), FACE: recalled.numbers}
        self._keep_what_left(keys)
        self._scatter = evidence.face_scatter
        result = decide(evidence, self._learnt_cast(recalled), self._settings)
        owners = {
            VOICE: _speakers(result, segments.start + segments.end),
            FACE: np.full(len(tracks), -1),
        }
        owners[FACE][result.faces.track] = result.faces.person
        tables: dict[str, Segments | Tracks] = {VOICE: segments, FACE: tracks}

        owns = [
            {
                k: Profile.of(t.embedding[owners[k] == n], t.weight[owners[k] == n])
                for k, t in tables.items()
            }
            for n in range(len(result.people))
        ]
        found: dict[Known, Profiles] = {}
        people, before = [], list(self._strangers)
        for person, own, odds in zip(result.people, owns, self._alike(owns, before), strict=True):
            known = self._members.get(person.name) or self._stranger(before, odds)
            known.last_tick = recalled.first
            found[known] = _added(found.get(known, _blank()), own)
            people.append(known)
        for kind, table in tables.items():
            rows = zip(
                keys[kind], owners[kind], table.embedding, table.weight.tolist(), strict=True
            )
            self._held[kind] = {
                key: (people[owner], Profile(weight * own_embedding, weight))
                for key, owner, own_embedding, weight in rows
                if owner >= 0
            }
        self._renew(found)
        pairs = np.flatnonzero((np.diff(owners[VOICE]) != 0) & (segments.voices[1:] == 1))
        voice = calibrated(
            self._usual[VOICE], segments.embedding, segments.weight, np.c_[pairs, pairs + 1]
        )
        self._scales = self._usual | {VOICE: voice}

    def _keep_what_left(self, keys: dict[str, list[int]]) -> None:
        for kind, held in self._held.items():
            for key in sorted(held.keys() - keys[kind]):
                known, profile = held[key]
                known.kept[kind] = (known.kept[kind] + profile).within(MAX_KEPT[kind])

    def _learnt_cast(self, recalled: RecentEvidence) -> Cast:
        """The cast, with what the run has taught of its members as further samples."""

        def with_kept(samples: Samples, kind: str) -> Samples:
            learnt = [
                Samples(np.array([name]), unit(kept.total)[None], np.array([kept.weight]))
                for name, known in self._members.items()
                if (kept := known.kept[kind]).weight
            ]
            return Samples.join([samples, *learnt])

        faces, voices = with_kept(self._cast.faces, FACE), with_kept(self._cast.voices, VOICE)
        return replace(self._cast, faces=faces, voices=voices, directions=recalled.directions)

    def _stranger(self, before: list[Known], odds: Array) -> Known:
        """The stranger from before who fits, by these log-odds, or else a new one."""
        fitting = np.flatnonzero(odds >= max(SAME_PERSON, odds.max(initial=0) / 2))
        if len(fitting):
            # Of several who fit, the first to have been given a number keeps it.
            return min((before[n] for n in fitting.tolist()), key=_seniority)
        self._strangers.append(Known())
        return self._strangers[-1]

    def _alike(self, owns: list[Profiles], people: list[Known]) -> Array:
        """Profiles x people: the log-odds, by voice and face, of being the same person."""
        odds = np.zeros((len(owns), len(people)))
        for kind in KINDS:
            rows = [n for n, own in enumerate(owns) if own[kind].weight]
            embeddings = np.array([owns[n][kind].total for n in rows])
            weights = np.array([owns[n][kind].weight for n in rows])
            odds[rows] += self.likeness(kind, embeddings, weights, people)
        return odds

    def _renew(self, found: dict[Known, Profiles]) -> None:
        given = {VOICE: (self._cast.voices, RECORDING_WORTH), FACE: (self._cast.faces, PHOTO_WORTH)}
        for name, known in self._members.items():
            known.profiles = _added(known.kept, found.get(known, _blank()))
            for kind, (samples, worth) in given.items():
                own = samples[samples.name == name]
                known.profiles[kind] += Profile.of(own.embedding, worth * own.weight)
        here = [known for known in self._strangers if known in found]
        for known in here:
            known.profiles = _added(known.kept, found[known])
        away = [known for known in self._strangers if known not in found and known.person]
        away = sorted(away, key=lambda known: -known.last_tick)[:MAX_STRANGERS]
        self._strangers, self.present = here + away, [*self._members.values(), *here]
        # Someone whose evidence has all gone to others waits, in case the decision goes back on it.
        away = [known for known in away if any(kept.weight for kept in known.kept.values())]
        doubles = self._alike([known.profiles for known in found], away).max(axis=0, initial=0)
        self.present += [
            known for known, fit in zip(away, doubles, strict=True) if fit < SAME_PERSON
        ]


def _added(first: Profiles, second: Profiles) -> Profiles:
    return {kind: first[kind] + second[kind] for kind in KINDS}


def _seniority(known: Known) -> float:
    return int(known.person.name.split()[-1]) if known.person else np.inf


def _speakers(result: Result, twice_middles: Array) -> Array:
    """Each segment's place among the people; -1 where it is nobody's, or two people's."""
    seconds = twice_middles / 2 / TICKS_PER_SECOND
    owner, voices = np.full(len(seconds), -1), np.zeros(len(seconds), int)
    for turn in result.turns:
        rows = slice(*np.searchsorted(seconds, [turn.start, turn.end]))
        owner[rows] = result.people.index(turn.person)
        voices[rows] += 1
    return np.where(voices == 1, owner, -1)
