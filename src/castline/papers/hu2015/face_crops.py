"""The small colour crops that stand for faces in a cast model: no landmarks, no alignment."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from castline.columns import Array
from castline.media.pictures import Picture, read_pictures
from castline.media.prefetch import prefetch
from castline.media.squares import crop
from castline.papers.hu2015.cast_model import FACE_HEIGHT, FACE_WIDTH
from castline.progress import Progress, silent

# A crop's height over the face box's. It takes in the hair, and suits either finder's boxes.
CROP_HEIGHT = 1.4
BATCH_FACES = 64
# Times are written to the millisecond, so one may fall just short of its frame's.
TIME_SLACK = 0.002


def face_crops(
    path: str | Path,
    times: Array,
    boxes: Array,
    step: str,
    progress: Progress = silent,
    side: int = FACE_HEIGHT,
) -> Iterator[Array]:
    """Batches of squares about the boxes, whose times must be in order, in one pass over a video.

    A `side` above 50 adds a border at the same scale.
    """
    if not len(times):
        return
    with closing(prefetch(read_pictures(path))) as pictures:
        shown, upcoming = next(pictures), next(pictures, None)
        for first in range(0, len(times), BATCH_FACES):
            progress(step, first, len(times))
            batch = []
            for row in range(first, min(first + BATCH_FACES, len(times))):
                while upcoming and upcoming.time <= times[row] + TIME_SLACK:
                    shown, upcoming = upcoming, next(pictures, None)
                batch.append(_square(shown, boxes[row], side))
            yield np.array(batch)
    progress(step, len(times), len(times))


def middle(squares: Array) -> Array:
    """The 50 x 40 pixels that the network takes."""
    top, left = (squares.shape[1] - FACE_HEIGHT) // 2, (squares.shape[2] - FACE_WIDTH) // 2
    return squares[:, top : top + FACE_HEIGHT, left : left + FACE_WIDTH]


def _square(picture: Picture, box: Array, side: int) -> Array:
    corners = box.reshape(2, 2) * picture.rgb.shape[1::-1]
    height = (corners[1, 1] - corners[0, 1]) * CROP_HEIGHT * side / FACE_HEIGHT
    return crop(picture.rgb, corners.mean(axis=0), height, side)
