"""The level of each microphone at each tick, and the moments when the sound moves between them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from castline.columns import Array
from castline.evidence import SILENCE
from castline.media.sound import SAMPLE_RATE
from castline.models.segmentation import SAMPLES_PER_TICK

# Rumble and hiss lie outside this band, in Hz.
SPEECH_BAND = (200, 4000)
# A change compares this many ticks before a moment with as many after it.
CHANGE_TICKS = 8
# A change is one channel falling while another rises, by the first number of dB at least. At the
# second it is certain. Levels further under the loudest channel than that are not compared.
MIN_SWING_DB, FULL_SWING_DB = 6, 20


class ChannelMeter:
    """Takes samples by channels."""

    def __init__(self) -> None:
        self._levels: list[Array] = []
        self._rest: list[Array] = []

    def push(self, channels: Array) -> None:
        if channels.shape[1] < 2:
            return
        samples = np.hstack([*self._rest, channels.T])
        whole = samples.shape[1] // SAMPLES_PER_TICK * SAMPLES_PER_TICK
        self._rest = [samples[:, whole:]]
        ticks = samples[:, :whole].reshape(len(samples), -1, SAMPLES_PER_TICK)
        low, high = (hertz * SAMPLES_PER_TICK // SAMPLE_RATE for hertz in SPEECH_BAND)
        band = np.fft.rfft(ticks * np.hanning(SAMPLES_PER_TICK).astype("f"))[..., low:high]
        power = (band.real**2 + band.imag**2).sum(axis=2).T * 16 / 3 / SAMPLES_PER_TICK**2
        self._levels.append(10 * np.log10(power + SILENCE**2))

    def levels(self) -> Array:
        """Ticks x channels, in dB of full scale. A single channel gives no columns."""
        self._levels = [np.concatenate(self._levels)] if self._levels else []
        return self._levels[0] if self._levels else np.empty((0, 0), np.float32)

    def change(self, first: int, end: int) -> Array:
        """0..1 at each of some ticks so far: how clearly another microphone takes over."""
        if not len(levels := self.levels()):
            return np.zeros(end - first, np.float32)
        nearby = levels.take(np.arange(first - CHANGE_TICKS, end + CHANGE_TICKS), 0, mode="clip")
        means = sliding_window_view(nearby, CHANGE_TICKS, axis=0).mean(axis=2)
        sides = np.stack([means[: end - first], means[CHANGE_TICKS:-1]])
        before, after = np.maximum(sides, sides.max(axis=(0, 2))[:, None] - FULL_SWING_DB)
        swing = np.minimum((after - before).max(axis=1), (before - after).max(axis=1))
        return np.asarray(swing / FULL_SWING_DB * (swing > MIN_SWING_DB), np.float32)
