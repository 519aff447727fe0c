"""castline's lip-sync network. Each half gives a vector a tick; in sync, the two point alike."""

from pathlib import Path

import numpy as np

from castline.columns import Array
from castline.models.runtime import OnnxNetwork
from castline.models.spectra import kaldi_filter_banks
from castline.settings import Device

BANKS = 40
SHARPNESS, STRETCH_TICKS = 28.0, 8
"""As trained: the mean cosine over a stretch, times the sharpness, is a logit over shifts."""
CONTEXT_TICKS, SOUND_CONTEXT_TICKS = 7, 14
"""How far to each side of a tick the picture half and the sound half look."""


def lip_banks(samples: Array) -> Array:
    """What the sound half hears: four frames a tick."""
    return kaldi_filter_banks(samples * np.float32(32768), BANKS)


class LipPictureEncoder:
    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device)

    def __call__(self, mouths: Array) -> tuple[Array, Array]:
        """For consecutive gray mouth crops: their vectors, and the log-odds of speech."""
        vectors, motion = self._network(mouths[None])
        return vectors[0], motion[0]


class LipSoundEncoder:
    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device)

    def __call__(self, samples: Array) -> Array:
        return np.asarray(self._network(lip_banks(samples)[None])[0][0])
