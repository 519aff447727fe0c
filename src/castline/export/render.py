"""A copy of the video with the result drawn in, and its sound kept."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from heapq import merge
from itertools import starmap
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.video.reformatter import VideoReformatter

from castline.errors import InputError
from castline.evidence import TICKS_PER_SECOND, Source
from castline.export import Placement
from castline.export.canvas import Canvas
from castline.export.captions.stage import canvas_size
from castline.export.overlay import Overlay
from castline.media.container import decode, demux, open_media, origin, picture_stream, sound_stream
from castline.media.pictures import Picture, read_pictures
from castline.media.prefetch import prefetch
from castline.progress import Progress, silent
from castline.result import Result
from castline.store.outputs import output

ENDINGS = (".mp4", ".mkv", ".mov")
# On 720p drama, 40% less work than the preset "veryfast", for a file of about the same size.
H264_OPTIONS = {"preset": "superfast", "crf": "21", "x264-params": "mbtree=1:rc-lookahead=10"}
# Beyond full HD: half the work again, for a file up to two fifths larger.
LARGE_PIXELS = 1920 * 1200
LARGE_OPTIONS = {
    "preset": "ultrafast",
    "crf": "23",
    "x264-params": "cabac=1:deblock=1:8x8dct=1:bframes=3",
}
TIME_BASE = Fraction(1, 90000)
# Sound in any other codec is encoded again, so that every player takes the file.
COPIED_CODECS = {"aac", "mp3", "mp3float"}


def render(
    result: Result,
    path: Path,
    progress: Progress = silent,
    sound_track: int | None = None,
    placement: Placement = "speaker",
    boxes: bool = True,
) -> None:
    source, overlay = result.source, Overlay(result, placement, boxes)
    with open_media(source.path) as original, new_video(path) as copy:
        video = add_picture(copy, source, picture_stream(original))
        packets = [_picture_packets(source, overlay, video)]
        if source.has_sound:
            packets.append(_sound_packets(original, copy, sound_track))
        for packet in merge(*packets, key=lambda p: (p.dts or 0) * p.time_base):
            copy.mux(packet)
            if packet.stream is video:
                progress("Rendering", float(packet.pts * packet.time_base), source.duration)
    progress("Rendering", source.duration, source.duration)


@contextmanager
def new_video(path: Path) -> Iterator[OutputContainer]:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path} names no video format. End it in {', '.join(ENDINGS)}.")
    with output(path) as scratch, av.open(str(scratch.resolve()), "w") as container:
        yield container


def add_picture(
    container: OutputContainer, source: Source, coloured_as: av.VideoStream | None
) -> av.VideoStream:
    """An H.264 stream with a source's size and rate."""
    rate = Fraction(source.frame_rate or TICKS_PER_SECOND).limit_denominator(1001)
    options = LARGE_OPTIONS if source.width * source.height > LARGE_PIXELS else H264_OPTIONS
    video = container.add_stream("libx264", rate, options)
    video.width, video.height = (side + side % 2 for side in canvas_size(source))
    video.codec_context.time_base, video.thread_type = TIME_BASE, "AUTO"
    if source.has_picture and coloured_as and not coloured_as.format.is_rgb:
        for tag in ("colorspace", "color_primaries", "color_trc"):
            setattr(video.codec_context, tag, getattr(coloured_as.codec_context, tag))
    return video


def _picture_packets(source: Source, overlay: Overlay, video: av.VideoStream) -> Iterator[Any]:
    scaler, last = VideoReformatter(), -1

    def drawn(time: float, picture: Picture | None) -> av.VideoFrame:
        canvas = Canvas(video.width, video.height)
        if picture:
            canvas.show(picture, scaler)
        overlay.draw(canvas, time)
        frame = canvas.frame()
        frame.pts, frame.time_base = round(time / TIME_BASE), TIME_BASE
        return frame

    with closing(prefetch(starmap(drawn, _pictures(source)))) as frames:
        for frame in frames:
            if frame.pts is not None and frame.pts > last:
                last = frame.pts
                yield from video.encode(frame)
    yield from video.encode()


def _pictures(source: Source) -> Iterator[tuple[float, Picture | None]]:
    if source.has_picture:
        return ((picture.time, picture) for picture in read_pictures(source.path))
    return ((time, None) for time in np.arange(0, source.duration, 1 / TICKS_PER_SECOND).tolist())


def _sound_packets(
    original: InputContainer, copy: OutputContainer, track: int | None
) -> Iterator[Any]:
    """Adds its stream at once, as a container wants them all before the first packet."""
    heard = sound_stream(original, track)
    assert heard is not None
    zero = origin(original)

    def copied(stream: av.AudioStream) -> Iterator[Any]:
        for packet in demux(original, heard):
            if packet.dts is not None and packet.pts is not None:
                shift = round(zero / packet.time_base)
                packet.pts, packet.dts, packet.stream = (
                    packet.pts - shift,
                    packet.dts - shift,
                    stream,
                )
                yield packet

    def encoded(stream: av.AudioStream) -> Iterator[Any]:
        for time, frame in decode(original, heard):
            frame.pts, frame.time_base = round(time * frame.rate), Fraction(1, frame.rate)
            yield from stream.encode(frame)
        yield from stream.encode()

    if heard.codec_context.name in COPIED_CODECS and original.format.name != "mpegts":
        return copied(copy.add_stream_from_template(heard))
    return encoded(copy.add_stream("aac", 48000, layout="stereo"))
