"""A timeline as Final Cut Pro 7 XML, the XML that Premiere Pro imports."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import TextIO
from xml.etree.ElementTree import Element

from castline.edit.timeline import Footage, Pane, Shot, Size, Span, Timeline
from castline.edit.write.fcpxml import SIDES
from castline.edit.write.interchange import Transform, media_of, number, on_standard_rate, write_xml
from castline.export.wrap import flowed
from castline.media.timecode import Timecode


def write_xmeml(timeline: Timeline, file: TextIO) -> None:
    write_xml(_Writer(on_standard_rate(timeline)).document(), file)


class _Writer:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._media = timeline, media_of(timeline)
        self._tracks: dict[tuple[str, int], list[Element]] = {}
        self._footage: dict[Element, Footage] = {}

    def document(self) -> Element:
        timeline, first = self._timeline, self._media[self._timeline.shots[0].footage]
        for shot in timeline.shots:
            self._add(shot)
        video = _node("video", _node("format", _picture(timeline.size, timeline.rate)))
        audio = _node("audio", _node("format", _sound(48000)), numOutputChannels=2)
        is_stereo = all(media.channels in ((), (2,)) for media in self._media.values())
        for (kind, n), items in sorted(self._tracks.items()):
            side = {"outputchannelindex": n} if kind == "audio" and is_stereo else {}
            (video if kind == "video" else audio).append(_node("track", *items, **side))
        markers = [
            _node(
                "marker",
                name=flowed(marker.name),
                comment=flowed(marker.note),
                **self._in_out(marker.start, marker.end),
            )
            for shot in timeline.shots
            for marker in timeline.markers_in(shot)
        ]
        drop = first.timecode.drop and timeline.rate.denominator > 1
        sequence = _node(
            "sequence",
            _rate(timeline.rate),
            _timecode(Timecode(timeline.rate, 0, drop)),
            _node("media", video, audio),
            *markers,
            name=flowed(first.path.stem),
            duration=timeline.frame(timeline.end),
        )
        # A file is described where it is first used, and after that only referred to.
        described = set()
        for element in list(sequence.iter("file")):
            if (footage := self._footage[element]) not in described:
                described.add(footage)
                element.extend(self._description(footage))
        root = Element("xmeml", version="4")
        root.append(sequence)
        return root

    def _add(self, shot: Shot) -> None:
        """A clip for each pane and each channel of sound, linked so that they move together."""
        items: list[tuple[str, int, Element]] = []
        for track, pane in enumerate(shot.panes * shot.footage.source.has_picture, 1):
            items.append(("video", track, self._item(shot, shot.name, *self._filters(shot, pane))))
        for sound in self._timeline.sound_of(shot):
            for track, channel in enumerate(self._channels(sound.footage), 1):
                source = _node("sourcetrack", mediatype="audio", trackindex=channel)
                items.append(("audio", track, self._item(sound, "", source)))
        links = []
        for kind, track, item in items:
            (clips := self._tracks.setdefault((kind, track), [])).append(item)
            item.set("id", name := f"{kind}-{track}-{len(clips)}")
            links.append(
                _node(
                    "link", linkclipref=name, mediatype=kind, trackindex=track, clipindex=len(clips)
                )
            )
        for _, _, item in items:
            item.extend(links)

    def _channels(self, footage: Footage) -> range:
        ends = [0, *accumulate(self._media[footage].channels)]
        track = footage.sound_track
        return (
            range(ends[track - 1] + 1, ends[track] + 1)
            if track and track < len(ends)
            else range(1, ends[-1] + 1)
        )

    def _item(self, span: Span, name: str, *children: Element) -> Element:
        """Premiere counts a clip's frames at the sequence's rate, whatever its file's is."""
        timeline, first = self._timeline, self._first_frame(span)
        start, end = timeline.frame(span.start), timeline.frame(span.end)
        file = Element("file", id=f"file-{list(self._media).index(span.footage) + 1}")
        self._footage[file] = span.footage
        return _node(
            "clipitem",
            _rate(timeline.rate),
            file,
            *children,
            name=flowed(name) or self._media[span.footage].name,
            enabled="TRUE",
            duration=round(span.footage.source.duration * timeline.rate),
            start=start,
            end=end,
            **{"in": first, "out": first + end - start},
        )

    def _description(self, footage: Footage) -> Element:
        media, source = self._media[footage], footage.source
        rate = media.timecode.rate
        streams = [_node("video", _picture(footage.size, rate))] * source.has_picture
        streams += [
            _node("audio", _sound(media.sample_rate), channelcount=n) for n in media.channels
        ]
        return _node(
            "file",
            _rate(rate),
            _timecode(media.timecode),
            _node("media", *streams),
            name=media.name,
            pathurl=media.path.as_uri().replace("file:///", "file://localhost/"),
            duration=round(source.duration * rate),
        )

    def _filters(self, shot: Shot, pane: Pane) -> Iterator[Element]:
        """Premiere reads a centre as a share of the clip's own size, not of the sequence's."""
        transform = Transform.of(pane, shot, self._timeline.size)
        shift = self._first_frame(shot) - self._timeline.frame(shot.start)
        frames = [self._timeline.frame(time) + shift for time in transform.times.tolist()]
        centres = [(number(x), number(y)) for x, y in transform.shifts / shot.picture_size]
        scale = number(100 * transform.scale)
        if (scale, set(centres)) != ("100", {("0", "0")}):
            moves = _parameter("scale", frames[:1], [scale]), _parameter("center", frames, centres)
            yield _filter("Basic Motion", "basic", *moves)
        if transform.trims.max() > 1e-4:
            sides = zip(SIDES, 100 * transform.trims.T, strict=True)
            yield _filter(
                "Crop", "crop", *(_parameter(s, frames, [*map(number, v)]) for s, v in sides)
            )

    def _first_frame(self, span: Span) -> int:
        return round((span.start + span.offset) * self._timeline.rate)

    def _in_out(self, start: float, end: float) -> dict[str, int]:
        first = self._timeline.frame(start)
        return {
            "in": first,
            "out": max(self._timeline.frame(min(end, self._timeline.end)), first + 1),
        }


