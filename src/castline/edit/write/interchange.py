"""What the XML formats share: facts about the files, and a pane as a clip's transform."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np

from castline.columns import Array
from castline.edit.timeline import Footage, Pane, Shot, Size, Timeline
from castline.export.wrap import flowed
from castline.media.container import open_media
from castline.media.timecode import Timecode, exact_rate, source_timecode

# A keyframe is dropped if the pan misses it by less than this share of the picture.
KEYFRAME_TOLERANCE = 0.0015


def on_standard_rate(timeline: Timeline) -> Timeline:
    """At a rate that editors have, without the shots that are less than a frame of it."""
    timeline = replace(timeline, rate=exact_rate(float(timeline.rate)))
    kept = [s for s in timeline.shots if timeline.frame(s.start) < timeline.frame(s.end)]
    return replace(timeline, shots=tuple(kept) or timeline.shots[:1])


@dataclass(frozen=True)
class Media:
    """What an editor is told of a file."""

    path: Path
    timecode: Timecode
    channels: tuple[int, ...]
    """Of each sound track."""
    sample_rate: int

    @classmethod
    def of(cls, footage: Footage) -> "Media":
        source = footage.source
        path, tracks = Path(source.path).absolute(), [(2, 48000)] * source.has_sound
        if path.is_file():
            with open_media(path) as container:
                tracks = [(s.channels, s.rate) for s in container.streams.audio if s.codec_context]
        channels = tuple(count for count, _ in tracks)
        timecode = source_timecode(path, source.frame_rate)
        return cls(path, timecode, channels, tracks[0][1] if tracks else 0)

    @property
    def name(self) -> str:
        return flowed(self.path.name)


def media_of(timeline: Timeline) -> dict[Footage, Media]:
    used = dict.fromkeys(span.footage for span in (*timeline.shots, *timeline.sound))
    return {footage: Media.of(footage) for footage in used}


@dataclass(frozen=True, eq=False)
class Transform:
    """A pane as editors think of it: the whole picture is scaled, moved and trimmed."""

    scale: float
    """Pixels of the frame for each of the footage's."""
    times: Array
    shifts: Array
    """At each time, the pixels right and down from the frame's middle to the picture's."""
    trims: Array
    """At each time, the share of the picture that is hidden at the left, top, right and bottom."""

    @classmethod
    def of(cls, pane: Pane, shot: Shot, size: Size) -> "Transform":
        keys = _simplified(pane.times, pane.crops)
        crops, place = pane.crops[keys], np.array(pane.place)
        drawn = (place[2:] - place[:2]) * size / (crops[0, 2:] - crops[0, :2])
        shifts = (place[:2] - 0.5) * size + (0.5 - crops[:, :2]) * drawn
        # The frame's own edge hides the picture on a side that touches it.
        is_inside = np.r_[place[:2], 1 - place[2:]] > 1e-3
        trims = np.c_[crops[:, :2], 1 - crops[:, 2:]].clip(0) * is_inside
        return cls(float(drawn[0] / shot.picture_size[0]), pane.times[keys], shifts, trims)


def _simplified(times: Array, values: Array) -> list[int]:
    """The few keyframes that an editor would set, by the Douglas-Peucker method."""
    keys, waiting = {0, len(times) - 1}, [(0, len(times) - 1)]
    while waiting:
        a, b = waiting.pop()
        if b - a > 1:
            line = values[a] + np.outer(
                (times[a:b] - times[a]) / (times[b] - times[a]), values[b] - values[a]
            )
            errors = np.abs(values[a:b] - line).max(axis=1)
            if errors.max() > KEYFRAME_TOLERANCE:
                keys.add(worst := a + int(errors.argmax()))
                waiting += [(a, worst), (worst, b)]
    return sorted(keys)


def number(value: float) -> str:
    return f"{round(value, 6) + 0.0:.6f}".rstrip("0").rstrip(".")


def write_xml(root: Element, file: TextIO) -> None:
    indent(root)
    file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag}>\n')
    file.write(tostring(root, "unicode") + "\n")
