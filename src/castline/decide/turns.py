"""Placing each change of speaker, and joining one person's segments into turns."""

from dataclasses import replace

import numpy as np

from castline.columns import Array
from castline.decide.parameters import Parameters
from castline.decide.posteriors import Posteriors
from castline.evidence import TICKS_PER_SECOND, Evidence, Segments
from castline.result import Person, Turn

# A pause shorter than this, with nobody else speaking in it, does not end a turn.
MAX_PAUSE_TICKS = 13
# How far a change of speaker may move, and the least that it leaves of a segment.
REACH_TICKS, MIN_KEPT_TICKS = 22, 4


def make_turns(
    segments: Segments, posteriors: Posteriors, people: dict[int, Person]
) -> tuple[Turn, ...]:
    chances = posteriors.chances * np.nan_to_num(posteriors.name_chances, nan=1)
    candidate, segment = np.nonzero(posteriors.speakers.T)
    if not len(segment):
        return ()
    pause = segments.start[segment[1:]] - segments.end[segment[:-1]]
    goes_on = (np.diff(candidate) == 0) & (np.diff(segment) == 1) & (pause < MAX_PAUSE_TICKS)
    firsts = np.flatnonzero(np.r_[True, ~goes_on])
    lasts = np.r_[firsts[1:], len(segment)] - 1
    ticks = (segments.end - segments.start)[segment]

    def mean(values: Array) -> Array:
        return np.asarray(
            (np.add.reduceat(values.T * ticks, firsts, -1) / np.add.reduceat(ticks, firsts)).T
        )

    own, turn_of = candidate[firsts], np.cumsum(np.r_[False, ~goes_on])
    others = mean(posteriors.odds[segment])
    others[np.arange(len(own)), own] = -np.inf
    rival = others.argmax(axis=1)
    has_rival = np.isfinite(others.max(axis=1))
    cues = {
        cue: mean(odds[segment, candidate] - (has_rival[turn_of] * odds[segment, rival[turn_of]]))
        .round(2)
        .tolist()
        for cue, odds in posteriors.cues.items()
    }
    confidence = mean(chances[segment, candidate]).round(3).tolist()
    starts = (segments.start[segment[firsts]] / TICKS_PER_SECOND).tolist()
    ends = (segments.end[segment[lasts]] / TICKS_PER_SECOND).tolist()
    persons = [people.get(group) for group in posteriors.candidates.tolist()]
    turns = []
    for n in np.argsort(starts, kind="stable").tolist():
        if person := persons[own[n]]:
            said = {cue: values[n] for cue, values in cues.items() if values[n]}
            runner_up = persons[rival[n]] if has_rival[n] else None
            turns.append(
                Turn(starts[n], ends[n], person, confidence[n], said, runner_up and runner_up.name)
            )
    return tuple(turns)


def settle_edges(
    evidence: Evidence,
    posteriors: Posteriors,
    candidate: Array,
    lips: Array,
    parameters: Parameters,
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
    lead = parameters.edge_lip_weight * (lead[0] - lead[1])
    score = np.cumsum(lead, axis=1) - lead - parameters.edge_move_cost * np.abs(steps)
    score += parameters.edge_change_weight * activity.change.take(ticks, mode="clip")
    score += parameters.edge_pause_weight * (1 - activity.speech.take(ticks, mode="clip"))
    score += parameters.edge_cut_weight * np.isin(shown, evidence.cuts)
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
