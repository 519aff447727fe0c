"""One voice embedding and one face embedding for each person of an analysis, kept in its folder."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castline.analysis import Analysis, load
from castline.batch.standing import Standing, standings
from castline.columns import Array, Columns, spread, unit
from castline.corrections.anchors import surest_speech
from castline.decide.graph import membership
from castline.evidence import TICKS_PER_SECOND, Calibration, Evidence
from castline.result import Result
from castline.store.arrays import DamagedError, load_arrays, save_arrays

# Saving a result deletes every other faces-*.npz. So this file never outlives a correction, nor
# the embeddings that `castline cast forget` erases.
PROFILES = "faces-profiles.npz"
# Turns less sure than this may be someone else's, and stay out of the voice embedding.
SURE = 0.7


@dataclass(frozen=True, eq=False)
class People(Columns):
    """One row for each person who speaks."""

    name: Array
    named: Array
    by_hand: Array
    origin: Array
    apart: Array
    seconds: Array
    moment: Array
    """The second at which their surest speech starts. A rename leaves it as it is."""
    voice: Array
    voice_weight: Array
    face: Array
    face_weight: Array


@dataclass(frozen=True, eq=False)
class Profiles:
    video: str
    """The file's name."""
    revision: str
    models: str
    """Only embeddings of the same models can be compared."""
    voice_scale: Calibration
    face_scale: Calibration
    people: People


def profiles_of(folder: Path) -> Profiles:
    with suppress(DamagedError):
        return load_arrays(folder / PROFILES, Profiles)
    analysis = load(folder)
    if not os.access(folder, os.W_OK):
        return _made(analysis)
    with analysis.locked():
        save_arrays(folder / PROFILES, made := _made(analysis))
    return made


def _made(analysis: Analysis) -> Profiles:
    evidence = analysis.folder.load_evidence(analysis.inputs.evidence)
    result, known = analysis.result, standings(analysis.log.entries())
    talk, surest = result.talk(), surest_speech(result.turns, 1)
    stands = [known.get(person.name, Standing()) for person in result.people]
    people = People(
        np.array([person.name for person in result.people], str),
        np.array([person.named for person in result.people], bool),
        np.array([standing.by_hand for standing in stands], bool),
        np.array([standing.origin for standing in stands], str),
        np.array([standing.apart for standing in stands], bool),
        np.array([talk[person][0] for person in result.people]),
        np.array([surest.get(person.name, [(0.0, 0.0)])[0][0] for person in result.people]),
        *_voices(result, evidence),
        *_faces(result, evidence),
    )
    return Profiles(
        Path(result.source.path).name,
        analysis.revision,
        repr([evidence.models.get(role) for role in ("voice embedding", "face embedding")]),
        evidence.voice_scale,
        evidence.face_scale,
        people[people.seconds > 0],
    )


def _voices(result: Result, evidence: Evidence) -> tuple[Array, Array]:
    segments, index = evidence.segments, {person: n for n, person in enumerate(result.people)}
    turns = [turn for turn in result.turns if turn.confidence >= SURE]
    spans = np.array([(turn.start, turn.end) for turn in turns]).reshape(-1, 2)
    rows, turn = spread(
        *((segments.start + segments.end) / 2 / TICKS_PER_SECOND).searchsorted(spans.T)
    )
    owner = np.full(len(segments), -1)
    owner[rows] = np.array([index[turn.person] for turn in turns], int)[turn]
    owner[segments.voices > 1] = -1
    return _pooled(owner, len(index), segments.embedding, segments.weight)


def _faces(result: Result, evidence: Evidence) -> tuple[Array, Array]:
    owner = np.full(len(evidence.tracks), -1)
    owner[result.faces.track] = result.faces.person
    return _pooled(owner, len(result.people), evidence.tracks.embedding, evidence.tracks.weight)


def _pooled(owner: Array, people: int, embeddings: Array, weights: Array) -> tuple[Array, Array]:
    members = membership(owner, people).T
    return unit(members @ (embeddings * weights[:, None])).astype(np.float32), members @ weights
