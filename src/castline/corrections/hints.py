"""The hints that the user's corrections give to the decision."""

from collections.abc import Iterator

import numpy as np

from castline.corrections.anchors import row_at
from castline.corrections.constraints import Constraints
from castline.corrections.entries import Anchor, Span, Spot, without
from castline.corrections.overrides import SLIVER_SECONDS
from castline.corrections.voices import second_voice, typical_span, voices_in
from castline.decide.links import segment_at
from castline.evidence import NOBODY, TICKS_PER_SECOND, Evidence, Hints, Segments
from castline.result import BY_HAND
from castline.scoring.scorer import Scorer

ANCHOR_CUE = "named"
# Log-odds for each of an anchor's turns. On drama-dev, less let a newcomer take a whole person
# away, and more kept wrong turns from leaving.
ANCHOR_WEIGHT = 3.0
# Log-odds for each second of speech being nobody's: a laugh can follow a laugh out of the result,
# but a whole person cannot.
NOBODY_WEIGHT = -3.0
# Log-odds for anything joining a forgotten person, who has no embeddings to tell it apart by.
FORGOTTEN_WEIGHT = -30.0

Row = tuple[str, str, float, float, int, float]
"""The columns of Hints."""


def correction_hints(evidence: Evidence, constraints: Constraints) -> Hints:
    """What the user heard or saw is pinned, and the rest of an anchor only leans their way."""
    anchors = [
        _unclaimed(a, constraints) for a in constraints.anchors if a.name in constraints.held
    ]
    segments = evidence.segments
    heard = [(a.name, typical_span(segments, a.speech)) for a in anchors if a.speech]
    # A pin would give an overlap to one person alone.
    heard += [
        (claim.name, whole)
        for claim in constraints.claims
        for span in (claim.alone if claim.teaches else ())
        for whole in _whole(span, evidence.segments)
    ]
    seen = [(anchor.name, anchor.face) for anchor in anchors if anchor.face]
    seen += [(face.name, face.spot) for face in constraints.faces]
    rows = [
        *(row for anchor in anchors for row in _leanings(evidence, anchor, heard, constraints)),
        *((BY_HAND, name, *span, -1, np.inf) for name, span in heard),
        *_face_pins(evidence, seen),
        *(row for name in sorted(constraints.forgotten) for row in _refusals(evidence, name)),
    ]
    if any(row[1] == NOBODY for row in rows):
        ticks = max(len(evidence.activity), evidence.observations.tick.max(initial=0))
        minutes = range(0, ticks // TICKS_PER_SECOND + 1, 60)
        rows += [(ANCHOR_CUE, NOBODY, at, at + 60, -1, 60 * NOBODY_WEIGHT) for at in minutes]
    return Hints(*map(np.array, zip(*rows, strict=True))) if rows else Hints.none()


def _unclaimed(anchor: Anchor, constraints: Constraints) -> Anchor:
    lost = [(claim.start, claim.end) for claim in constraints.claims if claim.name != anchor.name]
    kept = tuple(span for span in anchor.speech if without(span, lost) == [span])
    return Anchor(anchor.name, kept, anchor.face)


def _leanings(
    evidence: Evidence, anchor: Anchor, heard: list[tuple[str, Span]], constraints: Constraints
) -> Iterator[Row]:
    """A name must not hold on to wrong turns.

    So once speech has been taken from a person, a turn of theirs that sounds more like it than
    like the rest of them leans the other way.
    """
    takers = {claim.name for claim in constraints.claims if claim.was == anchor.name}
    names = [anchor.name, *sorted(takers - {anchor.name, NOBODY})]
    if len(names) == 1:
        yield from ((ANCHOR_CUE, anchor.name, *span, -1, ANCHOR_WEIGHT) for span in anchor.speech)
        return
    own, *others = ([span for who, span in heard if who == name] for name in names)
    scorer = Scorer.for_weights(evidence.weights)
    turns = voices_in(evidence.segments, [[span] for span in anchor.speech])
    taken = voices_in(evidence.segments, others)
    halves = [second_voice(turns, taken[n : n + 1], scorer) for n in range(len(taken))]
    for n, span in enumerate(anchor.speech):
        nearest = next((taker + 1 for taker, half in enumerate(halves) if half[n]), 0)
        if not nearest:
            rest = voices_in(evidence.segments, [{*own, *anchor.speech} - {span}, *others])
            nearest = int(scorer.all_pairs(turns[n : n + 1], rest).voice.argmax())
        yield ANCHOR_CUE, names[nearest], *span, -1, ANCHOR_WEIGHT


def _refusals(evidence: Evidence, name: str) -> Iterator[Row]:
    single = evidence.segments[evidence.segments.voices == 1]
    for start, end in (np.c_[single.start, single.end] / TICKS_PER_SECOND).tolist():
        yield ANCHOR_CUE, name, start, end, -1, FORGOTTEN_WEIGHT
    for track in range(len(evidence.tracks)):
        yield ANCHOR_CUE, name, 0, 0, track, FORGOTTEN_WEIGHT


def _face_pins(evidence: Evidence, seen: list[tuple[str, Spot]]) -> Iterator[Row]:
    observations = evidence.observations
    for name, spot in seen:
        if (row := row_at(spot, observations.tick, observations.box)) is not None:
            yield BY_HAND, name, spot.time, spot.time, observations.track[row], np.inf


def _whole(span: Span, segments: Segments) -> list[Span]:
    """A span without the segments that its edges cut, whose other parts a pin would take along."""
    start, end = span
    first, last = segment_at(segments, np.array(span) * TICKS_PER_SECOND).tolist()
    if first >= 0 and start - segments.start[first] / TICKS_PER_SECOND >= SLIVER_SECONDS:
        start = segments.end[first] / TICKS_PER_SECOND
    if last >= 0 and segments.end[last] / TICKS_PER_SECOND - end >= SLIVER_SECONDS:
        end = segments.start[last] / TICKS_PER_SECOND
    return [(start, end)] if end > start else []
