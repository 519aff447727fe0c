"""Diarization and Jaccard error rates, by dscore's rules.

Both take turns that are already cropped to the scored regions and merged.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from castline.columns import Array
from castline.metrics.timeline import Slices, in_milliseconds, together, unnamed
from castline.tables.rttm import Spans

# dscore counts JER in frames of this many seconds.
FRAME = 0.01


@dataclass(frozen=True)
class Errors:
    """Seconds of speech, counted once for each speaker."""

    speech: float
    missed: float
    false_alarm: float
    confusion: float


def speech_errors(
    truth: Spans, result: Spans, regions: Spans, collar: float, ignore_overlaps: bool
) -> Errors:
    truth, result = in_milliseconds(truth), in_milliseconds(result)
    regions = unnamed(regions.start.round(3), regions.end.round(3))
    edges = np.r_[truth.start, truth.end]
    collars = unnamed(edges - collar, edges + collar)
    slices = Slices(truth, result, regions, collars)
    lengths = slices.lengths * slices.inside(regions)
    (_, true), (_, given) = slices.speakers(truth), slices.speakers(result)
    true_count, given_count = true.sum(axis=0), given.sum(axis=0)
    scored = lengths * ~(slices.inside(collars) | (ignore_overlaps & (true_count > 1)))
    # NIST's scorer pairs the speakers before it takes out collars and overlaps.
    pairs = linear_sum_assignment(together(true, given, lengths), maximize=True)
    right = together(true, given, scored)[pairs].sum()
    return Errors(
        speech=float(scored @ true_count),
        missed=float(scored @ (true_count - given_count).clip(0)),
        false_alarm=float(scored @ (given_count - true_count).clip(0)),
        confusion=max(0.0, float(scored @ np.minimum(true_count, given_count) - right)),
    )


def jaccard_errors(truth: Spans, result: Spans, end: float) -> Array:
    """For each true speaker, 1 less the intersection over union with their best partner."""
    truth, result = _in_frames(truth, end), _in_frames(result, end)
    slices = Slices(truth, result)
    (names, true), (_, given) = slices.speakers(truth), slices.speakers(result)
    common = together(true, given, slices.lengths)
    either = (true @ slices.lengths)[:, None] + given @ slices.lengths - common
    costs = 1 - common / either.clip(1)
    rows, columns = linear_sum_assignment(costs)
    errors = np.ones(len(names))
    errors[rows] = costs[rows, columns]
    return errors


def _in_frames(spans: Spans, end: float) -> Spans:
    """Each time as the first frame that starts at or after it, with dscore's rounding."""

    def frames(times: Array) -> Array:
        nearest = np.round(times / FRAME)
        return np.asarray(np.minimum(nearest + (FRAME * nearest < times), int(end / FRAME)))

    return Spans(frames(spans.start), frames(spans.end), spans.name)
