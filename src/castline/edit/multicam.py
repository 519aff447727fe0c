"""Cutting between several cameras of one conversation, so that the speaker is on screen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from castline.columns import Array
from castline.edit.switching import (
    BACKCHANNEL,
    MIN_FACE_HEIGHT,
    Speech,
    anticipated,
    best_shots,
    to_ticks,
)
from castline.edit.timeline import Footage, Marker, Shot, Span, Timeline, even
from castline.errors import InputError
from castline.evidence import TICKS_PER_SECOND
from castline.media.align import clock_on, onsets
from castline.result import Result

# What a speaker is worth in a camera that shows two people, and more, against 1 alone.
SHARED_WORTH = (1.0, 0.68, 0.62)
# The widest camera is worth this while nobody whom a camera shows is speaking.
WIDE_WORTH = 0.03
# A cut costs as much as missing the speaker for this long.
CUT_SECONDS = 0.2
NOT_RUNNING = -100.0
# How much the camera's view of a whole voice counts against its view of one moment.
POOLED_WEIGHT = 0.7


@dataclass(frozen=True)
class Camera:
    """One recording, and where it lies on the clock of the one that gives the sound."""

    result: Result
    sound_track: int | None = None
    start: float = 0.0
    """The second at which it begins."""
    drift: float = 0.0
    """How much faster the common clock runs than its own, as a share."""
    people: tuple[str, ...] = ()
    """The speakers whom it shows."""

    @property
    def footage(self) -> Footage:
        return Footage(self.result.source, self.sound_track)

    @property
    def name(self) -> str:
        return Path(self.result.source.path).name

    @property
    def end(self) -> float:
        return self.start + self.result.source.duration * (1 + self.drift)

    def own_time(self, time: Array | float) -> Array:
        return np.asarray((time - self.start) / (1 + self.drift))


def aligned(cameras: Sequence[Camera]) -> list[Camera]:
    """On the first one's clock. One that shares no sound with it is placed by another."""
    sounds = [onsets(Path(camera.result.source.path), camera.sound_track) for camera in cameras]
    placed, waiting = {0: cameras[0]}, [0]
    while waiting:
        known = placed[m := waiting.pop(0)]
        for n, camera in enumerate(cameras):
            if n not in placed and (clock := clock_on(sounds[m], sounds[n])):
                start = known.start + clock[0] * (1 + known.drift)
                placed[n] = replace(camera, start=start, drift=known.drift + clock[1])
                waiting.append(n)
    for n, camera in enumerate(cameras):
        if n not in placed:
            raise InputError(
                f"{camera.name} and {cameras[0].name} share no sound to align them by. Give each "
                "input's --offset."
            )
    return [placed[n] for n in range(len(cameras))]


def cut_cameras(cameras: Sequence[Camera], min_shot: float) -> tuple[list[Camera], Timeline]:
    """The cameras with the people whom each shows, and the edit. Earlier ones give the sound."""
    filming = [camera for camera in cameras if camera.result.source.has_picture]
    start, end = _filmed(filming)
    times = start + np.arange(max(to_ticks(end - start), 1)) / TICKS_PER_SECOND
    views = [_Recording(camera, times) for camera in cameras]
    angles = [view for view in views if view.camera.result.source.has_picture]
    # The recording that sees the most speakers knows best who is who.
    guide = max(views, key=lambda view: (view.speakers_seen, view.running.sum()))
    speaking = {view: _speaking(view, views) for view in views}
    shows = {view: view.share_of(guide, speaking[view]) > 0.5 for view in views}

    weight = np.where(guide.is_backchannel, BACKCHANNEL, 1)
    worth = _worth(angles, np.stack([speaking[view] * weight for view in angles], axis=1))
    least = np.full(len(angles), int(np.ceil(min_shot * TICKS_PER_SECOND)) + 1)
    rate, (width, height) = filming[0].footage.rate, filming[0].footage.size
    size, shots = (even(width), even(height)), []
    for first, last, n in best_shots(worth, least, to_ticks(CUT_SECONDS)):
        edges = [start + _whole_frames(tick / TICKS_PER_SECOND, rate) for tick in (first, last)]
        names = guide.names(guide.voices[first:last].any(axis=0) & shows[angles[n]])
        span = _span(angles[n].camera, edges[0], edges[1], on_frames=True)
        shots.append(Shot.whole(span, size, ", ".join(names)))
    timeline = Timeline(
        size, rate, tuple(shots), _sound(cameras, start, shots[-1].end), guide.markers()
    )
    return [replace(view.camera, people=guide.names(shows[view])) for view in views], timeline


