"""Turning a timeline into an H.264 video. Render, clips, reels and multicam all end here."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from fractions import Fraction
from heapq import merge
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

from castline.edit.draw.canvas import BT601, BT709, Canvas, matrix_of
from castline.edit.timeline import Footage, Shot, Timeline, area
from castline.edit.write.soundtrack import sound_packets
from castline.errors import InputError
from castline.media.pictures import Picture, picture_at, read_pictures
from castline.media.prefetch import prefetch
from castline.progress import Progress, silent

ENDINGS = (".mp4", ".mkv", ".mov")
# On 720p drama, 40% less work than the preset "veryfast", for a file of about the same size.
H264_OPTIONS = {"preset": "superfast", "crf": "21", "x264-params": "mbtree=1:rc-lookahead=10"}
# Beyond full HD, or where a crop is enlarged, there is little fine detail. These settings are
# half the work again, for a file up to two fifths larger.
LARGE_PIXELS = 1920 * 1200
QUICK_OPTIONS = {
    "preset": "ultrafast",
    "crf": "23",
    "x264-params": "cabac=1:deblock=1:bframes=3",
}
TIME_BASE = Fraction(1, 90000)
# FFmpeg's number for each matrix. BT.709's is also that of its primaries and its transfer.
MATRIX_TAGS = {BT601: 6, BT709: 1}
UNSPECIFIED = 2
# Decoding starts this long before a cut, and goes on through a gap of up to that long.
PRE_ROLL_SECONDS, MAX_SKIP_SECONDS = 0.5, 4.0

Draw = Callable[[Canvas, float], None]
"""Draws on the frame of a time on the timeline."""


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path} names no video format. End it in {', '.join(ENDINGS)}.")


def write_video(
    timeline: Timeline,
    path: Path,
    draw: Draw | None = None,
    progress: Progress = silent,
    step: str = "Rendering",
) -> None:
    whole = timeline.end - timeline.start
    # With the index in front, a video plays while it downloads.
    options = {} if path.suffix.lower() == ".mkv" else {"movflags": "+faststart"}
    with av.open(str(path.resolve()), "w", options=options) as output, ExitStack() as stack:
        video, matrix = _add_picture(output, timeline)
        canvases = (
            (time, _composed(timeline, time, shot, picture, matrix, draw))
            for time, shot, picture in _pictures(timeline)
        )
        frames = stack.enter_context(closing(prefetch(canvases)))
        packets = _encoded(frames, video, timeline.start), sound_packets(timeline, output, stack)
        for packet in merge(*packets, key=lambda p: (p.dts or 0) * float(p.time_base)):
            output.mux(packet)
            if packet.stream is video:
                progress(step, min(float(packet.pts * packet.time_base), whole), whole)
    progress(step, whole, whole)


def draw_frame(timeline: Timeline, time: float, draw: Draw | None = None) -> av.VideoFrame:
    """The frame that `write_video` would encode for a time."""
    shot, matrix = timeline.shot_at(time), BT709
    source, picture = shot.footage.source, None
    if source.has_picture:
        picture = picture_at(source.path, time + shot.offset)
        time, matrix = max(picture.time - shot.offset, shot.start), matrix_of(picture.sdr_frame)
    return _composed(timeline, time, shot, picture, matrix, draw).frame


def _composed(
    timeline: Timeline,
    time: float,
    shot: Shot,
    picture: Picture | None,
    matrix: Colorspace,
    draw: Draw | None,
) -> Canvas:
    canvas = Canvas(*timeline.size, matrix)
    if picture:
        planes = canvas.planes_of(picture, shot.picture_size)
        if timeline.blur and not shot.fills_frame:
            canvas.show_blurred(planes, shot.panes[0].crop_at(time))
        for pane in shot.panes:
            canvas.show(planes, pane.crop_at(time), pane.place)
    if draw:
        draw(canvas, time)
    return canvas


def _add_picture(output: OutputContainer, timeline: Timeline) -> tuple[av.VideoStream, Colorspace]:
    """A stream in the colours of the first footage. It is tagged, so that no player guesses."""
    width, height = timeline.size
    is_quick = width * height > LARGE_PIXELS or _is_enlarged(timeline)
    video = output.add_stream("libx264", timeline.rate, QUICK_OPTIONS if is_quick else H264_OPTIONS)
    video.width, video.height, video.thread_type = width, height, "AUTO"
    codec, matrix = video.codec_context, BT709
    codec.color_primaries = codec.color_trc = MATRIX_TAGS[BT709]
    if path := next(
        (s.footage.source.path for s in timeline.shots if s.footage.source.has_picture), ""
    ):
        frame = picture_at(path, 0).sdr_frame
        matrix = matrix_of(frame)
        for tag in ("color_primaries", "color_trc"):
            if getattr(frame, tag) != UNSPECIFIED:
                setattr(codec, tag, getattr(frame, tag))
    codec.colorspace, codec.color_range = MATRIX_TAGS[matrix], ColorRange.MPEG
    codec.time_base = TIME_BASE
    return video, matrix


def _is_enlarged(timeline: Timeline) -> bool:
    """Whether the frame has, on the whole, twice the pixels that its crops do."""
    cropped = sum(
        float(area(pane.crops[0])) * math.prod(shot.picture_size) * (shot.end - shot.start)
        for shot in timeline.shots
        for pane in shot.panes
    )
    return 2 * cropped < math.prod(timeline.size) * (timeline.end - timeline.start)


def _encoded(
    frames: Iterator[tuple[float, Canvas]], video: av.VideoStream, start: float
) -> Iterator[Any]:
    last = -1
    for time, canvas in frames:
        if (pts := round((time - start) / TIME_BASE)) > last:
            canvas.frame.pts = last = pts
            canvas.frame.time_base = TIME_BASE
            yield from video.encode(canvas.frame)
    yield from video.encode()


def _pictures(timeline: Timeline) -> Iterator[tuple[float, Shot, Picture | None]]:
    """Each frame's time, shot and picture. Uncut footage keeps its own frame times."""
    source = timeline.shots[0].footage.source
    if timeline.is_uncut and source.has_picture:
        for picture in read_pictures(source.path):
            yield picture.time, timeline.shot_at(picture.time + 1e-4), picture
        return
    with closing(_Player()) as player:
        for n in range(max(timeline.frame(timeline.end), 1)):
            time = timeline.start + float(n / timeline.rate)
            shot = timeline.shot_at(middle := time + float(0.5 / timeline.rate))
            yield time, shot, player.at(shot.footage, middle + shot.offset)


class _Player:
    """Gives the picture on screen at a time, and seeks only when it must."""

    def __init__(self) -> None:
        self._footage: Footage | None = None
        self._pictures: Generator[Picture, None, None] | None = None
        self._shown: Picture | None = None
        self._coming: Picture | None = None
        self._time = 0.0

    def at(self, footage: Footage, time: float) -> Picture | None:
        goes_on = footage == self._footage and 0 <= time - self._time < MAX_SKIP_SECONDS
        if not (self._pictures and goes_on):
            self.close()
            self._pictures = read_pictures(footage.source.path, max(time - PRE_ROLL_SECONDS, 0))
            self._coming = next(self._pictures, None)
            # A screen recording may hold one frame for a long time.
            is_held = footage.source.has_picture and (not self._coming or self._coming.time > time)
            self._shown = picture_at(footage.source.path, time) if is_held else None
        self._footage, self._time = footage, time
        while self._coming and self._coming.time <= time:
            self._shown, self._coming = self._coming, next(self._pictures, None)
        return self._shown

    def close(self) -> None:
        if self._pictures:
            self._pictures.close()
