"""Decoded sound of any layout and rate, as unbroken samples that keep to their timestamps."""

import math
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from castline.columns import Array
from castline.media.container import OnDamage, decode, open_media

SAMPLE_RATE = 16000
# Timestamps jitter by less than this; a larger jump is a real gap or repeat.
MAX_DRIFT_SECONDS = 0.05
# A decoder's first frames after a seek lack what came before them.
WARM_UP_SECONDS = 1.0
# A gap this long is reported.
LOST_SECONDS = 0.5
# Channels are in opposite phase when their sum has under this share of their difference's power.
CANCELLED_POWER, PHASE_MEMORY_SECONDS = 0.1, 0.4
# Surround sound has its dialogue in the centre, so the other channels count for less. None is
# dropped, because a recorder's fourth microphone is labelled as a subwoofer.
OFF_CENTRE_GAIN = 0.7


class Mixer:
    """Follows one sound track from `start` on.

    `block` is how many samples it gathers before it gives any; None gives each frame's at once.
    """

    def __init__(
        self,
        start: float = 0.0,
        on_damage: OnDamage | None = None,
        rate: int = SAMPLE_RATE,
        block: int | None = None,
    ) -> None:
        self._on_damage, self._rate, self._block = on_damage, rate, block
        self._position, self._to_skip, self._started = round(start * rate), 0, False
        self._shape: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None
        self._expected = math.inf
        self._gains, self._pair_power = np.ones(1, np.float32), np.zeros(2)

    def push(self, time: float, frame: av.AudioFrame) -> Iterator[Array]:
        """Blocks of the mix of the frame's channels."""
        return (columns[:, 0] for columns in self.push_channels(time, frame))

    def push_channels(self, time: float, frame: av.AudioFrame) -> Iterator[Array]:
        """Blocks of samples by columns: the mix, and then each channel."""
        shape = (frame.format.name, frame.layout.name, frame.sample_rate)
        if shape != self._shape or abs(time - self._expected) > MAX_DRIFT_SECONDS:
            yield from self.flush()
            self._shape, self._expected, self._gains = shape, time, _gains(frame.layout)
            self._resampler = av.AudioResampler("flt", rate=self._rate, frame_size=self._block)
            yield from self._jump_to(time)
        self._expected += frame.samples / frame.sample_rate
        frame.pts = None
        yield from self._resampled(frame)

    def flush(self) -> Iterator[Array]:
        yield from self._resampled(None)
        self._shape = self._resampler = None

    def _jump_to(self, time: float) -> Iterator[Array]:
        gap = round(time * self._rate) - self._position
        if self._started and self._on_damage and gap > LOST_SECONDS * self._rate:
            lost_from = time - gap / self._rate
            for second in (lost_from, *range(math.ceil(lost_from), int(time)), time):
                self._on_damage(second)
        for done in range(0, gap, self._rate):
            yield np.zeros((min(self._rate, gap - done), 1 + len(self._gains)), np.float32)
        self._position += max(gap, 0)
        self._to_skip = max(-gap, 0)

    def _resampled(self, frame: av.AudioFrame | None) -> Iterator[Array]:
        for part in self._resampler.resample(frame) if self._resampler else ():
            channels = part.to_ndarray().reshape(part.samples, -1)[self._to_skip :]
            self._to_skip = max(self._to_skip - part.samples, 0)
            if len(channels):
                self._position, self._started = self._position + len(channels), True
                yield self._with_mix(channels)

    def _with_mix(self, channels: Array) -> Array:
        if not math.isfinite(channels.sum()):
            channels = np.nan_to_num(channels, posinf=0, neginf=0)
        gains = self._gains.copy()
        if len(gains) > 1:
            mid, side = channels[:, 0] + channels[:, 1], channels[:, 0] - channels[:, 1]
            self._pair_power *= math.exp(-len(channels) / self._rate / PHASE_MEMORY_SECONDS)
            self._pair_power += [mid @ mid, side @ side]
            if self._pair_power[0] < CANCELLED_POWER * self._pair_power[1]:
                gains[1] *= -1
        # Each column is contiguous, since each is read alone.
        return np.vstack([channels @ gains, channels.T]).T


def _gains(layout: av.AudioLayout) -> Array:
    count = layout.nb_channels
    if count <= 2:
        return np.full(count, 1 / count, np.float32)
    centre = [channel.name == "FC" for channel in layout.channels]
    return np.where(centre, 0.5, 0.5 * OFF_CENTRE_GAIN).astype(np.float32)


def read_track(
    path: str | Path,
    number: int,
    start: float = 0.0,
    on_damage: OnDamage | None = None,
    rate: int = SAMPLE_RATE,
) -> Iterator[Array]:
    """A track, counted from 1, in blocks of a second: its mix, and then each channel."""
    with open_media(path) as container:
        stream, mixer = container.streams.audio[number - 1], Mixer(start, on_damage, rate, rate)

        def blocks() -> Iterator[Array]:
            for time, frame in decode(
                container, stream, max(start - WARM_UP_SECONDS, 0), on_damage
            ):
                yield from mixer.push_channels(time, frame)
            yield from mixer.flush()

        yield from _regular(blocks(), rate, 1 + stream.channels)


def _regular(blocks: Iterator[Array], length: int, columns: int) -> Iterator[Array]:
    """Blocks of one shape, though a broadcast may change its layout. The last may be shorter."""
    whole, filled = np.zeros((length, columns), np.float32, order="F"), 0
    for block in blocks:
        while len(block):
            part, block = block[: length - filled, :columns], block[length - filled :]
            whole[filled : filled + len(part), : part.shape[1]] = part
            filled += len(part)
            if filled == length:
                yield whole
                whole, filled = np.zeros_like(whole), 0
    if filled:
        yield whole[:filled]
