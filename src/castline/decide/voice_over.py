"""Faces that talk under someone else's voice, as in the news and in interpreted interviews.

Moment by moment they look like the speaker. Over seconds, their lips never fit the sound.
"""

import numpy as np
from scipy.special import expit

from castline.columns import Array
from castline.decide.build import Layout
from castline.decide.graph import compact
from castline.decide.links import segment_at
from castline.evidence import TICKS_PER_SECOND, Evidence, Observations

# Talking heads under another's voice have a mean sync of about -0.45; no true speaker of drama-dev,
# the panels or those heads is below -0.11. The sum asks for about three seconds of the former.
MAX_MEAN_SYNC, MIN_SUMMED_SYNC = -0.2, 1.2
# With this many people out of sync and nobody in it, the film is dubbed: the voices are theirs.
DUBBED_PEOPLE = 3
# The log-odds of speaking that such a face is left with: those of still lips.
VOICED_OVER = -3.0


def voiced_over(evidence: Evidence, layout: Layout, labels: Array) -> Array:
    """True for each observation during speech that was given to its person, but is not theirs."""
    observations = evidence.observations
    segment = segment_at(evidence.segments, observations.tick + evidence.offset_ticks)
    person = labels[layout.tracks][observations.track]
    own = (segment >= 0) & (labels[segment] == person)
    fit = sync_fit(observations[own], person[own], len(labels))
    is_dubbed = (fit < 0).sum() >= DUBBED_PEOPLE and not (fit > 0).any()
    return np.asarray(own & (fit[person] < 0) & (not is_dubbed))


def all_but_mixed(layout: Layout, labels: Array, tracks: Array) -> Array:
    """Groups that keep every person whole, but for those of these tracks, who are taken apart."""
    is_mixed = np.isin(labels, labels[layout.tracks][tracks])
    return compact(np.where(is_mixed, layout.pinned, len(labels) + labels))


def sync_fit(observations: Observations, group: Array, groups: int) -> Array:
    """For each group of observations during speech: 1 if in sync, -1 if not, 0 if it is unclear."""
    talking = expit(observations.motion) * np.isfinite(observations.sync) / TICKS_PER_SECOND
    seconds = np.bincount(group, talking, groups)
    sync = np.bincount(group, talking * np.nan_to_num(observations.sync), groups)
    return np.select(
        [sync > MIN_SUMMED_SYNC, sync < np.minimum(MAX_MEAN_SYNC * seconds, -MIN_SUMMED_SYNC)],
        [1, -1],
    )
