"""Placing a change of speaker that has no pause, by lips, cuts and voice together."""

from dataclasses import replace

import numpy as np

from castline.columns import Array
from castline.decide.posteriors import Posteriors
from castline.decide.turns import MAX_PAUSE_TICKS
from castline.evidence import Evidence, Segments

# These come from drama-dev and composed panels.
REACH_TICKS, MIN_KEPT_TICKS = 22, 4
# Log-odds for each tick: of a face's lip odds, and against leaving the voice embedding's verdict.
LIP_TICK, MOVE_TICK = 0.1, 0.12
# Log-odds for a place: where the segmentation hears a change, in a pause, and at a cut.
CHANGE_ODDS, PAUSE_ODDS, CUT_ODDS = 4.0, 2.0, 2.0


def settle_edges(
    evidence: Evidence, posteriors: Posteriors, candidate: Array, lips: Array
) -> Segments:
    """`candidate` gives each track's person, and `lips` each observation's log-odds of speaking."""
    segments, activity = evidence.segments, evidence.activity
    if len(segments) < 2 or evidence.is_mute:
        return segments
    speaker, alone = posteriors.speakers.argmax(axis=1), posteriors.speakers.sum(axis=1) == 1
    close = segments.start[1:] - segments.end[:-1] < MAX_PAUSE_TICKS
    before = np.flatnonzero((np.diff(speaker) != 0) & alone[1:] & alone[:-1] & close)
    after, steps = before + 1, np.arange(-REACH_TICKS, REACH_TICKS + 1)
    ticks = (segments.end[before, None] + segments.start[after, None]) // 2 + steps
    shown = ticks - evidence.offset_ticks

    lead = _lips_of(evidence, candidate, lips, speaker[np.stack([before, after])], shown)
    lead = LIP_TICK * (lead[0] - lead[1])
    score = np.cumsum(lead, axis=1) - lead - MOVE_TICK * np.abs(steps)
    score += CHANGE_ODDS * activity.change.take(ticks, mode="clip")
    score += PAUSE_ODDS * (1 - activity.speech.take(ticks, mode="clip"))
    score += CUT_ODDS * np.isin(shown, evidence.cuts)
    score[ticks < segments.start[before, None] + MIN_KEPT_TICKS] = -np.inf
    score[ticks > segments.end[after, None] - MIN_KEPT_TICKS] = -np.inf
    edge = ticks[np.arange(len(ticks)), score.argmax(axis=1)]

    moves = (edge < segments.end[before]) | (edge > segments.start[after])
    start, end = segments.start.copy(), segments.end.copy()
    end[before[moves]] = start[after[moves]] = edge[moves]
    # A segment that both its neighbours want keeps its place.
    for segment in np.flatnonzero(end - start < MIN_KEPT_TICKS):
        start[segment : segment + 2] = segments.start[segment : segment + 2]
        end[max(segment - 1, 0) : segment + 1] = segments.end[max(segment - 1, 0) : segment + 1]
    return replace(segments, start=start, end=end)


def _lips_of(
    evidence: Evidence, candidate: Array, lips: Array, people: Array, ticks: Array
) -> Array:
    """Some people's lip odds at some ticks; 0 where they are out of view."""
    observations = evidence.observations
    keys = (candidate[observations.track].astype(np.int64) << 32) + observations.tick
    order = np.argsort(keys, kind="stable")
    wanted = (people[..., None].astype(np.int64) << 32) + ticks
    found = np.searchsorted(keys[order], wanted)
    return np.where(
        np.append(keys[order], [-1])[found] == wanted, np.append(lips[order], [0])[found], 0
    )
