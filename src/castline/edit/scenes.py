"""The footage's own shots. They are called scenes here, apart from the shots that an edit makes."""

from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from castline.edit.timeline import Size, area, overlap
from castline.evidence import TICKS_PER_SECOND
from castline.export.captions.stage import canvas_size
from castline.media.container import decode, display_size, open_media, picture_stream
from castline.media.pictures import Picture, read_pictures
from castline.perceive.ticks import tick_of
from castline.result import Result

# Across a jump cut, a face covers at least this share of where it was.
SAME_PLACE = 0.5
THUMBNAIL = (32, 18)


def scene_spans(result: Result, start: float, end: float) -> list[tuple[float, float]]:
    """The scenes between two times. A jump cut, which leaves everyone in place, ends none."""
    cuts = [cut for cut in result.cuts.tolist() if start < cut < end]
    exact = {exact_cut(result, cut) for cut in cuts if not is_jump_cut(result, cut)}
    return list(pairwise([start, *sorted(cut for cut in exact if start < cut < end), end]))


def scene_around(result: Result, time: float) -> tuple[float, float]:
    """The start and end of the scene that is on screen at a time."""
    near = int(np.searchsorted(result.cuts, time))
    ends = []
    for cuts, sign in ((result.cuts[: near + 1][::-1], -1), (result.cuts[max(near - 1, 0) :], 1)):
        exact = (exact_cut(result, cut) for cut in cuts.tolist() if not is_jump_cut(result, cut))
        ends.append(next((cut for cut in exact if (cut > time) == (sign > 0)), None))
    return ends[0] or 0.0, ends[1] or result.source.duration


def is_jump_cut(result: Result, cut: float) -> bool:
    before, after = (result.faces.at(cut + ticks / TICKS_PER_SECOND) for ticks in (-1, 0))
    shared = overlap(before.box[:, None], after.box[None])
    stays = shared > SAME_PLACE * np.maximum(area(before.box)[:, None], area(after.box)[None])
    stays &= (before.person[:, None] == after.person[None]) & (after.person >= 0)
    return bool(stays.sum() > max(len(before), len(after)) / 2)


def exact_cut(result: Result, cut: float) -> float:
    """The time of a scene's first frame.

    A cut is found to the nearest tick. Above 25 frames a second that may leave a choice of
    frames, and a crop that changed on the wrong one would flash.
    """
    times = result.frame_times
    old, new = np.searchsorted(times, cut - np.array([1.5, 0.5]) / TICKS_PER_SECOND).tolist()
    if new >= len(times):
        return cut
    if new - old > 1 and Path(result.source.path).is_file():
        with closing(read_pictures(result.source.path, float(times[old]) - 1e-4)) as pictures:
            small = [picture.pixels(*THUMBNAIL) for picture in islice(pictures, new - old + 1)]
        if len(small) > 1:
            changes = np.abs(np.diff(np.array(small, int), axis=0)).sum(axis=(1, 2, 3))
            new = old + 1 + int(changes.argmax())
    return float(times[new])


def picture_in(result: Result, start: float, end: float) -> Picture | None:
    """A frame of a scene that is cheap to decode: the key frame before its middle, or its first."""
    with open_media(result.source.path) as container:
        if stream := picture_stream(container):
            for time, frame in decode(container, stream, (start + end) / 2):
                if time >= start - 1e-4:
                    return Picture(time, frame, display_size(frame, stream))
    return None


def shape_spans(result: Result, start: float, end: float) -> list[tuple[float, float, Size]]:
    """The stretches in which the picture keeps one size. It can change only at a cut."""
    edges = [start, *(cut for cut in result.cuts.tolist() if start < cut < end), end]
    sizes = [canvas_size(result.source)] * (len(edges) - 1)
    with open_media(result.source.path) as container:
        stream = picture_stream(container)
        for n, last in enumerate(edges[1:]):
            # The key frame before a scene's end has its size, and is all that is decoded.
            if stream and (found := next(decode(container, stream, last), None)):
                sizes[n] = display_size(found[1], stream)
    changes = [n for n in range(1, len(sizes)) if sizes[n] != sizes[n - 1]]
    times = pairwise([start, *(exact_cut(result, edges[n]) for n in changes), end])
    return [(*span, sizes[n]) for span, n in zip(times, [0, *changes], strict=True)]


def first_tick(result: Result, time: float) -> int:
    """The first tick that shows no frame from before a time. A tick shows its earliest frame."""
    before = int(np.searchsorted(result.frame_times, time - 1e-6)) - 1
    return max(tick_of(time), tick_of(result.frame_times[before]) + 1 if before >= 0 else 0)


def on_frame(result: Result, time: float) -> float:
    """The time of the frame that begins nearest, if one is near."""
    n = int(np.searchsorted(result.frame_times, time))
    near = [t for t in result.frame_times[max(n - 1, 0) : n + 1].tolist() if abs(t - time) < 0.05]
    return float(min(near, key=lambda t: abs(t - time), default=time))
