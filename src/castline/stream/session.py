"""A live run: takes frames and samples as they come, and gives events."""

import math
from dataclasses import replace
from threading import Lock

import av
import numpy as np

from castline.columns import Array
from castline.cores import one_thread
from castline.errors import InputError
from castline.evidence import TICKS_PER_SECOND, Cast, Directions
from castline.media.container import MAX_SIDE_PIXELS
from castline.media.microphones import MAX_MICROPHONES, Layout
from castline.media.pictures import Picture
from castline.media.sound import SAMPLE_RATE, Mixer
from castline.models.choose import Choices
from castline.models.segmentation import SAMPLES_PER_TICK
from castline.perceive.directions import Locator
from castline.perceive.ticks import tick_of
from castline.result import OVERLAYS, Person
from castline.settings import Settings
from castline.stream.announce import Announcer
from castline.stream.audio import STEP_TICKS, AudioStream
from castline.stream.decider import Decider
from castline.stream.event import Event, FaceInView
from castline.stream.labels import LiveOverlays
from castline.stream.pace import Pace
from castline.stream.video import VideoStream

# Sound that is this far behind the picture has stopped. Streams interleave within a second.
MUTE_SECONDS = 1.5
MAX_GAP_SECONDS = 3600


class Session:
    """A live run on frames and samples that you push from one thread, about in order of time."""

    def __init__(
        self,
        choices: Choices,
        cast: Cast,
        settings: Settings,
        fov: float,
        layout: Layout | None,
        realtime: bool,
        origin: float | None = None,
    ) -> None:
        overlays = None if OVERLAYS in settings.without else LiveOverlays(choices, realtime)
        self._video_stream, self._audio_stream = (
            VideoStream(choices, overlays),
            AudioStream(choices),
        )
        self._mixer = Mixer()
        self._decider, self._announcer = Decider(choices, cast, settings, fov), Announcer()
        self._locator = layout and Locator(layout)
        self._channels = av.AudioResampler("flt", rate=SAMPLE_RATE)
        self.pace = Pace(realtime)
        self._origin = origin
        self._clock = self._heard_to = self._stepped_at = self._next_sample = 0.0
        self._has_sound = False
        self._deciding = Lock()

    @property
    def faces(self) -> list[FaceInView]:
        """The faces in view as of the latest step, from left to right. Any thread may ask."""
        with self._deciding:
            return self._decider.faces()

    def name(self, who: Person | FaceInView | str, name: str) -> None:
        """Call someone by a name from now on. Any thread may do so.

        Args:
            who: An event's person, their label such as "Speaker 2", or one of `faces`.
            name: Their name. If someone has it already, the two become one person.
        """
        with self._deciding:
            self._decider.name(who, name)

    @property
    def dropped_seconds(self) -> float:
        """How much of the picture was passed over to keep up."""
        return self._video_stream.dropped_ticks / TICKS_PER_SECOND

    def push_frame(self, rgb: Array, time: float) -> list[Event]:
        """Take height x width x 3 bytes of RGB, shown at `time` seconds on any steady clock."""
        if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or not rgb.size:
            raise InputError(f"A frame is {rgb.dtype} {rgb.shape}. Give uint8, height x width x 3.")
        return self.push_picture(Picture.from_rgb(self._own(time), rgb.copy()))

    def push_samples(self, samples: Array, rate: int, time: float | None = None) -> list[Event]:
        """Take floats or 16-bit samples, by channels if several, from `time` or following on."""
        is_pcm = samples.dtype == np.int16
        table = samples[:, None] if samples.ndim == 1 else samples
        if table.ndim != 2 or not 1 <= table.shape[1] <= MAX_MICROPHONES or rate < 4000:
            raise InputError(
                f"The samples have the shape {samples.shape} at {rate} Hz. "
                "Give samples by channels, and their rate in hertz."
            )
        if not is_pcm and samples.dtype.kind != "f":
            raise InputError(f"The samples are {samples.dtype}. Give floats or int16.")
        if time is None:
            start = self._next_sample if self._has_sound else self._clock
        else:
            start = self._own(time)
        if not len(table):
            return []
        floats = np.array(table, np.float32, order="C").reshape(1, -1) / (32768 if is_pcm else 1)
        frame = av.AudioFrame.from_ndarray(floats, format="flt", layout=f"{table.shape[1]}c")
        frame.sample_rate = int(rate)
        return self.push_sound(start, frame)

    def push_direction(self, degrees: float, time: float, confidence: float = 1.0) -> None:
        """Take a reading from an array that finds the sound's direction itself."""
        if not math.isfinite(degrees + confidence):
            raise InputError(
                f"A direction is {degrees}, with confidence {confidence}. Give numbers."
            )
        self._locate(Directions(*np.array([[self._own(time)], [degrees], [confidence]])))

    def finish(self) -> list[Event]:
        """End the last turn."""
        end = min(self._decider.spoken_to / TICKS_PER_SECOND, self._clock)
        return self._tell(Event(self._clock, end, None, 1.0))

    def push_picture(self, picture: Picture) -> list[Event]:
        if max(picture.width, picture.height) > MAX_SIDE_PIXELS:
            raise InputError(f"A frame is over {MAX_SIDE_PIXELS} pixels a side. Scale it down.")
        memory = self._decider.memory
        if (memory.source.width, memory.source.height) != (picture.width, picture.height):
            memory.source = replace(memory.source, width=picture.width, height=picture.height)
        self._video_stream.push(picture)
        self.advance(picture.time)
        # Sound sets the beat while there is any, but a late sound must not cost frames.
        ticks = STEP_TICKS if self._is_mute else 2 * STEP_TICKS
        return self._step() if tick_of(self._clock - self._stepped_at) >= ticks else []

    def push_sound(self, time: float, frame: av.AudioFrame) -> list[Event]:
        self._has_sound, self._next_sample = True, time + frame.samples / frame.sample_rate
        if self._locator:
            frame.pts = None
            with one_thread():
                for part in self._channels.resample(frame):
                    channels = part.to_ndarray().reshape(part.samples, -1)
                    self._locate(self._locator.push(channels, time))
        # All of a block had to exist before any of it could be pushed.
        self.advance(self._next_sample)
        events = []
        for block in self._mixer.push(time, frame):
            for first in range(0, len(block), SAMPLES_PER_TICK):
                self._audio_stream.push(samples := block[first : first + SAMPLES_PER_TICK])
                self._heard_to += len(samples) / SAMPLE_RATE
                is_recent = self._heard_to > time
                if is_recent and self._audio_stream.is_due:
                    events += self._step()
        return events

    @property
    def _is_mute(self) -> bool:
        return self._clock - self._heard_to > MUTE_SECONDS

    def _own(self, time: float) -> float:
        """Seconds since the first time that was pushed."""
        if self._origin is None and math.isfinite(time):
            self._origin = time - self._clock
        own = time - (self._origin or 0)
        if not abs(own - self._clock) < MAX_GAP_SECONDS:
            raise InputError(f"The time {time} is far from the last. Give seconds on one clock.")
        return own

    def advance(self, time: float) -> None:
        """Let the source's clock run on to `time`."""
        self.pace.advance(max(time - self._clock, 0))
        self._clock = max(time, self._clock)

    def _locate(self, found: Directions) -> None:
        memory = self._decider.memory
        memory.directions = Directions.join([memory.directions, found])

    def _step(self) -> list[Event]:
        if not self.pace.may_step:
            return []
        spoken_to, self._stepped_at = self._decider.spoken_to, self._clock
        with self.pace.timing(), one_thread():
            sight, sound = self._video_stream.look(), self._audio_stream.listen()
            mute = self._is_mute and sound is None
            with self._deciding:
                state = self._decider.step(tick_of(self._clock), sight, sound, mute)
        if state is None:
            return []
        after_pause = state.person is not None and tick_of(state.start) > spoken_to
        return self._tell(state, after_pause)

    def _tell(self, state: Event, after_pause: bool = False) -> list[Event]:
        origin = self._origin or 0
        time = origin + self._clock + self.pace.behind
        return self._announcer.tell(
            replace(state, time=time, start=origin + state.start), after_pause
        )
