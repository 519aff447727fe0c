"""A timeline's sound: copied as it is where nothing is cut, and else encoded anew."""

from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from castline.columns import Array
from castline.edit.timeline import Span, Timeline
from castline.media.container import demux, open_media, origin
from castline.media.sound import read_microphones
from castline.media.tracks import heard_streams

RATE, BIT_RATE = 48000, 192_000
# A fade this long keeps a cut from clicking.
FADE_SAMPLES = 240
# Sound in any other codec is encoded again, so that every player takes the file.
COPIED_CODECS = {"aac", "mp3", "mp3float"}


def sound_packets(timeline: Timeline, output: OutputContainer, stack: ExitStack) -> Iterator[Any]:
    """Adds its stream at once, as a container wants them all before the first packet."""
    if not timeline.sound:
        return iter(())
    if timeline.is_uncut:
        footage = timeline.sound[0].footage
        original = stack.enter_context(open_media(footage.source.path))
        heard = _plain_stream(original, footage.sound_track)
        if heard and heard.codec_context.name in COPIED_CODECS and original.format.name != "mpegts":
            return _copied(original, heard, output.add_stream_from_template(heard))
    stream = output.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="stereo")
    stream.bit_rate = BIT_RATE
    return _encoded(timeline, stream)


def _plain_stream(container: InputContainer, track: int | None) -> av.AudioStream | None:
    """The one mono or stereo track that holds everyone, if there is one. Else they are mixed."""
    streams = heard_streams(container, track)
    return streams[0] if len(streams) == 1 and streams[0].channels <= 2 else None


def _copied(original: InputContainer, heard: av.AudioStream, copy: av.AudioStream) -> Iterator[Any]:
    for packet in demux(original, heard):
        if packet.dts is not None and packet.pts is not None:
            shift = round(origin(original) / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts - shift, packet.dts - shift, copy
            yield packet


def _encoded(timeline: Timeline, stream: av.AudioStream) -> Iterator[Any]:
    done = 0
    for block in _blocks(timeline):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), done
        done += frame.samples
        yield from stream.encode(frame)
    yield from stream.encode()


def _blocks(timeline: Timeline) -> Iterator[Array]:
    """Stereo samples for the whole timeline, with silence where no file has any."""
    done = 0
    for span in timeline.sound:
        first, last = (round((time - timeline.start) * RATE) for time in (span.start, span.end))
        yield from _silence(first - done)
        done = first
        for block in _decoded(span, last - first):
            places = np.arange(done, done := done + block.shape[1])
            gain = (np.minimum(places - first, last - 1 - places) / FADE_SAMPLES).clip(0, 1)
            yield (block * gain).astype(np.float32)
    yield from _silence(round((timeline.end - timeline.start) * RATE) - done)


def _silence(samples: int) -> Iterator[Array]:
    for start in range(0, samples, RATE):
        yield np.zeros((2, min(samples - start, RATE)), np.float32)


def _decoded(span: Span, length: int) -> Iterator[Array]:
    """Up to `length` samples."""
    path, track = span.footage.source.path, span.footage.sound_track
    with open_media(path) as container:
        stream = _plain_stream(container, track)
        # The mix comes first, and then each channel.
        columns = [1, stream.channels] if stream else [0, 0]
    for block in read_microphones(path, span.start + span.offset, track, rate=RATE):
        yield block[:length, columns].T
        if (length := length - len(block)) <= 0:
            return
