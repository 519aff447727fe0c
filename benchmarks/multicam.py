"""Compose three cameras of one conversation from clips of talking heads, and score their cut.

    python benchmarks/multicam.py HEADS OUT PERSON PERSON [PERSON] [--seed N] [--models DIR]

Three people get a camera each. Two get a camera each and a wide one. The cameras start seconds
apart, and each hears its own person best, under its own echo and noise. Listeners go on talking
without sound, so only lip sync shows who speaks. A long turn lasts 3 s or more, and is scored
where nobody talks over it.
"""

import argparse
from pathlib import Path

import numpy as np
from panels import talker
from scipy.signal import fftconvolve

import castline
from castline.media.sound import SAMPLE_RATE
from castline.media.writer import write_video

RATE, TICKS, LONG_TICKS = 25, 1300, 75
STEP = SAMPLE_RATE // RATE


def compose(heads: Path, out: Path, people: list[str], rng):
    """The cameras' files, the seats in each, the second at which each starts, and the turns."""
    talkers = [talker(heads / name) for name in people]
    voices = np.zeros((len(talkers), TICKS, STEP))
    shown = np.tile(np.arange(TICKS), (len(talkers), 1)) + 137
    turns, used, now, seat = [], [0] * len(talkers), 100, 0
    while now < TICKS - 220:
        length, own = rng.integers(40, 200), talkers[seat]
        taken = (used[seat] + np.arange(length)) % len(own.sound)
        voices[seat, now : now + length], shown[seat, now : now + length] = own.sound[taken], taken
        turns.append((now, now + length, seat))
        used[seat] += length
        now += length + rng.choice([-15, 0, 5, 15])
        seat = (seat + rng.integers(1, len(talkers))) % len(talkers)
    seats = [[0], [1], [2] if len(talkers) == 3 else [0, 1]]
    starts, files = rng.permutation([0, *rng.uniform(1, 4, 2)]), []
    for n, (inside, start) in enumerate(zip(seats, starts, strict=True)):
        gains = np.array([1.0 if seat in inside else 0.5 for seat in range(len(talkers))])
        echo = np.r_[1, 0.01 * rng.normal(size=3200) * np.exp(-np.arange(3200) / 800)]
        sound = fftconvolve(gains @ voices.reshape(len(talkers), -1), echo)
        sound = (sound + 0.003 * rng.normal(size=len(sound)))[round(start * SAMPLE_RATE) :]
        pictures = (
            np.hstack([talkers[s].frames[shown[s, tick] % len(talkers[s].frames)] for s in inside])
            for tick in range(round(start * RATE), TICKS - rng.integers(50))
        )
        files.append(out / f"camera-{n + 1}.mp4")
        if files[-1].exists():
            continue
        write_video(files[-1], pictures, sound.astype(np.float32))
    return files, seats, starts, turns


def main(heads: Path, out: Path, people: list[str], seed: int, models: Path | None) -> None:
    files, seats, starts, turns = compose(heads, out, people, np.random.default_rng(seed))
    cut = castline.multicam(files, models=models, model_set="preferred" if models else "light")
    found = np.array([camera.start for camera in cut.cameras])
    shots, paths = cut.timeline.shots, [str(file.resolve()) for file in files]
    seen = [
        (
            seat,
            seats[paths.index(cut.timeline.shot_at(tick / RATE - starts[0]).footage.source.path)],
        )
        for start, end, seat in turns
        if end - start >= LONG_TICKS
        for tick in range(start, end)
        if sum(first <= tick < last for first, last, _ in turns) == 1
    ]
    print(f"worst alignment error: {np.abs(found - (starts - starts[0])).max() * RATE:.2f} frames")
    print(
        f"speaker on screen: {np.mean([seat in inside for seat, inside in seen]):.1%} of long turns"
    )
    print(f"in their own close-up: {np.mean([[seat] == inside for seat, inside in seen]):.1%}")
    print(f"{len(shots)} shots, the shortest {min(s.end - s.start for s in shots):.2f} s")
    print("people:", *(camera.people for camera in cut.cameras))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heads", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("people", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--models", type=Path)
    main(**vars(parser.parse_args()))