def _filmed(cameras: Sequence[Camera]) -> tuple[float, float]:
    """From the first camera's start to the last one's end."""
    start = end = min(camera.start for camera in cameras)
    for camera in sorted(cameras, key=lambda camera: camera.start):
        if camera.start > end:
            raise InputError(
                f"No camera runs just before {camera.name} begins. Check the offsets, or cut each "
                "part by itself."
            )
        end = max(end, camera.end)
    return start, end


def _worth(angles: Sequence["_Recording"], speaking: Array) -> Array:
    """Ticks by cameras. In crosstalk the speakers add up, so a camera that has both wins."""
    crowds = np.array([view.crowd for view in angles])
    worth = anticipated(speaking) * np.take(SHARED_WORTH, crowds - 1, mode="clip")
    worth[:, crowds.argmax()] += WIDE_WORTH * (crowds.max() > 1)
    return np.where(np.stack([view.running for view in angles], axis=1), worth, NOT_RUNNING)


class _Recording:
    """What one recording's analysis says, at each tick of the common clock."""

    def __init__(self, camera: Camera, times: Array) -> None:
        self.camera, result, own = camera, camera.result, camera.own_time(times)
        self.running = (own >= -1e-6) & (
            own + 1 / TICKS_PER_SECOND <= result.source.duration + 0.02
        )
        length = to_ticks(result.source.duration) + 1
        ticks = np.rint(own * TICKS_PER_SECOND).astype(int).clip(0, length - 1)
        speech = Speech(result)
        rows = np.array([speech.of(n, 0, length) for n in range(len(result.people))], bool)
        talks, is_short = rows.reshape(-1, 2, length)[:, :, ticks].transpose(1, 2, 0)
        self.voices = talks & self.running[:, None]
        self.alone = self.voices & (self.voices.sum(axis=1, keepdims=True) == 1)
        self.is_backchannel = (self.alone & is_short).any(axis=1)

        faces = result.faces[result.faces.box[:, 3] - result.faces.box[:, 1] >= MIN_FACE_HEIGHT]
        self.speaking = np.bincount(faces.tick, faces.speaking, length)[ticks] * self.running
        counts = np.bincount(faces.tick)
        self.crowd = int(np.median(counts[counts > 0])) if len(faces) else 1
        self.speakers_seen = len(set(faces.person[faces.speaking > 0.5].tolist()) - {-1})

    def share_of(self, other: "_Recording", speaking: Array) -> Array:
        """For each of another recording's voices, how much of it this camera shows spoken."""
        heard = other.alone & self.running[:, None]
        return np.asarray(speaking.clip(max=1) @ heard / np.maximum(heard.sum(axis=0), 1))

    def names(self, chosen: Array) -> tuple[str, ...]:
        return tuple(self.camera.result.people[n].name for n in np.flatnonzero(chosen))

    def markers(self) -> tuple[Marker, ...]:
        start, pace = self.camera.start, 1 + self.camera.drift
        return tuple(
            Marker(start + turn.start * pace, start + turn.end * pace, turn.person.name)
            for turn in self.camera.result.turns
        )


def _speaking(view: _Recording, views: Sequence[_Recording]) -> Array:
    """How many of the people in a camera speak, at each tick.

    Its own analysis may lose a face or mistake a voice for a while. So for each voice that any
    recording tells apart, what the camera shows is also averaged over all of that voice's speech.
    """
    pooled, count = np.zeros((2, len(view.speaking)))
    for other in views:
        pooled += other.voices @ view.share_of(other, view.speaking)
        count += other.running
    return np.asarray(POOLED_WEIGHT * pooled / count.clip(1) + (1 - POOLED_WEIGHT) * view.speaking)


def _whole_frames(seconds: float, rate: Fraction) -> float:
    return float(round(seconds * rate) / rate)


def _span(camera: Camera, start: float, end: float, on_frames: bool = False) -> Span:
    middle = (start + end) / 2
    own = float(camera.own_time(middle)) - (middle - start)
    own = _whole_frames(own, camera.footage.rate) if on_frames else own
    return Span(camera.footage, start, end, max(own, 0) - start)


def _sound(cameras: Sequence[Camera], start: float, end: float) -> tuple[Span, ...]:
    """The first recording's sound, and where that does not run, the next one's."""
    spans, gaps = [], [(start, end)]
    for camera in (camera for camera in cameras if camera.result.source.has_sound):
        covered = [(max(a, camera.start), min(b, camera.end)) for a, b in gaps]
        spans += [_span(camera, a, b) for a, b in covered if b > a]
        left = [
            part for a, b in gaps for part in ((a, min(b, camera.start)), (max(a, camera.end), b))
        ]
        gaps = [(a, b) for a, b in left if b > a]
    return tuple(sorted(spans, key=lambda span: span.start))
