"""The cue `channel`: speech on different microphones is by different people.

The cue is absent unless nearly all speech falls on separate microphones, and those carry different
voices. So ordinary stereo, music on one side, and a voice that is panned about say nothing.
"""

from itertools import combinations

import numpy as np

from castline.columns import Array, spread, unit
from castline.decide.links import Links
from castline.evidence import Evidence, Segments

# A channel carries a segment if it is this far above its level when nobody speaks, which is the
# given percentile of those ticks. Levels further under the loudest channel are all alike.
OVER_BACKGROUND_DB, BACKGROUND_PERCENTILE, RANGE_DB = 10, 75, 30
NO_SPEECH_CHANCE, MIN_BACKGROUND_TICKS = 0.1, 12
# Two segments are on different microphones if one channel is louder in the first and another in the
# second, each by the first number of dB, and by the second number together.
EACH_DB, TOGETHER_DB = 3, 16
MAX_MICROPHONES = 64
# The share of speech that must be on one microphone or another.
MIN_PLACED = 0.7
# Voices alone must tell two microphones apart this often, if each has this many segments.
MIN_AGREEMENT, MIN_SEGMENTS = 0.72, 3
# Each segment is linked to this many earlier ones on each microphone. Sharing a microphone proves
# less than not sharing it, since one line or microphone may carry several people.
NEIGHBOURS, SAME_ODDS, OTHER_ODDS = 3, np.array([1.5, 0.75, 0.5]), -8.0


def channel_links(evidence: Evidence) -> Links:
    """Segments to the segments just before them on each microphone."""
    microphone = find_microphones(evidence)
    placed, parts = np.flatnonzero(microphone >= 0), [Links(*np.empty((3, 0), int))]
    for number in np.unique(microphone[placed]):
        own = np.flatnonzero(microphone == number)
        before = np.searchsorted(own, placed)
        earlier, row = spread(np.maximum(before - NEIGHBOURS, 0), before)
        is_same = microphone[placed[row]] == number
        ratio = np.where(is_same, SAME_ODDS[before[row] - 1 - earlier], OTHER_ODDS)
        parts.append(Links(own[earlier], placed[row], ratio))
    return Links(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def find_microphones(evidence: Evidence) -> Array:
    """A microphone's number for each segment, or -1."""
    segments = evidence.segments
    unplaced = np.full(len(segments), -1)
    if not evidence.channel_levels.size or len(segments) < 2 or evidence.is_mute:
        return unplaced
    balance, is_alone = _balance(evidence), segments.voices == 1
    is_near = _near_microphones(balance, is_alone & (balance.max(axis=1) == 0))
    microphone = np.where(is_alone & (is_near.sum(axis=1) == 1), is_near.argmax(axis=1), -1)
    ticks = segments.end - segments.start
    if ticks[microphone >= 0].sum() < MIN_PLACED * ticks[is_alone].sum():
        return unplaced
    microphone = _joined_by_voice(microphone, segments)
    return microphone if len(np.unique(microphone[microphone >= 0])) > 1 else unplaced


def _balance(evidence: Evidence) -> Array:
    """Segments x channels: dB under the loudest channel, once their gains are made equal."""
    segments, levels = evidence.segments, evidence.channel_levels
    is_quiet = evidence.activity.speech[: len(levels)] < NO_SPEECH_CHANCE
    if is_quiet.sum() >= MIN_BACKGROUND_TICKS:
        background = np.percentile(levels[is_quiet].astype("f"), BACKGROUND_PERCENTILE, axis=0)
    else:
        background = np.percentile(levels.astype("f"), 10, axis=0)
    spans = zip(segments.start.tolist(), segments.end.tolist(), strict=True)
    # The median tick is not swayed by a moment of someone else at the segment's edge.
    level = np.array([np.median(levels[start:end].astype("f"), axis=0) for start, end in spans])
    carries = level > background + OVER_BACKGROUND_DB
    level -= level.max(axis=0)
    loudest = np.where(carries, level, -np.inf).max(axis=1, keepdims=True)
    return np.where(carries, level - loudest, -RANGE_DB).clip(-RANGE_DB)


def _near_microphones(balance: Array, is_clear: Array) -> Array:
    """Segments x microphones. The most one-sided segment not yet placed stands for each."""
    order = np.argsort(balance.sum(axis=1), kind="stable")
    left, columns = order[is_clear[order]], [np.zeros(len(balance), bool)]
    while len(left) and len(columns) <= MAX_MICROPHONES:
        difference = balance - balance[left[0]]
        rise, fall = difference.max(axis=1), -difference.min(axis=1)
        columns.append((np.minimum(rise, fall) < EACH_DB) | (rise + fall < TOGETHER_DB))
        left = left[~columns[-1][left]]
    return np.stack(columns, axis=1)


def _joined_by_voice(microphone: Array, segments: Segments) -> Array:
    """Microphones that carry the same voices count as one."""
    for first, second in combinations(np.unique(microphone[microphone >= 0]), 2):
        pair = [segments[microphone == number] for number in (first, second)]
        if min(map(len, pair)) >= MIN_SEGMENTS and _agreement(*pair) < MIN_AGREEMENT:
            microphone = np.where(microphone == second, first, microphone)
    return microphone


def _agreement(first: Segments, second: Segments) -> float:
    """How often a segment is nearer the rest of its own side than the other side."""
    sums = [side.weight @ side.embedding for side in (first, second)]
    shares = []
    for side, own, other in zip((first, second), sums, sums[::-1], strict=True):
        rest = unit(own - side.weight[:, None] * side.embedding)
        is_right = np.vecdot(side.embedding, rest) > side.embedding @ unit(other)
        shares.append(side.weight @ is_right / side.weight.sum().clip(1e-6))
    return float(np.mean(shares))
