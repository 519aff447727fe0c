"""`castline.live`: open a source, and give its events as they are decided."""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, overload

import av

from castline.cast.enrolment import read_cast
from castline.cast.folder import cast_files
from castline.decide.heads import VIEW_DEGREES
from castline.errors import InputError
from castline.evidence import Directions
from castline.media.container import display_size, timestamp
from castline.media.microphones import Layout, read_layout
from castline.media.pictures import Picture
from castline.models.choose import choose_models
from castline.progress import Progress, silent
from castline.settings import Casts, Settings, cast_folders, check_one_of
from castline.store.outputs import check_output
from castline.stream.event import Event
from castline.stream.feed import Arrival, arrivals
from castline.stream.record import recorded
from castline.stream.session import Session
from castline.stream.sources import LiveSource, find_source
from castline.tables.directions import read_directions

log = logging.getLogger("castline")

# Further behind than this, not even decoding keeps up, and pictures are dropped undecoded.
MAX_BEHIND_SECONDS = 1.0
JOINING_SECONDS = 2.0
# Its firmware gives the raw microphones only among six channels.
RESPEAKER_USB_CHANNELS = 6


@overload
def live(
    source: str | Path, cast: Casts = None, **options: Any
) -> Generator[Event, None, None]: ...
@overload
def live(source: None = None, cast: Casts = None, **options: Any) -> Session: ...
def live(
    source: str | Path | None = None,
    cast: Casts = None,
    *,
    realtime: bool = False,
    fov: float = VIEW_DEGREES,
    microphones: str | Path | None = None,
    directions: str | Path | None = None,
    sound_device: str | None = None,
    rttm: str | Path | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Generator[Event, None, None] | Session:
    """Say who is speaking now: the events of a file, a stream's address, "camera" or "microphone".

    With no source, gives a `Session` to push your own frames and samples into. `realtime` plays a
    file at its own speed, and lets a session drop frames to keep up. `fov` is the width of the
    camera's view in degrees. `microphones` is the layout of an array; `directions` is a log of
    sound directions that goes with a file. `rttm` is a file in which to record the turns. Other
    keywords are the fields of `Settings`.
    """
    chosen = Settings(**settings)
    if not 0 < fov < 180:
        raise InputError(f"The field of view is {fov:g}. Give its width in degrees, under 180.")
    if chosen.method != "default":
        raise InputError(f"The method {chosen.method} is not for live use. Use `analyze`.")
    check_one_of(directions, microphones)
    if source is None and (rttm or directions or sound_device):
        raise InputError("rttm, directions and sound_device need a source. Give one, or drop them.")
    layout = read_layout(microphones) if microphones else None
    logged = read_directions(directions) if directions else Directions.none()
    members = cast_files(cast_folders(cast))
    if rttm:
        samples = [path for paths in members.values() for path in paths]
        check_output(Path(rttm), [source, microphones, directions, *samples])
    found = None
    if source is not None:
        found = find_source(source, sound_device, chosen.sound_track, _channels(layout))

    choices = choose_models(chosen, progress)
    known = read_cast(members, choices, progress)
    if found is None:
        return Session(choices, known, chosen, fov, layout, realtime)
    session = Session(choices, known, chosen, fov, layout, realtime or found.kind != "file", 0.0)
    events = _events(session, found, arrivals(found, chosen.sound_track, realtime), logged)
    name = Path(found.name).stem if found.kind == "file" else "live"
    return recorded(events, Path(rttm), name) if rttm else events


def _channels(layout: Layout | None) -> int | None:
    """How many channels to ask of a sound card."""
    if layout is None:
        return None
    if layout.name == "respeaker-usb":
        return RESPEAKER_USB_CHANNELS
    return len(layout.positions) if layout.channels is None else int(layout.channels.max()) + 1


def _events(
    session: Session,
    source: LiveSource,
    packets: Generator[Arrival | None, None, None],
    logged: Directions,
) -> Generator[Event, None, None]:
    player = _Player(session, source.name, logged)
    try:
        with closing(packets):
            for arrival in packets:
                for event in player.play(arrival) if arrival else session.finish():
                    # A caller who is slow with an event is load like any other.
                    with session.pace.timing():
                        yield event
    except (InputError, av.FFmpegError) as error:
        yield from session.finish()
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{source.name} is damaged at {player.time:.1f} s. Check that it plays."
        ) from error
    yield from session.finish()
    dropped = session.dropped_seconds
    note = f" {dropped:.1f} s of its picture was dropped." if dropped >= 1 else ""
    log.warning("%s ended at %.1f s.%s", source.name, player.time, note)


class _Player:
    """Decodes packets into a session."""

    def __init__(self, session: Session, name: str, logged: Directions) -> None:
        self._session, self._name, self._logged = session, name, logged
        self._is_dropping = self._is_damaged = False
        self.time = 0.0

    def play(self, arrival: Arrival) -> Iterator[Event]:
        session, packet = self._session, arrival.packet
        self.time = max(self.time, arrival.time)
        while len(self._logged) and (reading := self._logged[:1]).time[0] <= self.time:
            session.push_direction(reading.degrees[0], reading.time[0], reading.confidence[0])
            self._logged = self._logged[1:]
        if packet.stream.type == "video":
            is_late = session.pace.behind > MAX_BEHIND_SECONDS
            # Once a packet is dropped, nothing can be decoded until the next key frame.
            self._is_dropping = is_late or (self._is_dropping and not packet.is_keyframe)
            if self._is_dropping:
                session.advance(arrival.time)
                return
        for frame in self._decoded(packet):
            stamp = timestamp(frame, packet.stream)
            time = arrival.time if stamp is None else stamp - arrival.zero
            if isinstance(frame, av.AudioFrame):
                yield from session.push_sound(time, frame)
            else:
                size = display_size(frame, packet.stream)
                yield from session.push_picture(Picture(time, frame, size))

    def _decoded(self, packet: Any) -> list[Any]:
        with self._session.pace.timing(step=False):
            try:
                return list(packet.decode())
            except av.FFmpegError:
                # A stream that is joined midway begins with packets that cannot be decoded.
                if not self._is_damaged and self.time > JOINING_SECONDS:
                    log.warning(
                        "%s is damaged at %.1f s. Such parts are passed over.",
                        self._name,
                        self.time,
                    )
                    self._is_damaged = True
                return []
