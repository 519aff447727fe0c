"""Sound that a program holds in memory, saved as a file so that it is analysed like any other."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.store.atomic import replacing
from castline.store.folder import Folder

MAX_CHANNELS, SAMPLE_RATES = 64, range(4000, 384_001)
FILE = "sound-array.wav"

Sound = Array | Mapping[str, Any]
"""Samples, with or without channels; or pyannote's mapping of `waveform` and `sample_rate`."""


def save_sound(sound: Sound, sample_rate: int | None, folder: Folder) -> Path:
    """The file that holds the sound, inside the folder of its analysis."""
    from scipy.io import wavfile

    samples, rate = _checked(sound, sample_rate)
    folder.claim()
    with replacing(folder.path / FILE) as scratch:
        wavfile.write(scratch, rate, samples)
    return folder.path / FILE


def _checked(sound: Any, sample_rate: Any) -> tuple[Array, int]:
    """Samples by channels, from -1 to 1, and their rate."""
    if isinstance(sound, Mapping):
        sound, sample_rate = sound.get("waveform"), sound.get("sample_rate", sample_rate)
    samples = np.asarray(sound)
    if samples.dtype.kind not in "fi" or samples.ndim not in (1, 2) or not samples.size:
        raise InputError("That is neither a path nor sound. Give an array of samples.")
    if sample_rate not in SAMPLE_RATES:
        raise InputError(
            "An array of sound needs its rate in hertz. Give sample_rate, such as 16000."
        )
    samples = np.atleast_2d(samples)
    samples = samples.T if len(samples) < samples.shape[1] else samples
    if samples.shape[1] > MAX_CHANNELS or not np.isfinite(samples).all():
        raise InputError(f"Give sound as finite numbers, in at most {MAX_CHANNELS} channels.")
    # Whole numbers, and floats that were cast from them, are on a scale of 16 bits or of 32.
    peak = max(float(samples.max()), -float(samples.min()))
    scale = 1 if samples.dtype.kind == "f" and peak < 16 else 2**15 if peak <= 2**15 else 2**31
    return np.asarray(samples / scale, np.float32), int(sample_rate)
