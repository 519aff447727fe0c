"""What a face's lips say of whether it has the speech."""

import numpy as np
from scipy.special import expit

from castline.columns import Array, runs
from castline.decide.build import Layout
from castline.decide.graph import compact
from castline.decide.links import segment_at
from castline.decide.parameters import Parameters
from castline.evidence import TICKS_PER_SECOND, Evidence, Observations, Segments

# Moving lips prove less than still ones: listeners laugh, chew and mutter.
MOTION_RANGE = (-4.0, 2.0)
# The shortest and the longest segment of a video with no sound.
MIN_TICKS, MAX_TICKS = 8, 25
# With this many people out of sync and nobody in it, the film is dubbed: the voices are theirs.
DUBBED_PEOPLE = 3
# The log-odds of speaking that such a face is left with: those of still lips.
VOICED_OVER = -3.0
# After this much talking, even a slight lack of sync is no accident.
LONG_TALK_SECONDS = 3.0


def lip_odds(observations: Observations, parameters: Parameters, mute: bool = False) -> Array:
    """Each observation's log-odds of speaking. They are noisy until averaged over time."""
    if mute:
        return np.asarray(observations.motion + parameters.mute_bias)
    sync = np.nan_to_num(parameters.sync_weight * observations.sync)
    return np.asarray(sync + parameters.motion_weight * observations.motion.clip(*MOTION_RANGE))


def silent_segments(observations: Observations, face_odds: Array) -> Segments:
    """Speech without sound: wherever the odds say that some face speaks."""
    odds = observations.smoothed(face_odds, MAX_TICKS)
    speech = np.bincount(observations.tick[odds > 0], minlength=1) > 0
    edges = [
        np.linspace(start, end, -((start - end) // MAX_TICKS) + 1).astype(np.int32)
        for start, end in runs(speech)
        if end - start >= MIN_TICKS
    ]
    none = np.empty(0, np.int32)
    starts = np.concatenate([none, *(run[:-1] for run in edges)])
    ends = np.concatenate([none, *(run[1:] for run in edges)])
    zeros = np.zeros((len(starts), 1), np.float32)
    return Segments(starts, ends, np.ones_like(starts), zeros, zeros[:, 0], zeros + np.nan)


def alone_and_out_of_sync(evidence: Evidence, parameters: Parameters) -> Array:
    """True for each observation of a shot's only face, if it talks out of time all through.

    A face in company is not judged so: it may mutter through other people's turns.
    """
    observations = evidence.observations
    heard = segment_at(evidence.segments, observations.tick + evidence.offset_ticks) >= 0
    heard &= np.bincount(observations.tick)[observations.tick] == 1
    fit = sync_fit(observations[heard], observations.track[heard], len(evidence.tracks), parameters)
    return np.asarray(heard & (fit[observations.track] < 0) & (not _is_dubbed(fit)))


def _is_dubbed(fit: Array) -> bool:
    return bool((fit < 0).sum() >= DUBBED_PEOPLE and not (fit > 0).any())


def voiced_over(evidence: Evidence, layout: Layout, labels: Array) -> Array:
    """True for each observation of a face that talks under someone else's voice.

    Moment by moment it looks like the speaker. Over seconds, its lips never fit the sound.
    """
    observations = evidence.observations
    segment = segment_at(evidence.segments, observations.tick + evidence.offset_ticks)
    person = labels[layout.tracks][observations.track]
    own = (segment >= 0) & (labels[segment] == person)
    fit = sync_fit(observations[own], person[own], len(labels), layout.graph.parameters)
    return np.asarray(own & (fit[person] < 0) & (not _is_dubbed(fit)))


def all_but_mixed(layout: Layout, labels: Array, tracks: Array) -> Array:
    """Groups that keep every person whole, but for those of these tracks, who are taken apart."""
    is_mixed = np.isin(labels, labels[layout.tracks][tracks])
    return compact(np.where(is_mixed, layout.pinned, len(labels) + labels))


def sync_fit(
    observations: Observations, group: Array, groups: int, parameters: Parameters
) -> Array:
    """For each group of observations during speech: 1 if in sync, -1 if not, 0 if it is unclear."""
    talking = expit(observations.motion) * np.isfinite(observations.sync) / TICKS_PER_SECOND
    seconds = np.bincount(group, talking, groups)
    sync = np.bincount(group, talking * np.nan_to_num(observations.sync), groups)
    enough = parameters.voice_over_sum
    is_plain = (sync < -enough) | (seconds > LONG_TALK_SECONDS)
    is_out = is_plain & (sync < parameters.voice_over_sync * seconds)
    return np.select([sync > enough, is_out], [1, -1])
