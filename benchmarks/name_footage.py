"""Compose calls and news, whose truth is known, from clips of one talking person each.

    python benchmarks/name_footage.py HEADS OUT --fonts FOLDER... [--seed N] [--count N]

The layouts imitate Zoom, Teams, Meet and broadcast captions; they are not recordings of them. Each
video draws its people, names, font, size and codec at random. Beside it goes a `.json` with its
turns, under the names that the screen shows.
"""

import argparse
import json
import math
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from castline.media.pictures import read_pictures
from castline.media.sound import SAMPLE_RATE, load_sound
from castline.perceive.ticks import Ticker

TICK_SAMPLES, PERSON_TICKS, LAG_TICKS = SAMPLE_RATE // 25, 300, 10
LAYOUTS = ("zoom", "teams", "meet", "speaker", "strip", "news", "split", "plates")
GIVEN = (
    *(
        "Ada",
        "Priya",
        "José",
        "Zoë",
        "Mohammed",
        "Ingrid",
        "Kwame",
    ),
    *(
        "Siobhan",
        "Mateo",
        "Hannah",
        "Yuki",
        "Olga",
        "François",
        "Will",
    ),
    *(
        "Grace",
        "Dmitri",
        "Aisha",
        "Chloé",
        "Tom",
        "Małgorzata",
        "Björn",
    ),
    *(
        "Wei",
        "Fatima",
        "Raj",
        "Emily",
        "Sean",
        "Nia",
        "Luca",
    ),
    *(
        "Mark",
        "Chidi",
    ),
)
FAMILY = (
    *(
        "Okafor",
        "Lindqvist",
        "Álvarez",
        "O'Brien",
        "Raman",
        "Müller",
        "Haddad",
    ),
    *(
        "Nakamura",
        "Young",
        "Kowalczyk",
        "Dubois",
        "Chen",
        "Baker",
        "Petrov",
    ),
    *(
        "Mensah",
        "Rossi",
        "Whitfield",
        "Nguyen",
        "Patel",
        "Hughes",
        "Castellano-Ruiz",
    ),
    *(
        "Brown",
        "Yilmaz",
        "Abernathy",
        "King",
    ),
)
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
ROLES = (
    "Chief Economist, Northbank",
    "Local resident",
    "Health correspondent",
    "University of Leeds",
)
HEADLINES = (
    "Maria Keller resigns as mayor",
    "STORM CLOSES SCHOOLS",
    "Tributes paid to John Marsh",
    "MARKETS FALL",
)
PLACES = ("San Francisco", "NEW ORLEANS", "Santa Barbara", "CAPITOL HILL", "Victoria, Canada")
SLIDE = (
    "Quarterly Review",
    "Prepared by Laura Benson",
    "Revenue grew in every region",
    "Owners",
    "Peter Walsh",
    "Anna Schmidt",
    "Next Steps",
)
CODECS = (
    ("mp4", "libx264", {"preset": "veryfast", "crf": "23"}),
    ("mp4", "libx264", {"preset": "veryfast", "crf": "32"}),
    ("webm", "libvpx", {"deadline": "realtime", "cpu-used": "12", "b": "1200k"}),
    ("mkv", "mpeg4", {"b": "1500k"}),
)
FONTS = (
    "Roboto-Regular",
    "Lato-Regular",
    "OpenSans-Regular",
    "Inter-Regular",
    "LiberationSans-Regular",
    "DejaVuSans",
    "RobotoCondensed-Bold",
    "LiberationSerif-Bold",
)
BORDERS = {
    "zoom": (35, 217, 89),
    "teams": (127, 133, 245),
    "meet": (138, 180, 248),
    "strip": (205, 225, 90),
}


@dataclass
class Guest:
    frames: list[Image.Image]
    sound: np.ndarray
    name: str | None
    """None where the screen does not name them."""
    label: str
    camera: bool = True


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


