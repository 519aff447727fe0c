"""The demo's actors: a Piper voice, and a still portrait whose jaw follows the sound."""

import json
import math
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from castline.columns import Array
from castline.media.pictures import Picture
from castline.media.sound import SAMPLE_RATE
from castline.media.squares import crop
from castline.models.choose import Choices
from castline.models.face_finders import load_face_finder
from castline.models.head_pose import SIDE, FaceMesh
from castline.models.runtime import open_session

PIXELS = 480
# The sides of the portrait and of the face mesh's crop, in face heights.
FRAME_SIDE, MESH_SIDE = 2.1, 1.4
# The mesh's vertices along the lower edge of the upper lip, from the picture's left.
UPPER_LIP = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
# How far the jaw drops at full loudness, in mouth widths.
FULL_DROP = 0.3
MOUTH_COLOUR = np.array([52, 16, 20])
# Piper's noise, pace and rhythm noise. Without noise, every run makes the same sound.
SCALES = np.array([0.0, 1.05, 0.0], np.float32)
LEVEL, AUDIBLE = 0.08, 0.02


class Voice:
    def __init__(self, network: Path, settings: Path) -> None:
        self._session = open_session(network)
        config = json.loads(settings.read_bytes())
        self._ids, self._rate = config["phoneme_id_map"], config["audio"]["sample_rate"]

    def say(self, phonemes: str) -> Array:
        """16 kHz samples, without the silence at either end."""
        ids = np.array([[self._ids[mark][0] for mark in f"^_{'_'.join(phonemes)}_$"]], np.int64)
        inputs = {"input": ids, "input_lengths": np.array([ids.size], np.int64), "scales": SCALES}
        samples = resample_poly(self._session.run(None, inputs)[0].ravel(), SAMPLE_RATE, self._rate)
        samples *= LEVEL / samples.std()
        first, last = np.flatnonzero(np.abs(samples) > AUDIBLE)[[0, -1]]
        return np.asarray(samples[first:last], np.float32)


class Puppet:
    def __init__(self, photo: Array, choices: Choices) -> None:
        box = load_face_finder(choices["face finder"])([Picture.from_rgb(0, photo)])[0].box[0]
        height, centre = box[3] - box[1], (box[:2] + box[2:]) / 2
        self._still = crop(photo, centre, height * FRAME_SIDE, PIXELS)
        side, middle = PIXELS * MESH_SIDE / FRAME_SIDE, np.full(2, PIXELS / 2)
        mesh = FaceMesh(choices["head pose"].path)
        vertices = mesh(crop(self._still, middle, side, SIDE)[None])[0][0]
        lip_x, lip_y = ((vertices[UPPER_LIP, :2] / SIDE - 0.5) * side + middle).T
        y, x = np.indices((PIXELS, PIXELS))
        width = lip_x[-1] - lip_x[0]
        across = (x - lip_x.mean()) / (width / 2)
        below = y - np.interp(x, lip_x, lip_y)
        depth = below / width
        # The drop is as wide as the mouth at the lips, widens to the jaw, and fades at the collar.
        reach = np.clip(1 - (across / (1 + 1.5 * depth.clip(0))) ** 2, 0, 1)
        drop = FULL_DROP * width * reach * np.clip(2.2 - depth / 0.9, 0, 1) * (depth > 0)
        self._jaw = np.nonzero(drop)
        self._drop, self._below = drop[self._jaw], below[self._jaw]

    def pose(self, openness: float, seconds: float) -> Array:
        """The portrait with its mouth open by 0..1, swaying a little."""
        face = self._opened(openness) if openness else self._still
        centre = PIXELS / 2 + 3 * np.array([math.sin(seconds * 1.1), math.sin(seconds * 0.7)])
        return crop(face, centre, PIXELS * 0.96, PIXELS, 0.015 * math.sin(seconds * 0.9))

    def _opened(self, openness: float) -> Array:
        (y, x), drop = self._jaw, self._drop * openness
        face, pixels = self._still.copy(), self._still.reshape(-1, 3)
        steps = drop.astype(int)
        source = (y - steps) * PIXELS + x
        jaw = _mixed(pixels.take(source, 0), pixels.take(source - PIXELS, 0), drop - steps)
        inside = np.minimum(drop - self._below, self._below).clip(0, 1)
        face[y, x] = _mixed(jaw, MOUTH_COLOUR, inside).round()
        return face


def _mixed(first: Array, second: Array, share: Array) -> Array:
    return np.asarray(first * (1 - share[:, None]) + second * share[:, None])
