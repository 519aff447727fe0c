"""The cues that tie one node to another, each as log-likelihood ratios of "the same person"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from castline.columns import Array, spread, unit
from castline.decide.parameters import Parameters
from castline.evidence import TICKS_PER_SECOND, Hints, Observations, Segments, Tracks

# Ticks of a face over speech at which its cue has full and half strength.
FULL_TICKS, HALF_TICKS = 25, 12
# The segmentation is never believed further than this.
FLOW_RANGE = (0.03, 0.97)
# Looks are compared with this many following tracks, up to this many seconds later.
LOOK_TRACKS, LOOK_SECONDS = 24, 60
# Two tracks that share more ticks than this are two people.
TOGETHER_TICKS, TOGETHER = 5, -12.0
# A track that begins where one was lost, this soon and in the same shot, goes on from it.
RESUME_TICKS, RESUME_DISTANCE = 40, 1.0


class Links(NamedTuple):
    first: Array
    second: Array
    ratio: Array


def segment_at(segments: Segments, ticks: Array) -> Array:
    """The segment that holds each tick, or -1."""
    found = np.searchsorted(segments.start, ticks, "right") - 1
    return np.where(ticks < np.append(segments.end, [-1])[found], found, -1)


def face_links(
    segments: Segments, observations: Observations, odds: Array, offset_ticks: int, most: float
) -> Links:
    """Segments to the tracks in view during them, from each observation's log-odds of speaking."""
    segment = segment_at(segments, observations.tick + offset_ticks)
    rows = np.flatnonzero(segment >= 0)
    pair = observations.track[rows].astype(np.int64) * len(segments) + segment[rows]
    pairs, which, ticks = np.unique(pair, return_inverse=True, return_counts=True)
    strength = ticks / (ticks + HALF_TICKS) * (FULL_TICKS + HALF_TICKS) / FULL_TICKS
    ratio = strength * np.bincount(which, odds[rows], len(pairs)) / ticks
    track, segment = np.divmod(pairs, max(len(segments), 1))
    return Links(segment, track, most * np.tanh(ratio / most))


def screen_share(observations: Observations) -> Array:
    """Being in the picture, shared out among its faces by their size."""
    area = (observations.box[:, 3] - observations.box[:, 1]) ** 2 + 1e-6
    return np.asarray(area / np.bincount(observations.tick, area)[observations.tick])


def flow_links(segments: Segments, weights: Sequence[float]) -> Links:
    """Segments to the segments just before them, where the segmentation hears the same speaker."""
    later, back = np.nonzero(
        np.isfinite(segments.same) & np.tri(len(segments), segments.same.shape[1], -1, bool)
    )
    earlier = later - back - 1
    ratio = np.array(weights)[back] * logit(segments.same[later, back].clip(*FLOW_RANGE))
    single = (segments.voices[later] == 1) & (segments.voices[earlier] == 1)
    return Links(earlier[single], later[single], ratio[single])


def track_spans(observations: Observations, count: int) -> tuple[Array, Array]:
    """Each track's first tick, and the tick after its last."""
    rows = np.searchsorted(observations.track, np.arange(count + 1))
    return observations.tick[rows[:-1]], observations.tick[rows[1:] - 1] + 1


def together_links(starts: Array, ends: Array) -> Links:
    """Tracks that are in the picture at once."""
    order = np.argsort(starts, kind="stable")
    reach = np.searchsorted(starts[order], ends[order] - TOGETHER_TICKS)
    later, earlier = (order[n] for n in spread(np.arange(len(order)) + 1, reach))
    both = ends[later] - starts[later] > TOGETHER_TICKS
    return Links(earlier[both], later[both], np.full(both.sum(), TOGETHER))


def resume_links(
    observations: Observations, starts: Array, ends: Array, cuts: Array, weight: float
) -> Links:
    """Tracks to those that begin soon after they end, in the same place and shot."""
    order = np.argsort(starts, kind="stable")
    reach = (
        np.searchsorted(starts[order], ends + ticks) for ticks in (-TOGETHER_TICKS, RESUME_TICKS)
    )
    later, earlier = spread(*reach)
    later, rows = order[later], np.searchsorted(observations.track, np.arange(len(starts) + 1))
    left, met = observations.box[rows[earlier + 1] - 1], observations.box[rows[later]]
    height = np.maximum(left[:, 3] - left[:, 1], 1e-3)
    nearness = 1 - np.abs(left - met).max(axis=1) / height / RESUME_DISTANCE
    shot = np.searchsorted(cuts, starts, "right")
    keep = (nearness > 0) & (shot[earlier] == shot[later]) & (starts[earlier] < starts[later])
    return Links(earlier[keep], later[keep], weight * np.minimum(2 * nearness[keep], 1))


def look_links(tracks: Tracks, starts: Array, ends: Array, parameters: Parameters) -> Links:
    """Each track to the later one that looks most like it, as when the camera comes back."""
    order = np.argsort(starts, kind="stable")
    looks, cosine = unit(tracks.look[order]), np.zeros((len(order), LOOK_TRACKS))
    for step in range(1, min(LOOK_TRACKS + 1, len(order))):
        gap = starts[order[step:]] - ends[order[:-step]]
        apart = (gap >= -TOGETHER_TICKS) & (gap < LOOK_SECONDS * TICKS_PER_SECOND)
        cosine[:-step, step - 1] = apart * np.einsum("nd,nd->n", looks[:-step], looks[step:])
    excess = cosine.max(axis=1) - parameters.look_match
    earlier = np.flatnonzero(excess > 0)
    ratio = np.minimum(parameters.look_weight * excess[earlier], parameters.max_look)
    return Links(order[earlier], order[earlier + 1 + cosine[earlier].argmax(axis=1)], ratio)


def hinted_segments(hints: Hints, segments: Segments) -> tuple[Array, Array, Array]:
    """Each hint about speech with each segment that it touches, and the seconds that they share."""
    starts, ends = segments.start / TICKS_PER_SECOND, segments.end / TICKS_PER_SECOND
    first, last = np.searchsorted(ends, hints.start, "right"), np.searchsorted(starts, hints.end)
    segment, hint = spread(first, np.where(hints.track < 0, last, first))
    shared = np.minimum(ends[segment], hints.end[hint]) - np.maximum(
        starts[segment], hints.start[hint]
    )
    return hint, segment, shared
