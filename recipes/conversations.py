"""Compose conversations whose truth is known, from recordings of one person each.

    python recipes/conversations.py OUT HEADS [VOICES...] [--count N] [--seed N]

HEADS has a folder of talking-head clips for each person, and each of VOICES a folder of recordings
for each. Beside every conversation goes its `.rttm`. The kinds are:

call       two voices down one telephone line
room       two to four voices in one reverberant, noisy room, with overlaps
studio     one to six voices, each on a microphone of their own, through a codec
voxpop     a video that cuts from person to person, some of whom return
voiceover  the same, with shots in which a face talks under someone else's voice
"""

import argparse
from functools import cache, lru_cache
from pathlib import Path

import av
import numpy as np
from scipy.ndimage import binary_closing, uniform_filter1d
from scipy.signal import butter, fftconvolve, lfilter, sosfilt

from castline.evidence import TICKS_PER_SECOND
from castline.export.rttm import rttm_lines
from castline.media.pictures import read_pictures
from castline.media.sound import SAMPLE_RATE, load_sound
from castline.media.writer import write_video
from castline.perceive.ticks import Ticker
from castline.result import Person, Turn

TICK = SAMPLE_RATE // TICKS_PER_SECOND
MAX_PERSON_SECONDS, CONVERSATION_SECONDS = 60, 70
FRAME = (640, 360)
# Container, codec, sample rate and bit rate.
LINES = [("wav", "pcm_mulaw", 8000, 64000), ("ogg", "libopus", 8000, 8000)]
CODECS = [
    ("mp3", "libmp3lame", 16000, 24000),
    ("mp4", "aac", 16000, 32000),
    ("ogg", "libopus", 16000, 16000),
]