def _node(tag: str, /, *children: Element, **values: object) -> Element:
    """An element that holds a child for each value, and then the other children."""
    node = Element(tag)
    for name, value in values.items():
        node.append(Element(name))
        node[-1].text = str(value)
    node.extend(children)
    return node


def _rate(rate: Fraction) -> Element:
    return _node("rate", timebase=round(rate), ntsc="TRUE" if rate.denominator > 1 else "FALSE")


def _timecode(timecode: Timecode) -> Element:
    label, form = timecode.label(timecode.first), "DF" if timecode.drop else "NDF"
    return _node(
        "timecode", _rate(timecode.rate), string=label, frame=timecode.first, displayformat=form
    )


def _picture(size: Size, rate: Fraction) -> Element:
    square = {"anamorphic": "FALSE", "pixelaspectratio": "square", "fielddominance": "none"}
    return _node("samplecharacteristics", _rate(rate), width=size[0], height=size[1], **square)


def _sound(sample_rate: int) -> Element:
    return _node("samplecharacteristics", depth=16, samplerate=sample_rate)


def _filter(name: str, effect: str, *parameters: Element) -> Element:
    kind = {"effectcategory": "motion", "effecttype": "motion", "mediatype": "video"}
    return _node("filter", _node("effect", *parameters, name=name, effectid=effect, **kind))


def _parameter(
    name: str, frames: Sequence[int], values: Sequence[str | tuple[str, str]]
) -> Element:
    def value(of: str | tuple[str, str]) -> Element:
        return (
            _node("", value=of)[0]
            if isinstance(of, str)
            else _node("value", horiz=of[0], vert=of[1])
        )

    keys = dict(zip(frames, values, strict=True)) if len(set(values)) > 1 else {}
    keyframes = [_node("keyframe", value(each), when=frame) for frame, each in keys.items()]
    return _node("parameter", value(values[0]), *keyframes, parameterid=name, name=name.title())
