"""All that is perceived of the sound, stage after stage."""

from dataclasses import dataclass, field, replace

import numpy as np

from castline.columns import Array
from castline.evidence import Activity, Segments
from castline.models.choose import Choices
from castline.models.lips import SOUND_CONTEXT_TICKS, LipSoundEncoder
from castline.models.segmentation import SAMPLES_PER_TICK, Segmenter
from castline.models.voice_embeddings import load_voice_embedder
from castline.perceive.channels import ChannelMeter
from castline.perceive.pool import InferencePool
from castline.perceive.speech import SpeechDetector, SpeechTicks
from castline.perceive.voices import SPEECH_CHANCE, SegmentCutter, no_segments

# The segmentation's recurrent layers take a quarter less time this way, even on a CPU.
WINDOWS_A_BATCH = 4
# A tick is clipped when more than the second share of its samples are over the first of its peak.
NEAR_PEAK, CLIPPED_SAMPLES = 0.75, 0.3


@dataclass(frozen=True, eq=False)
class AudioEvidence:
    """The sound's evidence for a span. `lips` has the lip network's vector for each tick."""

    activity: Activity
    segments: Segments
    lips: Array
    channel_levels: Array = field(default_factory=lambda: np.empty((0, 0), np.float16))
    clipped_ticks: float = 0.0
    """About how many ticks of speech were clipped."""


class AudioStages:
    """Takes samples, and gives their evidence on `flush`."""

    def __init__(
        self, choices: Choices, first_tick: int, pool: InferencePool, has_picture: bool = True
    ) -> None:
        segmenter = Segmenter(choices["speech"].path, choices["speech"].device)
        self._detector = SpeechDetector(segmenter, first_tick, pool=pool, batch=WINDOWS_A_BATCH)
        self._cutter = SegmentCutter(
            self._detector, load_voice_embedder(choices["voice embedding"])
        )
        lips = choices["lip sound"]
        self._lip_encoder = LipSoundEncoder(lips.path, lips.device) if has_picture else None
        self.delay_ticks = self._cutter.delay_ticks
        self._meter, self._first_tick, self._clipped_ticks = ChannelMeter(), first_tick, 0.0
        self._activity = [no_activity()]
        self._segments = [no_segments()]
        self._lips: list[Array] = []
        self._tail = np.empty((0, SAMPLES_PER_TICK), np.float32)

    def push(self, microphones: Array) -> None:
        """Samples by columns: the mix, and then each channel."""
        self._meter.push(microphones[:, 1:])
        for heard in self._detector.push(microphones[:, 0]):
            self._take(heard)

    def flush(self) -> AudioEvidence:
        for heard in self._detector.flush():
            self._take(heard)
        segments = Segments.join(self._segments + self._cutter.flush())
        lips = np.concatenate(self._lips) if self._lips else np.empty((0, 0), np.float16)
        activity, levels = Activity.join(self._activity), self._meter.levels().astype(np.float16)
        return AudioEvidence(activity, segments, lips, levels, self._clipped_ticks)

    def _take(self, heard: SpeechTicks) -> None:
        first = int(heard.tick[0]) - self._first_tick
        moved = self._meter.change(first, first + len(heard))
        heard = replace(heard, change=np.maximum(heard.change, moved))
        spoken = heard.samples[heard.speech > SPEECH_CHANCE]
        self._clipped_ticks += _clipped_share(spoken) * len(spoken)
        self._activity.append(Activity(heard.speech, heard.change, heard.samples.std(axis=1)))
        self._segments += self._cutter.push(heard)
        if self._lip_encoder is None:
            return
        sound = np.concatenate([self._tail, heard.samples])
        lips = self._lip_encoder(sound.ravel()).astype(np.float16)
        # The last block's final ticks now have the context that they lacked.
        if redo := min(SOUND_CONTEXT_TICKS, len(self._tail)):
            self._lips[-1][-redo:] = lips[len(self._tail) - redo : len(self._tail)]
        self._lips.append(lips[len(self._tail) :])
        self._tail = heard.samples[-2 * SOUND_CONTEXT_TICKS :]


def _clipped_share(ticks: Array) -> float:
    """The share of the louder ticks whose waves are cut flat."""
    sizes = np.abs(ticks)
    peaks = sizes.max(axis=1, keepdims=True, initial=0)
    is_flat = (sizes > NEAR_PEAK * peaks).mean(axis=1) > CLIPPED_SAMPLES
    is_loud = peaks[:, 0] > peaks.max(initial=0) / 4
    return float((is_flat & is_loud).sum() / max(is_loud.sum(), 1))


def no_activity() -> Activity:
    return Activity(*np.empty((3, 0), np.float32))
