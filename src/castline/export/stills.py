"""Portraits and key frames, taken where the video is cheapest to decode."""

import base64
import io
from collections.abc import Sequence
from contextlib import suppress

import av
import numpy as np
from av.container import InputContainer
from PIL import Image

from castline.evidence import TICKS_PER_SECOND
from castline.export.views import Span, best_views, fullest_spans, portrait
from castline.media.container import (
    SEEK_MARGIN_SECONDS,
    decode,
    demux,
    display_size,
    origin,
    picture_stream,
    seek,
)
from castline.media.pictures import Picture
from castline.result import Result

# Pixels that may be decoded on the way from a key frame to a wanted one, for all stills together:
# about 900 frames of 720p. After that only key frames are taken.
PIXEL_BUDGET = 8e8
VIEWS_TRIED, SPANS_TRIED = 10, 3
# A transport stream seeks to any frame, and its key frame is some way back.
SEEK_MARGINS = (0.0, 1.0, 3.0, SEEK_MARGIN_SECONDS)
PORTRAIT_PIXELS, FRAME_PIXELS = 160, 320
HALF_TICK = 0.5 / TICKS_PER_SECOND
# A better view is worth decoding this many more seconds for, for each place in their order.
RANK_SECONDS = 0.3


def data_url(image: Image.Image) -> str:
    """A picture as a JPEG that a page can hold in itself."""
    image.save(file := io.BytesIO(), "JPEG", quality=82)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


class Stills:
    def __init__(self, container: InputContainer, result: Result) -> None:
        stream = picture_stream(container)
        assert stream is not None
        stream.thread_type = "SLICE"
        self._container, self._stream, self._result = container, stream, result
        self._views, source = best_views(result.faces, VIEWS_TRIED), result.source
        self._seconds_left = PIXEL_BUDGET / (source.width * source.height * source.frame_rate)

    def portrait(self, person: int) -> Image.Image | None:
        views = self._result.faces[np.array(self._views.get(person, []), int)]
        times = views.time.tolist()
        picture = self._cheapest([(time - HALF_TICK, time + HALF_TICK) for time in times])
        if picture is None:
            return None
        box = views.box[np.abs(views.time - picture.time).argmin()]
        return Image.fromarray(portrait(picture, box, PORTRAIT_PIXELS))

    def key_frame(self, start: float, end: float) -> Image.Image | None:
        """A picture from a scene, with as many of its people as possible."""
        spans = fullest_spans(self._result.faces, start, end)[:SPANS_TRIED]
        picture = self._cheapest(spans) or self._cheapest([(start, end - 0.1)])
        if picture is None:
            return None
        shrink = FRAME_PIXELS / max(picture.width, picture.height)
        size = (max(round(side * shrink), 1) for side in (picture.width, picture.height))
        image = Image.fromarray(picture.pixels(*(2 * side for side in size)))
        return image.reduce(2)

    def _cheapest(self, spans: Sequence[Span]) -> Picture | None:
        """A frame, within one of the spans (the best first), that soon follows a key frame."""
        with suppress(av.FFmpegError):
            ways = []
            for rank, (start, end) in enumerate(spans):
                key = self._key_before(end)
                if key and (seconds := max(start - key[0], 0)) <= self._seconds_left:
                    ways.append((seconds + RANK_SECONDS * rank, seconds, start, key[1]))
            if ways:
                _, seconds, start, place = min(ways)
                self._seconds_left -= seconds
                seek(self._container, place)
                for time, frame in decode(self._container, self._stream):
                    if time >= start:
                        return Picture(time, frame, display_size(frame, self._stream))
        return None

    def _key_before(self, time: float) -> tuple[float, float] | None:
        """The time of a key frame before a time, found without decoding, and where to seek."""
        for margin in SEEK_MARGINS:
            seek(self._container, time - margin)
            packets = demux(self._container, self._stream)
            key = next((p for p in packets if p.is_keyframe), None)
            if key and key.pts is not None and key.time_base:
                found = float(key.pts * key.time_base) - origin(self._container)
                if found <= time:
                    return found, time - margin
        return None
