"""The sound's stages: settled segments for the memory, and a draft of what is being said now."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from castline.columns import Array, runs
from castline.evidence import TICKS_PER_SECOND, Activity, Segments
from castline.models.choose import Choices
from castline.models.lips import SOUND_CONTEXT_TICKS, LipSoundEncoder
from castline.models.segmentation import SAMPLES_PER_TICK, Segmenter
from castline.models.voice_embeddings import load_voice_embedder
from castline.perceive.speech import SpeechDetector, SpeechTicks
from castline.perceive.voices import CHANGE_CHANCE, SPEECH_CHANCE, SegmentCutter
from castline.scoring.profiles import Profiles

STEP_TICKS = 4
# Halfway between steps, speech that goes on gets an embedding of only this many ticks. It shows a
# new voice sooner, and costs less than a step.
HALF_STEP_TICKS, SHORT_TICKS = STEP_TICKS // 2, 5
# The window's length sets the cost of a step. Ticks are a draft until they are this old.
WINDOW_TICKS, DRAFT_TICKS = 100, 32
# A pause this long may hide a change of speaker; a shorter stretch than this has no embedding.
PAUSE_TICKS, MIN_TICKS = 4, 3
# The segmentation misses most changes with no pause until too late, so an embedding must be short
# to catch them.
MAX_TICKS = 10
# A stretch is compared by the segmentation with the speech in this many ticks before it.
BEFORE_TICKS = 50


@dataclass(frozen=True, eq=False)
class Stretch:
    """The last moments of speech, since any pause or change of speaker."""

    start: int
    end: int
    embedding: Array
    weight: float
    """Seconds of voice behind the embedding."""
    same: float
    """The segmentation's chance that its speaker also spoke just before; NaN if nobody did."""
    is_half_step: bool = False
    """Whether it is a short one, which the segmentation has not heard."""

    @property
    def profile(self) -> Profiles:
        weight = np.array([self.weight], np.float32)
        return Profiles(weight * self.embedding[None], weight, np.zeros((1, 0)), np.zeros(1))


@dataclass(frozen=True, eq=False)
class Sound:
    """The ticks up to `end`. They replace what an earlier sound said of those ticks."""

    end: int
    activity: Activity
    lips: Array
    segments: list[Segments]
    stretch: Stretch | None


class AudioStream:
    def __init__(self, choices: Choices) -> None:
        segmenter = Segmenter(choices["speech"].path, choices["speech"].device)
        self._detector = SpeechDetector(segmenter, 0, WINDOW_TICKS, STEP_TICKS, DRAFT_TICKS)
        self._embedder = load_voice_embedder(choices["voice embedding"])
        self._cutter = SegmentCutter(self._detector, self._embedder)
        self._lip_encoder = LipSoundEncoder(choices["lip sound"].path, choices["lip sound"].device)
        self._waiting: list[Array] = []
        self._samples = self._heard_to = 0
        self._tail = np.zeros((SHORT_TICKS + 1) * SAMPLES_PER_TICK, np.float32)
        self._goes_on = False

    @property
    def is_due(self) -> bool:
        return self.waiting_ticks >= (HALF_STEP_TICKS if self._goes_on else STEP_TICKS)

    @property
    def waiting_ticks(self) -> int:
        return self._samples // SAMPLES_PER_TICK - self._heard_to

    def push(self, samples: Array) -> None:
        self._waiting.append(samples)
        self._samples += len(samples)
        self._tail = np.concatenate([self._tail, samples])[-len(self._tail) :]

    def listen(self) -> Sound | None:
        """None until half a step's worth of sound has come."""
        if self.waiting_ticks < STEP_TICKS:
            return self._half_step() if self.is_due else None
        self._heard_to += self.waiting_ticks
        settled, draft = self._detector.catch_up(np.concatenate(self._waiting))
        self._waiting = []
        segments = [segment for heard in settled for segment in self._cutter.push(heard)]
        heard = SpeechTicks.join([*settled, draft])[-WINDOW_TICKS:]
        lips = self._lip_encoder(heard.samples.ravel())
        lips = lips[SOUND_CONTEXT_TICKS if heard.tick[0] else 0 :]
        activity = Activity(heard.speech, heard.change, heard.samples.std(axis=1))
        stretch = self._stretch(draft)
        self._goes_on = stretch is not None and stretch.end == self._heard_to
        return Sound(self._heard_to, activity, lips, segments, stretch)

    def _half_step(self) -> Sound:
        count, end, self._goes_on = self.waiting_ticks, self._heard_to + self.waiting_ticks, False
        whole = self._tail[: len(self._tail) - self._samples % SAMPLES_PER_TICK]
        ticks = whole[-SHORT_TICKS * SAMPLES_PER_TICK :].reshape(SHORT_TICKS, -1)
        embedding, seconds = self._embedder(ticks.ravel()), SHORT_TICKS / TICKS_PER_SECOND
        stretch = Stretch(end - SHORT_TICKS, end, embedding, seconds, 1.0, is_half_step=True)
        activity = Activity(np.ones(count), np.zeros(count), ticks[-count:].std(axis=1))
        return Sound(end, activity, np.empty((0, 1)), [], stretch)

    def _stretch(self, draft: SpeechTicks) -> Stretch | None:
        spans = runs(draft.speech > SPEECH_CHANCE)
        if not len(spans) or spans[-1, 1] <= len(draft) - STEP_TICKS:
            return None
        end = int(spans[-1, 1])
        starts = spans[np.r_[True, spans[1:, 0] - spans[:-1, 1] >= PAUSE_TICKS], 0]
        change = draft.change[:end]
        changes = np.flatnonzero(
            (change > CHANGE_CHANCE) & (change == maximum_filter1d(change, 2 * PAUSE_TICKS + 1))
        )
        start = int(max([starts[-1], *changes[changes <= end - MIN_TICKS]]))
        if end - start < MIN_TICKS:
            return None
        own = draft[max(start, end - MAX_TICKS) : end]
        span = (int(own.tick[0]), int(own.tick[-1]) + 1)
        same = 1.0
        if end - start <= MAX_TICKS:
            same = self._detector.same_speaker((span[0] - BEFORE_TICKS, span[0]), span)
        seconds = float(own.speech.sum()) / TICKS_PER_SECOND
        return Stretch(*span, self._embedder(own.samples.ravel()), seconds, same)
