"""Giving each cluster a name or a number, and each face its chance of speaking."""

import numpy as np
from scipy.special import expit, logit

from castline.columns import Array
from castline.decide.build import Layout
from castline.decide.links import segment_at
from castline.decide.posteriors import Posteriors
from castline.evidence import NOBODY, Evidence, Observations, Segments
from castline.result import Faces, Person, free_numbers, person_called

# The segmentation gives music and noise up to 0.86 for a moment, and even a short word more than
# this.
CLEAR_SPEECH = 0.88
# The turns are never so sure that lips count for nothing, and both are smoothed over some ticks.
TURN_RANGE = (0.003, 0.99)
EDGE_TICKS, LIP_TICKS = 9, 13


def clear_speakers(evidence: Evidence, posteriors: Posteriors) -> Array:
    """The group that has each segment, in order, less strangers who are never clearly heard."""
    segment, candidate = np.nonzero(posteriors.speakers)
    is_clear = np.isfinite(posteriors.name_chances) | evidence.is_mute
    clear_ticks = np.flatnonzero(evidence.activity.speech > CLEAR_SPEECH)
    before, by_end = np.searchsorted(clear_ticks, [evidence.segments.start, evidence.segments.end])
    is_clear[candidate[(by_end > before)[segment]]] = True
    return np.asarray(posteriors.candidates[candidate[is_clear[candidate]]])


def name_people(layout: Layout, labels: Array, speakers: Array) -> dict[int, Person]:
    """`speakers` lists the groups that speak, in order of their first turn."""
    names = dict(zip(labels[layout.tracks.stop :].tolist(), layout.names, strict=True))
    numbers = free_numbers(layout.names)
    seen = [group for group in np.unique(labels[layout.tracks]).tolist() if group in names]
    chosen = {
        group: names[group] if group in names else next(numbers)
        for group in dict.fromkeys([*speakers.tolist(), *seen])
    }
    return {group: person_called(name) for group, name in chosen.items() if name != NOBODY}


def make_faces(
    observations: Observations,
    segments: Segments,
    posteriors: Posteriors,
    person: Array,
    lips: Array,
) -> Faces:
    """`person` is each track's, and `lips` each observation's log-odds of speaking."""
    segment = segment_at(segments, observations.tick)
    changes = (np.diff(segment, prepend=-2) != 0) | (np.diff(observations.track, prepend=-1) != 0)
    speakers = np.pad(posteriors.chances, ((0, 1), (0, 0)))[segment[changes]]
    has_turn = (speakers * posteriors.track_chances[observations.track[changes]]).sum(axis=1)
    has_turn = observations.smoothed(has_turn[np.cumsum(changes) - 1], EDGE_TICKS)
    odds = logit(has_turn.clip(*TURN_RANGE)) + observations.smoothed(lips, LIP_TICKS)
    faces = Faces(
        observations.tick,
        observations.track,
        observations.box,
        observations.pose,
        person[observations.track],
        expit(odds).astype(np.float32),
    )
    return faces[np.argsort(faces.tick, kind="stable")]
