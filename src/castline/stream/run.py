"""`castline.live`: open a source, and give its events as they are decided."""

from pathlib import Path
from typing import Any, overload

from castline.cast.enrolment import read_cast
from castline.cast.folder import cast_files
from castline.decide.heads import VIEW_DEGREES
from castline.errors import InputError
from castline.evidence import Directions
from castline.media.microphones import Layout, read_layout
from castline.models.choose import choose_models
from castline.progress import Progress, silent
from castline.settings import Casts, Settings, cast_folders, check_one_of
from castline.store.outputs import check_output
from castline.stream.feed import arrivals
from castline.stream.player import LiveRun, played
from castline.stream.record import recorded
from castline.stream.session import Session
from castline.stream.sources import find_source
from castline.tables.directions import read_directions

# Its firmware gives the raw microphones only among six channels.
RESPEAKER_USB_CHANNELS = 6


@overload
def live(source: str | Path, cast: Casts = None, **options: Any) -> LiveRun: ...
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
) -> LiveRun | Session:
    """Say who is speaking now: the events of a file, a stream's address, "camera" or "microphone".

    Args:
        source: With none, you get a `Session` to push your own frames and samples into.
        cast: One cast folder or several.
        realtime: Play a file at its own speed, or let a session drop frames to keep up.
        fov: The width of the camera's view in degrees.
        microphones: The layout of a microphone array.
        directions: A log of sound directions that goes with a file.
        sound_device: The microphone that goes with a camera, or "none".
        rttm: A file in which to record the turns.
        progress: Called as models are fetched and the cast is read.
        **settings: The fields of `Settings`.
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
    known = read_cast(members, choices, progress, chosen.cores)
    if found is None:
        return Session(choices, known, chosen, fov, layout, realtime)
    session = Session(choices, known, chosen, fov, layout, realtime or found.kind != "file", 0.0)
    batches = played(session, found.name, arrivals(found, chosen.sound_track, realtime), logged)
    name = Path(found.name).stem if found.kind == "file" else "live"
    return LiveRun(session, recorded(batches, Path(rttm), name) if rttm else batches)


def _channels(layout: Layout | None) -> int | None:
    """How many channels to ask of a sound card."""
    if layout is None:
        return None
    if layout.name == "respeaker-usb":
        return RESPEAKER_USB_CHANNELS
    return len(layout.positions) if layout.channels is None else int(layout.channels.max()) + 1
