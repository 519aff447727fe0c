"""The people of a live run. Each decision renews their embeddings, never their numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from castline.columns import Array, unit
from castline.decide.build import cast_profiles
from castline.decide.decide import decide
from castline.decide.parameters import load_parameters
from castline.evidence import Cast, Samples
from castline.result import Person, free_numbers
from castline.scoring.normalisation import adapted, wccn
from castline.scoring.profiles import KINDS, Kind, Profiles, membership, owners, rows_of
from castline.scoring.scorer import Scorer
from castline.settings import Settings
from castline.stream.memory import RecentEvidence

VOICE, FACE = KINDS
# What has left the memory counts for no more than this, so that an early mistake fades.
MAX_KEPT = (60.0, 20.0)
# Above these log-odds, someone in the memory is a numbered person from before.
SAME_PERSON = 1.0
# Beyond this many strangers, the one who has been away longest is forgotten.
MAX_STRANGERS = 200


def _sum(*parts: Profiles) -> Profiles:
    """One row."""
    rows = Profiles.stack([Profiles.of(FACE, Samples.none()), *parts])
    return rows.pooled(np.ones((len(rows), 1), np.float32))


@dataclass(eq=False)
class Known:
    """A member of the cast, or a stranger, who has no `person` until first announced."""

    person: Person | None = None
    kept: Profiles = field(default_factory=_sum)
    """From the cast's samples, and from evidence that has left the memory."""
    profiles: Profiles = field(default_factory=_sum)
    """Those and what is still in the memory."""
    last_tick: int = 0

    @property
    def named(self) -> bool:
        return self.person is not None and self.person.named


class Roster:
    def __init__(self, cast: Cast, scorer: Scorer, settings: Settings) -> None:
        self._cast, self._settings = cast, settings
        self._usual, self._scorer = scorer, scorer
        self._scatter: Array = np.empty((0, 0))
        names = sorted(cast.names)
        self._samples = cast_profiles(cast, np.array(names, str), load_parameters())
        self._members = {name: Known(Person(name)) for name in names}
        self._strangers: list[Known] = []
        self._numbers = free_numbers(names)
        self._held: dict[tuple[Kind, int], tuple[Known, Profiles]] = {}
        self.present: list[Known] = list(self._members.values())
        self._renew({})

    def next_number(self) -> Person:
        return Person(next(self._numbers), named=False)

    def owner(self, kind: Kind, key: int) -> Known | None:
        """Who has the segment that starts at a tick, or the track of a number."""
        return self._held[kind, key][0] if (kind, key) in self._held else None

    def scores(self, profiles: Profiles, people: Sequence[Known]) -> Array:
        """Profiles x people: the log-likelihood ratio of being the same person."""
        both = Profiles.stack([profiles, *(known.profiles for known in people)])
        voice, face = (both.only(kind)[1] * (kind not in self._settings.without) for kind in KINDS)
        faces = wccn(both.face, self._scatter) if face[: len(profiles)].any() else both.face
        both = Profiles(both.voice, voice, faces, face)
        return self._scorer.all_pairs(both[: len(profiles)], both[len(profiles) :]).fused

    def refresh(self, recalled: RecentEvidence) -> None:
        evidence, segments = recalled.evidence, recalled.evidence.segments
        keys = [(VOICE, start) for start in (segments.start + recalled.first).tolist()]
        keys += [(FACE, number) for number in recalled.numbers]
        self._keep_what_left(keys)
        self._scatter = evidence.face_scatter
        result = decide(evidence, self._learnt_cast(), self._settings)
        rows, owner = rows_of(evidence), owners(result, evidence)
        owns = rows.pooled(membership(owner, len(result.people)))
        found: dict[Known, Profiles] = {}
        people, before = [], list(self._strangers)
        for n, odds in enumerate(self.scores(owns, before)):
            known = self._members.get(result.people[n].name) or self._stranger(before, odds)
            known.last_tick = recalled.first
            found[known] = _sum(found.get(known, owns[:0]), owns[n : n + 1])
            people.append(known)
        self._held = {
            key: (people[owner[n]], rows[n : n + 1]) for n, key in enumerate(keys) if owner[n] >= 0
        }
        self._renew(found)
        changes = (np.diff(owner[: len(segments)]) != 0) & (segments.voices[1:] == 1)
        pairs = np.flatnonzero(changes)[:, None] + [0, 1]
        voice = adapted(self._usual.voice, segments.embedding, segments.weight, pairs)
        self._scorer = replace(self._usual, voice=voice)

    def _keep_what_left(self, keys: list[tuple[Kind, int]]) -> None:
        for key in sorted(self._held.keys() - keys):
            known, profile = self._held[key]
            kept, columns = _sum(known.kept, profile), []
            for kind, most in zip(KINDS, MAX_KEPT, strict=True):
                share = most / max(float(kept.only(kind)[1][0]), most)
                columns += [share * column for column in kept.only(kind)]
            known.kept = Profiles(*columns)

    def _learnt_cast(self) -> Cast:
        """The cast, with what the run has taught of its members as further samples."""

        def with_kept(samples: Samples, kind: Kind) -> Samples:
            kept = [(name, *known.kept.only(kind)) for name, known in self._members.items()]
            learnt = [Samples(np.array([n]), unit(total), w) for n, total, w in kept if w.any()]
            return Samples.join([samples, *learnt])

        faces, voices = with_kept(self._cast.faces, FACE), with_kept(self._cast.voices, VOICE)
        return replace(self._cast, faces=faces, voices=voices)

    def _stranger(self, before: list[Known], odds: Array) -> Known:
        """The stranger from before who fits, by these log-odds, or else a new one."""
        fitting = np.flatnonzero(odds >= max(SAME_PERSON, odds.max(initial=0) / 2))
        if len(fitting):
            # Of several who fit, the first to have been given a number keeps it.
            return min((before[n] for n in fitting.tolist()), key=_seniority)
        self._strangers.append(Known())
        return self._strangers[-1]

    def _renew(self, found: dict[Known, Profiles]) -> None:
        for n, known in enumerate(self._members.values()):
            known.profiles = _sum(known.kept, self._samples[n : n + 1], found.get(known, _sum()))
        here = [known for known in self._strangers if known in found]
        for known in here:
            known.profiles = _sum(known.kept, found[known])
        away = [known for known in self._strangers if known not in found and known.person]
        away = sorted(away, key=lambda known: -known.last_tick)[:MAX_STRANGERS]
        self._strangers, self.present = here + away, [*self._members.values(), *here]
        # Someone whose evidence has all gone to others waits, in case the decision goes back on it.
        away = [known for known in away if known.kept.voice_weight + known.kept.face_weight]
        seen = Profiles.stack([_sum()[:0], *(known.profiles for known in found)])
        doubles = self.scores(seen, away).max(axis=0, initial=0)
        self.present += [
            known for known, fit in zip(away, doubles, strict=True) if fit < SAME_PERSON
        ]


def _seniority(known: Known) -> float:
    return int(known.person.name.split()[-1]) if known.person else np.inf
