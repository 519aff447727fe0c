"""Speech that the segmentation doubted, found by lips that move in sync with it."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from castline.columns import runs, spread
from castline.evidence import Evidence, Segments
from castline.perceive.voices import MAX_TICKS, NEIGHBOURS

# Over this many ticks, a face's mean log-ratio of being in sync must pass the second number.
LIP_TICKS, MIN_SYNC = 13, 0.5
# The segmentation must not rule speech out. Lips move a little before and after speech that was
# heard, so a margin about that is left alone.
MIN_CHANCE, MARGIN_TICKS, MIN_TICKS = 0.03, 4, 8
# The chance of speech where lips confirm it.
CONFIRMED_CHANCE = 0.9


def with_quiet_speech(evidence: Evidence) -> Evidence:
    """The added segments have no voice embedding, so the face decides whose they are."""
    segments, observations = evidence.segments, evidence.observations
    speech = evidence.activity.speech
    if not len(observations) or not len(speech):
        return evidence
    sync = observations.smoothed(np.nan_to_num(observations.sync), LIP_TICKS)
    talks = (sync > MIN_SYNC) & (observations.smoothed(observations.motion, LIP_TICKS) > 0)
    ticks = np.arange(len(speech))
    is_seen = np.isin(ticks, observations.tick[talks] + evidence.offset_ticks)
    is_heard = np.isin(ticks, spread(segments.start, segments.end)[0])
    is_free = ~maximum_filter1d(is_heard, 2 * MARGIN_TICKS + 1)
    spans = [
        (first, min(first + MAX_TICKS, end))
        for start, end in runs(is_seen & is_free & (speech > MIN_CHANCE)).tolist()
        for first in range(start, end - MIN_TICKS + 1, MAX_TICKS)
    ]
    if not spans:
        return evidence
    start, end = np.array(spans, np.int32).T
    quiet = Segments(
        start,
        end,
        voices=np.ones_like(start),
        embedding=np.zeros((len(start), segments.embedding.shape[1]), np.float32),
        weight=np.zeros(len(start), np.float32),
        same=np.full((len(start), NEIGHBOURS), np.nan, np.float32),
    )
    speech = np.where(np.isin(ticks, spread(start, end)[0]), CONFIRMED_CHANCE, speech)
    activity = replace(evidence.activity, speech=speech)
    return replace(evidence, segments=_interleaved(segments, quiet), activity=activity)


def _interleaved(segments: Segments, added: Segments) -> Segments:
    """In order of time. `same` counts rows back, so its entries move with the rows."""
    joined = Segments.join([segments, added])
    order = np.argsort(joined.start, kind="stable")
    place, same = np.argsort(order), np.full_like(joined.same, np.nan)
    later, back = np.nonzero(np.tri(len(segments), NEIGHBOURS, -1, bool))
    apart = place[later] - place[later - back - 1] - 1
    near = apart < NEIGHBOURS
    same[later[near], apart[near]] = segments.same[later[near], back[near]]
    return replace(joined, same=same)[order]
