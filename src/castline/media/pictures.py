"""Frames as they are displayed, converted only when their pixels are asked for."""

from collections.abc import Generator
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock, get_ident

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from PIL import Image

from castline.columns import Array
from castline.errors import InputError
from castline.media.colour import is_hdr, tone_mapped, yuv_matrix
from castline.media.container import OnDamage, decode, display_size, open_media, picture_stream
from castline.media.squares import Sampling, sample, sampling

PLANAR_8_BIT = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p"}
MAX_RGB_SIDE = 1920
BLACK, NO_COLOUR = 16, 128


class Picture:
    """One frame and the second at which a player shows it. Its pixels come upright and in SDR."""

    def __init__(
        self, time: float, frame: av.VideoFrame, size: tuple[int, int] | None = None
    ) -> None:
        self.time = time
        self.frame = frame
        self.width, self.height = size or (frame.width, frame.height)
        self.quarter_turns = round(frame.rotation / 90) % 4
        """Counter-clockwise, from the frame as it is stored."""
        self._converting = Lock()  # PyAV changes a frame's tags while it converts it.

    @classmethod
    def from_rgb(cls, time: float, pixels: Array) -> "Picture":
        return cls(time, av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24"))

    def turned(self, quarter_turns: int) -> "Picture":
        """The same frame, turned further counter-clockwise."""
        if not quarter_turns:
            return self
        size = (self.height, self.width) if quarter_turns % 2 else (self.width, self.height)
        turned = Picture(self.time, self.frame, size)
        turned.quarter_turns = (self.quarter_turns + quarter_turns) % 4
        turned._converting = self._converting
        return turned

    @cached_property
    def rgb(self) -> Array:
        """The whole picture, shrunk if it is larger than full HD."""
        shrink = min(1, MAX_RGB_SIDE / max(self.width, self.height))
        return self._rgb_at(round(self.width * shrink), round(self.height * shrink))

    @cached_property
    def gray(self) -> Array:
        """Brightness as it is stored, so its pixels may not be square."""
        return self._upright(self._yuv.planes[0])

    @cached_property
    def sdr_frame(self) -> av.VideoFrame:
        """The frame as it is stored, tone-mapped to BT.709 if it is HDR."""
        if not is_hdr(self.frame):
            return self.frame
        mapped = av.VideoFrame.from_ndarray(self._stored_rgb(), format="rgb24")
        mapped.color_trc, mapped.color_primaries = ColorTrc.BT709, ColorPrimaries.BT709
        return _scaler(get_ident(), "sdr").reformat(
            mapped,
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )

    def pixels(self, width: int, height: int) -> Array:
        """Height x width x RGB."""
        return np.ascontiguousarray(self._rgb_at(width, height))

    def planes(self, width: int, height: int) -> Array:
        """RGB x height x width."""
        if is_hdr(self.frame):
            return self._rgb_at(width, height).transpose(2, 0, 1)
        green, blue, red = map(self._upright, self._converted("gbrp", width, height).planes)
        return np.stack([red, green, blue])

    def cut(self, transform: Array, size: int, gray: bool = False) -> Array:
        """The square to which a transform takes pixels of the picture as displayed.

        It is cut from the frame's own planes, at their full resolution, and is black outside them.
        """
        where = self._in_frame(sampling(transform))
        if self.frame.format.is_rgb and not gray:
            return np.asarray(sample(self._rgb_image, where, size))
        luma = sample(self._luma_image, where, size, BLACK)
        if gray:
            return np.asarray(luma)
        frame, (_, blue, red) = self._yuv, self._yuv.planes
        where = _scaled(where, blue.width / frame.width, blue.height / frame.height)
        chroma = [sample(_image(plane), where, size, NO_COLOUR, False) for plane in (blue, red)]
        matrix = yuv_matrix(frame.colorspace, frame.color_range)
        rgb = Image.merge("RGB", [luma, *chroma]).convert("RGB", matrix)
        return np.asarray(tone_mapped(rgb, self.frame.color_trc) if is_hdr(self.frame) else rgb)

    @cached_property
    def _yuv(self) -> av.VideoFrame:
        return self.frame if self.frame.format.name in PLANAR_8_BIT else self._converted("yuv420p")

    @cached_property
    def _luma_image(self) -> Image.Image:
        return _image(self._yuv.planes[0])

    @cached_property
    def _rgb_image(self) -> Image.Image:
        return Image.fromarray(self._stored_rgb())

    def _in_frame(self, where: Sampling) -> Sampling:
        """From pixels as displayed to pixels as stored."""
        a, b, x, c, d, y = _scaled(where, 1 / self.width, 1 / self.height)
        for _ in range(self.quarter_turns):
            a, b, x, c, d, y = -c, -d, 1 - y, a, b, x
        return _scaled((a, b, x, c, d, y), self.frame.width, self.frame.height)

    def _rgb_at(self, width: int, height: int) -> Array:
        return np.rot90(self._stored_rgb(width, height), self.quarter_turns)

    def _stored_rgb(self, width: int | None = None, height: int | None = None) -> Array:
        pixels = self._converted("rgb24", width, height).to_ndarray()
        if is_hdr(self.frame):
            return np.asarray(tone_mapped(Image.fromarray(pixels), self.frame.color_trc))
        return pixels

    def _converted(
        self, form: str, width: int | None = None, height: int | None = None
    ) -> av.VideoFrame:
        if self.quarter_turns % 2:
            width, height = height, width
        scaler = _scaler(get_ident(), form, width, height)
        with self._converting:
            return scaler.reformat(self.frame, width, height, form, interpolation="AREA", threads=1)

    def _upright(self, plane: VideoPlane) -> Array:
        rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
        rows = rows[: plane.height, : plane.width]
        return np.rot90(rows, self.quarter_turns) if self.quarter_turns else rows


def _image(plane: VideoPlane) -> Image.Image:
    """It shares the plane's memory."""
    size, memory = (plane.width, plane.height), np.frombuffer(memoryview(plane), np.uint8)
    return Image.frombuffer("L", size, memory, "raw", "L", plane.line_size, 1)


def _scaled(where: Sampling, across: float, down: float) -> Sampling:
    a, b, x, c, d, y = where
    return a * across, b * across, x * across, c * down, d * down, y * down


@lru_cache(128)
def _scaler(*_thread_and_target: object) -> VideoReformatter:
    """Setting one up costs more than a conversion does."""
    return VideoReformatter()


def read_pictures(
    path: str | Path,
    start: float = 0.0,
    on_damage: OnDamage | None = None,
    threads: int = 1,
    draft: bool = False,
) -> Generator[Picture, None, None]:
    """Every frame from `start` on. `threads` is for the decoder; 0 takes every core.

    A `draft` leaves unsmoothed the frames that no other is built on, which saves a tenth.
    """
    with open_media(path) as container:
        stream = picture_stream(container)
        if stream is None:
            return
        stream.thread_type, stream.thread_count = "AUTO", threads
        if draft:
            stream.codec_context.options = {"skip_loop_filter": "noref"}
        for time, frame in decode(container, stream, start, on_damage):
            if time >= start - 1e-6:
                yield Picture(time, frame, display_size(frame, stream))


def picture_at(path: str | Path, time: float) -> Picture:
    """The frame that a player shows at a time."""
    with open_media(path) as container:
        stream, shown = picture_stream(container), None
        if stream is not None:
            for frame_time, frame in decode(container, stream, time):
                if frame_time > time + 1e-3 and shown is not None:
                    break
                shown = Picture(frame_time, frame, display_size(frame, stream))
    if shown is None:
        raise InputError(f"{path} has no picture at {time:.1f} s.")
    return shown
