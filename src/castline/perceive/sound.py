"""All that is perceived of the sound, stage after stage."""

from dataclasses import dataclass

import numpy as np

from castline.columns import Array
from castline.evidence import Activity, Segments
from castline.models.choose import Choices
from castline.models.lips import SOUND_CONTEXT_TICKS, LipListener
from castline.models.segmentation import SAMPLES_PER_TICK, Segmenter
from castline.models.voice_embeddings import load_voice_embedder
from castline.perceive.pool import InferencePool
from castline.perceive.speech import Heard, Listener
from castline.perceive.voices import SegmentCutter, no_segments


@dataclass(frozen=True, eq=False)
class AudioEvidence:
    """The sound's evidence for a span. `lips` has the lip network's vector for each tick."""

    activity: Activity
    segments: Segments
    lips: Array


class AudioStages:
    """Takes samples, and gives their evidence on `flush`."""

    def __init__(self, choices: Choices, first_tick: int, pool: InferencePool) -> None:
        segmenter = Segmenter(choices["speech"].path, choices["speech"].device)
        self._listener = Listener(segmenter, first_tick, pool=pool)
        self._cutter = SegmentCutter(
            self._listener, load_voice_embedder(choices["voice embedding"])
        )
        self._lip_listener = LipListener(choices["lip sound"].path, choices["lip sound"].device)
        self.delay_ticks = self._cutter.delay_ticks
        self._activity = [no_activity()]
        self._segments = [no_segments()]
        self._lips: list[Array] = []
        self._tail = np.empty((0, SAMPLES_PER_TICK), np.float32)

    def push(self, samples: Array) -> None:
        for heard in self._listener.push(samples):
            self._take(heard)

    def flush(self) -> AudioEvidence:
        for heard in self._listener.flush():
            self._take(heard)
        segments = Segments.join(self._segments + self._cutter.flush())
        lips = np.concatenate(self._lips) if self._lips else np.empty((0, 0), np.float16)
        return AudioEvidence(Activity.join(self._activity), segments, lips)

    def _take(self, heard: Heard) -> None:
        self._activity.append(Activity(heard.speech, heard.change, heard.samples.std(axis=1)))
        self._segments += self._cutter.push(heard)
        sound = np.concatenate([self._tail, heard.samples])
        lips = self._lip_listener(sound.ravel()).astype(np.float16)
        # The last block's final ticks now have the context that they lacked.
        if redo := min(SOUND_CONTEXT_TICKS, len(self._tail)):
            self._lips[-1][-redo:] = lips[len(self._tail) - redo : len(self._tail)]
        self._lips.append(lips[len(self._tail) :])
        self._tail = heard.samples[-2 * SOUND_CONTEXT_TICKS :]


def no_activity() -> Activity:
    return Activity(*np.empty((3, 0), np.float32))
