"""Compose calls and news, whose truth is known, from clips of one talking person each.

    python benchmarks/name_footage.py HEADS OUT --fonts FOLDER... [--seed N] [--count N]

The layouts imitate Zoom, Teams, Meet and broadcast captions; they are not recordings of them. Each
video draws its people, names, font, size and codec at random. Beside it goes a `.json` with its
turns, under the names that the screen shows.
"""

import argparse
import json
from functools import cache
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from name_studio import Guest, Studio
from PIL import Image

from castline.media.pictures import read_pictures
from castline.media.sound import SAMPLE_RATE, load_sound
from castline.perceive.ticks import Ticker

TICK_SAMPLES, PERSON_TICKS, LAG_TICKS = SAMPLE_RATE // 25, 300, 10
LAYOUTS = ("zoom", "teams", "meet", "speaker", "strip", "news", "split", "plates")
GIVEN = """\
Ada Priya José Zoë Mohammed Ingrid Kwame Siobhan Mateo Hannah Yuki Olga François Will Grace
Dmitri Aisha Chloé Tom Małgorzata Björn Wei Fatima Raj Emily Sean Nia Luca Mark Chidi"""
FAMILY = """\
Okafor Lindqvist Álvarez O'Brien Raman Müller Haddad Nakamura Young Kowalczyk Dubois Chen Baker
Petrov Mensah Rossi Whitfield Nguyen Patel Hughes Castellano-Ruiz Brown Yilmaz Abernathy King"""
EASTERN = (
    "王伟",
    "张晓明",
    "李娜",
    "陈志强",
    "刘思远",
    "田中 太郎",
    "佐藤 美咲",
    "鈴木一郎",
    "高橋 さくら",
)
FORMS = (
    "{0} {1}",
    "{0} {1}",
    "{0} {1}",
    "{0} {1} (she/her)",
    "{1}, {0}",
    "{0} {1} | Acme",
    "Dr. {0} {1}",
    "{0} {1} (Guest)",
)
CODECS = (
    ("mp4", "libx264", {"preset": "veryfast", "crf": "23"}),
    ("mp4", "libx264", {"preset": "veryfast", "crf": "32"}),
    ("webm", "libvpx", {"deadline": "realtime", "cpu-used": "12", "b": "1200k"}),
    ("mkv", "mpeg4", {"b": "1500k"}),
)


@cache
def footage(folder: Path):
    frames, sounds = [], []
    for clip in sorted(folder.iterdir()):
        ticker, sound = Ticker(), load_sound(clip)
        own = [
            Image.fromarray(p.pixels(round(270 * p.width / p.height), 270))
            for f in read_pictures(clip)
            for _, p in ticker.push(f)
        ]
        ticks = min(len(own), len(sound) // TICK_SAMPLES)
        frames += own[:ticks]
        sounds.append(sound[: ticks * TICK_SAMPLES])
        if len(frames) >= PERSON_TICKS:
            break
    sound = np.concatenate(sounds)
    return frames[:PERSON_TICKS], (sound * 0.05 / sound.std()).reshape(-1, TICK_SAMPLES)


def invite(layout: str, heads: Path, rng) -> list[Guest]:
    count = {"split": 2, "plates": 3, "strip": 4}.get(layout) or int(rng.integers(3, 6))
    source = "m" if rng.random() < 0.3 else "f"  # One source's sound offsets agree.
    folders = rng.choice(sorted(heads.glob(f"{source}*")), count, replace=False)
    is_call, eastern, guests = layout in LAYOUTS[:5], rng.random() < 0.2, []
    draws = (rng.permutation(names) for names in (GIVEN.split(), FAMILY.split(), EASTERN))
    for folder, given, family, other in zip(folders, *draws, strict=False):
        label = rng.choice(FORMS if is_call else FORMS[:1]).format(given, family)
        name, label = (str(other), str(other)) if eastern else (f"{given} {family}", label)
        guests.append(Guest(*footage(folder), name, label))
    if is_call and rng.random() < 0.5:
        guests[rng.integers(count)].camera = False
    if is_call and rng.random() < 0.4:
        guest = guests[rng.integers(count)]
        guest.name, guest.label = (
            None,
            str(rng.choice(["iPhone", "Galaxy S21", "Conference Room B"])),
        )
    return guests


def compose(stem: Path, layout: str, heads: Path, fonts: dict[str, Path], rng) -> Path:
    guests = invite(layout, heads, rng)
    studio = Studio(layout, guests, fonts, rng)
    ending, codec, options = CODECS[rng.integers(len(CODECS))]
    path, turns, sound, now = stem.with_suffix(f".{ending}"), [], [], 0
    used, shown = [0] * len(guests), rng.integers(300, size=len(guests))
    with av.open(str(path), "w") as file:
        video = file.add_stream(codec, 25, options, width=studio.width, height=studio.height)
        audio = file.add_stream(
            "libopus" if ending == "webm" else "aac", SAMPLE_RATE, layout="mono"
        )
        seats, lit = cycle(rng.permutation(len(guests)).tolist()), None
        for turn, seat in zip(range(3 * len(guests)), seats, strict=False):
            guest = guests[seat]
            length = min(int(rng.integers(75, 125)), len(guest.frames) - used[seat])
            if length < 25:
                continue
            turns.append((now / 25, (now + length) / 25, guest.name))
            for age in range(length + 6):
                lit = seat if lit is None or age == LAG_TICKS else lit
                # The others move on without sound, as people who are muted do.
                shown += 1
                shown[seat] = used[seat] + age
                pixels = studio.frame(seat, lit, turn, age, shown.tolist())
                file.mux(video.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
            sound += [
                guest.sound[used[seat] : used[seat] + length].ravel(),
                np.zeros(6 * TICK_SAMPLES),
            ]
            used[seat], now = used[seat] + length, now + length + 6
        samples = np.concatenate(sound) + rng.normal(0, 0.001, now * TICK_SAMPLES)
        block = av.AudioFrame.from_ndarray(
            samples[None].astype(np.float32), format="flt", layout="mono"
        )
        block.sample_rate, block.pts = SAMPLE_RATE, 0
        file.mux([*audio.encode(block), *audio.encode(), *video.encode()])
    stem.with_suffix(".json").write_text(json.dumps({"video": path.name, "turns": turns}), "utf-8")
    footage.cache_clear()
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heads", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--fonts", type=Path, nargs="+", required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=len(LAYOUTS))
    given = parser.parse_args()
    found = {file.stem: file for folder in given.fonts for file in folder.rglob("*.[ot]t[fc]")}
    given.out.mkdir(parents=True, exist_ok=True)
    for number, kind in zip(range(given.count), cycle(LAYOUTS), strict=False):
        name = given.out / f"{kind}-{given.seed}-{number}"
        print(compose(name, kind, given.heads, found, np.random.default_rng([given.seed, number])))
