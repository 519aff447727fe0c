"""Find Resemblyzer's mean embedding, which every voice shares and castline takes off.

    python recipes/voice_mean.py OUT.npy FOLDER... [--skip NAME...]

Each video, or each sub-folder of videos, is one speaker. Short excerpts of each are heard through
made-up rooms, microphones and noise.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from lips_gather import ENDINGS
from scipy.signal import fftconvolve, lfilter

from castline.media.sound import SAMPLE_RATE, load_sound
from castline.models.catalog import RESEMBLYZER
from castline.models.download import fetch
from castline.models.voice_embeddings import Resemblyzer

SECONDS, EXCERPTS = 14, 24


def elsewhere(samples: np.ndarray, rng) -> np.ndarray:
    tail = np.arange(SAMPLE_RATE // 2)
    room = (
        rng.normal(size=len(tail)) * np.exp(-tail / rng.uniform(200, 1200)) * rng.uniform(0, 0.04)
    )
    room[0] = 1
    samples = fftconvolve(samples, room)[: len(samples)]
    samples = lfilter([1, rng.uniform(-0.7, 0.7)], [1, rng.uniform(-0.5, 0.3)], samples)
    noise = lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(samples)))
    return samples + noise / noise.std() * samples.std() * 10 ** -rng.uniform(0.4, 2)


def embeddings_of(videos: list[Path], embedder: Resemblyzer, rng) -> np.ndarray | None:
    chosen = rng.permutation(videos)[:8]
    sound = np.concatenate([load_sound(video, end=SECONDS) for video in chosen])
    if len(sound) < 4 * SAMPLE_RATE:
        return None
    embeddings = []
    for _ in range(EXCERPTS):
        length = int(rng.uniform(0.7, 1.8) * SAMPLE_RATE)
        starts = rng.integers(len(sound) - length, size=2)
        excerpt = max((sound[start : start + length] for start in starts), key=np.std)
        embeddings.append(embedder.encode(elsewhere(excerpt, rng).astype(np.float32)))
    return np.array(embeddings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--skip", nargs="*", default=[], help="files or folders to hold out")
    arguments = parser.parse_args()
    speakers = defaultdict(list)
    for folder in arguments.folders:
        for video in sorted(folder.rglob("*")):
            if video.suffix.lower() in ENDINGS and not set(video.parts) & set(arguments.skip):
                speakers[video if video.parent == folder else video.parent].append(video)
    rng, embedder = np.random.default_rng(0), Resemblyzer(fetch(RESEMBLYZER))
    heard = (embeddings_of(videos, embedder, rng) for videos in speakers.values())
    embeddings = np.array([own for own in heard if own is not None])
    print(f"{len(embeddings)} speakers")
    np.save(arguments.out, embeddings.mean(axis=(0, 1)))


if __name__ == "__main__":
    main()
