"""Reading one track's mouth with the lip network."""

from functools import partial

import numpy as np

from castline.columns import Array
from castline.media.squares import square
from castline.models.lips import CONTEXT_TICKS, LipPictureEncoder
from castline.perceive.pool import ALONE, InferencePool, Later
from castline.perceive.tracks import Face

MOUTH_PIXELS = 40
# The crop's side over the face's height: from the nose to under the chin, with room to move.
MOUTH_SIDE = 0.6
BATCH_TICKS = 200


def mouth_crop(face: Face, size: int = MOUTH_PIXELS) -> Array:
    """A gray square about the mouth. A larger size adds margin, at the same scale."""
    side = face.height * MOUTH_SIDE * size / MOUTH_PIXELS
    about = square((face.points[3] + face.points[4]) / 2, side, size, face.tilt)
    return face.picture.cut(about, size, gray=True)


class Mouth:
    """Runs the network in batches that overlap by its context, so that no seam shows."""

    delay_ticks = BATCH_TICKS

    def __init__(self, encoder: LipPictureEncoder, pool: InferencePool = ALONE) -> None:
        self._encoder, self._pool = encoder, pool
        self.crops: list[Array] = []
        self._done: list[Later[tuple[Array, Array]]] = []

    def push(self, face: Face) -> None:
        self.crops.append(mouth_crop(face))
        if len(self.crops) >= BATCH_TICKS:
            self._encode(-CONTEXT_TICKS)
            self.crops = self.crops[-2 * CONTEXT_TICKS :]

    def end(self) -> None:
        self._encode(None)
        self.crops = []

    def read(self) -> tuple[Array, Array]:
        """Once ended: the lip vector and the log-odds of speech at every tick that was pushed."""
        lips, motion = zip(*(batch() for batch in self._done), strict=True)
        return np.concatenate(lips), np.concatenate(motion)

    def _encode(self, end: int | None) -> None:
        own = slice(CONTEXT_TICKS if self._done else 0, end)
        self._done.append(self._pool.start(partial(self._own_part, np.stack(self.crops), own)))

    def _own_part(self, crops: Array, own: slice) -> tuple[Array, Array]:
        lips, motion = self._encoder(crops)
        return lips[own].astype(np.float16), motion[own]
