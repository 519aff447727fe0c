"""Packing speech into the windows of 30 seconds that Whisper reads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from castline.columns import Array
from castline.media.sound import SAMPLE_RATE

WINDOW_SECONDS = 30
# Sound is read a stretch at a time, so that memory stays flat, and cut at the quietest half
# second of the stretch's last tenth.
STRETCH_SECONDS, QUIET_SECONDS = 450, 0.5


@dataclass(frozen=True, eq=False)
class Clip:
    """Unbroken sound, and the second of the recording at which it starts."""

    start: float
    samples: Array

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE

    def part(self, first: float, last: float) -> "Clip":
        """What lies between two seconds of the recording."""
        a, b = (max(round((time - self.start) * SAMPLE_RATE), 0) for time in (first, last))
        return Clip(self.start + a / SAMPLE_RATE, self.samples[a:b])


@dataclass(frozen=True, eq=False)
class Window:
    """Clips of speech, played one after another without the silence between them."""

    clips: tuple[Clip, ...]

    @property
    def samples(self) -> Array:
        return np.concatenate([clip.samples for clip in self.clips])

    @property
    def seconds(self) -> float:
        return sum(clip.seconds for clip in self.clips)

    @property
    def start(self) -> float:
        return self.clips[0].start

    @property
    def end(self) -> float:
        return self.clips[-1].start + self.clips[-1].seconds

    def in_recording(self, first: float, last: float) -> tuple[float, float]:
        """A word's times in the recording. It stays inside the clip that holds most of it."""
        edges = np.cumsum([0, *(clip.seconds for clip in self.clips)])
        index = int((np.minimum(edges[1:], last) - np.maximum(edges[:-1], first)).argmax())
        clip = self.clips[index]
        start, end = clip.start + np.clip(np.array([first, last]) - edges[index], 0, clip.seconds)
        return float(start), float(end)

    def part(self, first: float, last: float) -> "Window":
        """What lies between two seconds of the recording."""
        parts = (clip.part(first, last) for clip in self.clips)
        return Window(tuple(clip for clip in parts if len(clip.samples)))

    def halves(self) -> tuple["Window", "Window"]:
        """Cut at the quietest moment of the middle half."""
        samples, width = self.samples, round(QUIET_SECONDS / 2 * SAMPLE_RATE)
        quarter = len(samples) // 4
        cut = (quarter + _quietest(samples[quarter:-quarter], width)) / SAMPLE_RATE
        time, _ = self.in_recording(cut, cut)
        return self.part(self.start, time), self.part(time, self.end)


def packed(clips: Iterable[Clip]) -> Iterator[Window]:
    """As few windows as hold the clips, in order."""
    held: list[Clip] = []
    for clip in clips:
        if held and sum(other.seconds for other in held) + clip.seconds > WINDOW_SECONDS:
            yield Window(tuple(held))
            held = []
        held.append(clip)
    if held:
        yield Window(tuple(held))


def stretches(blocks: Iterable[Array], seconds: int = STRETCH_SECONDS) -> Iterator[Clip]:
    """All the samples, in stretches that end in a pause."""
    limit, width = seconds * SAMPLE_RATE, round(QUIET_SECONDS * SAMPLE_RATE)
    held, count, done = [], 0, 0
    for block in blocks:
        held.append(block)
        count += len(block)
        if count >= limit:
            samples, tail = np.concatenate(held), max(limit // 10, width)
            cut = count - tail + _quietest(samples[-tail:], width)
            yield Clip(done / SAMPLE_RATE, samples[:cut])
            held, count, done = [samples[cut:]], count - cut, done + cut
    if count:
        yield Clip(done / SAMPLE_RATE, np.concatenate(held))


def _quietest(samples: Array, width: int) -> int:
    """The middle of the quietest block of `width` samples."""
    blocks = samples[: len(samples) // width * width].reshape(-1, width)
    return int(np.square(blocks).sum(axis=1).argmin()) * width + width // 2