@cache
def speech_of(person: Path) -> np.ndarray:
    """The person's speech with long pauses cut out, as ticks x samples."""
    parts = []
    for file in sorted(person.iterdir()):
        sound = load_sound(file)
        ticks = sound[: len(sound) // TICK * TICK].reshape(-1, TICK)
        level = ticks.std(axis=1)
        loud = np.pad(level > 0.1 * np.percentile(level, 90), 10)
        parts.append(ticks[binary_closing(loud, np.ones(10))[10:-10]])
        if sum(map(len, parts)) > MAX_PERSON_SECONDS * TICKS_PER_SECOND:
            break
    speech = np.concatenate(parts)
    return speech * (0.05 / speech.std())


def coloured(sound: np.ndarray, rng) -> np.ndarray:
    return lfilter([1, rng.uniform(-0.6, 0.6)], [1, rng.uniform(-0.5, 0.3)], sound)


def reverberant(sound: np.ndarray, decay: float, wetness: float, rng) -> np.ndarray:
    tail = np.arange(SAMPLE_RATE // 2)
    response = wetness * rng.normal(size=len(tail)) * np.exp(-tail / decay)
    response[0] = 1
    return fftconvolve(sound, response)[: len(sound)]


def noisy(sound: np.ndarray, decibels: float, rng) -> np.ndarray:
    noise = lfilter([1], [1, -rng.uniform(0.5, 0.98)], rng.normal(size=len(sound)))
    return sound + noise / noise.std() * sound.std() * 10 ** (-decibels / 20)


def encode(sound: np.ndarray, path: str, container, codec, rate, bits) -> None:
    samples = (0.05 * sound / sound.std()).clip(-1, 1).astype(np.float32)
    with av.open(path, "w", container) as file:
        stream = file.add_stream(codec, rate, layout="mono")
        stream.bit_rate = bits
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        file.mux([*stream.encode(frame), *stream.encode()])


def take_turns(people: list[Path], overlap: float, rng) -> tuple[np.ndarray, list[Turn]]:
    """Each person's sound on a row of its own, and the turns. Some people talk far more."""
    speech, used = [speech_of(person) for person in people], [0] * len(people)
    rows = np.zeros((len(people), (CONVERSATION_SECONDS + 20) * TICKS_PER_SECOND, TICK))
    shares, turns, now, last = rng.dirichlet([2] * len(people)), [], 10, 0
    while now < CONVERSATION_SECONDS * TICKS_PER_SECOND:
        odds = shares * [len(own) - n > 30 for own, n in zip(speech, used, strict=True)]
        if not odds.any():
            break
        odds[last] *= 0.15
        last = rng.choice(len(people), p=odds / odds.sum())
        own = speech[last][used[last] :]
        aim = int(np.clip(rng.lognormal(4.1, 0.8), 12, min(300, len(own) - 6)))
        length = aim - 5 + int(uniform_filter1d(own.std(axis=1), 2)[aim - 5 : aim + 5].argmin())
        rows[last, now : now + length] += own[:length] * 10 ** rng.uniform(-0.15, 0.15)
        turns.append(Turn(now / 25, (now + length) / 25, Person(people[last].name)))
        used[last] += length
        overlaps = len(people) > 1 and length > 30 and rng.random() < overlap
        now += length + (-rng.integers(5, 15) if overlaps else rng.integers(0, 20))
    return rows[:, : now + 20].reshape(len(people), -1), turns


def call(people: list[Path], path: Path, rng) -> list[Turn]:
    rows, turns = take_turns(people[:2], 0.1, rng)
    band = butter(4, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos")
    line = LINES[rng.integers(len(LINES))]
    sound = sosfilt(band, noisy(rows.sum(axis=0), rng.uniform(15, 35), rng))
    encode(sound, f"{path}.{line[0]}", *line)
    return turns


def room(people: list[Path], path: Path, rng) -> list[Turn]:
    rows, turns = take_turns(people[: rng.integers(2, 5)], 0.25, rng)
    decay, wetness = rng.uniform(400, 1400), rng.uniform(0.01, 0.06)
    sound = coloured(sum(reverberant(row, decay, wetness, rng) for row in rows), rng)
    encode(noisy(sound, rng.uniform(10, 25), rng), f"{path}.flac", "flac", "flac", SAMPLE_RATE, 0)
    return turns


def studio(people: list[Path], path: Path, rng) -> list[Turn]:
    rows, turns = take_turns(people[: rng.integers(1, 7)], 0.1, rng)
    sound = sum(coloured(row, rng) for row in rows)
    # Halfway, the programme moves outdoors: a change of sound that is no change of speaker.
    half = len(sound) // 2
    sound[half:] = noisy(reverberant(sound[half:], 500, 0.02, rng), rng.uniform(10, 25), rng)
    codec = CODECS[rng.integers(len(CODECS))]
    encode(sound, f"{path}.{codec[0]}", *codec)
    return turns


@lru_cache(8)
def footage_of(person: Path) -> tuple[list, np.ndarray]:
    """Up to 15 s of a person: a picture and the samples for each tick."""
    pictures, sounds = [], []
    for clip in sorted(person.glob("*.mp4"), key=lambda clip: -clip.stat().st_size):
        ticker, sound = Ticker(), load_sound(clip)
        own = [shown for picture in read_pictures(clip) for _, shown in ticker.push(picture)]
        ticks = min(len(own), len(sound) // TICK, 15 * TICKS_PER_SECOND - len(pictures))
        pictures += own[:ticks]
        sounds.append(sound[: ticks * TICK].reshape(-1, TICK))
        if len(pictures) >= 15 * TICKS_PER_SECOND:
            break
    sound = np.concatenate(sounds)
    return pictures, sound * (0.05 / sound.std())


def framed(picture) -> np.ndarray:
    width = min(FRAME[0], round(FRAME[1] * picture.width / picture.height / 2) * 2)
    margin = (FRAME[0] - width) // 2
    return np.pad(picture.pixels(width, FRAME[1]), ((0, 0), (margin, margin), (0, 0)))


def film(shots: list[tuple[Path, Path, int]], path: Path, rng, decibels: float = 40) -> list[Turn]:
    """Each shot is who is seen, who is heard, and its ticks."""
    used, pictures, sounds, turns = (
        dict.fromkeys([p for shot in shots for p in shot[:2]], 0),
        [],
        [],
        [],
    )
    for seen, heard, ticks in shots:
        sound = footage_of(heard)[1][used[heard] :][:ticks]
        shown = footage_of(seen)[0][used[seen] :][: len(sound)]
        start, end = len(pictures), len(pictures) + len(shown)
        turns += [Turn(start / 25, end / 25, Person(heard.name))] * (end > start)
        pictures += shown
        sounds.append(sound[: len(shown)].ravel())
        used |= {person: used[person] + len(shown) for person in (seen, heard)}
    sound = noisy(np.concatenate(sounds), decibels, rng).astype(np.float32)
    write_video(path.with_suffix(".mp4"), map(framed, pictures), sound)
    return turns


def voxpop(people: list[Path], path: Path, rng) -> list[Turn]:
    order = [*people[:5], *rng.choice(people[:4], 3, replace=False)]
    return film(
        [(one, one, rng.integers(75, 150)) for one in order], path, rng, rng.uniform(12, 35)
    )


def voiceover(people: list[Path], path: Path, rng) -> list[Turn]:
    """The first is a reporter who is never seen. The last is never heard."""
    reporter, first, second, silent = people[:4]
    shots = [
        (first, first),
        (silent, reporter),
        (second, second),
        (first, reporter),
        (second, second),
    ]
    return film([(*shot, 125) for shot in shots], path, rng, rng.uniform(20, 35))


def compose(out: Path, heads: Path, voices: list[Path], count: int, seed: int) -> None:
    rng, faces = np.random.default_rng(seed), sorted(filter(Path.is_dir, heads.iterdir()))
    groups = [faces, *(sorted(filter(Path.is_dir, folder.iterdir())) for folder in voices)]
    # A video takes people of one source, by first letter, as their sound offsets agree.
    sources = [[one for one in faces if one.name[0] == first] for first in "fffm"]
    out.mkdir(parents=True, exist_ok=True)
    for kind in (call, room, studio, voxpop, voiceover):
        is_video = kind in (voxpop, voiceover)
        for number in range(count // 2 if is_video else count):
            pools = sources if is_video else groups
            path = out / f"{kind.__name__}-{seed}-{number}"
            turns = kind([*rng.choice(pools[number % len(pools)], 6, replace=False)], path, rng)
            path.with_suffix(".rttm").write_text(rttm_lines(path.name, turns))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("heads", type=Path)
    parser.add_argument("voices", type=Path, nargs="*")
    parser.add_argument("--count", type=int, default=20, help="of each kind; half as many videos")
    parser.add_argument("--seed", type=int, default=0)
    compose(**vars(parser.parse_args()))
