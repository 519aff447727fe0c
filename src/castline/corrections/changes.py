"""What else a correction changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from castline.columns import Array
from castline.corrections.anchors import Spans, row_at
from castline.corrections.entries import Correction, Entry, Span, without
from castline.result import Result, Turn

# The pause that two turns swallow when they join is shorter than this, and is no change.
NOTABLE_SECONDS = 0.4


@dataclass(frozen=True)
class Change:
    """Speech that went from one person to another. None is nobody."""

    start: float
    end: float
    was: str | None
    now: str | None


@dataclass(frozen=True)
class Outcome:
    """What a correction did, and what followed from it."""

    summary: str
    changes: tuple[Change, ...] = ()
    """The other speech that changed hands."""
    faces: int = 0
    """How many other tracks changed person."""


def outcome(entry: Entry, step: Correction, before: Result, after: Result) -> Outcome:
    """`entry` does, undoes or redoes `step`. What the step itself asked for is left out."""
    undone = entry == "undo"
    summary = step.summary if entry is step else f"{'Undid' if undone else 'Redid'}: {step.summary}"
    if not step.teaches:
        return Outcome(summary)
    names = dict(step.renames)
    old_names, new_names = ({}, names) if undone else (names, {})
    asked = [(claim.start, claim.end) for claim in step.claims]
    old, new = _keyed(before.turns, old_names), _keyed(after.turns, new_names)
    gone = Spans(turn for key, turn in old.items() if key not in new)
    come = Spans(turn for key, turn in new.items() if key not in old)
    changes = []
    for turn in come.turns:
        name = new_names.get(turn.person.name, turn.person.name)
        kept = [
            (t.start, t.end)
            for t, _ in gone.during(turn.start, turn.end)
            if old_names.get(t.person.name, t.person.name) == name
        ]
        for span in _notable(turn, kept + asked):
            was = gone.speakers([span])
            changes.append(
                Change(*span, max(was, key=was.__getitem__, default=None), turn.person.name)
            )
    for turn in gone.turns:
        taken = [(t.start, t.end) for t, _ in come.during(turn.start, turn.end)]
        changes += [Change(*span, turn.person.name, None) for span in _notable(turn, taken + asked)]

    faces = after.faces
    moved = _track_names(before, old_names) != _track_names(after, new_names)
    for face in step.faces:
        if (row := row_at(face.spot, faces.tick, faces.box)) is not None:
            moved[faces.track[row]] = False
    return Outcome(summary, tuple(sorted(changes, key=lambda c: c.start)), int(moved.sum()))


def _keyed(turns: Sequence[Turn], names: Mapping[str, str]) -> dict[tuple[float, float, str], Turn]:
    return {(t.start, t.end, names.get(t.person.name, t.person.name)): t for t in turns}


def _notable(turn: Turn, holes: list[Span]) -> list[Span]:
    least = min(NOTABLE_SECONDS, turn.duration) - 1e-6
    return [(a, b) for a, b in without((turn.start, turn.end), holes) if b - a >= least]


def _track_names(result: Result, names: Mapping[str, str]) -> Array:
    person = np.full(result.faces.track.max(initial=-1) + 1, -1)
    person[result.faces.track] = result.faces.person
    return np.array([*(names.get(p.name, p.name) for p in result.people), ""])[person]
