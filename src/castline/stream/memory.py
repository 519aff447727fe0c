"""The last minute and a half of evidence, in the form that the decision takes."""

from dataclasses import dataclass, replace

import numpy as np

from castline.columns import Array
from castline.evidence import (
    TICKS_PER_SECOND,
    Activity,
    Directions,
    Evidence,
    Observations,
    Segments,
    Source,
    Tracks,
)
from castline.models.choose import Choices
from castline.perceive.join import join_spans
from castline.perceive.picture import VideoEvidence
from castline.perceive.sound import AudioEvidence, no_activity
from castline.perceive.sync import shift_ratios, shift_votes, sync_odds
from castline.perceive.voices import no_segments
from castline.stream.audio import Sound
from castline.stream.video import TrackUpdate, VideoUpdate

# Longer than the minute for which the head model must watch a meeting.
MEMORY_TICKS = 90 * TICKS_PER_SECOND
# How much of a face's past helps to find its own lag behind the sound.
LAG_TICKS = 5 * TICKS_PER_SECOND


@dataclass(frozen=True, eq=False)
class RecentEvidence:
    """Evidence whose tick 0 is the run's tick `first`, and whose tracks have these `numbers`."""

    evidence: Evidence
    first: int
    numbers: list[int]


class Memory:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self.source = Source("", "", 0.0, 0, 0, TICKS_PER_SECOND, True)
        self.tracks: dict[int, TrackUpdate] = {}
        self.in_view: list[int] = []
        self.segments = no_segments()
        self.directions = Directions.none()
        self.offset_ticks = 0.0
        self._cuts: list[int] = []
        self.activity, self._lips = no_activity(), np.empty((0, 0), np.float32)
        self._first = 0

    def speech_at(self, ticks: Array) -> Array:
        """The chance that anyone speaks; 0 where there is no sound yet."""
        return np.append(self.activity.speech, 0).take(ticks - self._first, mode="clip")

    def see(self, sight: VideoUpdate) -> None:
        self._cuts += sight.cuts
        for update in sight.updates:
            earlier = self.tracks.get(update.number, update)
            kept = earlier.observations.tick < update.observations.tick[0]
            self.tracks[update.number] = replace(
                update,
                observations=Observations.join([earlier.observations[kept], update.observations]),
                lips=np.concatenate([earlier.lips[kept], update.lips]),
            )
        self.in_view = sorted(sight.in_view & self.tracks.keys())

    def hear(self, sound: Sound) -> None:
        def laid(old: Array, new: Array) -> Array:
            whole = np.zeros((max(sound.end - self._first, 0), *new.shape[1:]), np.float32)
            if len(old):
                whole[: len(old)] = old
            shared = min(len(new), len(whole))
            whole[len(whole) - shared :] = new[len(new) - shared :]
            return whole

        columns = zip(vars(self.activity).values(), vars(sound.activity).values(), strict=True)
        self.activity = Activity(*(laid(old, new) for old, new in columns))
        if len(sound.lips):
            self._lips = laid(self._lips, sound.lips)
        if sound.segments:
            self.segments = Segments.join([self.segments, *sound.segments])

    def forget(self, now: int) -> None:
        first = max(now - MEMORY_TICKS, self._first)
        gone = slice(first - self._first, None)
        self.activity, self._lips, self._first = self.activity[gone], self._lips[gone], first
        self._cuts = [tick for tick in self._cuts if tick > first]
        self.segments = self.segments[self.segments.start >= first]
        self.directions = self.directions[self.directions.time * TICKS_PER_SECOND >= first]
        self.tracks = {
            number: _since(update, first)
            for number, update in self.tracks.items()
            if update.observations.tick[-1] >= first
        }
        self.in_view = [number for number in self.in_view if number in self.tracks]

    def recall(self) -> RecentEvidence:
        first, updates = self._first, list(self.tracks.values())
        segments = replace(
            self.segments, start=self.segments.start - first, end=self.segments.end - first
        )
        seen = []
        if updates:
            observations, lips = _joined(updates, first)
            tracks = Tracks.join([update.track for update in updates])
            scatter = np.sum([update.scatter for update in updates], axis=0)
            cuts = np.array(self._cuts, np.int32) - first
            times = np.unique(observations.tick) / TICKS_PER_SECOND
            seen = [VideoEvidence(times, cuts, observations, tracks, lips, scatter)]
        audio = [AudioEvidence(self.activity, segments, self._lips)]
        evidence = join_spans(self.source, self._choices, seen, audio, [])
        self.offset_ticks = evidence.sound_offset * TICKS_PER_SECOND
        directions = replace(self.directions, time=self.directions.time - first / TICKS_PER_SECOND)
        return RecentEvidence(replace(evidence, directions=directions), first, list(self.tracks))

    def faces(self) -> Observations:
        """The last seconds of each face in view, with its place in `in_view` as its track."""
        updates = [self.tracks[number] for number in self.in_view]
        recent = [_since(update, update.observations.tick[-1] - LAG_TICKS) for update in updates]
        faces, lips = _joined(recent, self._first)
        if len(self._lips):
            # Sound that has yet to come fits no lips.
            ratios = shift_ratios(faces, lips, np.pad(self._lips, ((0, 1), (0, 0))))
            votes = shift_votes(faces, ratios, self.activity.speech)
            faces = replace(faces, sync=sync_odds(faces, ratios, votes, self.offset_ticks))
        return replace(faces, tick=faces.tick + self._first)


def _since(update: TrackUpdate, tick: int) -> TrackUpdate:
    if update.observations.tick[0] >= tick:
        return update
    rows = slice(int(np.searchsorted(update.observations.tick, tick)), None)
    return replace(update, observations=update.observations[rows], lips=update.lips[rows])


def _joined(updates: list[TrackUpdate], first: int) -> tuple[Observations, Array]:
    observations = Observations.join([update.observations for update in updates])
    lengths = [len(update.observations) for update in updates]
    track = np.repeat(np.arange(len(updates), dtype=np.int32), lengths)
    lips = np.concatenate([update.lips for update in updates])
    return replace(observations, tick=observations.tick - first, track=track), lips
