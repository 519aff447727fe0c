"""The decision: bind voices to faces, find the people, name them, and cut their turns."""

from dataclasses import replace

import numpy as np

from castline.cores import one_thread
from castline.decide.build import lay_out
from castline.decide.counting import cluster_towards
from castline.decide.directions import with_directions
from castline.decide.edges import settle_edges
from castline.decide.faces import make_faces
from castline.decide.graph import compact, places
from castline.decide.heads import head_cue
from castline.decide.lips import lip_odds
from castline.decide.mute import silent_segments
from castline.decide.people import clear_speakers, name_people
from castline.decide.posteriors import find_posteriors
from castline.decide.turns import make_turns
from castline.decide.voice_over import VOICED_OVER, all_but_mixed, voiced_over
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence
from castline.result import Result
from castline.settings import Settings

# With sound and without. Heads hold still through a shot, so each segment repeats the last one's
# cue.
HEAD_WEIGHTS = (0.1, 0.5)


def decide(evidence: Evidence, cast: Cast, settings: Settings) -> Result:
    with one_thread():
        return _decide(evidence, cast, settings)


def _decide(evidence: Evidence, cast: Cast, settings: Settings) -> Result:
    observations = evidence.observations
    watched = {
        "lips": lip_odds(observations, evidence.is_mute),
        "heads": HEAD_WEIGHTS[evidence.is_mute] * head_cue(observations, evidence.source),
    }
    watched = {cue: odds for cue, odds in watched.items() if cue not in settings.without}
    face_odds = sum(watched.values(), np.zeros(len(observations), np.float32))
    if evidence.is_mute:
        evidence = replace(evidence, segments=silent_segments(observations, face_odds))

    layout = lay_out(evidence, cast, watched, settings.without)
    labels = cluster_towards(layout.graph, compact(layout.pinned), settings.speakers)
    if "lips" in watched and (over := voiced_over(evidence, layout, labels)).any():
        watched["lips"] = np.where(over, VOICED_OVER, watched["lips"])
        face_odds = sum(watched.values(), np.zeros(len(observations), np.float32))
        layout = lay_out(evidence, cast, watched, settings.without)
        kept = all_but_mixed(layout, labels, observations.track[over])
        labels = cluster_towards(layout.graph, kept, settings.speakers)
    posteriors = find_posteriors(layout, labels, evidence.segments)
    if len(cast.directions) and "direction" not in settings.without:
        posteriors = with_directions(posteriors, layout, evidence.segments, cast.directions)

    people = name_people(layout, labels, clear_speakers(evidence, posteriors))
    candidate = places(posteriors.candidates, labels[layout.tracks])
    person = places(np.array(list(people), int), labels[layout.tracks])
    evidence = replace(evidence, segments=settle_edges(evidence, posteriors, candidate, face_odds))
    chances = posteriors.chances
    turns = make_turns(
        evidence.segments,
        posteriors,
        chances * np.nan_to_num(posteriors.name_chances, nan=1),
        people,
    )
    return Result(
        source=evidence.source,
        people=tuple(people.values()),
        turns=turns,
        faces=make_faces(evidence, chances, posteriors.track_chances, person, face_odds),
        frame_times=evidence.frame_times,
        cuts=evidence.cuts / TICKS_PER_SECOND,
        sound_offset=evidence.sound_offset,
        models=evidence.models,
        notes=evidence.notes + _senses(evidence, bool(turns)),
    )


def _senses(evidence: Evidence, has_turns: bool) -> tuple[str, ...]:
    """Why a result is empty, or rests on the picture alone."""
    if not evidence.is_mute:
        return () if has_turns else ("No speech was heard, so there are no turns.",)
    if has_turns:
        return ("There is no sound, so the turns rest on lips and heads alone.",)
    return ("There is no sound and no face is seen to speak, so there are no turns.",)
