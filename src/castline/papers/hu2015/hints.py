"""A cast model as one more cue: hints about the name of each face track and speech segment."""

import math
from dataclasses import replace

import numpy as np

from castline.columns import Array, spread
from castline.decide.decide import decide
from castline.decide.graph import compact
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence, Hints
from castline.papers.hu2015.cast_model import CastModel
from castline.papers.hu2015.features import centres, face_crops, read_mfccs, sound_features
from castline.progress import Progress, silent
from castline.result import Result
from castline.settings import Settings

CUE = "cast model"
STEP = "Asking the cast model"
VIEW_TICKS, MAX_VIEWS = 5, 16
# Ratios are clipped: a member may look unlike their training footage, and a stranger like a member.
RATIO_RANGE = (-2.0, 4.0)
BATCH_SOUNDS = 1024
# A model errs in the same way on all of one person's tracks, and on all of their speech, so each
# kind counts as at most this many independent samples. Set on a time split of drama-dev.
INDEPENDENT_SAMPLES = 2
# Log-odds added to a person's claim to a name that the cast's samples already give them.
NAMED_ALREADY = 4.0
# Log-odds against a name that is refused. Even a person who talks for an hour then cannot take it.
REFUSAL = -3.0


def cast_model_hints(
    model: CastModel,
    evidence: Evidence,
    sound_track: int | None = None,
    progress: Progress = silent,
) -> Hints:
    """Log-likelihood ratios for and against every name, of each track and segment by itself."""
    return Hints.join(
        [_of_tracks(model, evidence, progress), _of_speech(model, evidence, sound_track)]
    )


def _of_tracks(model: CastModel, evidence: Evidence, progress: Progress) -> Hints:
    observations, count = evidence.observations, len(evidence.tracks)
    if not count:
        return Hints.none()
    edges = np.searchsorted(observations.track, np.arange(count + 1))
    lengths = np.diff(edges)
    views = (lengths // VIEW_TICKS).clip(1, MAX_VIEWS)
    view, track = spread(np.zeros(count, int), views)
    rows = edges[track] + ((view + 0.5) / views[track] * lengths[track]).astype(int)
    seen = observations[rows[np.argsort(observations.tick[rows], kind="stable")]]
    crops = face_crops(evidence.source.path, seen.tick / TICKS_PER_SECOND, seen.box, STEP, progress)
    chances = np.zeros((count, len(model.names)))
    np.add.at(chances, seen.track, np.concatenate([model.see(centres(batch)) for batch in crops]))
    ratios = model.face.log_ratio(chances / views[:, None]).clip(*RATIO_RANGE)
    starts, ends = observations.tick[edges[:-1]], observations.tick[edges[1:] - 1] + 1
    return _hints(
        model, starts / TICKS_PER_SECOND, ends / TICKS_PER_SECOND, np.arange(count), ratios
    )


def _of_speech(model: CastModel, evidence: Evidence, sound_track: int | None) -> Hints:
    segments = evidence.segments[(evidence.segments.voices == 1) & (evidence.segments.weight > 0)]
    if not len(segments):
        return Hints.none()
    starts, ends = segments.start / TICKS_PER_SECOND, segments.end / TICKS_PER_SECOND
    mfccs = read_mfccs(evidence.source.path, sound_track)
    sounds = sound_features(mfccs, (starts + ends) / 2, starts, ends)
    batches = np.array_split(sounds, len(sounds) // BATCH_SOUNDS + 1)
    ratios = model.voice.log_ratio(np.concatenate([model.hear(batch) for batch in batches]))
    # The calibration is for sounds of about a second; shorter ones say less.
    ratios = ratios.clip(*RATIO_RANGE) * (ends - starts).clip(max=1)[:, None]
    return _hints(model, starts, ends, np.full(len(segments), -1), ratios)


def _hints(model: CastModel, starts: Array, ends: Array, tracks: Array, ratios: Array) -> Hints:
    """`ratios` is rows x names."""
    row, name = np.indices(ratios.shape).reshape(2, -1)
    names = np.array(model.names)[name]
    return Hints(np.full(len(row), CUE), names, starts[row], ends[row], tracks[row], ratios.ravel())


def weighed(evidence: Evidence, cast: Cast, hints: Hints, settings: Settings) -> Cast:
    """The cast with the model's hints, scaled down because they are not independent.

    Most strangers resemble some member, so the hints support each name only for the one person who
    matches it best, and only if that match outweighs the prior odds against it.
    """
    from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

    if not len(hints):
        return cast
    first = decide(evidence, cast, settings)
    person, (names, name) = _people_of(hints, first), np.unique(hints.name, return_inverse=True)
    modality = compact(2 * person + (hints.track < 0))
    samples = np.bincount(modality)[modality] / len(names)
    weight = hints.weight * np.minimum(INDEPENDENT_SAMPLES / samples, 1)

    claims = np.full(
        (max(person.max() + 1, len(first.people)), len(names)), -math.log1p(len(names))
    )
    np.add.at(claims, (person, name), weight)
    known = np.array([one.name for one in first.people], str)
    granted = np.zeros(claims.shape, bool)
    granted[: len(known)] = known[:, None] == names
    claims += NAMED_ALREADY * granted
    winners = linear_sum_assignment(claims.clip(0), maximize=True)
    granted[winners] |= claims[winners] > 0
    refused = np.minimum(weight, REFUSAL * len(names) / np.bincount(person)[person])
    capped = replace(hints, weight=np.where(granted[person, name], weight, refused))
    return replace(cast, hints=Hints.join([cast.hints, capped]))


def _people_of(hints: Hints, result: Result) -> Array:
    """The person whom each hint is about. A track that is nobody's is a person of its own."""
    count, places = len(result.people), {one: n for n, one in enumerate(result.people)}
    of_track = count + 1 + np.arange(max(hints.track.max(), result.faces.track.max(initial=0)) + 1)
    faces = result.faces[result.faces.person >= 0]
    of_track[faces.track] = faces.person
    of_turn = np.array([count, *(places[turn.person] for turn in result.turns)])
    turn = np.searchsorted([turn.start for turn in result.turns], (hints.start + hints.end) / 2)
    return np.where(hints.track < 0, of_turn[turn], of_track[hints.track])
