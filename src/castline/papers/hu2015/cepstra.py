"""The 75 figures that stand for a moment's sound in a cast model."""

from pathlib import Path

import kaldi_native_fbank as kaldi
import numpy as np
from scipy.ndimage import convolve1d

from castline.columns import Array
from castline.media.sound import SAMPLE_RATE, read_sound
from castline.papers.hu2015.cast_model import SOUND_FIGURES

# The first three are the paper's (Hu et al. 2015, section 4.1); it does not give the filters.
COEFFICIENTS, WINDOW_MS, FRAMES_PER_SECOND, MEL_BINS = 25, 20, 100, 40
# The paper does not say how long a sound is. From 0.5 to 2 s did equally well on drama-dev.
SOUND_SECONDS = 1.0
# The usual regression over five frames, applied twice.
SECOND_DELTA = np.convolve(*[np.array([2, 1, 0, -1, -2]) / 10] * 2)


def read_cepstra(path: str | Path, sound_track: int | None = None) -> Array:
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


def sound_figures(cepstra: Array, times: Array, starts: Array, ends: Array) -> Array:
    """The MFCCs' means and deviations, and their second deltas' deviations, about each time.

    Each sound stays between its start and end, in seconds. One past the file's end is NaN.
    """
    middles, firsts, lasts = (np.round(t * FRAMES_PER_SECOND) for t in (times, starts, ends))
    length = round(SOUND_SECONDS * FRAMES_PER_SECOND)
    figures = np.full((len(times), SOUND_FIGURES), np.nan, np.float32)
    for row, (middle, first, last) in enumerate(zip(middles, firsts, lasts, strict=True)):
        begin = int(max(middle - length // 2, first, 0))
        frames = cepstra[begin : int(min(middle + length // 2, last))].astype(np.float32)
        if len(frames):
            deltas = convolve1d(frames, SECOND_DELTA, axis=0, mode="nearest")
            figures[row] = np.r_[frames.mean(axis=0), frames.std(axis=0), deltas.std(axis=0)]
    return figures
