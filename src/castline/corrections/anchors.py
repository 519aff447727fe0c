"""Tying a name to a person's surest speech, and finding that person again in another result."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

import numpy as np

from castline.columns import Array
from castline.corrections.constraints import Constraints
from castline.corrections.entries import Anchor, Span, Spot
from castline.evidence import TICKS_PER_SECOND
from castline.result import NUMBERED, Faces, Result, Turn, last_number

# Turns in the anchor of someone whom the user vouched for, and of someone who only keeps a number.
HELD_TURNS, NUMBER_TURNS = 40, 7
# Long enough to know a voice by, and short enough to listen to.
SAMPLE_SECONDS = 5.0
# Another finder may pick a face up this much sooner or later.
SPOT_TICKS = 5


class Spans:
    """Turns, arranged to say which of them a span touches."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        self.turns = sorted(turns, key=lambda turn: turn.start)
        self._starts, self._ends = np.array([(t.start, t.end) for t in self.turns]).reshape(-1, 2).T
        self._reach = np.maximum.accumulate(self._ends)

    def during(self, start: float, end: float) -> list[tuple[Turn, float]]:
        """Each turn in the span, with the seconds that it has there."""
        near = self.turns[self._reach.searchsorted(start, "right") : self._starts.searchsorted(end)]
        return [(t, min(t.end, end) - max(t.start, start)) for t in near if t.end > start]

    def speakers(self, spans: Iterable[Span]) -> dict[str, float]:
        seconds: dict[str, float] = defaultdict(float)
        for span in spans:
            for turn, shared in self.during(*span):
                seconds[turn.person.name] += shared
        return seconds


def surest_speech(turns: Sequence[Turn], most: int) -> dict[str, list[Span]]:
    """For each speaker, the middles of their long, sure turns that nobody talks over."""
    starts, ends, confidence = (
        np.array([(t.start, t.end, t.confidence) for t in turns]).reshape(-1, 3).T
    )
    talked_over = np.zeros(len(turns), bool)
    talked_over[1:] = starts[1:] < np.maximum.accumulate(ends)[:-1]
    talked_over[:-1] |= ends[:-1] > starts[1:]
    lengths = np.minimum(ends - starts, SAMPLE_SECONDS)
    worth = lengths * (0.01 + confidence**4) / (1 + 2 * talked_over)
    spans = np.round((starts + ends + [-lengths, lengths]).T / 2, 3).tolist()
    surest: dict[str, list[Span]] = defaultdict(list)
    for n in np.argsort(-worth, kind="stable").tolist():
        if len(own := surest[turns[n].person.name]) < most:
            own.append((spans[n][0], spans[n][1]))
    return dict(surest)


def anchors_of(
    result: Result, names: Collection[str], held: Collection[str], turns: Sequence[Turn]
) -> tuple[Anchor, ...]:
    """An anchor for each of the names, from these of the result's turns."""
    surest, anchors = surest_speech(turns, HELD_TURNS) if names else {}, []
    speakers = {turn.person.name for turn in result.turns}
    for index, person in enumerate(result.people):
        if person.name in names:
            silent = person.name not in speakers
            rows = np.flatnonzero(result.faces.person == index) if silent else np.empty(0, int)
            face = spot_of(result.faces, rows[len(rows) // 2]) if len(rows) else None
            speech = surest.get(person.name, [])[: None if person.name in held else NUMBER_TURNS]
            anchors.append(Anchor(person.name, tuple(speech), face))
    return tuple(anchors)


def spot_of(faces: Faces, row: int) -> Spot:
    x, y = faces.box[row].reshape(2, 2).mean(axis=0).tolist()
    return Spot(int(faces.tick[row]) / TICKS_PER_SECOND, round(x, 3), round(y, 3))


def track_spots(faces: Faces, person: int) -> list[Spot]:
    """A spot in the middle of each of a person's tracks."""
    rows = np.flatnonzero(faces.person == person)
    rows = rows[np.argsort(faces.track[rows], kind="stable")]
    _, firsts, counts = np.unique(faces.track[rows], return_index=True, return_counts=True)
    return [spot_of(faces, row) for row in rows[firsts + counts // 2]]


def row_at(spot: Spot, ticks: Array, boxes: Array) -> int | None:
    """The row of the face at a spot. The rows may be in any order."""
    tick = round(spot.time * TICKS_PER_SECOND)
    near = np.flatnonzero((ticks >= tick - SPOT_TICKS) & (ticks <= tick + SPOT_TICKS))
    point = (spot.x, spot.y)
    near = near[((boxes[near, :2] <= point) & (boxes[near, 2:] >= point)).all(axis=1)]
    off_middle = np.abs((boxes[near, :2] + boxes[near, 2:]) / 2 - point).sum(axis=1)
    return int(near[(np.abs(ticks[near] - tick) + off_middle).argmin()]) if len(near) else None


def holders(result: Result, anchors: Iterable[Anchor]) -> list[tuple[float, Anchor, str]]:
    """Who has most of each anchor, if anyone does: the seconds, the anchor and their name."""
    spans, faces, found = Spans(result.turns), result.faces, []
    for anchor in anchors:
        seconds = spans.speakers(anchor.speech)
        row = row_at(anchor.face, faces.tick, faces.box) if anchor.face else None
        if row is not None and faces.person[row] >= 0:
            seconds[result.people[faces.person[row]].name] = 1
        if anchor.name in seconds:
            # Breaks the tie of someone who only ever talks over another.
            seconds[anchor.name] += 1e-6
        name = max(seconds, key=seconds.__getitem__, default=None)
        if name is not None and seconds[name] > sum(seconds.values()) / 2:
            found.append((seconds[name], anchor, name))
    return sorted(found, key=lambda row: -row[0])


def names_as_seen(
    result: Result, constraints: Constraints, hinted: Collection[str]
) -> dict[str, str]:
    """The name under which the user knows each person of a new decision.

    A person whom the user vouched for takes in anyone nameless who has most of their anchor.
    After a merge, that goes for any one turn of the anchor, as unlike voices may come apart again.
    A number goes back to whoever had it, and a newcomer gets one that was never used.
    """
    known = constraints.known
    names = {
        p.name: p.name for p in result.people if p.name in hinted or (p.named and p.name in known)
    }
    named = {person.name for person in result.people if person.named}
    found = holders(result, constraints.anchors)
    for _, anchor, holder in found:
        if anchor.name in constraints.held:
            names.setdefault(holder, anchor.name)
    names = {name: name for name in named} | names
    for _, anchor, holder in found:
        if NUMBERED.fullmatch(anchor.name) and anchor.name not in names.values():
            names.setdefault(holder, anchor.name)
    merged = [anchor for anchor in constraints.anchors if anchor.name in constraints.merged]
    turns = [Anchor(anchor.name, (span,)) for anchor in merged for span in anchor.speech]
    for _, anchor, holder in holders(result, turns):
        names.setdefault(holder, anchor.name)
    numbers = count(max(constraints.last_number, last_number(hinted)) + 1)
    return {p.name: names.get(p.name) or f"Speaker {next(numbers)}" for p in result.people}
