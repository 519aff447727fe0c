"""An analysis as the page reads it. Rows are lists, and people are places in the list of people."""

from pathlib import Path
from typing import Any

import numpy as np

from castline.analysis import Analysis
from castline.cast.samples import photo_rows
from castline.corrections.anchors import surest_speech
from castline.corrections.voices import SAMPLE_CHOICES, typical_span
from castline.export.colours import COLOURS, palette
from castline.export.views import best_views
from castline.result import BY_HAND, Faces, Person, Result
from castline.review.messages import with_page_cures

# The quietest level that the timeline shows, in decibels under the loud parts.
LEVEL_RANGE = 36
FACE_SECONDS = 10
HISTORY_SHOWN = 200
# A word that the recogniser gave less chance than this is marked as perhaps misheard.
MISHEARD = 0.5


def duration(result: Result) -> float:
    """Some files do not say how long they are."""
    ends = [*(turn.end for turn in result.turns), *result.frame_times[-1:].tolist()]
    return result.source.duration or max(ends, default=1.0)


def describe(analysis: Analysis) -> dict[str, Any]:
    """All that the page shows of one video."""
    result, history = analysis.result, analysis.history
    place: dict[Person | None, int] = {p: n for n, p in enumerate(result.people)} | {None: -1}
    evidence = analysis.evidence
    surest = surest_speech(result.turns, SAMPLE_CHOICES)
    people = _people(result, photo_rows(result, evidence))
    for person in people:
        name = person["name"]
        person["sample"] = typical_span(evidence.segments, surest[name]) if name in surest else None
        person["found"] = [found for found in result.names if found.person == name]
    return {
        "revision": analysis.revision,
        "source": result.source.fingerprint,
        "title": Path(result.source.path).name,
        "duration": duration(result),
        "size": [result.source.width, result.source.height],
        "notes": [*map(with_page_cures, result.notes)],
        "faceSeconds": FACE_SECONDS,
        "colours": COLOURS,
        "history": [step.summary for step in history.done[-HISTORY_SHOWN:]],
        "redo": history.undone[-1].summary if history.undone else None,
        "people": people,
        "turns": [
            [t.start, t.end, place[t.person], t.confidence, BY_HAND in t.cues, t.cues]
            for t in result.turns
        ],
        "words": [
            [
                *(round(w.start, 3), round(w.end, 3), place[w.person], w.text, w.space, w.caption),
                *(int(w.doubtful), int(w.probability < MISHEARD)),
            ]
            for w in result.words
        ],
    }


def summarise(result: Result) -> dict[str, Any]:
    """What the library shows of one video. It needs none of the evidence."""
    people = _people(result, best_views(result.faces, 1))
    talk = [seconds for seconds, _ in result.talk().values()]
    return {
        "duration": duration(result),
        "hasPicture": result.source.has_picture,
        "hasWords": bool(result.captions),
        "people": [p | {"seconds": seconds} for p, seconds in zip(people, talk, strict=True)],
    }


def describe_faces(faces: Faces, start: float) -> list[list[float]]:
    """Rows of tick, track, person and the box, for FACE_SECONDS from a start."""
    first, last = faces.rows_at(np.array([start, start + FACE_SECONDS]))[0]
    seen = faces[first:last]
    columns = np.c_[seen.tick, seen.track, seen.person, seen.box]
    rows: list[list[float]] = columns.astype(float).round(4).tolist()
    return rows


def loudness(analysis: Analysis) -> bytes:
    """A byte a tick."""
    level = analysis.evidence.activity.level.clip(1e-6)
    decibels = 20 * np.log10(level / np.quantile(level, 0.995)) if len(level) else level
    return bytes((255 * (1 + decibels / LEVEL_RANGE).clip(0, 1) ** 2).astype(np.uint8))


def _people(result: Result, views: dict[int, list[int]]) -> list[dict[str, Any]]:
    """A view is a time and a box."""
    people, colours, seats = [], palette(result), result.seating()
    for index, person in enumerate(result.people):
        faces = result.faces[np.array(views.get(index, []), int)]
        people.append(
            {
                "name": person.name,
                "named": person.named,
                "seat": seats[index],
                "colour": colours[index],
                "views": np.c_[faces.time, faces.box].round(4).tolist(),
            }
        )
    return people
