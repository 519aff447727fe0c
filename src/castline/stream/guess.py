"""The chance that each person has the latest stretch of speech, from every cue at once."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from castline.columns import Array
from castline.decide.heads import head_cue
from castline.decide.links import face_links, screen_share, segment_at
from castline.decide.lips import VOICED_OVER, lip_odds, sync_fit
from castline.decide.parameters import load_parameters
from castline.evidence import TICKS_PER_SECOND, Observations, Segments, Tracks
from castline.scoring.profiles import Profiles
from castline.settings import Settings
from castline.spatial.bearings import bearing_cue
from castline.stream.audio import DRAFT_TICKS, Stretch
from castline.stream.memory import Memory, RecentEvidence
from castline.stream.roster import FACE, VOICE, Known, Roster

# The numbers here come from a search on drama-dev and composed panels.
VOICE_TRUST, FACE_TRUST, SCREEN_ODDS = 1.65, 1.1, 2.875
# The log-odds of a face being any one known person, and more for the one that the memory chose.
FACE_PRIOR, OWNER_ODDS = -1.0, 2.3
# The chance that the last speaker goes on: after a long pause, and at least and at most by the
# segmentation.
GOES_ON, GOES_ON_RANGE = 0.3, (0.2, 0.74)
# Beside 1 for someone who has just talked at length: anyone else's prior weight, and a stranger's.
ABSENT, STRANGER = 0.2, 0.11
# No voice embedding can speak against someone never yet heard, so out of view they count for less.
UNHEARD = 0.35
# The chance that a voice which has no name yet is that of a member who has no voice yet.
LOOSE_VOICE = 0.15
SCENE_TICKS = 20 * TICKS_PER_SECOND
# With no sound, speech is a mouth whose log-odds over this many ticks are above zero.
MUTE_TICKS = 12
HEAD_TICKS = TICKS_PER_SECOND
# A lone face that has been out of sync for this long is under a voice-over.
SYNC_TICKS = 12 * TICKS_PER_SECOND

Chances = dict[Known | None, float]
"""None stands for a stranger whom the roster does not yet hold."""


@dataclass(frozen=True, eq=False)
class Guess:
    stretch: Stretch
    chances: Chances
    faces: dict[Known | None, int]
    """The track of each person who is probably in view."""


class Guesser:
    def __init__(self, memory: Memory, roster: Roster, settings: Settings) -> None:
        self._memory, self._roster, self._without = memory, roster, settings.without
        self._parameters = load_parameters()
        self._past: deque[Guess] = deque(maxlen=DRAFT_TICKS)
        self._talk: Chances = {}
        self._head_odds: dict[int, float] = {}
        self._voiced_over: set[int] = set()
        self._compared: tuple[bytes, Array] = (b"", np.empty(0))

    def refresh(self, recalled: RecentEvidence) -> None:
        """Follow a new roster. Heads turn slowly, so their cue is renewed only here."""
        self._head_odds, self._compared = {}, (b"", np.empty(0))
        faces = recalled.evidence.observations
        heard = faces[faces.tick > faces.tick.max(initial=0) - SYNC_TICKS]
        heard = heard[segment_at(recalled.evidence.segments, heard.tick) >= 0]
        fit = sync_fit(heard, heard.track, len(recalled.numbers), self._parameters)
        self._voiced_over = {recalled.numbers[track] for track in np.flatnonzero(fit < 0)}
        if len(self._memory.in_view) > 1 and "heads" not in self._without:
            odds = head_cue(
                faces, recalled.evidence.source, self._parameters.attention, look_ahead=False
            )
            late = faces.tick > faces.tick.max() - HEAD_TICKS
            for track in np.unique(faces.track[late]).tolist():
                own = late & (faces.track == track)
                self._head_odds[recalled.numbers[track]] = float(odds[own].mean())

    def seen_stretch(self, now: int) -> Stretch | None:
        """With no sound: the last moments, if some face seems to speak in them."""
        if not self._memory.in_view:
            return None
        faces = self._memory.faces()
        faces = faces[faces.tick >= now - MUTE_TICKS]
        if not (np.bincount(faces.track, self._watched(faces, mute=True), 1) > 0).any():
            return None
        return Stretch(max(now - MUTE_TICKS, 0), now, np.zeros(1), 0.0, np.nan)

    def guess(self, stretch: Stretch) -> Guess:
        people = self._roster.present
        anyone = [*people, None]
        voice = self._roster.scores(stretch.profile, people)
        odds = np.log(self._prior(stretch, anyone))
        odds[:-1] += _with_loose_voices(VOICE_TRUST * voice[0], people)
        odds[:-1] += self._direction_odds(stretch, people)
        faces = {}
        if numbers := self._memory.in_view:
            whose, speaks = self._whose_faces(people), np.exp(self._face_odds(stretch))
            # Whoever is none of these faces is out of view, where the picture says nothing.
            heard = [
                1 if not known or known.profiles.voice_weight[0] else UNHEARD for known in anyone
            ]
            odds += np.log(speaks @ whose + heard * (1 - whose.sum(axis=0)).clip(0.01))
            share = softmax(np.log(speaks[:, None] * whose + 1e-9), axis=0)
            faces = {
                known: numbers[row]
                for column, (known, row) in enumerate(
                    zip(anyone, share.argmax(axis=0), strict=True)
                )
                if whose[row, column] * max(speaks[row], 1) > 0.5
            }
        guess = Guess(stretch, dict(zip(anyone, softmax(odds).tolist(), strict=True)), faces)
        self._note(guess)
        return guess

    def _note(self, guess: Guess) -> None:
        ticks = guess.stretch.end - (self._past[-1].stretch.end if self._past else 0)
        seconds = min(ticks, guess.stretch.end - guess.stretch.start) / TICKS_PER_SECOND
        fade = np.exp(-ticks / SCENE_TICKS)
        self._talk = {
            known: fade * self._talk.get(known, 0) + seconds * chance
            for known, chance in guess.chances.items()
        }
        self._past.append(guess)

    def _prior(self, stretch: Stretch, anyone: list[Known | None]) -> Array:
        scene = ABSENT + np.tanh([self._talk.get(known, 0) for known in anyone])
        scene[-1] = STRANGER
        scene /= scene.sum()
        # Only a guess from before the stretch counts, or its evidence would count twice.
        before = [guess for guess in self._past if guess.stretch.end <= stretch.start + 1]
        if not before:
            return np.asarray(scene)
        last = np.array([before[-1].chances.get(known, 0) for known in anyone])
        by_segmentation = np.isfinite(stretch.same) and "flow" not in self._without
        goes_on = np.clip(stretch.same, *GOES_ON_RANGE) if by_segmentation else GOES_ON
        other = scene * (1 - last) + 1e-9
        return np.asarray(goes_on * last + (1 - goes_on * last.sum()) * other / other.sum())

    def _whose_faces(self, people: list[Known]) -> Array:
        """Faces in view x people and a stranger: the chance that the face is theirs."""
        numbers = self._memory.in_view
        tracks = Tracks.join([self._memory.tracks[number].track for number in numbers])
        # Embeddings change only with a new view or a new roster, and comparing them is dear.
        if (views := tracks.embedding.tobytes()) != self._compared[0]:
            self._compared = (
                views,
                self._roster.scores(Profiles.of(FACE, tracks), people),
            )
        odds = FACE_PRIOR + self._compared[1]
        for row, number in enumerate(numbers):
            owner = self._roster.owner(FACE, number)
            odds[row] += [OWNER_ODDS * (known is owner) for known in people]
        whose = softmax(np.pad(odds, ((0, 0), (0, 1))), axis=1)
        return np.asarray(whose / whose.sum(axis=0).clip(1))

    def _face_odds(self, stretch: Stretch) -> Array:
        """For each face in view, the log-likelihood ratio of its having the stretch."""
        faces, mute = self._memory.faces(), not stretch.weight
        on_screen = screen_share(replace(faces, tick=faces.tick - faces.tick.min()))
        odds = FACE_TRUST * self._watched(faces, mute)
        odds += SCREEN_ODDS * on_screen * ("screen" not in self._without)
        span = Segments(np.array([stretch.start]), np.array([stretch.end]), *np.zeros((4, 1)))
        links = face_links(
            span, faces, odds, round(self._memory.offset_ticks), self._parameters.max_face_cue
        )
        return np.bincount(links.second, links.ratio, len(self._memory.in_view))

    def _watched(self, faces: Observations, mute: bool) -> Array:
        heads = np.array([self._head_odds.get(number, 0) for number in self._memory.in_view])
        over = np.isin(self._memory.in_view, list(self._voiced_over)) & (len(heads) == 1)
        lips = np.where(over[faces.track], VOICED_OVER, lip_odds(faces, self._parameters, mute))
        return np.asarray(heads[faces.track] + lips * ("lips" not in self._without))

    def _direction_odds(self, stretch: Stretch, people: list[Known]) -> Array:
        segments, directions = self._memory.segments, self._memory.directions
        if not len(directions) or not people or "direction" in self._without:
            return np.zeros(len(people))
        owners = [self._roster.owner(VOICE, start) for start in segments.start.tolist()]
        chances = np.array(
            [[known is owner for known in people] for owner in [*owners, None]], float
        )
        starts, ends = np.r_[segments.start, stretch.start], np.r_[segments.end, stretch.end]
        cue = bearing_cue(directions, starts / TICKS_PER_SECOND, ends / TICKS_PER_SECOND, chances)
        return np.asarray(cue[-1])


def _with_loose_voices(odds: Array, people: list[Known]) -> Array:
    """Or a stranger's voice would beat its true owner's face until the roster had joined them."""
    heard = np.array([known.profiles.voice_weight[0] > 0 for known in people], bool)
    named = np.array([known.named for known in people], bool)
    loose = np.exp(odds[heard & ~named].max(initial=0))
    return np.where(named & ~heard, np.log1p(LOOSE_VOICE * (loose - 1)), odds)
