"""Compose panels and video calls, whose truth is known, from clips of one talking person each.

    python benchmarks/panels.py HEADS OUT PERSON... [--count N] [--seed N]

HEADS has a folder of clips for each person. Everyone is always in view. The silent ones go on
talking without sound, so lip motion says nothing and only sync can find the speaker. Turns follow
each other after a pause, at once, or in overlap, under noise. Beside each video go its `.rttm`,
its `.faces.csv` and a cast of one frame a person.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import binary_closing, uniform_filter1d
from scipy.signal import lfilter

from castline.columns import runs
from castline.export.rttm import rttm_lines
from castline.media.pictures import Picture, read_pictures
from castline.media.sound import load_sound
from castline.media.writer import write_video
from castline.models.choose import choose_models
from castline.models.face_finders import load_face_finder
from castline.models.segmentation import SAMPLES_PER_TICK, Segmenter
from castline.perceive.speech import SpeechDetector, SpeechTicks
from castline.perceive.ticks import Ticker
from castline.result import Person, Turn
from castline.settings import Settings

TILE = (480, 270)
NOISE_DB = 15
MAX_TICKS, PERSON_TICKS = 1500, 1000
# Ticks from one turn's end to the next one's start: overlap, no pause, or a pause.
GAPS = ((-20, -8), (0, 1), (0, 1), (5, 20), (5, 20))


@dataclass
class Talker:
    name: str
    frames: np.ndarray
    sound: np.ndarray
    speech: np.ndarray


@cache
def networks():
    choices = choose_models(Settings(model_set="light"), roles=["speech", "face finder"])
    return Segmenter(choices["speech"].path), load_face_finder(choices["face finder"])


def tile(picture) -> np.ndarray:
    width = min(TILE[0], round(TILE[1] * picture.width / picture.height / 2) * 2)
    margin = (TILE[0] - width) // 2
    return np.pad(picture.pixels(width, TILE[1]), ((0, 0), (margin, margin), (0, 0)))


@cache
def talker(folder: Path) -> Talker:
    frames, sounds = [], []
    for clip in sorted(folder.iterdir()):
        ticker, sound = Ticker(), load_sound(clip)
        own = [tile(shown) for picture in read_pictures(clip) for _, shown in ticker.push(picture)]
        ticks = min(len(own), len(sound) // SAMPLES_PER_TICK)
        frames += own[:ticks]
        sounds.append(sound[: ticks * SAMPLES_PER_TICK])
        if len(frames) > PERSON_TICKS:
            break
    sound = np.concatenate(sounds)
    detector = SpeechDetector(networks()[0])
    speech = SpeechTicks.join([*detector.push(sound), *detector.flush()]).speech > 0.5
    sound = (sound * 0.05 / sound.std()).reshape(-1, SAMPLES_PER_TICK)
    return Talker(folder.name, np.array(frames), sound, speech)


def plan(talkers: list[Talker], rng) -> list[tuple[int, int, int, int]]:
    """Turns as (seat, start in the panel, start in the person's footage, ticks)."""
    used, turns, now, last = [0] * len(talkers), [], 10, None
    while now < MAX_TICKS:
        free = [n for n, t in enumerate(talkers) if n != last and len(t.speech) - used[n] > 50]
        if not free:
            break
        last = free[rng.integers(len(free))]
        own = talkers[last]
        loudness = uniform_filter1d(own.sound.std(axis=1), 2)
        aim = min(used[last] + rng.integers(30, 130), len(loudness) - 7)
        end = aim - 6 + int(loudness[aim - 6 : aim + 6].argmin())
        now = max([now, *(at + n + 10 for seat, at, _, n in turns if seat == last)])
        turns.append((last, now, used[last], end - used[last]))
        now += end - used[last] + rng.integers(*GAPS[rng.integers(len(GAPS))])
        used[last] = end
    return turns


def compose(talkers: list[Talker], path: Path, rng) -> None:
    turns = plan(talkers, rng)
    ticks = max(start + length for _, start, _, length in turns) + 10
    sound = np.zeros((ticks, SAMPLES_PER_TICK))
    speaking = np.zeros((len(talkers), ticks), bool)
    # Between turns a face plays on from wherever it was, so only a turn's start shows a jump; a
    # jump is added to the others at the same moment, to give nothing away.
    shown = np.tile(np.arange(ticks), (len(talkers), 1))
    for _, start, _, _ in turns:
        shown[:, start:] += rng.integers(50, 300, (len(talkers), 1))
    for seat, start, first, length in turns:
        here, own = slice(start, start + length), slice(first, first + length)
        sound[here] += talkers[seat].sound[own] * 10 ** rng.uniform(-0.15, 0.15)
        speaking[seat, here] = binary_closing(np.pad(talkers[seat].speech[own], 8), [1] * 8)[8:-8]
        shown[seat, here] = np.arange(first, first + length)
    noise = lfilter([1], [1, -0.9], rng.normal(size=sound.size))
    mixed = sound.ravel() + noise / noise.std() * 0.05 * 10 ** (-NOISE_DB / 20)

    def frame(tick: int) -> np.ndarray:
        tiles = [t.frames[shown[n, tick] % len(t.frames)] for n, t in enumerate(talkers)]
        return np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])

    write_video(path, map(frame, range(ticks)), mixed.astype(np.float32))
    truth = [
        Turn(start / 25, end / 25, Person(own.name))
        for own, active in zip(talkers, speaking, strict=True)
        for start, end in runs(active)
    ]
    path.with_suffix(".rttm").write_text(
        rttm_lines(path.stem, sorted(truth, key=lambda t: t.start))
    )
    rows = ["time,x1,y1,x2,y2,track,person,speaking"]
    for seat, own in enumerate(talkers):
        photo = path.with_suffix(".cast") / own.name / "1.jpg"
        photo.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(own.frames[-10]).save(photo, quality=95)
        for tick in range(0, ticks, 5):
            picture = Picture.from_rgb(0, own.frames[shown[seat, tick] % len(own.frames)])
            (found,) = networks()[1]([picture], zoom=0.99)
            if len(found):
                box = (found.box[0] / (TILE * 2) + (seat % 2, seat // 2) * 2) / 2
                cells = [tick / 25, *box.round(3), seat, own.name, int(speaking[seat, tick])]
                rows.append(",".join(map(str, cells)))
    path.with_suffix(".faces.csv").write_text("\n".join(rows) + "\n")


def compose_panels(heads: Path, out: Path, people: list[str], count: int, seed: int) -> list[Path]:
    """Each panel takes people of one source, by first letter, as their sound offsets agree."""
    rng, sources = np.random.default_rng(seed), sorted({name[0] for name in people})
    paths = [out / f"panel-{seed}-{n}.mp4" for n in range(count)]
    for n, path in enumerate(paths):
        pool = [name for name in people if name[0] == sources[n % len(sources)]]
        compose([talker(heads / name) for name in rng.choice(pool, 4, replace=False)], path, rng)
    return paths


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heads", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("people", nargs="+")
    parser.add_argument("--count", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    print(*compose_panels(**vars(parser.parse_args())), sep="\n")
