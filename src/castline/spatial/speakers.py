"""Who speaks at each step, and the turns that follow."""

import numpy as np
from scipy.special import logit, softmax

from castline.columns import Array, runs
from castline.result import Person, Turn
from castline.spatial.attention import Weights, speaker_chances
from castline.spatial.bearings import histograms
from castline.spatial.bursts import with_directions
from castline.spatial.gaze import STEPS_PER_SECOND
from castline.spatial.seating import seat_heads
from castline.spatial.table import PITCH, YAW, Group

STEP_SECONDS = 1 / STEPS_PER_SECOND
# What a change of speaker costs, in summed log chances, with and without look-ahead: enough to
# stop flicker in the AMI meetings, and too little to swallow a turn.
CHANGE_COST = {True: 2.0, False: 0.5}
# An analysis's own belief counts for at most this many nats, as it may have bound a wrong face.
MAX_BELIEF = 2.0


def identify(
    group: Group, look_ahead: bool = True, weights: Weights | None = None
) -> tuple[Turn, ...]:
    """The group's turns by the shipped model, which needs no training."""
    return turns_of(group, group_chances(group, look_ahead, weights), look_ahead)


def group_chances(group: Group, look_ahead: bool = True, weights: Weights | None = None) -> Array:
    """Steps by people: the chance of being the speaker, from heads and whatever else there is."""
    heads = seat_heads(group.angles[..., YAW], group.angles[..., PITCH], group.seats, look_ahead)
    chances = speaker_chances(heads, look_ahead, weights).reshape(len(group.people), -1).T
    scores = np.log(chances) + np.nan_to_num(logit(group.belief).clip(-MAX_BELIEF, MAX_BELIEF))
    chances = softmax(scores, axis=1)
    if not group.sensors:
        return np.asarray(chances)
    ends = group.time + (STEP_SECONDS / 2 if look_ahead else 1e-6)
    fused = []
    for sensor in group.sensors:
        heard, sureness = histograms(sensor, ends - STEP_SECONDS, ends)
        sureness *= 1 if group.heard is None else group.heard
        fused.append(with_directions(chances, heard, sureness, look_ahead))
    return np.asarray(softmax(np.log(fused).mean(axis=0), axis=1))


def turns_of(group: Group, chances: Array, look_ahead: bool = True) -> tuple[Turn, ...]:
    """Heads cannot tell silence: with no sound, every step with a head in view has a speaker."""
    speaker = steady_speakers(chances, look_ahead)
    speaker[~(np.isfinite(group.angles[..., YAW]).any(axis=1))] = -1
    if group.heard is not None:
        speaker[~group.heard] = -1
    # A step's turn is centred on it, or follows it where nothing may be known early.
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
