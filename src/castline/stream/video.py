"""The picture's stages, reporting on each face while its track is still open."""

from collections import deque
from dataclasses import dataclass, replace

from castline.columns import Array
from castline.evidence import Observations, Tracks
from castline.media.pictures import Picture
from castline.models.choose import Choices
from castline.models.face_finders import load_face_finder
from castline.models.lips import CONTEXT_TICKS, LipPictureEncoder
from castline.perceive.faces import FaceReader
from castline.perceive.mouths import Mouth
from castline.perceive.picture import MAX_SCATTER_VIEWS, POSE_KEYS, OpenTrack
from castline.perceive.shots import CutFinder
from castline.perceive.ticks import Ticker
from castline.perceive.tracks import KEY_TICKS, Face, Tracker

# One look takes no more than this; older frames are dropped, so a late look costs no more.
MAX_LOOK_TICKS = 3 * KEY_TICKS


@dataclass(frozen=True, eq=False)
class TrackUpdate:
    """The latest ticks of one track. They replace what an earlier update said of those ticks."""

    number: int
    track: Tracks
    scatter: Array
    observations: Observations
    lips: Array


@dataclass(frozen=True, eq=False)
class VideoUpdate:
    updates: list[TrackUpdate]
    cuts: list[int]
    in_view: set[int]


class VideoStream:
    def __init__(self, choices: Choices) -> None:
        self._finder = load_face_finder(choices["face finder"])
        self._reader = FaceReader(choices)
        self._lips = LipPictureEncoder(choices["lip picture"].path, choices["lip picture"].device)
        self._ticker, self._cut_finder = Ticker(), CutFinder()
        self._tracker = Tracker(self._finder)
        self._waiting: deque[tuple[int, Picture]] = deque(maxlen=MAX_LOOK_TICKS)
        self._trails: dict[int, OpenTrack] = {}
        self.dropped_ticks = 0

    def push(self, picture: Picture) -> None:
        ticks = self._ticker.push(picture)
        self.dropped_ticks += max(len(self._waiting) + len(ticks) - MAX_LOOK_TICKS, 0)
        self._waiting += ticks

    def look(self) -> VideoUpdate:
        cuts, found = [], set()
        while self._waiting:
            tick, picture = self._waiting.popleft()
            if is_cut := self._cut_finder.push(picture):
                cuts.append(tick)
            for face in self._tracker.push(tick, picture, is_cut):
                self._follow(face)
                if face.score:
                    found.add(face.track)
        updates = [self._update(number) for number in sorted(found) if self._is_proven(number)]
        self._trails = {number: self._trails[number] for number in self._tracker.open_tracks}
        for trail in self._trails.values():
            _forget(trail, len(trail.boxes) - 2 * CONTEXT_TICKS)
        return VideoUpdate(updates, cuts, set(self._trails))

    def _follow(self, face: Face) -> None:
        trail = self._trails.setdefault(face.track, OpenTrack(face.tick, Mouth(self._lips)))
        if face.tick != trail.start + len(trail.boxes):
            # Lips cannot be read across dropped frames.
            _forget(trail, len(trail.boxes))
            trail.start = face.tick
        trail.add(face, self._reader)

    def _is_proven(self, number: int) -> bool:
        trail = self._trails[number]
        return trail.best_score >= self._finder.sure and trail.keys[-1][0] >= trail.start

    def _update(self, number: int) -> TrackUpdate:
        trail, mouth = self._trails[number], Mouth(self._lips)
        # The track goes on, so a copy of its mouth is ended.
        mouth.crops = trail.mouth.crops
        mouth.end()
        observations, lips = replace(trail, mouth=mouth).observations(number)
        # The first ticks were only context, unless they are all that there is.
        own = slice(CONTEXT_TICKS if len(observations) > 2 * CONTEXT_TICKS else 0, None)
        return TrackUpdate(number, trail.track(), trail.scatter(), observations[own], lips[own])


def _forget(trail: OpenTrack, ticks: int) -> None:
    """Drop a trail's oldest ticks, so that a face may stay in view for hours."""
    ticks = max(ticks, 0)
    del trail.boxes[:ticks], trail.mouth.crops[:ticks]
    # A trail counts its keys to know when a pose is due, so they go in whole rounds.
    keys = max(len(trail.keys) - 2 * CONTEXT_TICKS, 0) // POSE_KEYS * POSE_KEYS
    del trail.keys[:keys], trail.views[:-MAX_SCATTER_VIEWS]
    trail.start += ticks
