"""An analysis as the page reads it. Rows are lists, and people are places in the list of people."""

from pathlib import Path
from typing import Any

import numpy as np

from castline.analysis import Analysis
from castline.cast.samples import photo_rows
from castline.corrections.anchors import surest_speech
from castline.corrections.voices import SAMPLE_CHOICES, typical_span
from castline.export.colours import palette
from castline.result import BY_HAND, Faces, Result

# The quietest level that the timeline shows, in decibels under the loud parts.
LEVEL_RANGE = 36


def duration(result: Result) -> float:
    """Some files do not say how long they are."""
    ends = [*(turn.end for turn in result.turns), *result.frame_times[-1:].tolist()]
    return result.source.duration or max(ends, default=1.0)


def describe_names(analysis: Analysis) -> dict[str, Any]:
    """All that a rename changes."""
    done, undone = analysis.history.done, analysis.history.undone
    return {
        "revision": analysis.revision,
        "names": [[person.name, person.named] for person in analysis.people],
        "undo": done[-1].summary if done else None,
        "redo": undone[-1].summary if undone else None,
    }


def describe(analysis: Analysis) -> dict[str, Any]:
    result = analysis.result
    place = {person.name: index for index, person in enumerate(result.people)}
    evidence, faces = analysis.evidence, result.faces
    surest = surest_speech(result.turns, SAMPLE_CHOICES)
    views = photo_rows(result, evidence)
    return describe_names(analysis) | {
        "title": Path(result.source.path).name,
        "duration": duration(result),
        "size": [result.source.width, result.source.height],
        "notes": result.notes,
        "colours": palette(result),
        "samples": [
            typical_span(evidence.segments, surest[name]) if name in surest else None
            for name in place
        ],
        "views": [_views(faces[np.array(views.get(n, []), int)]) for n in place.values()],
        "turns": [
            [t.start, t.end, place[t.person.name], t.confidence, BY_HAND in t.cues, t.cues]
            for t in result.turns
        ],
        "captions": [
            [c.start, c.end, place[c.person.name] if c.person else -1, c.text]
            for c in result.captions
        ],
    }


def describe_faces(faces: Faces, start: float, end: float) -> list[list[float]]:
    """Rows of tick, track, person and the box."""
    first, last = faces.rows_at(np.array([start, end]))[0]
    seen = faces[first:last]
    columns = np.c_[seen.tick, seen.track, seen.person, seen.box]
    rows: list[list[float]] = columns.astype(float).round(4).tolist()
    return rows


def loudness(analysis: Analysis) -> bytes:
    """A byte a tick."""
    level = analysis.evidence.activity.level.clip(1e-6)
    decibels = 20 * np.log10(level / np.quantile(level, 0.995)) if len(level) else level
    return bytes((255 * (1 + decibels / LEVEL_RANGE).clip(0, 1) ** 2).astype(np.uint8))


def _views(faces: Faces) -> list[list[float]]:
    rows: list[list[float]] = np.c_[faces.time, faces.box].round(4).tolist()
    return rows
