"""The people of a live run. The decision of `analyze` renews them about once a second."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castline.columns import Array, unit
from castline.decide.build import cast_profiles
from castline.decide.decide import decide
from castline.decide.links import segment_at
from castline.decide.parameters import load_parameters
from castline.evidence import TICKS_PER_SECOND, Cast, Hints, Samples, Segments
from castline.result import BY_HAND, Person, Result
from castline.scoring.normalisation import adapted, wccn
from castline.scoring.profiles import KINDS, Kind, Profiles, membership, owners, rows_of
from castline.scoring.scorer import Scorer
from castline.settings import Settings
from castline.stream.memory import Memory, RecentEvidence
from castline.stream.numbering import FACE, NOTHING, VOICE, Key, Known, Numbering, match, pooled

# What has left the memory counts for no more than this, so that an early mistake fades.
MAX_KEPT = (60.0, 20.0)
# Above these log-odds, someone in the memory is a numbered person from before.
SAME_PERSON = 2.0
# Beyond this many strangers, the one who has been away longest is forgotten.
MAX_STRANGERS = 200
# A face that the decision has not tied to a voice after this much of it is someone else's.
UNTIED_SECONDS = 3.0


class Roster:
    def __init__(self, memory: Memory, cast: Cast, scorer: Scorer, settings: Settings) -> None:
        self._memory, self._cast, self._settings = memory, cast, settings
        self._usual, self._scorer = scorer, scorer
        self._scatter: Array = np.empty((0, 0))
        self._members = {name: Known(Person(name)) for name in sorted(cast.names)}
        self._strangers: list[Known] = []
        self._present: list[Known] = []
        self._numbering = Numbering(self._members)
        self._pinned: dict[Key, str] = {}
        """The user's names for tracks, and for the segments that hold these ticks."""
        self.holders: dict[Key, Known] = {}
        """Who has each segment and track of the memory."""
        self.shares: dict[Key, Profiles] = {}
        """What each of those added to its holder's profiles."""
        self.decided: set[Key] = set()
        """The segments and tracks that the latest decision was given."""
        self.seen_share = 0.5
        """How much of the recent speech came from a face in view."""
        self._renew([])

    def people(self) -> list[Known]:
        """Everyone who may be speaking. Each face that is nobody's yet is a person of its own."""
        keys = [(FACE, number) for number in self._memory.in_view]
        for key in keys:
            if key not in self.holders:
                self.shares[key] = Profiles.of(FACE, self._memory.tracks[key[1]].track)
                self.holders[key] = Known(profiles=self.shares[key])
        return list(dict.fromkeys([*self._present, *(self.holders[key] for key in keys)]))

    def find(self, label: str) -> Known | None:
        everyone = [*self._members.values(), *self._strangers]
        return next((k for k in everyone if k.person and k.person.name == label), None)

    def announce(self, known: Known, tick: int, track: int | None) -> Person:
        """Note that someone is said to speak, and number them if need be."""
        if not known.named and known not in self._strangers:
            self._strangers.append(known)
        return self._numbering.announce(known, tick, track)

    def scores(self, first: Profiles, others: Sequence[Profiles]) -> Array:
        """Rows x others: the log-likelihood ratio of being the same person."""
        both = Profiles.stack([first, *others])
        voice, face = (both.only(kind)[1] * (kind not in self._settings.without) for kind in KINDS)
        faces = wccn(both.face, self._scatter) if face[: len(first)].any() else both.face
        both = Profiles(both.voice, voice, faces, face)
        return self._scorer.all_pairs(both[: len(first)], both[len(first) :]).fused

    def refresh(self, recent: RecentEvidence) -> Result:
        """Decide on the memory, and find the decision's people among those who are known."""
        evidence, segments = recent.evidence, recent.evidence.segments
        keys = [(VOICE, start) for start in (segments.start + recent.first).tolist()]
        keys += [(FACE, number) for number in recent.numbers]
        self._keep_what_left(keys)
        self._scatter, self.decided = evidence.face_scatter, set(keys)
        result = decide(evidence, self._learnt_cast(recent), self._settings)
        rows, owner = rows_of(evidence), owners(result, evidence)
        owns = rows.pooled(membership(owner, len(result.people)))
        places = dict(zip(keys, owner.tolist(), strict=True))
        people = self._recognised(result, owns, recent, places)
        whole = (owns.face_weight > 0) | (owns.voice_weight > UNTIED_SECONDS)
        settled = [known for known, is_whole in zip(people, whole, strict=True) if is_whole]
        before, self.holders = self.holders, {k: people[n] for k, n in places.items() if n >= 0}
        for key in keys[len(segments) :]:
            last = before.get(key)
            self.holders.setdefault(
                key, last if last and not (last.named or last in settled) else Known()
            )
        self.shares = {key: rows[n : n + 1] for n, key in enumerate(keys) if key in self.holders}
        self._renew(people)
        self.seen_share = _seen_share(result, segments, owner)
        changes = (np.diff(owner[: len(segments)]) != 0) & (segments.voices[1:] == 1)
        pairs = np.flatnonzero(changes)[:, None] + [0, 1]
        voice = adapted(self._usual.voice, segments.embedding, segments.weight, pairs)
        self._scorer = replace(self._usual, voice=voice)
        return result

    def name(self, known: Known | None, track: int | None, name: str) -> Known:
        """Make a member of someone, or of one face alone. Their evidence becomes their samples."""
        member = self._members.setdefault(name, Known(Person(name)))
        keys = [key for key, k in self.holders.items() if k is known or key == (FACE, track)]
        if known and known is not member:
            # Their latest speech is not yet in the memory, and a member's alias holds nothing.
            announced = self._numbering.withdraw(known)
            self._pinned |= {(VOICE, tick): name for tick, _ in announced}
            keys += [(FACE, n) for _, n in announced[-1:] if n is not None]
            member.kept = pooled(member.kept, known.kept if keys else known.profiles)
            self._retire(known, name)
        self.holders |= {key: member for key in keys if key in self.holders}
        self._pinned |= dict.fromkeys(keys, name)
        self._renew([member, *(k for k in self._present if k.is_found and k is not known)])
        return member

    def _retire(self, known: Known, name: str) -> None:
        """Hand whatever bears someone's old label to the member with this name."""
        self._strangers = [other for other in self._strangers if other is not known]
        for member in self._members.values():
            member.alias = None if member.alias is known else member.alias
        if known.person and self._members.pop(old := known.person.name, None):
            self._pinned = {key: name if own == old else own for key, own in self._pinned.items()}
            faces, voices = (
                replace(each, name=np.where(each.name == old, name, each.name))
                for each in (self._cast.faces, self._cast.voices)
            )
            self._cast = Cast(faces, voices)

    def _recognised(
        self, result: Result, owns: Profiles, recent: RecentEvidence, places: dict[Key, int]
    ) -> list[Known]:
        """Who each of the decision's people is."""
        found = {n: self._members[p.name] for n, p in enumerate(result.people) if p.named}
        # Someone who comes back after the memory has lost them gets their number back.
        earlier = [known for known in self._strangers if known.kept is not NOTHING]
        for n, fits in enumerate(self.scores(owns, [known.kept for known in earlier])):
            if n not in found and fits.max(initial=0) >= SAME_PERSON:
                found[n] = earlier[int(np.argmax(fits >= fits.max() / 2))]
        votes = self._numbering.votes(recent, places, self.holders)
        match(found, votes, list(self._members.values()))
        people = [found.get(n) or Known() for n in range(len(owns))]
        self._strangers = list(dict.fromkeys(self._strangers + [k for k in people if not k.named]))
        return people

    def _keep_what_left(self, keys: list[Key]) -> None:
        for key in sorted(self.holders.keys() - keys):
            known, columns = self.holders.pop(key), []
            kept = pooled(known.kept, self.shares[key])
            for kind, most in zip(KINDS, MAX_KEPT, strict=True):
                share = most / max(float(kept.only(kind)[1][0]), most)
                columns += [share * column for column in kept.only(kind)]
            known.kept = Profiles(*columns)

    def _learnt_cast(self, recent: RecentEvidence) -> Cast:
        """The cast, with what the run and the user have taught of its members."""

        def with_kept(samples: Samples, kind: Kind) -> Samples:
            kept = [(name, *known.kept.only(kind)) for name, known in self._members.items()]
            learnt = [Samples(np.array([n]), unit(total), w) for n, total, w in kept if w.any()]
            return Samples.join([samples, *learnt])

        segments, tracks = recent.evidence.segments, len(recent.numbers)
        self._pinned = {
            (kind, n): name
            for (kind, n), name in self._pinned.items()
            if (n >= recent.first if kind == VOICE else n in recent.numbers)
        }
        spoken = {
            n - recent.first: name for (kind, n), name in self._pinned.items() if kind == VOICE
        }
        rows = segment_at(segments, np.array(list(spoken), int)).tolist()
        by_segment = dict(zip(rows, spoken.values(), strict=True))
        names = [by_segment.get(row, "") for row in range(len(segments))]
        names += [self._pinned.get((FACE, number), "") for number in recent.numbers]
        hints = Hints(
            cue=np.full(len(names), BY_HAND),
            name=np.array(names, str),
            start=np.pad(segments.start / TICKS_PER_SECOND, (0, tracks)),
            end=np.pad(segments.end / TICKS_PER_SECOND, (0, tracks)),
            track=np.r_[np.full(len(segments), -1), np.arange(tracks)],
            weight=np.full(len(names), np.inf),
        )
        faces, voices = with_kept(self._cast.faces, FACE), with_kept(self._cast.voices, VOICE)
        return Cast(faces, voices, hints[hints.name != ""])

    def _renew(self, found: list[Known]) -> None:
        """Pool everyone's profiles again, and list who may be speaking."""
        numbered = sorted((k for k in self._strangers if k.person), key=lambda k: -k.last_tick)
        staying = {*numbered[:MAX_STRANGERS], *found}
        self._strangers = [known for known in self._strangers if known in staying]
        members, holding = list(self._members.values()), set(self.holders.values())
        everyone = list(dict.fromkeys([*members, *self._strangers, *self.holders.values()]))
        names = sorted(self._members)
        samples = cast_profiles(self._cast, np.array(names, str), load_parameters())
        parts = [samples, *map(self.shares.__getitem__, self.holders), *(k.kept for k in everyone)]
        whose = [*(self._members[name] for name in names), *self.holders.values(), *everyone]
        place = {known: n for n, known in enumerate(everyone)}
        labels = np.array([place[known] for known in whose], int)
        profiles = Profiles.stack(parts).pooled(membership(labels, len(everyone)))
        for known, n in place.items():
            known.profiles = profiles[n : n + 1]
            known.is_found = known in found or known.kept is not NOTHING
        away = [k for k in self._strangers if k not in holding and k.is_found]
        # A number whose voice and face have turned out to be someone else's is not offered again.
        here = Profiles.stack([NOTHING, *(known.profiles for known in found)])
        fits = self.scores(here, [known.profiles for known in away]).max(axis=0)
        away = [known for known, fit in zip(away, fits, strict=True) if fit < SAME_PERSON]
        self._present = [*members, *(k for k in self._strangers if k in holding), *away]


def _seen_share(result: Result, segments: Segments, owner: Array) -> float:
    """Before any speech it is a half, which counts as five segments."""
    first, last = result.faces.rows_at((segments.start + segments.end) / 2 / TICKS_PER_SECOND)
    spoken = np.flatnonzero(owner[: len(segments)] >= 0)
    seen = sum(owner[n] in result.faces.person[first[n] : last[n]] for n in spoken)
    return float(seen + 2.5) / (len(spoken) + 5)
