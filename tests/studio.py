"""Conversations written out by hand, and videos in which each face is a patch of colour."""

from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import staged

from castline.analysis import load
from castline.edit.follow.plan import follow
from castline.edit.timeline import Footage

LEFT, RIGHT = (0.17, 0.25, 0.27, 0.47), (0.73, 0.25, 0.83, 0.47)
RED, BLUE = (220, 30, 30), (30, 30, 220)
TALL = (720, 1280)


def talk(turns, seen=None, seconds=None, **more):
    """Ada sits left and Bo right, unless `seen` says otherwise. Lips move with the turns."""
    seconds = seconds or max(turn[1] for turn in turns)
    seen = [(0, seconds, "Ada", LEFT), (0, seconds, "Bo", RIGHT)] if seen is None else seen
    made = staged.result(turns, seen, seconds=seconds, **more)
    faces, speaking = made.faces, np.zeros(len(made.faces), np.float32)
    for turn in made.turns:
        during = (faces.time >= turn.start) & (faces.time < turn.end)
        speaking[during & (faces.person == made.people.index(turn.person))] = 1
    return replace(made, faces=replace(faces, speaking=speaking))


def shots(made, size=TALL):
    return follow(made, Footage(made.source), size, 0, made.source.duration)


def room(size=(320, 180), faces=((LEFT, RED), (RIGHT, BLUE)), seed=0):
    """Patches on a grainy grey wall."""
    grain = np.random.default_rng(seed).integers(100, 140, (*size[::-1], 1))
    pixels = grain.repeat(3, axis=2).astype(np.uint8)
    for box, colour in faces:
        x1, y1, x2, y2 = np.round(np.multiply(box, size * 2)).astype(int)
        pixels[y1:y2, x1:x2] = colour
    return pixels


def film(path, pictures, rate=25, sounds=(), **metadata):
    """`sounds` are tracks of samples at 16 kHz."""
    with av.open(str(path), "w") as file:
        file.metadata.update(metadata)
        video = file.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "12", "g": "30"})
        video.height, video.width = pictures[0].shape[:2]
        tracks = [file.add_stream("aac", 16000, layout="mono") for _ in sounds]
        for pixels in pictures:
            file.mux(video.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        for track, samples in zip(tracks, sounds, strict=True):
            frame = av.AudioFrame.from_ndarray(np.float32([samples]), "flt", "mono")
            frame.sample_rate, frame.time_base, frame.pts = 16000, Fraction(1, 16000), 0
            file.mux([*track.encode(frame), *track.encode()])
        file.mux(video.encode())
    return path


def bursts(seconds, seed=0):
    """Noise that comes and goes as syllables do."""
    rng = np.random.default_rng(seed)
    levels = rng.choice([0.002, 0.05, 0.2], round(seconds * 10)).repeat(1600)
    return levels * rng.normal(size=len(levels))


def analysis(made, video):
    return load(staged.save(staged.filmed(made, video), f"{video}.castline").path)


def where(pixels, colour, within=60):
    """The box, in fractions, of what has a colour; None if nothing has."""
    y, x = np.nonzero(np.abs(np.asarray(pixels, int) - colour).max(axis=2) < within)
    height, width = np.shape(pixels)[:2]
    return (
        np.array([x.min(), y.min(), x.max(), y.max()]) / ((width, height) * 2) if len(x) else None
    )
