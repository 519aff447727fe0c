"""What perception saw and heard. It holds no names, so it serves any cast.

Time is counted in ticks, 25 to a second of the player's clock, whatever the file's frame rate.
NaN means that a cue is absent.
"""

from dataclasses import dataclass, field

import numpy as np

from castline.columns import Array, Columns

TICKS_PER_SECOND = 25
SILENCE = 1e-4
"""The level, -80 dB, under which sound is none."""
NOBODY = ""
"""The name, in a hint, of sound or a face that is no person's."""


@dataclass(frozen=True)
class Source:
    """The file that was analysed."""

    path: str
    fingerprint: str
    duration: float
    """Seconds; 0 where the file does not say."""
    width: int
    """Pixels as displayed; 0 with no picture."""
    height: int
    frame_rate: float
    has_sound: bool

    @property
    def has_picture(self) -> bool:
        return self.width > 0


@dataclass(frozen=True, eq=False)
class Observations(Columns):
    """One row for each face at each tick, in order of track and then of tick."""

    tick: Array
    track: Array
    box: Array
    """x1, y1, x2, y2 as fractions of the picture."""
    pose: Array
    """Yaw (to the picture's right), pitch (up) and roll (clockwise) in degrees."""
    motion: Array
    """Log-odds that the mouth moves as in speech, from the picture alone."""
    sync: Array
    """Log-likelihood ratio of the lips being in sync with the sound."""

    def summed(self, values: Array, ticks: int) -> Array:
        """A moving sum of the rows' values that never reaches into another track."""
        rows = np.arange(len(self))
        counts = np.bincount(self.track)
        ends = np.cumsum(counts)
        first = np.maximum(rows - ticks // 2, (ends - counts)[self.track])
        last = np.minimum(rows + (ticks + 1) // 2, ends[self.track])
        running = np.zeros((len(self) + 1, *values.shape[1:]))
        np.cumsum(values, axis=0, dtype=float, out=running[1:])
        return np.asarray(running[last] - running[first], np.float32)

    def smoothed(self, values: Array, ticks: int) -> Array:
        """A moving mean of the rows' values along each track."""
        return np.asarray((self.summed(values, ticks).T / self.summed(np.ones(len(self)), ticks)).T)


@dataclass(frozen=True, eq=False)
class Tracks(Columns):
    """One row a track: one face, followed without a break inside one shot."""

    embedding: Array
    weight: Array
    """How many clear, frontal views the embedding is worth."""
    look: Array
    """Hair, clothes and surroundings, which match when a camera returns to a person."""


@dataclass(frozen=True, eq=False)
class Segments(Columns):
    """Speech in order of time, cut so short that the speakers do not change inside a segment."""

    start: Array
    end: Array
    voices: Array
    """1, or 2 in an overlap."""
    embedding: Array
    weight: Array
    """Seconds of a single voice behind the embedding."""
    same: Array
    """The segmentation's chance that each of the last few segments has the same speaker."""


@dataclass(frozen=True, eq=False)
class Activity(Columns):
    """One row for each tick of sound."""

    speech: Array
    """Chance that anyone speaks."""
    change: Array
    """Chance, by the segmentation, that the speaker changes here."""
    level: Array
    """The samples' root mean square; full scale is 1."""


Box = tuple[float, float, float, float]
"""x1, y1, x2, y2 as fractions of the picture."""


@dataclass(frozen=True)
class ScreenText:
    """One line of text that stayed in one place, between two times in seconds."""

    start: float
    end: float
    text: str
    """Empty where it held the name of someone who has been forgotten."""
    box: Box
    confidence: float = 1.0


@dataclass(frozen=True)
class Highlight:
    """The coloured border that a call draws around the speaker's tile."""

    start: float
    end: float
    box: Box


@dataclass(frozen=True)
class Overlays:
    """What is written or drawn over the picture, in order of start."""

    text: tuple[ScreenText, ...] = ()
    highlights: tuple[Highlight, ...] = ()


@dataclass(frozen=True, eq=False)
class Directions(Columns):
    """Where the sound came from, as a microphone array found it."""

    time: Array
    """Seconds."""
    degrees: Array
    confidence: Array

    @classmethod
    def none(cls) -> "Directions":
        return cls(np.empty(0), np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False)
class Hints(Columns):
    """Names that an outside source, such as subtitles or a cast model, gives to speech or faces."""

    cue: Array
    """The source's name, as a turn's cues show it."""
    name: Array
    start: Array
    """Seconds."""
    end: Array
    track: Array
    """The track that has this name; -1 where the hint is about whoever speaks in the span."""
    weight: Array
    """Log-likelihood ratio of the name being right. Infinity settles it; the last such wins."""

    @classmethod
    def none(cls) -> "Hints":
        text, number = np.empty(0, str), np.empty(0)
        return cls(text, text, number, number, np.empty(0, int), number)


@dataclass(frozen=True, eq=False)
class Evidence:
    source: Source
    models: dict[str, str]
    """The model that had each role."""
    frame_times: Array
    """Seconds at which each of the file's frames is shown."""
    cuts: Array
    """The first tick of each shot after the first."""
    observations: Observations
    tracks: Tracks
    activity: Activity
    segments: Segments
    sound_offset: float
    """Seconds by which the sound comes after the picture."""
    face_scatter: Array = field(default_factory=lambda: np.empty((0, 0)))
    """The sum of outer products of face embeddings about their own track's mean."""
    channel_levels: Array = field(default_factory=lambda: np.empty((0, 0), np.float16))
    """Ticks x channels of every track heard, in dB of full scale. Empty for a single channel."""
    notes: tuple[str, ...] = ()
    """What was wrong with the file."""
    overlays: Overlays = Overlays()
    weights: dict[str, str] = field(default_factory=dict)
    """The hash of the model that had each role."""
    directions: Directions = field(default_factory=Directions.none)

    @property
    def offset_ticks(self) -> int:
        """The sound's offset, to the nearest tick."""
        return round(self.sound_offset * TICKS_PER_SECOND)

    @property
    def is_mute(self) -> bool:
        """Whether there is no sound track, or one that is silent throughout."""
        return bool(self.activity.level.max(initial=0) < SILENCE)


@dataclass(frozen=True, eq=False)
class Samples(Columns):
    """Embeddings of one kind from a cast's files."""

    name: Array
    embedding: Array
    weight: Array

    @classmethod
    def none(cls) -> "Samples":
        return cls(np.empty(0, str), np.empty((0, 0), np.float32), np.empty(0))


@dataclass(frozen=True, eq=False)
class Cast:
    """What is known of the people's names: their samples, and hints."""

    faces: Samples = Samples.none()  # noqa: RUF009
    voices: Samples = Samples.none()  # noqa: RUF009
    hints: Hints = Hints.none()  # noqa: RUF009

    @property
    def names(self) -> set[str]:
        return {*self.faces.name.tolist(), *self.voices.name.tolist(), *self.hints.name.tolist()}
