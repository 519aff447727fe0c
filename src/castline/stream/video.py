"""The picture's stages, reporting on each face while its track is still open."""

from collections import deque
from dataclasses import dataclass, replace

from castline.columns import Array
from castline.evidence import Observations, Overlays, Tracks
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
from castline.stream.labels import LiveOverlays

# One look takes no more than this; older frames are dropped, so a late look costs no more.
MAX_LOOK_TICKS = 3 * KEY_TICKS
NO_TEXT = Overlays()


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
    overlays: Overlays = NO_TEXT


class VideoStream:
    def __init__(self, choices: Choices, overlays: LiveOverlays | None = None) -> None:
        self._overlays = overlays
        self._finder = load_face_finder(choices["face finder"])
        self._reader = FaceReader(choices)
        self._lips = LipPictureEncoder(choices["lip picture"].path, choices["lip picture"].device)
        self._ticker, self._cut_finder = Ticker(), CutFinder()
        self._tracker = Tracker(self._finder)
        self._waiting: deque[tuple[int, Picture]] = deque(maxlen=MAX_LOOK_TICKS)
        self._open: dict[int, OpenTrack] = {}
        self.dropped_ticks = 0

    def push(self, picture: Picture) -> None:
        ticks = self._ticker.push(picture)
        self.dropped_ticks += max(len(self._waiting) + len(ticks) - MAX_LOOK_TICKS, 0)
        self._waiting += ticks
        if self._overlays:
            for tick, shown in ticks:
                self._overlays.push(tick, shown)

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
        self._open = {number: self._open[number] for number in self._tracker.open_tracks}
        for track in self._open.values():
            _forget(track, len(track.boxes) - 2 * CONTEXT_TICKS)
        overlays = self._overlays.latest if self._overlays else NO_TEXT
        return VideoUpdate(updates, cuts, set(self._open), overlays)

    def _follow(self, face: Face) -> None:
        track = self._open.setdefault(face.track, OpenTrack(face.tick, Mouth(self._lips)))
        if face.tick != track.start + len(track.boxes):
            # Lips cannot be read across dropped frames.
            _forget(track, len(track.boxes))
            track.start = face.tick
        track.add(face, self._reader, self._finder.sure)

    def _is_proven(self, number: int) -> bool:
        track = self._open[number]
        return track.best_score >= self._finder.sure and track.keys[-1][0] >= track.start

    def _update(self, number: int) -> TrackUpdate:
        track, mouth = self._open[number], Mouth(self._lips)
        # The track goes on, so a copy of its mouth is ended.
        mouth.crops = track.mouth.crops
        mouth.end()
        observations, lips = replace(track, mouth=mouth).observations(number)
        # The first ticks were only context, unless they are all that there is.
        own = slice(CONTEXT_TICKS if len(observations) > 2 * CONTEXT_TICKS else 0, None)
        return TrackUpdate(number, track.track(), track.scatter(), observations[own], lips[own])


def _forget(track: OpenTrack, ticks: int) -> None:
    """Drop a track's oldest ticks, so that a face may stay in view for hours."""
    ticks = max(ticks, 0)
    del track.boxes[:ticks], track.mouth.crops[:ticks]
    # A track counts its keys to know when a pose is due, so they go in whole rounds.
    keys = max(len(track.keys) - 2 * CONTEXT_TICKS, 0) // POSE_KEYS * POSE_KEYS
    del track.keys[:keys], track.views[:-MAX_SCATTER_VIEWS]
    track.start += ticks
