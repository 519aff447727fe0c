"""All that is perceived of the picture, stage after stage."""

from dataclasses import dataclass, field

import numpy as np

from castline.columns import Array, unit
from castline.evidence import Observations, Overlays, Tracks
from castline.media.pictures import Picture
from castline.models.choose import Choices
from castline.models.face_finders import load_face_finder
from castline.models.lips import LipPictureEncoder
from castline.perceive.faces import FaceReader, Pose, View, view_is_due
from castline.perceive.mouths import Mouth
from castline.perceive.overlays import OverlayReader
from castline.perceive.pool import ALONE, InferencePool, Later
from castline.perceive.shots import CutFinder
from castline.perceive.ticks import Ticker
from castline.perceive.tracks import Face, Tracker

# A track found in one key frame only is a flicker, unless its shot is that short.
MIN_KEY_FRAMES = 2
# Heads turn slowly, so the pose is read at one key frame in this many.
POSE_KEYS = 4
# One long track must not speak for how every face varies.
MAX_SCATTER_VIEWS = 30


@dataclass(frozen=True, eq=False)
class VideoEvidence:
    """The picture's evidence for a span. `lips` has a lip vector for each observation."""

    frame_times: Array
    cuts: Array
    observations: Observations
    tracks: Tracks
    lips: Array
    scatter: Array
    sideways: int = 0
    """How many of the tracks were found with the picture turned."""
    overlays: Overlays = field(default_factory=Overlays)


@dataclass
class OpenTrack:
    """What is known so far of one track."""

    start: int
    mouth: Mouth
    boxes: list[Array] = field(default_factory=list)
    keys: list[tuple[int, Later[Pose]]] = field(default_factory=list)
    """The tick and the pose at each key frame that showed the face."""
    views: list[View] = field(default_factory=list)
    last_view: int = 0
    best_score: float = 0.0
    is_sideways: bool = False

    def add(self, face: Face, reader: FaceReader, sure: float) -> None:
        """A track whose score never gets to `sure` is dropped, so its networks wait for that."""
        self.boxes.append(face.displayed_box)
        self.mouth.push(face)
        self.is_sideways = bool(face.quarter_turns)
        if face.score:
            self.best_score = max(self.best_score, face.score)
            needed = self.best_score >= sure
            pose = self.keys[-1][1] if len(self.keys) % POSE_KEYS else reader.pose(face, needed)
            self.keys.append((face.tick, pose))
            if view_is_due(face, self.views, face.tick - self.last_view):
                self.views.append(reader.view(face, needed=needed))
                self.last_view = face.tick

    def track(self) -> Tracks:
        weights = np.array([view.weight for view in self.views])
        mean = unit(weights @ np.array([view.embedding() for view in self.views]))
        # Views of one shot share its light and angle, so many are worth little more than the best.
        worth = weights.max() * (weights.sum() / weights.max()) ** 0.3
        look = np.mean([view.look for view in self.views], axis=0)
        return Tracks(*(np.array([column], np.float32) for column in (mean, worth, look)))

    def scatter(self) -> Array:
        """How pose and light move this one person's embedding."""
        embeddings = np.array([view.embedding() for view in self.views])
        embeddings -= embeddings.mean(axis=0)
        return np.asarray(embeddings.T @ embeddings * min(1, MAX_SCATTER_VIEWS / len(embeddings)))

    def observations(self, number: int) -> tuple[Observations, Array]:
        keys = np.array([(tick, *pose()) for tick, pose in self.keys])
        # Past its last key frame the face was only held in place.
        ticks = np.arange(self.start, self.keys[-1][0] + 2, dtype=np.int32)[: len(self.boxes)]
        lips, motion = (column[: len(ticks)] for column in self.mouth.read())
        pose = np.stack([np.interp(ticks, keys[:, 0], angle) for angle in keys.T[1:]], axis=1)
        boxes = np.array(self.boxes[: len(ticks)], np.float32).clip(0, 1)
        track, sync = np.full_like(ticks, number), np.full_like(motion, np.nan)
        return Observations(ticks, track, boxes, pose.astype(np.float32), motion, sync), lips


class VideoStages:
    """Takes pictures, and gives their evidence on `flush`."""

    def __init__(
        self, choices: Choices, pool: InferencePool = ALONE, overlays: OverlayReader | None = None
    ) -> None:
        self._overlays = overlays
        self._finder, self._pool = load_face_finder(choices["face finder"]), pool
        self._reader = FaceReader(choices, pool)
        self._lips = LipPictureEncoder(choices["lip picture"].path, choices["lip picture"].device)
        self._ticker, self._cut_finder = Ticker(), CutFinder()
        self._tracker = Tracker(self._finder)
        self.delay_ticks = self._tracker.delay_ticks
        self._open: dict[int, OpenTrack] = {}
        self._frame_times: list[float] = []
        self._cuts: list[int] = []
        self._ended: list[OpenTrack] = []

    def push(self, picture: Picture) -> None:
        self._frame_times.append(picture.time)
        for tick, shown in self._ticker.push(picture):
            if is_cut := self._cut_finder.push(shown):
                self._cuts.append(tick)
            self._follow(self._tracker.push(tick, shown, is_cut))
            if self._overlays:
                self._overlays.push(tick, shown)

    def flush(self) -> VideoEvidence:
        self._follow(self._tracker.flush())
        kept = sorted(self._ended, key=lambda track: (track.start, track.boxes[0][0]))
        ended = [(each.track(), *each.observations(n)) for n, each in enumerate(kept)]
        tracks, observations, lips = zip(*(ended or [nothing_seen()]), strict=True)
        return VideoEvidence(
            np.array(self._frame_times),
            np.array(self._cuts, np.int32),
            Observations.join(observations),
            Tracks.join(tracks),
            np.concatenate(lips),
            sum((track.scatter() for track in kept), np.zeros(())),
            sum(track.is_sideways for track in kept),
            self._overlays.flush() if self._overlays else Overlays(),
        )

    def _follow(self, faces: list[Face]) -> None:
        for face in faces:
            if face.track not in self._open:
                self._open[face.track] = OpenTrack(face.tick, Mouth(self._lips, self._pool))
            self._open[face.track].add(face, self._reader, self._finder.sure)
        for number in self._open.keys() - self._tracker.open_tracks:
            track = self._open.pop(number)
            if track.best_score >= self._finder.sure and len(track.keys) >= MIN_KEY_FRAMES:
                track.mouth.end()
                self._ended.append(track)


def nothing_seen() -> tuple[Tracks, Observations, Array]:
    count, table = np.empty(0, np.int32), np.empty((0, 4), np.float32)
    observations = Observations(count, count, table, table[:, :3], table[:, 0], table[:, 0])
    return Tracks(table[:, :0], table[:, 0], table[:, :0]), observations, table[:, :0]
