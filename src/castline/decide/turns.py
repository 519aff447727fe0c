"""Joining one person's segments into turns."""

import numpy as np

from castline.columns import Array
from castline.decide.posteriors import Posteriors
from castline.evidence import TICKS_PER_SECOND, Segments
from castline.result import Person, Turn

# A pause shorter than this, with nobody else speaking in it, does not end a turn.
MAX_PAUSE_TICKS = 13


def make_turns(
    segments: Segments, posteriors: Posteriors, chances: Array, people: dict[int, Person]
) -> tuple[Turn, ...]:
    """`chances` is segments x candidates: how sure it is that the candidate speaks."""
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
