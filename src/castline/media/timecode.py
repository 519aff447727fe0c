"""A file's own timecode, on which editors and broadcasters count its frames."""

import logging
import math
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from castline.errors import InputError

log = logging.getLogger("castline")

NTSC = Fraction(1000, 1001)
RATES = (
    *map(Fraction, (24, 25, 30, 48, 50, 60, 100, 120, 240)),
    *(whole * NTSC for whole in (24, 30, 48, 60, 120, 240)),
)
# Sound alone, and a rate that no timecode has, such as 12.5, are counted on the clock at this one.
CLOCK_RATE = Fraction(25)
# A phone's variable rate is the standard one that it is this close to.
RATE_TOLERANCE = 0.005

_TAG = re.compile(r"(\d{1,2})[:;.](\d\d)[:;.](\d\d)([:;.,])(\d{1,3})")


@dataclass(frozen=True)
class Timecode:
    """How a file's frames are numbered and labelled."""

    rate: Fraction
    """Frames a second."""
    first: int = 0
    """The first frame's number."""
    drop: bool = False
    """Whether labels are skipped each minute, so that they keep up with the clock."""

    @classmethod
    def starting(cls, parts: tuple[int, int, int, int], rate: Fraction, drop: bool) -> "Timecode":
        """From the first frame's hours, minutes, seconds and frames."""
        hours, minutes, seconds, frames = parts
        minutes += 60 * hours
        skipped = cls(rate, 0, drop)._skipped * (minutes - minutes // 10)
        return cls(rate, max((60 * minutes + seconds) * round(rate) + frames - skipped, 0), drop)

    @property
    def start(self) -> Fraction:
        """The first frame's time in seconds."""
        return self.first / self.rate

    def frame(self, seconds: float) -> int:
        """The number of the frame that is shown at a time in the file."""
        return self.first + math.floor(seconds * self.rate + 1e-6)

    def parts(self, frame: int) -> tuple[int, int, int, int]:
        """A frame's hours, minutes, seconds and frames. The hours start again after a day."""
        whole, skipped = round(self.rate), self._skipped
        tens, within = divmod(frame, 600 * whole - 9 * skipped)
        frame += skipped * (9 * tens + max(within - skipped, 0) // (60 * whole - skipped))
        seconds, frames = divmod(frame, whole)
        return seconds // 3600 % 24, seconds // 60 % 60, seconds % 60, frames

    def label(self, frame: int) -> str:
        """Such as 01:00:00:12, with a semicolon before the frames if it is drop-frame."""
        hours, minutes, seconds, frames = self.parts(frame)
        return f"{hours:02}:{minutes:02}:{seconds:02}{';' if self.drop else ':'}{frames:02}"

    def at_rate(self, rate: Fraction, drop: bool) -> "Timecode":
        """The timecode that starts at the same label, for a format with a rate of its own."""
        hours, minutes, seconds, frames = self.parts(self.first)
        frames = frames * round(rate) // round(self.rate)
        return self.starting((hours, minutes, seconds, frames), rate, drop)

    @property
    def _skipped(self) -> int:
        """How many labels are left out of each minute but every tenth."""
        return round(self.rate) // 15 if self.drop else 0


def exact_rate(frame_rate: float) -> Fraction:
    """The standard rate that a measured one stands for."""
    nearest = min(RATES, key=lambda rate: abs(rate - frame_rate))
    return nearest if abs(frame_rate / nearest - 1) < RATE_TOLERANCE else CLOCK_RATE


def source_timecode(path: str | Path, frame_rate: float) -> Timecode:
    """The timecode that a camera, an editor or a sound recorder gave a file; else from zero."""
    from castline.media.container import open_media

    rate = exact_rate(frame_rate)
    try:
        with open_media(path) as container:
            rows = [*(stream.metadata for stream in container.streams), container.metadata]
            sample_rate = next((stream.rate for stream in container.streams.audio), 0)
    except InputError:
        log.warning("%s is not there to give its timecode, so times count from zero.", path)
        return Timecode(rate)
    tags = {key.lower(): value.strip() for row in rows for key, value in row.items()}
    if found := _TAG.fullmatch(tags.get("timecode", "")):
        hours, minutes, seconds, frames = map(int, found.group(1, 2, 3, 5))
        drop = found[4] != ":" and round(rate) % 30 == 0
        return Timecode.starting(
            (hours, minutes, seconds, min(frames, round(rate) - 1)), rate, drop
        )
    if "timecode" in tags:
        log.warning("%r is no timecode, so times count from zero.", tags["timecode"])
    # A broadcast WAV counts samples since midnight.
    if tags.get("time_reference", "").isdecimal() and sample_rate:
        return Timecode(rate, round(Fraction(int(tags["time_reference"]), sample_rate) * rate))
    return Timecode(rate)
