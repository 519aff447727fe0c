"""Logs of where sound came from, as Kinect, ReSpeaker and ODAS programs write them."""

import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.evidence import Directions
from castline.tables.cells import MAX_NUMBER, Table
from castline.tables.delimited import parse_table
from castline.tables.headers import DEGREES
from castline.tables.json_log import json_entries
from castline.tables.limits import MAX_SECONDS
from castline.tables.text import open_text

log = logging.getLogger("castline")

COLUMNS = {
    "time": ("timestamp", "seconds", "relative_time", "record_time", "datetime", "t"),
    "degrees": (
        *("degree", "doa", "angle", "azimuth", "direction", "bearing", "radians"),
        *("sound_source_angle", "beam_angle"),
    ),
    "confidence": ("sound_source_angle_confidence", "beam_angle_confidence", "activity"),
}
# ODAS counts hops; its sample configurations take 128 samples at 16 kHz.
ODAS_HOP_SECONDS = 128 / 16000
KINECT_REACH_RADIANS = math.radians(50) + 0.01
KINECT_TICKS_PER_SECOND = 1e7
# A time above this is Unix time, in seconds, milliseconds, microseconds or nanoseconds.
UNIX_SECONDS = 1e9
DAY_SECONDS = 86400
# Sensors report at least once a second: readings this far apart are likely in milliseconds.
SPARSE_SECONDS = 10.0
CLOCK = re.compile(r"(?<![\d:])(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)\s*([ap]m)?", re.IGNORECASE)


def read_directions(path: str | Path, unix: bool = False) -> Directions:
    """A log's readings in order of time.

    A log that keeps its own clock starts at zero, unless that is Unix time and `unix` asks for it.
    """
    with open_text(path) as file:
        is_json = re.match(r"\s*(\{|\[\s*[{\]])", file.read(4096))
        file.seek(0)
        time, degrees, confidence = (_from_json if is_json else _from_table)(file, Path(path))
    kept = np.flatnonzero(np.isfinite(time + degrees + confidence))
    if not len(kept):
        raise InputError(f"{path} holds no directions. Check that the array was recording.")
    kept = kept[np.argsort(time[kept], kind="stable")]
    time = time[kept]
    if time[0] > UNIX_SECONDS:
        time = time / 1000 ** int(math.log(time[0] / UNIX_SECONDS, 1000))
        time = time if unix else _from_first(time, path)
    elif abs(time[0]) > MAX_SECONDS:
        raise InputError(f"{path} begins at {time[0]:g} s. Count from the recording's start.")
    if np.ptp(time) > MAX_SECONDS:
        raise InputError(
            f"{path} runs for {np.ptp(time):g} s, over the limit of {MAX_SECONDS:,.0f}. "
            "Give seconds, or write the header time (ms)."
        )
    if len(time) > 1 and np.median(np.diff(time)) >= SPARSE_SECONDS:
        log.warning(f"{path} has few readings. For milliseconds, write the header time (ms).")
    return Directions(_spread_repeats(time), degrees[kept], confidence[kept].clip(0, 1))


def _from_json(file: TextIO, path: Path) -> Array:
    def readings() -> Iterator[tuple[float, float, float]]:
        for line, entry in json_entries(file, path):
            try:
                yield _reading(entry)
            except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
                cause = f"an entry has no {error}" if isinstance(error, KeyError) else error
                raise InputError(
                    f"{path} is not a direction log (line {line}: {cause!s:.80}). Each entry needs "
                    "timeStamp and src, as ODAS writes, or timestamp and doa."
                ) from error

    return np.fromiter(readings(), np.dtype((float, 3))).T


def _reading(entry: dict[str, Any]) -> tuple[float, float, float]:
    if "src" not in entry:
        clock = next((n for n in ("timestamp", "time", "record_time") if n in entry), "timestamp")
        return _number(entry[clock]), _number(entry["doa"]), _number(entry.get("confidence", 1))
    # Tracked sources have an activity, potential ones an energy. An empty slot is all zeros.
    sources = [
        (_number(source["E" if "E" in source else "activity"]), x, y)
        for source in entry["src"]
        for x, y in [(_number(source["x"]), _number(source["y"]))]
        if x or y
    ]
    strength, x, y = max(sources, default=(math.nan, 0, 0))
    degrees = math.degrees(math.atan2(y, x)) % 360
    return _number(entry["timeStamp"]) * ODAS_HOP_SECONDS, degrees, strength


def _number(value: Any) -> float:
    if abs(number := math.nan if value is None else float(value)) > MAX_NUMBER:
        raise ValueError(f"{value} is too large")
    return number


def _from_table(file: TextIO, path: Path) -> Array:
    table = parse_table(file, path, COLUMNS, headerless=("time", "degrees"))
    table.require("time", "degrees")
    return np.array([_times(table), _degrees(table), _confidences(table)])


def _times(table: Table) -> Array:
    relative = "relative" in table.headings["time"].lower()
    if table.has_clocks("time"):
        time = np.unwrap(table.parsed("time", _time_of_day), period=DAY_SECONDS)
        elapsed = re.match(r"0?0:", table.cells["time"][time.argmin()]) and not relative
        return time if elapsed else _from_first(time, table.path)
    time = table.seconds("time", -MAX_SECONDS, MAX_NUMBER)
    # Kinect's RelativeTime counts ticks of its own clock, unless a program made seconds of it.
    ticks = relative and len(time) > 1 and abs(np.median(np.diff(time))) > 1000
    return _from_first(time / KINECT_TICKS_PER_SECOND, table.path) if ticks else time


def _time_of_day(cell: str) -> float:
    if not (found := CLOCK.search(cell)):
        raise ValueError("A direction log needs times to the second or finer, with their hour.")
    hours = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
    return 3600 * hours + 60 * int(found[2]) + float(found[3].replace(",", "."))


def _from_first(time: Array, path: str | Path) -> Array:
    log.warning(f"{path} keeps its own clock: its first reading is taken as the recording's start.")
    return np.asarray(time - time.min())


def _spread_repeats(time: Array) -> Array:
    """Readings stamped with the same whole second share that second evenly."""
    if (time % 1).any():
        return time
    first, after = np.searchsorted(time, time), np.searchsorted(time, time, "right")
    return np.asarray(time + (np.arange(len(time)) - first) / (after - first))


def _degrees(table: Table) -> Array:
    angles = table.degrees("degrees")
    if not table.unit("degrees", DEGREES) or not table.has_header:
        if not (abs(angles) > KINECT_REACH_RADIANS).any():
            return np.degrees(angles)
        table.warn_of_radians("degrees")
    return angles


def _confidences(table: Table) -> Array:
    confidence = table.numbers("confidence") if "confidence" in table else np.ones(len(table))
    if np.isnan(confidence).all():
        return np.ones(len(table))
    return confidence / 100 if (confidence > 1.5).any() else confidence
