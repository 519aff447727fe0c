"""A timeline as FCPXML 1.8, for Final Cut Pro and DaVinci Resolve."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TextIO
from xml.etree.ElementTree import Element, SubElement

from castline.edit.timeline import Footage, Pane, Shot, Size, Span, Timeline
from castline.edit.write.interchange import Transform, media_of, number, on_standard_rate, write_xml
from castline.export.wrap import flowed

SIDES = ("left", "top", "right", "bottom")


def write_fcpxml(timeline: Timeline, file: TextIO) -> None:
    write_xml(_Writer(on_standard_rate(timeline)).document(), file)


class _Writer:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._media = timeline, media_of(timeline)
        self._resources, self._assets = Element("resources"), dict[Footage, Element]()

    def document(self) -> Element:
        timeline, first = self._timeline, self._media[self._timeline.shots[0].footage]
        root, name = Element("fcpxml", version="1.8"), flowed(first.path.stem)
        root.append(self._resources)
        event = SubElement(SubElement(root, "library"), "event", name=name)
        sequence = SubElement(
            SubElement(event, "project", name=name),
            "sequence",
            format=self._format(timeline.size, timeline.rate),
            duration=_seconds(self._place(timeline.end)),
            tcStart="0s",
            tcFormat="DF" if first.timecode.drop and timeline.rate.denominator > 1 else "NDF",
            audioLayout="stereo",
            audioRate="48k",
        )
        self._assets = {footage: self._asset(footage) for footage in self._media}
        SubElement(sequence, "spine").extend(map(self._shot, timeline.shots))
        return root

    def _format(self, size: Size, rate: Fraction) -> str:
        width, height = map(str, size)
        return self._resource(
            "format", frameDuration=_seconds(1 / rate), width=width, height=height
        ).attrib["id"]

    def _asset(self, footage: Footage) -> Element:
        media, source = self._media[footage], footage.source
        rate, facts = media.timecode.rate, dict[str, str]()
        if source.has_picture:
            facts |= {"hasVideo": "1", "format": self._format(footage.size, rate)}
        if media.channels:
            facts |= {"hasAudio": "1", "audioSources": str(len(media.channels))}
            facts |= {
                "audioChannels": str(sum(media.channels)),
                "audioRate": str(media.sample_rate),
            }
        start, duration = map(
            _seconds, (media.timecode.start, round(source.duration * rate) / rate)
        )
        facts |= {"start": start, "duration": duration, "src": media.path.as_uri()}
        return self._resource("asset", name=media.name, **facts)

    def _resource(self, tag: str, **attributes: str) -> Element:
        return SubElement(
            self._resources, tag, {"id": f"r{len(self._resources) + 1}", **attributes}
        )

    def _shot(self, shot: Shot) -> Element:
        """The first pane is in the storyline. Other panes and other files' sound hang from it."""
        clip = self._clip(shot, shot.name, self._place(shot.start))
        if shot.footage.source.has_picture:
            clip.extend(self._adjustments(shot, shot.panes[0]))
        for lane, pane in enumerate(shot.panes[1:], 1):
            other = self._clip(
                shot, shot.name, self._local(shot, shot.start), lane=str(lane), srcEnable="video"
            )
            other.extend(self._adjustments(shot, pane))
            clip.append(other)
        sounds = list(self._timeline.sound_of(shot))
        if [sound.footage for sound in sounds] != [shot.footage]:
            clip.set("srcEnable", "video")
            for sound in sounds:
                offset = self._local(shot, sound.start)
                clip.append(self._clip(sound, "", offset, lane="-1", srcEnable="audio"))
        for marker in self._timeline.markers_in(shot):
            SubElement(
                clip,
                "marker",
                {"note": flowed(marker.note)} if marker.note else {},
                start=_seconds(self._local(shot, marker.start)),
                duration=_seconds(1 / self._timeline.rate),
                value=flowed(marker.name),
            )
        return clip

    def _clip(self, span: Span, name: str, offset: Fraction, **attributes: str) -> Element:
        media, asset = self._media[span.footage], self._assets[span.footage].attrib
        clip = Element(
            "asset-clip",
            attributes,
            ref=asset["id"],
            name=flowed(name) or media.name,
            offset=_seconds(offset),
            start=_seconds(self._local(span, span.start)),
            duration=_seconds(self._place(span.end) - self._place(span.start)),
            tcFormat="DF" if media.timecode.drop else "NDF",
        )
        if "format" in asset:
            clip.set("format", asset["format"])  # Else it would be taken for the sequence's.
        if "format" in asset and media.timecode.rate != self._timeline.rate:
            SubElement(clip, "conform-rate", scaleEnabled="0")  # Else its speed would be changed.
        return clip

    def _adjustments(self, shot: Shot, pane: Pane) -> Iterator[Element]:
        """The picture is first fitted into the frame. A trim is in percent of the picture's
        height, and a position in percent of the frame's, with y upwards."""
        (width, height), (wide, tall) = self._timeline.size, shot.picture_size
        transform = Transform.of(pane, shot, self._timeline.size)
        times = [self._local(shot, time) for time in transform.times.tolist()]
        if transform.trims.max() > 1e-4:
            crop = Element("adjust-crop", mode="trim")
            rect = SubElement(crop, "trim-rect")
            trims = transform.trims * 100 * (wide / tall, 1, wide / tall, 1)
            for side, values in zip(SIDES, trims.T, strict=True):
                _animate(rect, side, times, [*map(number, values)])
            yield crop
        scale = number(transform.scale / min(width / wide, height / tall))
        positions = [f"{number(x)} {number(-y)}" for x, y in transform.shifts * 100 / height]
        if (scale, set(positions)) != ("1", {"0 0"}):
            moved = Element("adjust-transform", scale=f"{scale} {scale}")
            _animate(moved, "position", times, positions)
            yield moved

    def _place(self, time: float) -> Fraction:
        """On the sequence's clock."""
        return self._timeline.frame(time) / self._timeline.rate

    def _local(self, span: Span, time: float) -> Fraction:
        """On a clip's own clock, which is its file's timecode."""
        timecode = self._media[span.footage].timecode
        first = round((span.start + span.offset) * timecode.rate) / timecode.rate
        return timecode.start + first + self._place(time) - self._place(span.start)


def _animate(element: Element, name: str, times: Sequence[Fraction], values: Sequence[str]) -> None:
    if len(set(values)) == 1:
        element.set(name, values[0])
        return
    animation = SubElement(SubElement(element, "param", name=name), "keyframeAnimation")
    for time, value in dict(zip(times, values, strict=True)).items():
        SubElement(animation, "keyframe", time=_seconds(time), value=value, curve="linear")


def _seconds(time: Fraction) -> str:
    return f"{time}s"
