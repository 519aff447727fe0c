"""A group's head angles in the room's frame, on one grid of steps."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from castline.columns import Array, Columns
from castline.errors import InputError
from castline.evidence import Directions
from castline.media.container import MAX_HOURS
from castline.spatial.gaze import STEPS_PER_SECOND
from castline.tables.cells import Table
from castline.tables.directions import SPARSE_SECONDS, UNIX_SECONDS
from castline.tables.labels import find_recording, plain
from castline.tables.limits import MAX_SECONDS
from castline.tables.turns import read_turns

ANGLES = ("roll", "pitch", "yaw")
ROLL, PITCH, YAW = range(3)
MAX_PEOPLE = 24
# A head, or a sound, is taken to stay as it last was for this long.
HOLD_SECONDS = 1.0
HEAD_COLUMNS = {
    "time": ("timestamp", "seconds", "t"),
    "person": ("name", "participant", "id", "face_id"),
    **dict.fromkeys(("x", "y", *ANGLES, "speaking"), ()),
}


@dataclass(frozen=True, eq=False)
class Poses(Columns):
    """One row for each head at each moment, in any order. NaN is unknown."""

    time: Array
    person: Array
    angles: Array
    """Roll, pitch and yaw in degrees."""
    seat: Array
    speaking: Array
    """The truth: 1 or 0."""
    belief: Array
    """The chance of speaking that an analysis gave, from voice and lips."""


@dataclass(frozen=True, eq=False)
class Group:
    """A group's head directions over time, as `read_group` gives them.

    Arrays are steps x people, at five steps a second. NaN is unknown.
    """

    name: str
    people: tuple[str, ...]
    time: Array
    angles: Array
    """Roll, pitch (up) and yaw (counter-clockwise from +x), in degrees from 0 to 360."""
    seats: Array | None
    speaking: Array
    """The labels of who speaks: 1 or 0."""
    belief: Array
    """The chance of speaking that an analysis gave, from voice and lips."""
    heard: Array | None = None
    """Whether anyone speaks at each step, if an input has sound."""
    sensors: tuple[Directions, ...] = ()

    @property
    def speaker(self) -> Array:
        """The true speaker at each step; -1 unless there is exactly one."""
        speaks = self.speaking >= 0.5
        return np.where(speaks.sum(axis=1) == 1, speaks.argmax(axis=1), -1)

    def flipped(self, names: Sequence[str]) -> "Group":
        """The paper's equations 2 and 3, for people seen by a sensor that faces the other way."""
        angles = self.angles.copy()
        for place in self.places(names):
            angles[:, place, [ROLL, YAW]] = (360 - self.angles[:, place, [ROLL, YAW]]) % 360
        return replace(self, angles=angles)

    def labelled(self, rttm: str | Path) -> "Group":
        """This group with the truth taken from RTTM or a table of turns."""
        recordings = read_turns(rttm)
        own = find_recording(self.name, recordings)
        if own is None and len(recordings) != 1:
            raise InputError(f"{rttm} has no recording called {self.name}. Give its own turns.")
        turns = recordings[own or next(iter(recordings))]
        speaking = np.zeros_like(self.speaking)
        edges = np.searchsorted(self.time, [turns.start, turns.end]).T
        for place, (first, after) in zip(self.places(list(turns.name)), edges, strict=True):
            speaking[first:after, place] = 1
        return replace(self, speaking=speaking)

    def places(self, names: Sequence[str]) -> list[int]:
        """Each name's index among the people."""
        known = {plain(name): place for place, name in enumerate(self.people)}
        if unknown := [name for name in names if plain(name) not in known]:
            raise InputError(
                f"Nobody in {self.name} is called {unknown[0]}. Use {', '.join(self.people)}."
            )
        return [known[plain(name)] for name in names]


def room_poses(table: Table) -> Poses:
    table.require("time", "person", "yaw")
    person, unknown = table.labels("person"), np.full(len(table), np.nan)
    table.refuse("person", person == "", "Name someone in every row.")
    table.warn_of_radians("yaw")
    angles = [table.degrees(name) if name in table else unknown for name in ANGLES]
    seat = [table.numbers(name) if name in table else unknown for name in "xy"]
    speaking = table.numbers("speaking") if "speaking" in table else unknown
    table.refuse("speaking", (speaking < 0) | (speaking > 1), "Give 1 or 0.")
    return Poses(
        seconds(table), person, np.column_stack(angles), np.column_stack(seat), speaking, unknown
    )


def seconds(table: Table) -> Array:
    """Heads may be timed from before the recording's start, or in Unix time."""
    return table.seconds("time", -MAX_SECONDS, 10 * UNIX_SECONDS)


def on_steps(name: str, poses: Poses) -> Group:
    """Each step holds the mean of the rows since the step before, so it never looks ahead."""
    spellings, spelling = np.unique(poses.person, return_inverse=True)
    _, first, same = np.unique([plain(s) for s in spellings], True, True)
    people, person = tuple(map(str, spellings[first])), same[spelling]
    if not 2 <= len(people) <= MAX_PEOPLE:
        raise InputError(
            f"{name} has {len(people)} {'person' if len(people) == 1 else 'people'}. "
            f"A group needs the heads of 2 to {MAX_PEOPLE}, each under one name throughout."
        )
    moments, cure = np.unique(poses.time), "Give seconds, or write the header time (ms)."
    if np.ptp(moments) > MAX_HOURS * 3600:
        raise InputError(f"{name} is longer than the limit of {MAX_HOURS} hours. {cure}")
    if len(moments) > 1 and (gap := np.median(np.diff(moments))) >= SPARSE_SECONDS:
        raise InputError(f"{name} has heads only every {gap:g} s. {cure}")
    step = np.ceil(poses.time * STEPS_PER_SECOND - 0.01).astype(np.int64)
    time = np.arange(step.min(), step.max() + 1) / STEPS_PER_SECOND
    cell, shape = (step - step.min()) * len(people) + person, (len(time), len(people))

    def gridded(values: Array, hold_seconds: float = HOLD_SECONDS) -> Array:
        known = np.isfinite(values)
        counts = np.bincount(cell[known], minlength=shape[0] * shape[1]).reshape(shape)
        sums = np.bincount(cell[known], values[known], counts.size).reshape(shape)
        now = np.arange(len(time))[:, None]
        last = np.maximum.accumulate(np.where(counts > 0, now, -1), axis=0)
        means = np.take_along_axis(sums / counts.clip(1), last, axis=0)
        return np.where(
            (last >= 0) & (now - last <= hold_seconds * STEPS_PER_SECOND), means, np.nan
        )

    radians = np.radians(poses.angles).T
    angles = np.stack([np.arctan2(gridded(np.sin(a)), gridded(np.cos(a))) for a in radians], axis=2)
    if not np.isfinite(angles[..., YAW]).any():
        raise InputError(f"{name} has no head angles. Check that faces were found.")
    seats = np.stack([gridded(axis, np.inf) for axis in poses.seat.T], axis=2)
    placed = np.isfinite(seats).all(axis=2).any(axis=0)
    seated = placed.all() and np.nanmax(np.nanstd(seats[-1], axis=0)) > 0
    if placed.any() and not seated:
        logging.getLogger("castline").warning(f"Not everyone in {name} has a seat: none is used.")
    return Group(
        name,
        people,
        time,
        np.degrees(angles).round(6) % 360,
        seats if seated else None,
        gridded(poses.speaking),
        gridded(poses.belief, 0),
    )
