"""Voice embeddings, from CAM++ or from Resemblyzer's encoder."""

from pathlib import Path

import numpy as np

from castline.columns import Array, unit
from castline.models.catalog import RESEMBLYZER
from castline.models.choose import Choice
from castline.models.resemblyzer_graph import resemblyzer_graph
from castline.models.runtime import OnnxNetwork, mended
from castline.models.spectra import kaldi_filter_banks, slaney_mel_power
from castline.settings import Device


class CamPlus:
    # Its pooling is unreliable on less, so shorter sound is repeated.
    MIN_FRAMES = 60

    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device, mended)

    def __call__(self, samples: Array) -> Array:
        banks = kaldi_filter_banks(_at_level(samples, 0.1), 80)
        banks = np.resize(banks, (max(len(banks), self.MIN_FRAMES), 80))
        vector = self._network((banks - banks.mean(axis=0))[None])[0][0]
        # Some exports end in a rectifier, which gives every voice the same positive level.
        return unit(vector - vector.mean())


class Resemblyzer:
    # The length and the level (-30 dBFS) that it was trained on.
    FRAMES, LEVEL = 160, 0.0316

    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device, resemblyzer_graph)
        self._mean = np.load(Path(__file__).with_name("weights") / "voice_mean.npy")

    def __call__(self, samples: Array) -> Array:
        return unit(self.encode(samples) - self._mean)

    def encode(self, samples: Array) -> Array:
        """The encoder's own output, in which all voices are much alike."""
        mel = slaney_mel_power(_at_level(samples, self.LEVEL), 40)
        mel = np.resize(mel, (max(len(mel), self.FRAMES), 40))
        starts = np.linspace(0, len(mel) - self.FRAMES, -(-len(mel) // self.FRAMES)).astype(int)
        windows = np.stack([mel[start : start + self.FRAMES] for start in starts])
        return unit(unit(self._network(windows)[0]).mean(axis=0))


def _at_level(samples: Array, level: float) -> Array:
    return samples * np.float32(level / max(float(np.sqrt(np.mean(samples**2))), 1e-6))


VoiceEmbedder = CamPlus | Resemblyzer


def load_voice_embedder(choice: Choice) -> VoiceEmbedder:
    return (Resemblyzer if choice.model == RESEMBLYZER else CamPlus)(choice.path, choice.device)
