"""What the heads in a picture say of which face is speaking."""

from dataclasses import replace

import numpy as np

from castline.columns import Array, spread, unit
from castline.evidence import TICKS_PER_SECOND, Observations, Source
from castline.spatial.attention import Weights, speaker_chances
from castline.spatial.gaze import STEPS_PER_SECOND, Gaze, Heads, bell, heading, wrap

VIEW_DEGREES = 60.0
# In a crowd, only the nearest faces are in the conversation.
MAX_FACES = 8
# Bodies point this far from the camera towards the middle of the group, and each face that is
# turned to someone is worth this many nats. Both are from drama-dev.
BODY_TURN, NATS_PER_LOOK = 0.7, 2.0
# A face that talks to the camera strays about this far from it.
AT_CAMERA_DEGREES = 12.0
# The networks know meetings, and do worse than geometry alone on cut footage. They judge three or
# more faces that stay a minute, and that face each other as much as in a dull AMI meeting.
MEETING_FACES, MEETING_STEPS, MEETING_LOOKS = 3, 60 * STEPS_PER_SECOND, 0.2
# Their angles were simulated, so they are believed by half.
MEETING_TRUST, MAX_VIDEO_CUE = 0.5, 2.0


def head_cue(
    observations: Observations, source: Source, weights: Weights, look_ahead: bool = True
) -> Array:
    """Each observation's log-likelihood ratio of being the speaker; 0 for a lone face."""
    if not len(observations):
        return np.zeros(0)
    step = observations.tick.astype(np.int64) * STEPS_PER_SECOND // TICKS_PER_SECOND
    opens = (np.diff(step, prepend=-1) != 0) | (np.diff(observations.track, prepend=-1) != 0)
    # One observation from the middle of each step stands for the step.
    firsts = np.flatnonzero(opens)
    sampled = observations[firsts + np.diff(firsts, append=len(step)) // 2]
    kept = _in_company(step[firsts], sampled.box[:, 3] - sampled.box[:, 1])
    cue = np.zeros(len(firsts))
    if len(kept):
        cue[kept] = _attention_odds(
            _pictured_heads(sampled[kept], step[firsts[kept]], source), weights, look_ahead
        )
    cue = cue.clip(-MAX_VIDEO_CUE, MAX_VIDEO_CUE)[np.cumsum(opens) - 1]
    return np.where(np.bincount(observations.tick)[observations.tick] > 1, cue, 0)


def seats_in_picture(boxes: Array, aspect: float) -> Array:
    """Where faces are, in face heights, for a camera at the origin that looks along +x."""
    focal = aspect / 2 / np.tan(np.radians(VIEW_DEGREES / 2))
    size = np.maximum(boxes[:, 3] - boxes[:, 1], 1e-3)
    leftward = (0.5 - (boxes[:, 0] + boxes[:, 2]) / 2) * aspect
    return np.stack([focal / size, leftward / size], axis=1)


def _pictured_heads(faces: Observations, step: Array, source: Source) -> Heads:
    seat = seats_in_picture(faces.box, source.width / source.height)
    inward = np.stack([_step_means(step, axis) for axis in seat.T], axis=1) - seat
    inward /= _step_means(step, np.hypot(*inward.T)).clip(1e-6)[:, None]
    rest = heading(BODY_TURN * inward + (1 - BODY_TURN) * unit(-seat))
    yaw, pitch = faces.pose[:, :2].T
    return Heads(step, _stays(faces.track, step), seat, rest, heading(-seat) + yaw, pitch)


def _attention_odds(heads: Heads, weights: Weights, look_ahead: bool) -> Array:
    gaze, step = Gaze(heads, look_ahead), heads.step
    # On a call or a stage, a head that points at the camera faces nobody in the picture.
    at_camera = np.nan_to_num(bell(wrap(heads.yaw - heading(-heads.seat)), AT_CAMERA_DEGREES))
    facing = gaze.facing * (1 - at_camera)[gaze.looker]
    gets, gives = gaze.received(facing), gaze.rows.overall(gaze.given(facing))
    cue = NATS_PER_LOOK * (gets - _step_means(step, gets))
    settled = np.bincount(heads.member)[heads.member] >= MEETING_STEPS
    count = np.bincount(step, settled)[step]
    rows = settled & (count >= MEETING_FACES) & (_step_means(step, gives) >= MEETING_LOOKS)
    meeting = replace(heads[rows], member=_stays(heads.member[rows], step[rows]))
    cue[rows] = MEETING_TRUST * np.log(speaker_chances(meeting, look_ahead, weights) * count[rows])
    return np.asarray(cue)


def _stays(tracks: Array, steps: Array) -> Array:
    """A number for each unbroken run of one track's steps."""
    return np.cumsum((np.diff(tracks, prepend=-1) != 0) | (np.diff(steps, prepend=-1) != 1))


def _step_means(steps: Array, values: Array) -> Array:
    return np.asarray(np.bincount(steps, values)[steps] / np.bincount(steps)[steps])


def _in_company(steps: Array, sizes: Array) -> Array:
    """The rows that share their step with another, up to the largest few of each step."""
    order = np.lexsort((-sizes, steps))
    counts = np.bincount(steps)
    first = np.cumsum(counts) - counts
    return np.sort(order[spread(first, first + np.minimum(counts, MAX_FACES) * (counts > 1))[0]])
