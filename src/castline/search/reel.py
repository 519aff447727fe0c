"""Moments from any number of videos, cut into one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from castline.analysis import load
from castline.columns import Array
from castline.errors import InputError
from castline.evidence import Source
from castline.export.canvas import Canvas
from castline.export.render import add_picture, new_video
from castline.media.container import decode, open_media, picture_stream, sound_stream
from castline.media.pictures import read_pictures
from castline.media.sound import MAX_DRIFT_SECONDS
from castline.progress import Progress, silent
from castline.search.query import Moment

# Kept before and after each moment, so that no word is clipped.
HANDLE_SECONDS = 0.2
SOUND_RATE = 48000
# A fade this long keeps a cut from clicking.
FADE_SAMPLES = 240
STEP = "Cutting the reel"


@dataclass
class _Clip:
    video: Path
    source: Source
    sound_track: int | None
    start: float
    end: float


def cut_reel(moments: Sequence[Moment], file: str | Path, progress: Progress = silent) -> Path:
    """Write the moments one after another, at the size and rate of the first one's video.

    Args:
        moments: What `find` returned, or some of it.
        file: The video to write.
        progress: Called with a step's name, the work done and the whole.
    """
    if not moments:
        raise InputError("There are no moments to cut into a reel. Widen the search.")
    path = Path(file)
    clips = _clips(moments, path)
    first = next((clip for clip in clips if clip.source.has_picture), clips[0])
    whole, frames, samples = sum(clip.end - clip.start for clip in clips), 0, 0
    with open_media(first.video) as original, new_video(path) as reel:
        video = add_picture(reel, first.source, picture_stream(original))
        sound = reel.add_stream("aac", SOUND_RATE, layout="stereo")
        rate = Fraction(video.codec_context.framerate)
        for clip in clips:
            count = max(round((clip.end - clip.start) * rate), 1)
            length = round((frames + count) / rate * SOUND_RATE) - samples
            blocks, sent = _sound(clip, length), samples
            for frame in _frames(clip, count, rate, video):
                frame.pts, frame.time_base = frames, 1 / rate
                reel.mux(video.encode(frame))
                frames += 1
                while (
                    sent < frames / rate * SOUND_RATE and (block := next(blocks, None)) is not None
                ):
                    heard = av.AudioFrame.from_ndarray(block, format="fltp", layout="stereo")
                    heard.sample_rate, heard.time_base = SOUND_RATE, Fraction(1, SOUND_RATE)
                    heard.pts, sent = sent, sent + heard.samples
                    reel.mux(sound.encode(heard))
                progress(STEP, min(float(frames / rate), whole), whole)
            samples = sent
        reel.mux(video.encode())
        reel.mux(sound.encode())
    progress(STEP, whole, whole)
    return path


def _clips(moments: Sequence[Moment], output: Path) -> list[_Clip]:
    """Moments that touch are one clip."""
    videos = {}
    for folder in dict.fromkeys(moment.analysis for moment in moments):
        analysis = load(folder)
        videos[folder] = (
            analysis.video(),
            analysis.result.source,
            analysis.inputs.settings.sound_track,
        )
        analysis.writable(output)
    clips: list[_Clip] = []
    for moment in moments:
        video, source, track = videos[moment.analysis]
        start = max(moment.start - HANDLE_SECONDS, 0)
        end = min(moment.end + HANDLE_SECONDS, source.duration or np.inf)
        if clips and clips[-1].video == video and clips[-1].start <= start <= clips[-1].end:
            clips[-1].end = max(clips[-1].end, end)
        else:
            clips.append(_Clip(video, source, track, start, max(start, end)))
    return clips


def _frames(
    clip: _Clip, count: int, rate: Fraction, video: av.VideoStream
) -> Iterator[av.VideoFrame]:
    """For each of the reel's frames, the picture that was showing then."""
    pictures, scaler = read_pictures(clip.video, max(clip.start - 1, 0)), VideoReformatter()
    shown = coming = next(pictures, None)
    for n in range(count):
        while coming and coming.time <= clip.start + (n + 0.5) / rate:
            shown, coming = coming, next(pictures, None)
        canvas = Canvas(video.width, video.height)
        if shown:
            canvas.show(shown, scaler)
        yield canvas.frame()


def _sound(clip: _Clip, length: int) -> Iterator[Array]:
    """Exactly `length` samples in stereo, with silence where the file has none."""
    done = 0
    for block in _decoded(clip, length):
        places = np.arange(done, done + block.shape[1])
        gain = (np.minimum(places, length - 1 - places) / FADE_SAMPLES).clip(0, 1)
        yield (block * gain).astype(np.float32)
        done += block.shape[1]
    for start in range(done, length, SOUND_RATE):
        yield np.zeros((2, min(length - start, SOUND_RATE)), np.float32)


def _decoded(clip: _Clip, length: int) -> Iterator[Array]:
    with open_media(clip.video) as container:
        stream = sound_stream(container, clip.sound_track)
        if stream is None:
            return
        resampler, done = av.AudioResampler("fltp", "stereo", SOUND_RATE), 0
        for time, frame in decode(container, stream, clip.start):
            frame.pts = None
            for part in resampler.resample(frame):
                gap = round((time - clip.start) * SOUND_RATE) - done
                if done and abs(gap) <= MAX_DRIFT_SECONDS * SOUND_RATE:
                    gap = 0
                silence = np.zeros((2, min(max(gap, 0), length - done)), np.float32)
                block = np.c_[silence, part.to_ndarray()[:, max(-gap, 0) :]][:, : length - done]
                if block.size:
                    yield block
                if (done := done + block.shape[1]) == length:
                    return
