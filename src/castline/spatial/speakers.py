"""Who speaks at each step, and the turns that follow."""

import numpy as np
from scipy.special import logit, softmax

from castline.columns import Array, runs
from castline.result import Person, Turn
from castline.spatial.attention import Weights, speaker_chances
from castline.spatial.bearings import histograms
from castline.spatial.direction_hmm import with_directions
from castline.spatial.gaze import BOW_PITCH, STEPS_PER_SECOND, Heads, heading, wrap
from castline.spatial.table import PITCH, YAW, Group

STEP_SECONDS = 1 / STEPS_PER_SECOND
# What a change of speaker costs, in summed log chances, with and without look-ahead: enough to
# stop flicker in the AMI meetings, and too little to swallow a turn.
CHANGE_COST = {True: 2.0, False: 0.5}
# The limit on an analysis's log-odds of speaking, as it may have matched a voice to a wrong face.
MAX_BELIEF = 2.0
# A head's mean yaw can be this far from the body's direction, when people watch a screen.
MEAN_YAW_SLACK = 40.0
# A bowed head points straight ahead, so it has this weight in the mean yaw.
BOWED_WEIGHT = 5.0
# The total weight from which the mean yaw is trusted: about two minutes.
SURE_WEIGHT = 1200.0


def identify(
    group: Group, look_ahead: bool = True, weights: Weights | None = None
) -> tuple[Turn, ...]:
    """Find a group's turns with the shipped model, which needs no training.

    Args:
        group: What `read_group` returned.
        look_ahead: False judges each moment from the past alone.
        weights: Other weights for the attention model, from `recipes/attention.py`.
    """
    return turns_of(group, group_chances(group, look_ahead, weights), look_ahead)


def group_chances(group: Group, look_ahead: bool = True, weights: Weights | None = None) -> Array:
    """Steps x people: the chance of being the speaker, from heads and whatever else there is."""
    heads = seat_heads(group.angles[..., YAW], group.angles[..., PITCH], group.seats, look_ahead)
    chances = speaker_chances(heads, look_ahead, weights).reshape(len(group.people), -1).T
    scores = np.log(chances) + np.nan_to_num(logit(group.belief).clip(-MAX_BELIEF, MAX_BELIEF))
    chances = softmax(scores, axis=1)
    if not group.sensors:
        return np.asarray(chances)
    ends = group.time + (STEP_SECONDS / 2 if look_ahead else 1e-6)
    fused = []
    for sensor in group.sensors:
        shares, confidence = histograms(sensor, ends - STEP_SECONDS, ends)
        confidence *= 1 if group.heard is None else group.heard
        fused.append(with_directions(chances, shares, confidence, look_ahead))
    return np.asarray(softmax(np.log(fused).mean(axis=0), axis=1))


def seat_heads(yaw: Array, pitch: Array, seats: Array | None, look_ahead: bool = True) -> Heads:
    """The attention model's input, from angles (steps x people) and seats (steps x people x 2).

    People are taken to face the middle of the group, unless they mostly face somewhere else.
    With no seats, they are put on a circle, each opposite the way that they mostly face.
    """
    steps, people = yaw.shape
    weight = np.where(wrap(pitch) < BOW_PITCH * 2 / 3, BOWED_WEIGHT, 1)
    sums = np.nan_to_num(weight * np.exp(1j * np.radians(yaw)))
    sums = np.broadcast_to(sums.sum(axis=0), sums.shape) if look_ahead else sums.cumsum(axis=0)
    mean_yaw = np.angle(sums)
    if seats is None:
        seats, rest = -np.stack([np.cos(mean_yaw), np.sin(mean_yaw)], axis=2), np.degrees(mean_yaw)
    else:
        placed = np.isfinite(seats).all(axis=2, keepdims=True)
        total = np.where(placed, seats, 0).sum(axis=1, keepdims=True)
        middle = total / placed.sum(axis=1, keepdims=True).clip(1)
        seats = np.where(placed, seats, middle)
        rest = heading(middle - seats)
        stray = wrap(np.degrees(mean_yaw) - rest)
        # The middle of the seats is only near the middle of the table, so the mean yaw counts too.
        least = 0.5 * np.minimum(np.abs(sums) / SURE_WEIGHT, 1)
        rest += stray * np.clip(np.abs(stray) / MEAN_YAW_SLACK - 1, least, 1)
    return Heads(
        np.tile(np.arange(steps), people),
        np.repeat(np.arange(people), steps),
        seats.transpose(1, 0, 2).reshape(-1, 2),
        *(angles.T.ravel() for angles in (rest, yaw, pitch)),
    )


def turns_of(group: Group, chances: Array, look_ahead: bool = True) -> tuple[Turn, ...]:
    """Heads do not show silence, so with no sound every step with a head in view has a speaker."""
    speaker = steady_speakers(chances, look_ahead)
    speaker[~(np.isfinite(group.angles[..., YAW]).any(axis=1))] = -1
    if group.heard is not None:
        speaker[~group.heard] = -1
    # A step's turn is centred on it, or starts at it with no look-ahead.
    edges = np.append(group.time, group.time[-1] + STEP_SECONDS) - look_ahead * STEP_SECONDS / 2
    edges = edges.clip(0).round(3).tolist()
    turns = [
        Turn(edges[first], edges[after], Person(name), float(chances[first:after, n].mean()))
        for n, name in enumerate(group.people)
        for first, after in runs(speaker == n)
        if edges[after] > edges[first]
    ]
    return tuple(sorted(turns, key=lambda turn: turn.start))


def steady_speakers(chances: Array, look_ahead: bool = True) -> Array:
    """The likeliest run of speakers when each change has a cost (Viterbi)."""
    totals, cost = np.log(chances + 1e-6), CHANGE_COST[look_ahead]
    for step in range(1, len(totals)):
        totals[step] += np.maximum(totals[step - 1] - totals[step - 1].max(), -cost)
    speaker = totals.argmax(axis=1)
    if look_ahead:
        stays = totals >= totals.max(axis=1, keepdims=True) - cost
        for step in range(len(totals) - 2, -1, -1):
            if stays[step, speaker[step + 1]]:
                speaker[step] = speaker[step + 1]
    return np.asarray(speaker)
