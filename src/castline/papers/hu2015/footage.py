"""Labelled footage: a reviewed analysis, or a video with a `.faces.csv` and an `.rttm`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castline.analysis import load
from castline.columns import Array, Columns, spread
from castline.errors import InputError
from castline.evidence import TICKS_PER_SECOND, Source
from castline.media.container import probe
from castline.tables.delimited import read_table
from castline.tables.labels import UNSURE_LABELS, find_recording, plain
from castline.tables.rttm import Spans, read_rttm

BOX = ("x1", "y1", "x2", "y2")
# Someone outside the cast, someone whom the labels do not identify, and nobody.
STRANGER, UNSURE, SILENCE = -1, -2, -3
# Labels may run this many seconds past the length that the file states.
END_SLACK = 2.0


@dataclass(frozen=True, eq=False)
class LabelledFaces(Columns):
    """In order of time."""

    time: Array
    box: Array
    name: Array


@dataclass(frozen=True, eq=False)
class Footage:
    source: Source
    sound_track: int | None
    faces: LabelledFaces
    turns: Spans
    files: tuple[Path, ...]
    """What was read, so that no output replaces it."""

    def speakers(self, cast: list[str]) -> Array:
        """The one person who speaks at each tick; UNSURE in an overlap."""
        bounds = np.round(np.c_[self.turns.start, self.turns.end] * TICKS_PER_SECOND).astype(int)
        ticks, turn = spread(*bounds.T)
        person = people_of(self.turns.name, cast)[turn]
        speakers = np.full(bounds.max(initial=0), SILENCE)
        speakers[ticks] = person
        speakers[ticks[speakers[ticks] != person]] = UNSURE
        return speakers


def read_footage(path: str | Path) -> Footage:
    footage = _of_analysis(Path(path)) if Path(path).is_dir() else _of_video(Path(path))
    if not (footage.source.has_picture and footage.source.has_sound):
        raise InputError(f"{path} lacks picture or sound. A cast model learns from both.")
    return footage


def people_of(labels: Array, cast: list[str]) -> Array:
    """Each label's index in the cast, or STRANGER, or UNSURE."""
    places = dict.fromkeys(UNSURE_LABELS, UNSURE) | {plain(n): i for i, n in enumerate(cast)}
    distinct, which = np.unique(labels, return_inverse=True)
    return np.array([places.get(plain(label), STRANGER) for label in distinct], int)[which]


def _of_analysis(path: Path) -> Footage:
    analysis = load(path)
    faces, track = analysis.faces, analysis.inputs.settings.sound_track
    # A face with no person may be a member whom the analysis failed to recognise.
    names = np.array([*(person.name for person in analysis.people), ""])[faces.person]
    turns = Spans.of([(turn.start, turn.end, turn.person.name) for turn in analysis.turns])
    video = analysis.video()
    labelled = LabelledFaces(faces.time, faces.box, names)
    return Footage(probe(video, track), track, labelled, turns, (video, *path.iterdir()))


def _of_video(path: Path) -> Footage:
    source = probe(path)
    table, rttm = path.with_suffix(".faces.csv"), path.with_suffix(".rttm")
    if missing := [file.name for file in (table, rttm) if not file.is_file()]:
        raise InputError(
            f"{path} has no {' or '.join(missing)} beside it. "
            "Add the labels, or give a reviewed analysis."
        )
    recordings = read_rttm(rttm)
    own = next(iter(recordings)) if len(recordings) == 1 else find_recording(path.name, recordings)
    if own is None:
        raise InputError(f"{rttm} has no turns of {path.stem}. Check each line's second field.")
    turns = recordings[own]
    faces = read_faces(table)
    for file, last in ((table, faces.time.max(initial=0)), (rttm, turns.start.max())):
        if source.duration and last > source.duration + END_SLACK:
            raise InputError(
                f"{file} has a time of {last:g}, but {path.name} lasts {source.duration:.0f} s. "
                "Give this video's labels, in seconds."
            )
    return Footage(source, None, faces, turns, (path, table, rttm))


def read_faces(path: Path) -> LabelledFaces:
    table = read_table(path, ["time", *BOX, "person"])
    table.require("time", *BOX, "person")
    faces = LabelledFaces(table.seconds("time"), table.boxes(BOX), table.labels("person"))
    return faces[np.argsort(faces.time, kind="stable")]
