"""A microphone array: where its microphones are, and the sound of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.media.container import decode, open_media, sound_stream
from castline.media.sound import SAMPLE_RATE
from castline.tables.delimited import read_table
from castline.tables.headers import METRES

MAX_MICROPHONES, MAX_CHANNELS = 32, 1024
# Across a wider array, a sound no longer reaches every microphone within one frame.
MAX_WIDTH_METRES = 2.0
# Microphones, radius in metres, and the first one's angle; the rest follow counter-clockwise.
CIRCLES = {"respeaker-usb": (4, 0.0323, 45.0), "respeaker-4mic": (4, 0.032, 0.0)}
SHAPE = re.compile(r"(circle|line):(\d{1,2}):(\d*\.?\d+)")


@dataclass(frozen=True, eq=False)
class Layout:
    positions: Array
    """x, y and z in metres, one row a microphone."""
    channels: Array | None = None
    """Each microphone's channel, counted from 0. None takes the channels in order."""
    name: str = "the layout"

    def __post_init__(self) -> None:
        if not 2 <= len(self.positions) <= MAX_MICROPHONES:
            raise InputError(f"{self.name} must list from 2 to {MAX_MICROPHONES} microphones.")
        if not 0 < (width := np.ptp(self.positions[:, :2], axis=0).max()) <= MAX_WIDTH_METRES:
            raise InputError(
                f"{self.name} is {width:g} m wide. Give positions in metres, apart from each "
                f"other and within {MAX_WIDTH_METRES:g} m."
            )

    def pick(self, samples: Array) -> Array:
        """The microphones' columns out of samples by channels."""
        count, wanted = samples.shape[1], len(self.positions)
        if self.channels is not None and self.channels.max() < count:
            return samples[:, self.channels]
        if self.channels is None and count == wanted:
            return samples
        if self.name == "respeaker-usb" and count == 6:
            # The first channel is the processed sound, and the last is the playback.
            return samples[:, 1:5]
        needed = wanted if self.channels is None else self.channels.max() + 1
        raise InputError(
            f"The sound has {count} channel{'s' * (count != 1)}, and {self.name} has {needed}. "
            "Give the array's raw recording, or a layout file with a channel column."
        )


def read_layout(layout: str | Path) -> Layout:
    """A preset, `circle:COUNT:RADIUS`, `line:COUNT:SPACING`, or a table of x, y, z and channel."""
    name = str(layout).lower()
    if name in CIRCLES:
        return Layout(_circle(*CIRCLES[name]), name=name)
    if shape := SHAPE.fullmatch(name):
        count, metres = int(shape[2]), float(shape[3])
        line = np.outer(np.arange(count), [metres, 0, 0])
        return Layout(_circle(count, metres, 0) if shape[1] == "circle" else line, name=name)
    if not Path(layout).is_file():
        raise InputError(
            f"No microphone layout is called {layout}. Give a file, {', '.join(CIRCLES)}, "
            "circle:COUNT:RADIUS or line:COUNT:SPACING."
        )
    table = read_table(layout, {"x": (), "y": (), "z": (), "channel": ("ch",)})
    table.require("x", "y")
    positions = np.zeros((len(table), 3))
    for n, axis in enumerate("xyz"):
        if axis in table:
            positions[:, n] = table.numbers(axis, blanks=False) * (table.unit(axis, METRES) or 1)
    if "channel" not in table:
        return Layout(positions, name=str(layout))
    channels = table.numbers("channel", blanks=False)
    wrong = (channels < 1) | (channels > MAX_CHANNELS) | (channels % 1 != 0)
    table.refuse("channel", wrong, "Count channels from 1.")
    repeated = ~np.isin(np.arange(len(table)), np.unique(channels, return_index=True)[1])
    table.refuse("channel", repeated, "Give each microphone a channel of its own.")
    return Layout(positions, channels.astype(int) - 1, str(layout))


def read_channels(path: str | Path, track: int | None = None) -> Iterator[tuple[float, Array]]:
    """Blocks of 16 kHz samples by channels, each with its time on the player's clock."""
    with open_media(path) as container:
        stream = sound_stream(container, track)
        if stream is None:
            raise InputError(f"{path} has no sound. Give the array's own recording.")
        shape, resampler = None, av.AudioResampler()
        for time, frame in decode(container, stream):
            if shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                resampler = av.AudioResampler("flt", rate=SAMPLE_RATE)
            frame.pts = None
            for part in resampler.resample(frame):
                yield time, part.to_ndarray().reshape(part.samples, -1)
                time += part.samples / SAMPLE_RATE


def _circle(count: int, radius: float, first_degrees: float) -> Array:
    angles = np.radians(first_degrees + np.linspace(0, 360, count, endpoint=False))
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), 0 * angles], axis=1)
