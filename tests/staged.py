"""Results written out by hand, and small videos to go with them."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np

from castline.evidence import TICKS_PER_SECOND, Source
from castline.media.container import probe
from castline.result import Caption, Faces, Person, Result, Turn
from castline.settings import Settings
from castline.store.folder import Folder, Inputs

LEFT, RIGHT = (0.2, 0.2, 0.35, 0.5), (0.65, 0.2, 0.8, 0.5)
AWKWARD = 'Zoë <b>"O\'Neil", {\\an8} & 李 --> =1'


def result(turns=(), seen=(), captions=(), cuts=(), size=(1280, 720), seconds=None):
    """`turns` are (start, end, name), `captions` add a text, and `seen` add a box."""
    names = [row[2] for row in (*turns, *captions, *seen) if row[2]]
    people = {name: Person(name, not name.startswith("Speaker")) for name in names}
    rows = sorted(
        (tick, track, box, list(people).index(name) if name else -1)
        for track, (start, end, name, box) in enumerate(seen)
        for tick in range(round(start * TICKS_PER_SECOND), round(end * TICKS_PER_SECOND))
    )
    tick, track, box, person = ([row[n] for row in rows] for n in range(4))
    faces = Faces(
        np.array(tick, np.int32),
        np.array(track, np.int32),
        np.array(box, np.float32).reshape(-1, 4),
        np.zeros((len(rows), 3), np.float32),
        np.array(person, np.int32),
        np.full(len(rows), 0.5, np.float32),
    )
    seconds = seconds or max((row[1] for row in (*turns, *captions, *seen)), default=1.0)
    return Result(
        Source("talk.mp4", "", seconds, *size, 25.0 * bool(size[0]), True),
        tuple(people.values()),
        tuple(Turn(start, end, people[name], *rest) for start, end, name, *rest in turns),
        faces,
        np.arange(round(seconds * 25) if size[0] else 0) / 25,
        np.array(cuts, float),
        captions=tuple(Caption(s, e, text, people.get(name)) for s, e, name, text in captions),
    )


def conversation(rng, seconds=90):
    """Fast talk with quick replies, overlaps, pauses and cuts; one of three is never seen."""
    vocabulary = "the a of and but we took harbour ferry yesterday remarkable island Hopper it was"
    words = vocabulary.split()
    captions, time, name = [], 0.1, "Ada"
    while time < seconds:
        name = rng.choice([other for other in ("Ada", "Bo Lovelace", "Speaker 3") if other != name])
        said = [
            rng.choice(words) + rng.choice(["", "", "", "", ","])
            for _ in range(rng.choice([1, 2, 6, 14, 40]))
        ]
        text = " ".join(said).capitalize().rstrip(",") + rng.choice(".?")
        length = len(text) / rng.uniform(12, 20)
        captions.append((round(time, 3), round(time + length, 3), name, text))
        time += max(length + rng.choice([-0.6, 0, 0.1, 0.3, 0.8, 3]), 0.4)
    cuts = np.cumsum([rng.randint(25, 150) for _ in range(seconds // 4)]) / 25
    shots = pairwise([0, *cuts, max(time, cuts[-1]) + 3])
    seen = [(*shot, *rng.choice([("Ada", LEFT), ("Bo Lovelace", RIGHT)])) for shot in shots]
    return result([row[:3] for row in captions], seen, captions, cuts)


def film(path, greys, size=(320, 180), rate=25, hertz=440, rotation=0, **metadata):
    """A second of each grey, with a white top left corner as stored, under a tone."""
    with av.open(str(path), "w") as file:
        file.metadata.update(metadata)
        video = file.add_stream("libx264", rate, {"preset": "ultrafast", "g": "50"})
        video.width, video.height = size
        if rotation:
            video.set_display_rotation(rotation)
        sound = file.add_stream("aac", 44100, layout="mono")
        for n in range(round(len(greys) * rate)):
            pixels = np.full((*size[::-1], 3), greys[int(n / rate)], np.uint8)
            pixels[:16, :16] = 255
            file.mux(video.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        tone = 0.3 * np.sin(2 * np.pi * hertz * np.arange(44100 * len(greys)) / 44100)
        frame = av.AudioFrame.from_ndarray(np.float32([tone]), format="flt", layout="mono")
        frame.sample_rate, frame.time_base, frame.pts = 44100, Fraction(1, 44100), 0
        file.mux([*sound.encode(frame), *sound.encode(), *video.encode()])
    return path


def filmed(made, video):
    return replace(made, source=probe(video))


def save(made, path):
    folder = Folder(path)
    folder.claim()
    folder.save_result(made, Inputs("", "", Settings()))
    return folder
