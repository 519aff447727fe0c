"""A cast model's inputs: small unaligned face crops, and 75 MFCC statistics for each sound."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import kaldi_native_fbank as kaldi
import numpy as np
from scipy.ndimage import convolve1d

from castline.columns import Array
from castline.media.pictures import Picture, read_pictures
from castline.media.prefetch import prefetch
from castline.media.sound import SAMPLE_RATE, read_sound
from castline.media.squares import crop
from castline.papers.hu2015.cast_model import FACE_HEIGHT, FACE_WIDTH, SOUND_FEATURES
from castline.progress import Progress, silent

# A crop is this many times as tall as the face box. That includes the hair with either detector.
CROP_HEIGHT = 1.4
BATCH_FACES = 64
# Times are written to the millisecond, so a face's time may fall just before its frame's.
TIME_SLACK = 0.002
# Section 4.1 of the paper gives the first three, but not the number of mel filters.
COEFFICIENTS, WINDOW_MS, FRAMES_PER_SECOND, MEL_BINS = 25, 20, 100, 40
# The paper does not say how long a sound is. From 0.5 to 2 s did equally well on drama-dev.
SOUND_SECONDS = 1.0
# The usual five-frame delta filter, applied twice.
SECOND_DELTA = np.convolve(*[np.array([2, 1, 0, -1, -2]) / 10] * 2)


def face_crops(
    path: str | Path,
    times: Array,
    boxes: Array,
    step: str,
    progress: Progress = silent,
    side: int = FACE_HEIGHT,
) -> Iterator[Array]:
    """Batches of square crops around the boxes, in one pass over a video. Times must be in order.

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


def centres(squares: Array) -> Array:
    """The 50 x 40 pixels that the network takes."""
    top, left = (squares.shape[1] - FACE_HEIGHT) // 2, (squares.shape[2] - FACE_WIDTH) // 2
    return squares[:, top : top + FACE_HEIGHT, left : left + FACE_WIDTH]


def read_mfccs(path: str | Path, sound_track: int | None = None) -> Array:
    """A row of MFCCs for each 10 ms of a file."""
    options = kaldi.MfccOptions()
    options.num_ceps, options.mel_opts.num_bins = COEFFICIENTS, MEL_BINS
    options.frame_opts.frame_length_ms = WINDOW_MS
    options.frame_opts.frame_shift_ms = 1000 / FRAMES_PER_SECOND
    options.frame_opts.dither, options.frame_opts.snip_edges = 0, False
    mfcc, done = kaldi.OnlineMfcc(options), 0
    blocks = [np.empty((0, COEFFICIENTS), np.float16)]
    for samples in read_sound(path, track=sound_track):
        mfcc.accept_waveform(SAMPLE_RATE, (samples * 2**15).tolist())
        if ready := [mfcc.get_frame(n) for n in range(done, mfcc.num_frames_ready)]:
            blocks.append(np.array(ready, np.float16))
            mfcc.pop(len(ready))
            done += len(ready)
    return np.concatenate(blocks)


def sound_features(mfccs: Array, times: Array, starts: Array, ends: Array) -> Array:
    """The MFCCs' means and deviations, and their second deltas' deviations, around each time.

    Each sound stays between its start and end, in seconds. A sound past the file's end is NaN.
    """
    middles, firsts, lasts = (np.round(t * FRAMES_PER_SECOND) for t in (times, starts, ends))
    length = round(SOUND_SECONDS * FRAMES_PER_SECOND)
    features = np.full((len(times), SOUND_FEATURES), np.nan, np.float32)
    for row, (middle, first, last) in enumerate(zip(middles, firsts, lasts, strict=True)):
        begin = int(max(middle - length // 2, first, 0))
        frames = mfccs[begin : int(min(middle + length // 2, last))].astype(np.float32)
        if len(frames):
            deltas = convolve1d(frames, SECOND_DELTA, axis=0, mode="nearest")
            features[row] = np.r_[frames.mean(axis=0), frames.std(axis=0), deltas.std(axis=0)]
    return features


def _square(picture: Picture, box: Array, side: int) -> Array:
    corners = box.reshape(2, 2) * picture.rgb.shape[1::-1]
    height = (corners[1, 1] - corners[0, 1]) * CROP_HEIGHT * side / FACE_HEIGHT
    return crop(picture.rgb, corners.mean(axis=0), height, side)
