"""A file's sound on the player's clock: every microphone, and their mix."""

import math
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from pathlib import Path

import numpy as np

from castline.columns import Array
from castline.media.container import OnDamage, open_media
from castline.media.mixer import MAX_DRIFT_SECONDS, SAMPLE_RATE, Mixer, read_track
from castline.media.tracks import choose_tracks

__all__ = [
    "MAX_DRIFT_SECONDS",
    "SAMPLE_RATE",
    "Mixer",
    "load_sound",
    "read_microphones",
    "read_sound",
]


def read_microphones(
    path: str | Path,
    start: float = 0.0,
    track: int | None = None,
    on_damage: OnDamage | None = None,
    rate: int = SAMPLE_RATE,
) -> Iterator[Array]:
    """Blocks of samples by columns: the mix, and then each channel of each track that is heard."""
    numbers = choose_tracks(path, track).heard
    with open_media(path) as container:
        edges = np.cumsum([1, *(container.streams.audio[n - 1].channels for n in numbers)])
    tracks = [read_track(path, number, start, on_damage, rate) for number in numbers]
    for blocks in zip_longest(*tracks, fillvalue=np.empty((0, 2), np.float32)):
        joined = np.zeros((max(map(len, blocks)), edges[-1]), np.float32, order="F")
        for block, (first, end) in zip(blocks, pairwise(edges), strict=True):
            joined[: len(block), 0] += block[:, 0]
            joined[: len(block), first:end] = block[:, 1:]
        yield joined


def read_sound(
    path: str | Path,
    start: float = 0.0,
    track: int | None = None,
    on_damage: OnDamage | None = None,
    rate: int = SAMPLE_RATE,
) -> Iterator[Array]:
    """Blocks of the mix from `start` on, with silence in the file's gaps."""
    return (block[:, 0].copy() for block in read_microphones(path, start, track, on_damage, rate))


def load_sound(
    path: str | Path, start: float = 0.0, end: float = math.inf, track: int | None = None
) -> Array:
    """The samples between two times, as one array."""
    blocks, wanted = [np.empty(0, np.float32)], (end - start) * SAMPLE_RATE
    for block in read_sound(path, start, track):
        blocks.append(block if len(block) <= wanted else block[: round(wanted)])
        wanted -= len(block)
        if wanted <= 0:
            break
    return np.concatenate(blocks)
