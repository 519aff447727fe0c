"""The decision: cluster speech, faces and names into people, and cut their turns."""

from dataclasses import replace

import numpy as np

from castline.cores import one_thread
from castline.decide.build import lay_out
from castline.decide.clustering import cluster
from castline.decide.graph import compact, places
from castline.decide.heads import head_cue
from castline.decide.lips import (
    VOICED_OVER,
    all_but_mixed,
    alone_and_out_of_sync,
    lip_odds,
    silent_segments,
    voiced_over,
)
from castline.decide.parameters import Parameters, load_parameters
from castline.decide.people import clear_speakers, make_faces, name_people
from castline.decide.posteriors import find_posteriors, with_directions
from castline.decide.turns import make_turns, settle_edges
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence
from castline.result import Result, Turn
from castline.scoring.scorer import Scorer
from castline.settings import Settings


def decide(
    evidence: Evidence,
    cast: Cast,
    settings: Settings,
    parameters: Parameters | None = None,
    scorer: Scorer | None = None,
) -> Result:
    """A pure function of its arguments. The last two default to those that castline ships."""
    scorer = scorer or Scorer.for_weights(evidence.weights)
    with one_thread():
        return _decide(evidence, cast, settings, parameters or load_parameters(), scorer)


def _decide(
    evidence: Evidence, cast: Cast, settings: Settings, parameters: Parameters, scorer: Scorer
) -> Result:
    observations, mute = evidence.observations, evidence.is_mute
    head_weight = parameters.mute_head_weight if mute else parameters.head_weight
    face_cues = {
        "lips": lip_odds(observations, parameters, mute),
        "heads": head_weight * head_cue(observations, evidence.source, parameters.attention),
    }
    face_cues = {cue: odds for cue, odds in face_cues.items() if cue not in settings.without}
    if "lips" in face_cues:
        face_cues["lips"][alone_and_out_of_sync(evidence, parameters)] = VOICED_OVER
    face_odds = sum(face_cues.values(), np.zeros(len(observations), np.float32))
    if mute:
        evidence = replace(evidence, segments=silent_segments(observations, face_odds))

    layout = lay_out(evidence, cast, face_cues, settings.without, parameters, scorer)
    labels = cluster(layout.graph, compact(layout.pinned), *settings.speaker_range)
    if "lips" in face_cues and (over := voiced_over(evidence, layout, labels)).any():
        face_cues["lips"] = np.where(over, VOICED_OVER, face_cues["lips"])
        face_odds = sum(face_cues.values(), np.zeros(len(observations), np.float32))
        layout = lay_out(evidence, cast, face_cues, settings.without, parameters, scorer)
        kept = all_but_mixed(layout, labels, observations.track[over])
        labels = cluster(layout.graph, kept, *settings.speaker_range)
    posteriors = find_posteriors(layout, labels, evidence.segments)
    if len(evidence.directions) and "direction" not in settings.without:
        posteriors = with_directions(posteriors, layout, evidence.segments, evidence.directions)

    people = name_people(layout, labels, clear_speakers(evidence, posteriors))
    candidate = places(posteriors.candidates, labels[layout.tracks])
    person = places(np.array(list(people), int), labels[layout.tracks])
    segments = settle_edges(evidence, posteriors, candidate, face_odds, parameters)
    turns = make_turns(segments, posteriors, people)
    lips = parameters.speaking_lip_weight * face_odds
    if "lips" in face_cues and not mute:
        motion = np.where(face_cues["lips"] == VOICED_OVER, 0, observations.motion)
        lips += parameters.speaking_motion_weight * observations.smoothed(motion, TICKS_PER_SECOND)
    return Result(
        source=evidence.source,
        people=tuple(people.values()),
        turns=turns,
        faces=make_faces(observations, segments, posteriors, person, lips),
        frame_times=evidence.frame_times,
        cuts=evidence.cuts / TICKS_PER_SECOND,
        sound_offset=evidence.sound_offset,
        models=evidence.models,
        notes=evidence.notes
        + _missing_input(evidence, bool(turns))
        + _miscount(turns, settings)
        + _uncalibrated(evidence, scorer),
    )


def _missing_input(evidence: Evidence, has_turns: bool) -> tuple[str, ...]:
    """Why a result is empty, or rests on the picture alone."""
    if not evidence.is_mute:
        return () if has_turns else ("No speech was heard, so there are no turns.",)
    if has_turns:
        return ("There is no sound, so the turns rest on lips and heads alone.",)
    return ("There is no sound and no face is seen to speak, so there are no turns.",)


def _miscount(turns: tuple[Turn, ...], settings: Settings) -> tuple[str, ...]:
    """Why the number of speakers is not what the user asked for."""
    (least, most), found = settings.speaker_range, len({turn.person for turn in turns})
    if turns and found < least:
        return (
            f"Fewer speakers were found than asked for ({found}, not {least}): too little of "
            "the speech is clear, or corrections have settled it.",
        )
    if most and found > most:
        return (
            f"More speakers were found than asked for ({found}, not {most}): people with "
            "different names are never merged.",
        )
    return ()


def _uncalibrated(evidence: Evidence, scorer: Scorer) -> tuple[str, ...]:
    used = ((scorer.voice, evidence.segments), (scorer.face, evidence.tracks))
    return tuple(
        f"The {calibration.kind} model is not calibrated, so people and confidences may be wrong. "
        "Run `castline calibrate` on it."
        for calibration, table in used
        if table.weight.any()
        and evidence.weights.get(f"{calibration.kind} embedding", "")
        not in ("", *calibration.sha256)
    )
