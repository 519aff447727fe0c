"""Opening a media file, choosing its streams, and decoding them on the player's clock."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from castline.errors import InputError
from castline.evidence import Source
from castline.media.joints import Joints, find_joints

MAX_SIDE_PIXELS = 8192
MAX_HOURS = 24
# With no index, a seek lands on a frame that cannot be decoded alone; ten seconds apart is usual
# for those that can.
SEEK_MARGIN_SECONDS, INDEXED_MARGIN_SECONDS = 12.0, 0.2
INDEXED, JOINABLE = ("mov", "matroska"), ("mpegts", "mpeg")
# Packets whose time is this far ahead of one that soon follows have a damaged timestamp.
STRAY_SECONDS, STRAY_PACKETS = 2.0, 32
# Files up to 256 MB are read whole.
FINGERPRINT_BLOCKS, FINGERPRINT_BLOCK_BYTES = 4096, 2**16

OnDamage = Callable[[float], None]


@contextmanager
def open_media(path: str | Path) -> Iterator[InputContainer]:
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    with Path(path).open("rb") as file:
        try:
            # With no protocol allowed, a playlist cannot pull in other files or addresses.
            container = av.open(
                file, "r", options={"protocol_whitelist": "none"}, metadata_errors="replace"
            )
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"{path} is not a video or sound file that can be read. Check that it plays."
            ) from error
        with container:
            yield container


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    moving = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    return max(moving, key=lambda s: bool(s.disposition & Disposition.default), default=None)


def sound_stream(container: InputContainer, track: int | None = None) -> av.AudioStream | None:
    tracks = container.streams.audio
    if track is None:
        return max(tracks, key=lambda s: bool(s.disposition & Disposition.default), default=None)
    if not 1 <= track <= len(tracks):
        raise InputError(f"There is no sound track {track}: the file has {len(tracks)}.")
    return tracks[track - 1]


def origin(container: InputContainer) -> float:
    """The timestamp, in seconds, that a player shows as zero."""
    return (container.start_time or 0) / av.time_base


def seek(container: InputContainer, time: float) -> None:
    """Go to a key frame before a time or, where the file has no index, to near that time."""
    if joints := _joints(container):
        container.seek(joints.byte_before(origin(container) + time), unsupported_byte_offset=True)
    else:
        container.seek(round((origin(container) + time) * av.time_base))


def demux(container: InputContainer, *streams: Any) -> Iterator[Any]:
    """Packets whose timestamps run on over any joints."""
    packets, joints = container.demux(*streams), _joints(container)
    return joints.shifted(packets) if joints else packets


def _joints(container: InputContainer) -> Joints | None:
    if container.format.name not in JOINABLE or not Path(container.name).is_file():
        return None
    return _joints_in(container.name, Path(container.name).stat().st_mtime_ns)


@lru_cache(8)
def _joints_in(path: str, _changed_at: int) -> Joints | None:
    with open_media(path) as container:
        stream = picture_stream(container) or sound_stream(container)
        return find_joints(container, stream) if stream else None


def decode(
    container: InputContainer,
    stream: av.VideoStream | av.AudioStream,
    start: float = 0.0,
    on_damage: OnDamage | None = None,
) -> Iterator[tuple[float, Any]]:
    """Frames with their times, from somewhat before `start`, passing over damaged packets."""
    zero, time = origin(container), 0.0
    is_indexed = container.format.name.startswith(INDEXED)
    margin = INDEXED_MARGIN_SECONDS if is_indexed else SEEK_MARGIN_SECONDS
    if start > margin and stream.start_time is not None:  # A bare stream has no clock to seek by.
        with suppress(av.FFmpegError):  # What cannot seek is read from its beginning.
            seek(container, start - margin)
    for packet in _without_stray_times(demux(container, stream)):
        try:
            frames: list[Any] = packet.decode()
        except av.FFmpegError:
            if on_damage:
                on_damage(time)
            continue
        for frame in frames:
            if (stamp := timestamp(frame, stream)) is not None:
                time = stamp - zero
            yield time, frame
            time += _length(frame, stream)


def timestamp(frame: Any, stream: Any) -> float | None:
    # AVI keeps only the order of decoding, which reordered frames leave in the order of showing.
    is_avi = (stream.container.format.name, stream.type) == ("avi", "video")
    stamp = frame.dts if is_avi else frame.pts
    return None if stamp is None else float(stamp * stream.time_base)


def _without_stray_times(packets: Iterator[Any]) -> Iterator[Any]:
    """One timestamp far ahead would hide all that comes before that time."""
    held: deque[Any] = deque()
    with suppress(av.FFmpegError):  # The file ends where it can no longer be read.
        for packet in packets:
            if packet.pts is not None:
                latest = packet.pts + STRAY_SECONDS / float(packet.time_base)
                for earlier in reversed(held):
                    if earlier.pts is None or earlier.pts <= latest:
                        break
                    earlier.pts = earlier.dts = None
            held.append(packet)
            if len(held) > STRAY_PACKETS:
                yield held.popleft()
    yield from held


def _length(frame: Any, stream: av.VideoStream | av.AudioStream) -> float:
    if isinstance(stream, av.VideoStream):
        return 1 / float(stream.guessed_rate or 25)
    return float(frame.samples / frame.sample_rate)


def display_size(frame: av.VideoFrame, stream: av.VideoStream) -> tuple[int, int]:
    width = round(frame.width * (stream.sample_aspect_ratio or 1))
    return (frame.height, width) if round(frame.rotation / 90) % 2 else (width, frame.height)


def probe(path: str | Path, sound_track: int | None = None) -> Source:
    """Describe a file, refusing one that cannot be analysed."""
    with open_media(path) as container:
        picture, sound = picture_stream(container), sound_stream(container, sound_track)
        seconds = duration(container)
        if seconds > MAX_HOURS * 3600:
            raise InputError(f"{path} is longer than the limit of {MAX_HOURS} hours. Split it.")
        size, rate = (0, 0), 0.0
        if picture is not None and picture.codec_context is not None:
            if max(picture.width, picture.height) > MAX_SIDE_PIXELS:
                raise InputError(
                    f"{path} is over the limit of {MAX_SIDE_PIXELS} pixels a side. Scale it down."
                )
            if first := next(decode(container, picture), None):
                size, rate = display_size(first[1], picture), float(picture.guessed_rate or 25)
        has_sound = sound is not None and sound.codec_context is not None
    if not size[0] and not has_sound:
        raise InputError(f"{path} has neither picture nor sound. Check that it plays.")
    return Source(str(Path(path).resolve()), fingerprint(path), seconds, *size, rate, has_sound)


def duration(container: InputContainer) -> float:
    if joints := _joints(container):
        return joints.end - origin(container)
    if container.duration:
        return container.duration / av.time_base
    # A browser's recording, or one that was broken off, does not state its length.
    end = origin(container)
    with open_media(container.name) as again, suppress(av.FFmpegError):
        for packet in again.demux():
            if packet.pts is not None and packet.time_base:
                end = max(end, float(packet.pts * packet.time_base))
    return end - origin(container)


def fingerprint(path: str | Path) -> str:
    """A digest of a file's size and of blocks spread through it, quick at any size."""
    size = Path(path).stat().st_size
    digest = hashlib.sha256(str(size).encode())
    stride = max(size // FINGERPRINT_BLOCKS, FINGERPRINT_BLOCK_BYTES)
    with Path(path).open("rb") as file:
        for position in [*range(0, size, stride), max(size - FINGERPRINT_BLOCK_BYTES, 0)]:
            file.seek(position)
            digest.update(file.read(FINGERPRINT_BLOCK_BYTES))
    return digest.hexdigest()
