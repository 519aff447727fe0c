"""What the picture says at a live step: whose each face is, and whether it is the speaker's."""

import numpy as np

from castline.columns import Array
from castline.decide.heads import head_cue
from castline.decide.links import segment_at
from castline.decide.lips import MOTION_RANGE, VOICED_OVER, lip_odds, sync_fit
from castline.decide.parameters import load_parameters
from castline.evidence import TICKS_PER_SECOND, Tracks
from castline.scoring.profiles import Profiles
from castline.stream.audio import MAX_TICKS, STEP_TICKS, Stretch
from castline.stream.memory import Memory, RecentEvidence
from castline.stream.numbering import FACE, Known
from castline.stream.posterior import IMPOSSIBLE, Features, bounded, of_each
from castline.stream.roster import Roster

# With no sound, speech is a mouth whose log-odds over this many ticks are above zero.
MUTE_TICKS = 12
# Heads, and sync beyond the stretch, are judged over a second.
HEAD_TICKS = LONG_SYNC_TICKS = TICKS_PER_SECOND
# A lone face that has been out of sync for this long is under a voice-over.
VOICE_OVER_TICKS = 12 * TICKS_PER_SECOND


class FaceCues:
    def __init__(self, memory: Memory, roster: Roster, without: tuple[str, ...]) -> None:
        self._memory, self._roster, self._without = memory, roster, without
        self._parameters = load_parameters()
        self._head_odds: dict[int, float] = {}
        self._voiced_over: set[int] = set()
        self._compared: tuple[object, Array] = (None, np.empty(0))

    def refresh(self, recent: RecentEvidence) -> None:
        """Renew the cues that change slowly: heads, and voice-overs."""
        faces, self._head_odds = recent.evidence.observations, {}
        heard = faces[faces.tick > faces.tick.max(initial=0) - VOICE_OVER_TICKS]
        heard = heard[segment_at(recent.evidence.segments, heard.tick) >= 0]
        fit = sync_fit(heard, heard.track, len(recent.numbers), self._parameters)
        self._voiced_over = {recent.numbers[track] for track in np.flatnonzero(fit < 0)}
        if len(self._memory.in_view) > 1 and "heads" not in self._without:
            source, attention = recent.evidence.source, self._parameters.attention
            odds = head_cue(faces, source, attention, look_ahead=False)
            late = faces.tick > faces.tick.max() - HEAD_TICKS
            for track in np.unique(faces.track[late]).tolist():
                own = late & (faces.track == track)
                self._head_odds[recent.numbers[track]] = float(odds[own].mean())

    def seen_stretch(self, now: int) -> Stretch | None:
        """With no sound: the last moments, if some face seems to speak in them."""
        if not self._memory.in_view:
            return None
        faces = self._memory.faces()
        faces = faces[faces.tick >= now - MUTE_TICKS]
        lips = lip_odds(faces, self._parameters, True) * ("lips" not in self._without)
        if not (np.bincount(faces.track, lips + self._heads()[faces.track], 1) > 0).any():
            return None
        return Stretch(max(now - MUTE_TICKS, 0), now, np.zeros(1), 0.0, np.nan)

    def identity(self, people: list[Known]) -> Features:
        """Faces x people. A face may be its holder's, that of anyone else who has one, or new."""
        keys = [(FACE, number) for number in self._memory.in_view]
        holds = np.zeros((len(keys), len(people) + 1), bool)
        holds[range(len(keys)), [people.index(self._roster.holders[key]) for key in keys]] = True
        member, scores = of_each(people, "named"), bounded(self._scores(people))
        # A holder whom the decision has not found is only this face, and so stands for someone new.
        owns = holds * of_each(people, "is_found")
        possible = holds | ((of_each(people, "has_face") > 0) & ~(holds > owns).any(axis=0))
        possible[:, -1] = owns.any(axis=1)
        other = ~holds * np.r_[np.ones(len(people)), 0]
        is_decided = np.array([key in self._roster.decided for key in keys], bool)[:, None]
        return {
            "face_score": scores * (1 - member),
            "member_face_score": scores * member,
            "owner": owns * (1 - member),
            "named_owner": owns * member,
            "other_stranger": other * (1 - member),
            "other_member": other * member,
            "rejected_member": other * member * is_decided,
            # The more members there are, the likelier it is that one of them fits by chance.
            "fixed": IMPOSSIBLE * ~possible - other * member * np.log(max(member.sum(), 1)),
        }

    def speaks(self, stretch: Stretch) -> Features:
        numbers = self._memory.in_view
        if not numbers:
            return {"fixed": np.zeros(0)}
        faces = self._memory.faces()
        tick = faces.tick + round(self._memory.offset_ticks)
        latest = (
            np.arange(len(faces)) >= np.bincount(faces.track).cumsum()[faces.track] - STEP_TICKS
        )
        during = tick >= stretch.start
        over = np.isin(numbers, list(self._voiced_over)) & (len(numbers) == 1)
        counts = ("lips" not in self._without) * ~over

        def mean(values: Array, rows: Array, least: int = 1) -> Array:
            """For each face. Fewer rows than `least` prove less."""
            sums = np.bincount(faces.track[rows], values[rows], len(numbers))
            lengths = np.bincount(faces.track[rows], minlength=len(numbers))
            return np.asarray(counts * sums / lengths.clip(least))

        sync, motion = np.nan_to_num(faces.sync), faces.motion.clip(*MOTION_RANGE)
        speech = self._memory.speech_at(tick) * (tick >= stretch.end - LONG_SYNC_TICKS)
        on_screen = np.full(len(numbers), float("screen" not in self._without))
        # With no sound, motion has to do the work of the voice and of sync as well.
        mute = mean(motion, during) * (not stretch.weight)
        return {
            "in_view": on_screen,
            "speakers_are_seen": on_screen * (self._roster.seen_share - 0.5),
            "sync": mean(sync, during, MAX_TICKS),
            "long_sync": mean(sync * speech, speech > 0, LONG_SYNC_TICKS),
            "still_lips": mean(motion.clip(max=0), during | latest),
            "latest_lips": mean(motion, latest),
            "fixed": self._heads() + VOICED_OVER * over * ("lips" not in self._without) + mute,
        }

    def _heads(self) -> Array:
        return np.array([self._head_odds.get(number, 0.0) for number in self._memory.in_view])

    def _scores(self, people: list[Known]) -> Array:
        """Faces x people. A face is left out of its holder's profile, not to vouch for itself."""
        numbers, roster = self._memory.in_view, self._roster
        if not numbers:
            return np.zeros((0, len(people)))
        tracks = Tracks.join([self._memory.tracks[number].track for number in numbers])
        profiles = [known.profiles for known in people]
        # Embeddings change only with a new view or a new decision, and comparing them is dear.
        if (compared := (tracks.embedding.tobytes(), profiles)) != self._compared[0]:
            own = [people.index(roster.holders[FACE, number]) for number in numbers]
            parts = Profiles.stack(
                [profiles[n] for n in own] + [roster.shares[FACE, n] for n in numbers]
            )
            rest = parts[: len(own)].less(parts[len(own) :])
            scores = roster.scores(Profiles.of(FACE, tracks), [*profiles, rest])
            scores[range(len(own)), own] = scores[:, len(people) :].diagonal()
            self._compared = (compared, scores[:, : len(people)])
        return self._compared[1]
