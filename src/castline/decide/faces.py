"""The chance that each face is speaking at each tick."""

import numpy as np
from scipy.special import expit, logit

from castline.columns import Array
from castline.decide.links import segment_at
from castline.evidence import Evidence
from castline.result import Faces

# A logistic fit on drama-dev and composed panels.
TURN_RANGE, LIP_WEIGHT = (0.003, 0.99), 0.5
EDGE_TICKS, LIP_TICKS = 9, 13


def make_faces(
    evidence: Evidence, segment_chances: Array, track_chances: Array, person: Array, lips: Array
) -> Faces:
    """The chances are by candidate. `person` is by track, and `lips` by observation."""
    observations = evidence.observations
    segment = segment_at(evidence.segments, observations.tick)
    changes = (np.diff(segment, prepend=-2) != 0) | (np.diff(observations.track, prepend=-1) != 0)
    speakers = np.pad(segment_chances, ((0, 1), (0, 0)))[segment[changes]]
    has_turn = (speakers * track_chances[observations.track[changes]]).sum(axis=1)
    has_turn = observations.smoothed(has_turn[np.cumsum(changes) - 1], EDGE_TICKS)
    odds = logit(has_turn.clip(*TURN_RANGE)) + LIP_WEIGHT * observations.smoothed(lips, LIP_TICKS)
    faces = Faces(
        observations.tick,
        observations.track,
        observations.box,
        observations.pose,
        person[observations.track],
        expit(odds).astype(np.float32),
    )
    return faces[np.argsort(faces.tick, kind="stable")]
