"""Turns as markers on the source's timecode, for video editors."""

import math
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from castline.export.colours import COLOURS, palette
from castline.export.tiers import tiers
from castline.export.wrap import flowed
from castline.media.timecode import NTSC, Timecode, source_timecode
from castline.result import Result

# The nearest of each program's marker colours to each of the people's.
OTIO_COLOURS = ("YELLOW", "CYAN", "GREEN", "MAGENTA", "ORANGE", "PURPLE", "RED", "BLUE")
AVID_COLOURS = ("YELLOW", "CYAN", "GREEN", "MAGENTA", "WHITE", "BLACK", "RED", "BLUE")
RESOLVE_COLOURS = ("Yellow", "Cyan", "Green", "Pink", "Sand", "Lavender", "Red", "Mint")
# An EDL has two digits for the frames, and editors read none at a faster rate than this.
MAX_EDL_RATE = 60


class Marker(NamedTuple):
    frame: int
    frames: int
    name: str
    colour: int
    """An index into the people's colours."""
    words: str


def write_otio(result: Result, file: TextIO) -> None:
    """The whole file as one clip, with a marker for each turn."""
    otio, video = import_module("opentimelineio"), Path(result.source.path).resolve()
    timecode = source_timecode(video, result.source.frame_rate)
    # OpenTimelineIO knows drop-frame only at the fractional rates, which number frames alike.
    rate = float(round(timecode.rate) * NTSC if timecode.drop else timecode.rate)

    def frames(first: int, count: int) -> Any:
        return otio.opentime.TimeRange(
            *(otio.opentime.RationalTime(n, rate) for n in (first, count))
        )

    whole = frames(timecode.first, _last_frame(result, timecode) - timecode.first)
    media = otio.schema.ExternalReference(video.as_uri(), whole)
    clip = otio.schema.Clip(flowed(video.name), media, whole)
    for marker in _markers(result, timecode):
        span, colour = frames(marker.frame, marker.frames), OTIO_COLOURS[marker.colour]
        clip.markers.append(otio.schema.Marker(marker.name, span, colour, comment=marker.words))
    track = otio.schema.Track("V1", [clip])
    if not result.source.has_picture:
        track.name, track.kind = "A1", otio.schema.TrackKind.Audio
    timeline = otio.schema.Timeline(flowed(video.stem), [track], whole.start_time)
    file.write(otio.adapters.write_to_string(timeline, "otio_json"))


def write_edl(result: Result, file: TextIO) -> None:
    """The whole file, with an event from each turn to the next, marked for Resolve and Avid."""
    timecode, name = _edl_timecode(result), flowed(Path(result.source.path).name)
    marked = {marker.frame: marker for marker in _apart(_markers(result, timecode))}
    starts = sorted({timecode.first, *marked})
    ends = [*starts[1:], max(_last_frame(result, timecode), starts[-1] + 1)]
    track = "A" if not result.source.has_picture else "B" if result.source.has_sound else "V"
    events = []
    for number, (start, end) in enumerate(zip(starts, ends, strict=True), 1):
        lines = [_event(number, "AX", track, timecode, start, end), f"* FROM CLIP NAME: {name}"]
        if marker := marked.get(start):
            locator = f"{AVID_COLOURS[marker.colour]:7} {_without_bars(marker.name).upper()}"
            lines.insert(1, _resolve_fields(marker))
            lines.append(f"* LOC: {timecode.label(start)} {locator}")
        events.append(lines)
    _write_events(result, file, timecode, events)


def write_resolve_markers(result: Result, file: TextIO) -> None:
    """Only markers, as Resolve itself exports them, with each turn's words as the note."""
    timecode, events = _edl_timecode(result), []
    for number, marker in enumerate(_apart(_markers(result, timecode)), 1):
        # In quotes, words that start with a digit are not taken for an event.
        note = f'"{_without_bars(marker.words)}"' * bool(marker.words)
        event = _event(number, "001", "V", timecode, marker.frame, marker.frame + 1)
        events.append([event, note + _resolve_fields(marker)])
    _write_events(result, file, timecode, events)


def _markers(result: Result, timecode: Timecode) -> list[Marker]:
    own = zip(result.people, palette(result), strict=False)
    colours = {person.name: COLOURS.index(colour) for person, colour in own}
    markers = []
    for name, tier in tiers(result).items():
        for turn in tier if name in colours else ():
            frame, words = timecode.frame(turn.start / 1000), turn.label * bool(turn.texts)
            frames = max(_frame_after(timecode, turn.end / 1000) - frame, 1)
            markers.append(Marker(frame, frames, flowed(name), colours[name], words))
    return sorted(markers, key=lambda marker: marker.frame)


def _apart(markers: list[Marker]) -> list[Marker]:
    """A frame holds one marker, so a turn that starts with another is marked a frame later."""
    spread: list[Marker] = []
    for marker in markers:
        frame = max(marker.frame, spread[-1].frame + 1) if spread else marker.frame
        spread.append(marker._replace(frame=frame))
    return spread


def _frame_after(timecode: Timecode, seconds: float) -> int:
    return timecode.first + math.ceil(seconds * timecode.rate - 1e-6)


def _last_frame(result: Result, timecode: Timecode) -> int:
    """The number of the frame after the file's last."""
    half = 0.5 / float(timecode.rate)
    seconds = max(result.source.duration - half, half, *(turn.end for turn in result.turns))
    return _frame_after(timecode, seconds)


def _edl_timecode(result: Result) -> Timecode:
    timecode = source_timecode(result.source.path, result.source.frame_rate)
    return timecode.at_rate(timecode.rate / math.ceil(timecode.rate / MAX_EDL_RATE), timecode.drop)


def _event(number: int, reel: str, track: str, timecode: Timecode, start: int, end: int) -> str:
    """The timeline's timecode is the source's, so a marker is right on either."""
    span = f"{timecode.label(start)} {timecode.label(end)}"
    return f"{number:03}  {reel:8} {track:5} C        {span} {span}"


def _resolve_fields(marker: Marker) -> str:
    colour, name = RESOLVE_COLOURS[marker.colour], _without_bars(marker.name)
    return f" |C:ResolveColor{colour} |M:{name} |D:{marker.frames}"


def _without_bars(text: str) -> str:
    """A bar would open one of Resolve's fields."""
    return text.replace("|", "\u00a6")


def _write_events(
    result: Result, file: TextIO, timecode: Timecode, events: list[list[str]]
) -> None:
    title, mode = flowed(Path(result.source.path).stem), "DROP" if timecode.drop else "NON-DROP"
    blocks = [[f"TITLE: {title}", f"FCM: {mode} FRAME"], *events]
    file.write("\n\n".join(map("\n".join, blocks)) + "\n")
