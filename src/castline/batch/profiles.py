"""The profile of each speaker of an analysis, cached in its folder for linking."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from castline.analysis import Analysis, load
from castline.batch.standing import Standing, standings
from castline.corrections.anchors import surest_speech
from castline.errors import DamagedError
from castline.scoring.profiles import KINDS, Profiles, membership, owners, rows_of
from castline.store.layout import PROFILES
from castline.store.records import load_arrays, save_arrays

# Turns less sure than this may be someone else's, and stay out of the voice embedding.
SURE = 0.7
# A wrong name would spread to every video, so carrying one needs to be surer than applying it.
CARRIED = 0.9


@dataclass(frozen=True)
class Speaker:
    name: str
    named: bool
    seconds: float
    """How long they talk."""
    moment: float
    """The second at which their surest speech starts. A rename leaves it as it is."""
    standing: Standing
    found: bool = False
    """Whether the recording gave the name, surely enough to carry it to others."""


@dataclass(frozen=True, eq=False)
class Speakers:
    video: str
    """The file's name."""
    revision: str
    weights: dict[str, str]
    """The hashes of the embedding models. Embeddings from other models cannot be compared."""
    people: tuple[Speaker, ...]
    profiles: Profiles
    """A row for each of the people; empty for those who are linked to nobody."""


def speakers_of(folder: Path) -> Speakers:
    with suppress(DamagedError):
        return load_arrays(folder / PROFILES, Speakers)
    analysis = load(folder)
    if not os.access(folder, os.W_OK):
        return _made(analysis)
    with analysis.locked():
        save_arrays(folder / PROFILES, made := _made(analysis))
    return made


def _made(analysis: Analysis) -> Speakers:
    result, evidence, known = analysis.result, analysis.evidence, standings(analysis.log.entries())
    talk, surest = result.talk(), surest_speech(result.turns, 1)
    people = [
        Speaker(p.name, p.named, talk[p][0], surest[p.name][0][0], known.get(p.name, Standing()))
        for p in result.people
        if p.name in surest
    ]
    found = {f.name for f in result.names if f.applied and f.confidence >= CARRIED}
    found -= analysis.cast.names
    people = [replace(one, found=one.name in found) for one in people]
    place = {one.name: n for n, one in enumerate(people) if not one.standing.apart}
    row = np.array([*(place.get(person.name, -1) for person in result.people), -1])
    members = membership(row[owners(result, evidence, SURE)], len(people))
    roles = [f"{kind} embedding" for kind in KINDS]
    return Speakers(
        Path(result.source.path).name,
        analysis.revision,
        {role: evidence.weights.get(role, "") for role in roles},
        tuple(people),
        rows_of(evidence).pooled(members),
    )
