"""Drawing the frames of the calls and news that `name_footage.py` composes."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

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
