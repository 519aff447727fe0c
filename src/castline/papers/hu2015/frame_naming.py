"""The method of Hu et al. (2015), alone: in each frame, name the face that best fits the sound.

The evidence tells it where faces are and where speech is, and nothing else.
"""

from itertools import pairwise

import numpy as np
from scipy.special import expit

from castline.columns import Array, runs, spread
from castline.errors import InputError
from castline.evidence import TICKS_PER_SECOND, Evidence, Observations
from castline.papers.hu2015.cast_model import SOUND_FEATURES, CastModel
from castline.papers.hu2015.features import centres, face_crops, read_mfccs, sound_features
from castline.papers.hu2015.hints import CUE, STEP
from castline.progress import Progress, silent
from castline.result import Faces, Person, Result, Turn

UNNAMED = Person("Speaker 1", named=False)
"""Whoever speaks where no face in view matches the sound."""
SILENCE = -1


def name_frames(
    model: CastModel,
    evidence: Evidence,
    sound_track: int | None = None,
    progress: Progress = silent,
) -> Result:
    source = evidence.source
    if evidence.is_mute or not source.has_picture:
        raise InputError(
            f"The method hu2015 needs picture and sound, and {source.path} lacks one. "
            "Leave out --method."
        )
    seen = evidence.observations[np.argsort(evidence.observations.tick, kind="stable")]
    speech = np.zeros(max(seen.tick.max(initial=0) + 1, evidence.segments.end.max(initial=0)), bool)
    speech[spread(evidence.segments.start, evidence.segments.end)[0]] = True
    label, chance, match = _judge_pairs(model, source.path, seen, speech, sound_track, progress)

    best = best_pairs(seen.tick, match)
    kept = best[speech[seen.tick[best]] & (match[best] > 0)]
    speaker, confidence = np.where(speech, len(model.names), SILENCE), np.full(len(speech), 0.5)
    speaker[seen.tick[kept]] = label[kept]
    confidence[seen.tick[kept]] = chance[kept] * expit(2 * match[kept])
    everyone = [*map(Person, model.names), UNNAMED]
    present = list(dict.fromkeys([*speaker[speech].tolist(), *label.tolist()]))
    place = np.zeros(len(everyone), np.int32)
    place[present] = np.arange(len(present))
    speaking = np.where(speech[seen.tick], expit(2 * match), 0).astype(np.float32)
    return Result(
        source=source,
        people=tuple(everyone[n] for n in present),
        turns=_turns(speaker, confidence, everyone),
        faces=Faces(seen.tick, seen.track, seen.box, seen.pose, place[label], speaking),
        frame_times=evidence.frame_times,
        cuts=evidence.cuts / TICKS_PER_SECOND,
        models=evidence.models | {CUE: model.path.name},
        notes=evidence.notes,
    )


def best_pairs(frames: Array, match: Array) -> Array:
    """The row of each frame's most confident pair."""
    order = np.lexsort((-match, frames))
    return np.asarray(order[np.unique(frames[order], return_index=True)[1]])


def _judge_pairs(
    model: CastModel,
    path: str,
    seen: Observations,
    speech: Array,
    sound_track: int | None,
    progress: Progress,
) -> tuple[Array, Array, Array]:
    """Each face with its frame's sound: the likeliest name, its chance, and the SVM's margin."""
    mfccs, stretches = read_mfccs(path, sound_track), runs(speech)
    label, chance, match = np.zeros(len(seen), int), np.zeros(len(seen)), np.zeros(len(seen))
    done = 0
    for crops in face_crops(path, seen.tick / TICKS_PER_SECOND, seen.box, STEP, progress):
        rows = slice(done, done := done + len(crops))
        heard = speech[seen.tick[rows]]
        ticks = seen.tick[rows][heard]
        bounds = stretches[np.searchsorted(stretches[:, 0], ticks, "right") - 1]
        sounds = np.full((len(crops), SOUND_FEATURES), np.nan)
        sounds[heard] = sound_features(mfccs, *np.c_[ticks, bounds].T / TICKS_PER_SECOND)
        predictions = model(centres(crops), sounds, np.arange(len(crops)))
        label[rows] = predictions.chances.argmax(axis=1)
        chance[rows] = predictions.chances.max(axis=1)
        match[rows] = predictions.match
    return label, chance, match


def _turns(speaker: Array, confidence: Array, everyone: list[Person]) -> tuple[Turn, ...]:
    """Frames with one speaker in a row. The paper smooths nothing, so neither does this."""
    edges = np.flatnonzero(np.diff(speaker, prepend=SILENCE, append=SILENCE)).tolist()
    return tuple(
        Turn(
            start / TICKS_PER_SECOND,
            end / TICKS_PER_SECOND,
            everyone[speaker[start]],
            round(float(confidence[start:end].mean()), 3),
        )
        for start, end in pairwise(edges)
        if speaker[start] != SILENCE
    )
