"""Playing any video in a browser: as it is if possible, or else encoded as it is watched."""

import io
from collections.abc import Generator, Iterator
from fractions import Fraction
from heapq import merge
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import av
import numpy as np

from castline.evidence import TICKS_PER_SECOND, Source
from castline.media.container import open_media, origin, picture_stream, sound_stream
from castline.media.pictures import read_pictures
from castline.media.sound import SAMPLE_RATE, read_sound

# What every current browser plays. One that lacks HEVC or AC-3 drops that stream with no error.
MEDIA_TYPES = {
    **dict.fromkeys((".mp4", ".m4v", ".m4a", ".mov"), "video/mp4"),
    ".webm": "video/webm",
    ".mp3": "audio/mpeg",
    ".wav": "audio/wav",
    ".flac": "audio/flac",
}
PICTURE_CODECS, PIXEL_FORMATS = {"h264", "vp8", "vp9"}, {"yuv420p", "yuvj420p"}
SOUND_CODECS = {"aac", "mp3", "opus", "vorbis", "flac", "pcm_s16le"}
# A browser's clock and castline's agree only if the file starts about at zero.
MAX_ORIGIN_SECONDS = 0.05

MAX_SIDE, STREAM_SECONDS = 960, 30
# AAC delays the sound by 1024 samples, which at this rate is half a frame.
AAC_RATE = 48000
H264_OPTIONS = {"preset": "ultrafast", "tune": "zerolatency", "crf": "24", "profile": "baseline"}
FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "400000"}


def plays_as_it_is(path: Path) -> bool:
    with open_media(path) as container:
        picture, sound = picture_stream(container), sound_stream(container)
        return (
            path.suffix.lower() in MEDIA_TYPES
            and abs(origin(container)) <= MAX_ORIGIN_SECONDS
            and len(container.streams.audio) <= 1
            and (not sound or (_codec(sound) in SOUND_CODECS and sound.channels <= 2))
            and (
                not picture
                or (_codec(picture) in PICTURE_CODECS and picture.pix_fmt in PIXEL_FORMATS)
            )
        )


def stream_type(source: Source) -> str:
    codecs = ["avc1.42C01F"] * source.has_picture + ["mp4a.40.2"] * source.has_sound
    return f'{"video" if source.has_picture else "audio"}/mp4; codecs="{",".join(codecs)}"'


class _Outflow(io.RawIOBase):
    """Keeps only what has not been sent yet."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def stream(
    source: Source, start: float, seconds: float, track: int | None
) -> Generator[bytes, None, None]:
    """Fragmented MP4 whose time zero is `start`, with a frame a tick and the sound as analysed."""
    outflow = _Outflow()
    with av.open(outflow, "w", "mp4", FRAGMENTS) as file:
        packets = []
        if source.has_picture:
            video = file.add_stream("libx264", TICKS_PER_SECOND, H264_OPTIONS)
            shrink = min(1, MAX_SIDE / max(source.width, source.height))
            video.width = max(round(source.width * shrink / 2) * 2, 2)
            video.height = max(round(source.height * shrink / 2) * 2, 2)
            video.codec_context.gop_size = TICKS_PER_SECOND
            packets.append(_picture_packets(source.path, start, seconds, video))
        if source.has_sound:
            audio = file.add_stream("aac", AAC_RATE, layout="mono")
            packets.append(_sound_packets(source.path, start, seconds, track, audio))
        for packet in merge(*packets, key=lambda p: p.dts * p.time_base):
            file.mux(packet)
            if ready := outflow.take():
                yield ready
    yield outflow.take()


def _codec(stream: av.VideoStream | av.AudioStream) -> str:
    return stream.codec_context.codec.canonical_name if stream.codec_context else ""


def _picture_packets(
    path: str, start: float, seconds: float, video: av.VideoStream
) -> Iterator[Any]:
    """A frame is held through a gap and to the end, as a player stalls where a stream has none."""
    pictures = read_pictures(path, start, threads=0)
    upcoming = next(pictures, None)
    shown, pixels = upcoming, np.zeros((video.height, video.width, 3), np.uint8)
    for tick in range(round(seconds * TICKS_PER_SECOND)):
        while upcoming and upcoming.time <= start + (tick + 0.5) / TICKS_PER_SECOND:
            shown, upcoming = upcoming, next(pictures, None)
        if shown:
            pixels = shown.pixels(video.width, video.height)
            shown = None
        frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        frame.pts, frame.time_base = tick, Fraction(1, TICKS_PER_SECOND)
        yield from video.encode(frame)
    yield from video.encode()


def _sound_packets(
    path: str, start: float, seconds: float, track: int | None, audio: av.AudioStream
) -> Iterator[Any]:
    done, total = 0, round(seconds * SAMPLE_RATE)
    silence = repeat(np.zeros(SAMPLE_RATE, np.float32))
    for block in chain(read_sound(path, start, track), silence):
        if done >= total:
            break
        frame = av.AudioFrame.from_ndarray(block[None, : total - done], format="flt", layout="mono")
        frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), done
        done += len(block)
        yield from audio.encode(frame)
    yield from audio.encode()