class Studio:
    """Draws the frames of one video. Places are fractions of the picture."""

    def __init__(self, layout: str, guests: list[Guest], fonts: dict[str, Path], rng) -> None:
        self.layout, self.guests, self.fonts = layout, guests, fonts
        self.height = int(rng.choice([480, 720, 720, 720, 1080]))
        self.width = round(self.height * 8 / 9) * 2
        self.font, self.small = (
            rng.choice(FONTS),
            rng.uniform(0.018, 0.028) + 0.005 * (self.height < 720),
        )
        self.variant = int(rng.integers(1000))
        self.lit = any(not guest.camera for guest in guests) or rng.random() < 0.5

    def frame(self, speaker: int, lit: int, turn: int, age: int, shown: list[int]) -> np.ndarray:
        self.image = Image.new("RGB", (self.width, self.height), (28, 28, 30))
        self.draw, self.shown = ImageDraw.Draw(self.image, "RGBA"), shown
        count = len(self.guests)
        if self.layout == "speaker":
            self.tile(lit, (0, 0, 1, 1))
        elif self.layout == "strip":
            self.slide(turn // 4)
            for n in range(count):
                self.tile(n, (0.8, 0.05 + n * 0.205, 1, 0.25 + n * 0.205), n == lit)
        elif self.layout == "news":
            self.face(speaker, (0, 0, 1, 1))
            self.caption(speaker, turn, turn < count and age > 12)
        elif self.layout in ("split", "plates"):
            for n in range(count):
                self.face(n, (n / count + 0.005, 0.15, (n + 1) / count - 0.005, 0.75))
                if self.layout == "plates":
                    self.text(
                        self.guests[n].label, (n + 0.5) / count, 0.71, 0.03, "black", "white", "mm"
                    )
            self.caption(speaker, turn, self.layout == "split" and turn < count and age > 12)
        else:
            side = math.ceil(math.sqrt(count))
            rows = math.ceil(count / side)
            for n in range(count):
                in_row = min(side, count - n // side * side)
                x, y = (
                    (n % side + (side - in_row) / 2) / side,
                    (n // side + (side - rows) / 2) / side,
                )
                self.tile(
                    n, (x + 0.004, y + 0.006, x + 1 / side - 0.004, y + 1 / side - 0.006), n == lit
                )
        return np.asarray(self.image)

    def pixels(self, box):
        return [round(v * side) for v, side in zip(box, self.image.size * 2, strict=True)]

    def face(self, seat: int, box) -> None:
        x1, y1, x2, y2 = self.pixels(box)
        frames = self.guests[seat].frames
        frame = frames[self.shown[seat] % len(frames)]
        wide = min(frame.width, frame.height * (x2 - x1) / (y2 - y1))
        crop = ((frame.width - wide) / 2, 0, (frame.width + wide) / 2, frame.height)
        size = (round(wide * (y2 - y1) / frame.height), y2 - y1)
        self.image.paste(
            frame.resize(size, Image.Resampling.BILINEAR, crop), ((x1 + x2 - size[0]) // 2, y1)
        )

    def text(self, text, x, y, size, colour="white", behind=None, anchor="lm") -> None:
        file = self.fonts[self.font if max(text) < "\u3000" else "NotoSansCJK-Regular"]
        font, at = typeface(file, round(size * self.height)), (x * self.width, y * self.height)
        if behind:
            box = np.add(self.draw.textbbox(at, text, font, anchor), (-6, -4, 6, 4))
            self.draw.rounded_rectangle(box.tolist(), 3, behind)
        else:
            self.draw.text((at[0] + 1, at[1] + 1), text, (0, 0, 0, 170), font, anchor)
        self.draw.text(at, text, colour, font, anchor)

    def tile(self, seat: int, box, lit: bool = False) -> None:
        guest, middle = self.guests[seat], ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
        if guest.camera:
            self.face(seat, box)
        else:
            self.draw.rectangle(self.pixels(box), (45, 45, 48))
            initials = "".join(word[0] for word in guest.label.split()[:2])
            self.text(
                guest.label if self.layout in ("zoom", "speaker") else initials,
                *middle,
                0.04,
                anchor="mm",
            )
        behind = None if self.layout == "meet" else (0, 0, 0, 150)
        self.text(guest.label, box[0] + 0.012, box[3] - 0.03, self.small, behind=behind)
        if lit and self.lit:
            radius = 0 if self.layout in ("zoom", "strip") else 8
            self.draw.rounded_rectangle(
                self.pixels(box), radius, None, BORDERS[self.layout], max(2, self.height // 240)
            )

    def slide(self, number: int) -> None:
        self.draw.rectangle(self.pixels((0, 0.05, 0.79, 0.95)), "white")
        for n, line in enumerate(np.roll(SLIDE, number)):
            self.text(str(line), 0.06, 0.15 + 0.11 * n, 0.04 if n else 0.06, "black", "white")

    def caption(self, seat: int, turn: int, named: bool) -> None:
        pick, guest = self.variant + turn // 3, self.guests[seat]
        self.text("Channel 9 News", 0.84, 0.06, 0.03, behind=(170, 20, 20))
        self.text(PLACES[pick % len(PLACES)], 0.04, 0.06, 0.03, behind=(20, 20, 90))
        style = self.variant % 3
        if style:
            self.draw.rectangle(
                self.pixels((0.05, 0.78, 0.95, 0.92)),
                (10, 30, 110) if style == 1 else (235, 235, 235, 235),
            )
        ink = "black" if style == 2 else "white"
        behind = (0, 0, 0, 0) if style else None
        if named:
            self.text(
                guest.label.upper() if self.variant % 2 else guest.label,
                0.07,
                0.82,
                0.048,
                ink,
                behind,
            )
            self.text(ROLES[(pick + seat) % len(ROLES)], 0.07, 0.882, 0.032, ink, behind)
        elif style:
            self.text(HEADLINES[pick % len(HEADLINES)], 0.07, 0.85, 0.055, ink, behind)


@cache
def typeface(file: Path, size: int):
    return ImageFont.truetype(file, size)


def invite(layout: str, heads: Path, rng) -> list[Guest]:
    count = {"split": 2, "plates": 3, "strip": 4}.get(layout) or int(rng.integers(3, 6))
    source = "m" if rng.random() < 0.3 else "f"  # One source's sound offsets agree.
    folders = rng.choice(sorted(heads.glob(f"{source}*")), count, replace=False)
    is_call, eastern, guests = layout in LAYOUTS[:5], rng.random() < 0.2, []
    draws = (rng.permutation(names) for names in (GIVEN, FAMILY, EASTERN))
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
