"""One group out of head tables, OpenFace tables, analyses and directions of sound."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from castline.analysis import Analysis, load
from castline.columns import Array, spread
from castline.errors import InputError
from castline.evidence import Directions
from castline.group import cameras as views
from castline.spatial.table import HEAD_COLUMNS, Group, Poses, on_steps, room_poses
from castline.tables.delimited import read_table
from castline.tables.directions import UNIX_SECONDS, read_directions


def read_group(
    *inputs: str | Path,
    cameras: Sequence[views.Camera] = (),
    offsets: Sequence[float] = (),
    directions: Sequence[str | Path] = (),
    microphones: str | Path | None = None,
) -> Group:
    """Read a group's head directions, and optionally its directions of sound.

    Args:
        *inputs: Head tables in the room's frame, or an OpenFace table or analysis for each camera.
        cameras: Where each input's camera is. By default they stand back to back.
        offsets: The second at which each input begins. By default analyses are aligned by sound.
        directions: A log of sound directions for each sensor.
        microphones: The layout of an array. With it, `directions` are the array's raw recordings.
    """
    paths = [Path(path) for path in inputs]
    for option, given in (("camera", cameras), ("offset", offsets)):
        if len(given) not in (0, len(paths)):
            raise InputError(f"Give --{option} once for each of the {len(paths)} inputs, in order.")
    if microphones and not directions:
        raise InputError("--microphones needs the array's recording. Give it with --directions.")
    names = _names(paths)
    analyses = {n: load(path) for n, path in enumerate(paths) if path.is_dir()}
    starts = list(offsets) or _starts(analyses, len(paths))
    parts = []
    for n, camera in enumerate(cameras or views.back_to_back(len(paths))):
        if n in analyses:
            prefix = f"{names[n]} " if len(paths) > 1 else ""
            poses = camera.to_room(views.analysed_poses(analyses[n].result, prefix))
        else:
            poses = _table_poses(paths[n], names[n], camera)
        parts.append(replace(poses, time=poses.time + starts[n]))
    group = on_steps(names[0], Poses.join(parts))
    sensors = [_sensor(path, microphones, group.time[0] > UNIX_SECONDS) for path in directions]
    for path, sensor in zip(directions, sensors, strict=True):
        if not ((sensor.time >= group.time[0]) & (sensor.time <= group.time[-1])).any():
            raise InputError(
                f"{path} has no direction while heads are seen. Put both on one clock."
            )
    return replace(group, heard=_heard(group.time, analyses, starts), sensors=tuple(sensors))


def _sensor(path: str | Path, microphones: str | Path | None, unix: bool) -> Directions:
    if not microphones:
        return read_directions(path, unix)
    from castline.perceive.directions import locate  # Its imports take half a second.

    return locate(path, microphones)


def _table_poses(path: Path, name: str, camera: views.Camera) -> Poses:
    table = read_table(path, HEAD_COLUMNS | views.OPENFACE_COLUMNS | views.BOX_COLUMNS)
    if table.cells and not len(table):
        raise InputError(f"{path} has a header and no rows. Check that it is the file you meant.")
    if "yaw" not in table and any(column in table for column in views.OPENFACE_COLUMNS):
        return camera.to_room(views.openface_poses(table, name))
    if all(column in table for column in views.BOX_COLUMNS):
        return camera.to_room(views.exported_poses(table))
    return room_poses(table)


def _names(paths: list[Path]) -> list[str]:
    """Each input's name up to its first dot, numbered where two would be the same."""
    if not paths:
        raise InputError("A group needs an input. Give a head table or an analysis.")
    stems = [path.resolve().name.split(".")[0] or "group" for path in paths]
    return [s if stems.count(s) == 1 else f"{s} {n + 1}" for n, s in enumerate(stems)]


def _starts(analyses: dict[int, Analysis], count: int) -> list[float]:
    starts = [0.0] * count
    if len(analyses) < 2:
        return starts
    from castline.media.align import onsets, start_on

    sounds = {n: onsets(a.video(), a.inputs.settings.sound_track) for n, a in analyses.items()}
    first, *others = analyses
    for n in others:
        start = start_on(sounds[first], sounds[n])
        if start is None:
            raise InputError(
                f"{analyses[n].path} and {analyses[first].path} share no sound to align them by. "
                "Give each input's --offset."
            )
        starts[n] = start
        logging.getLogger("castline").warning(
            f"By its sound, {analyses[n].path} begins at {start:.2f} s of {analyses[first].path}."
        )
    return starts


def _heard(time: Array, analyses: dict[int, Analysis], starts: list[float]) -> Array | None:
    heard_by = {n: one for n, one in analyses.items() if one.result.source.has_sound}
    if not heard_by:
        return None
    turns = [(t.start + starts[n], t.end + starts[n]) for n, a in heard_by.items() for t in a.turns]
    heard = np.zeros(len(time), bool)
    heard[spread(*np.searchsorted(time, np.reshape(turns, (-1, 2)).T))[0]] = True
    return heard
