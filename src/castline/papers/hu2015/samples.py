"""Choosing whom to train on, and gathering their face and sound samples from labelled footage."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castline.columns import Array, Columns
from castline.errors import InputError
from castline.evidence import TICKS_PER_SECOND
from castline.papers.hu2015.features import face_crops, read_mfccs, sound_features
from castline.papers.hu2015.footage import STRANGER, Footage, people_of
from castline.progress import Progress, silent
from castline.tables.labels import is_name, plain

log = logging.getLogger("castline")

# Below this, the part that is held out for calibration would be a handful of samples.
MIN_FACES, MIN_SOUNDS, MIN_SPEECH_SECONDS = 25, 10, 3.0
# For each person, and for all strangers together. It bounds memory at 50 MB a person.
MAX_SAMPLES = 4000
# Faces closer in time than this are near copies.
FACE_SECONDS = 0.07
SOUND_TICKS = 2
# Pixels. The border around the network's 50 x 40 leaves room for augmentation.
STORED_SIDE = 64
# The held-out part begins at the longest gap between these shares of a person's samples.
SPLIT_SHARES = (0.6, 0.85)


@dataclass(frozen=True, eq=False)
class Samples(Columns):
    """Faces or sounds, in order of time."""

    value: Array
    person: Array
    """An index into the cast, or STRANGER."""
    time: Array
    """Seconds, on one clock for all the footage."""

    def members(self) -> "Samples":
        return self[self.person >= 0]

    def split(self) -> tuple["Samples", "Samples"]:
        """Each member's earlier samples, and their later ones. Strangers' are in both."""
        strangers = self.person == STRANGER
        later = np.zeros(len(self), bool)
        for person in np.unique(self.person[~strangers]):
            rows = np.flatnonzero(self.person == person)
            first, last = (int(share * len(rows)) for share in SPLIT_SHARES)
            later[rows[first + np.diff(self.time[rows[first - 1 : last + 1]]).argmax() :]] = True
        return self[~later], self[later | strangers]


def choose_cast(footage: Sequence[Footage], wanted: Sequence[str] = ()) -> list[str]:
    """The wanted people, or else everyone named who has enough samples."""
    labels = [f.faces.name for f in footage] + [f.turns.name for f in footage]
    spellings: dict[str, str] = {}
    for label in (label for column in labels for label in np.unique(column).tolist()):
        spellings.setdefault(plain(label), label)
    named = [spellings.get(plain(name), name) for name in wanted]
    names = sorted(set(named or filter(is_name, spellings.values())))
    faces, speech = np.zeros(len(names), int), np.zeros(len(names))
    for one in footage:
        seen, heard = people_of(one.faces.name, names), one.speakers(names)
        faces += np.bincount(seen[_distinct(one.faces.time, seen) & (seen >= 0)], None, len(names))
        speech += np.bincount(heard[heard >= 0], None, len(names)) / TICKS_PER_SECOND
    scarce = {
        name: f"{name} ({count} faces, {seconds:.1f} s of speech)"
        for name, count, seconds in zip(names, faces, speech, strict=True)
        if count < MIN_FACES or seconds < MIN_SPEECH_SECONDS
    }
    cast = [name for name in names if name not in scarce]
    problem = (
        f"Too few samples of {', '.join(scarce.values())}: a person needs {MIN_FACES} faces and "
        f"{MIN_SPEECH_SECONDS:.0f} s of speech."
    )
    if scarce and (wanted or len(cast) < 2):
        raise InputError(f"{problem} Add footage of them.")
    if len(cast) < 2:
        raise InputError(
            f"A cast model needs two named people, and has {''.join(cast) or 'none'}. "
            "Name more with `castline review` or `castline rename`."
        )
    if scarce:
        log.warning("%s They are left out of the cast.", problem)
    return cast


def gather_faces(
    footage: Sequence[Footage], cast: list[str], progress: Progress = silent
) -> Samples:
    people = [people_of(one.faces.name, cast) for one in footage]
    usable = [_distinct(f.faces.time, p) for f, p in zip(footage, people, strict=True)]
    parts = []
    for one, person, rows, clock in zip(
        footage, people, _thinned(people, usable), _clocks(footage), strict=True
    ):
        faces, step = one.faces[rows], f"Cutting faces from {Path(one.source.path).name}"
        crops = face_crops(one.source.path, faces.time, faces.box, step, progress, STORED_SIDE)
        if len(rows):
            parts.append(Samples(np.concatenate(list(crops)), person[rows], clock + faces.time))
    return Samples.join(parts)


def gather_sounds(
    footage: Sequence[Footage], cast: list[str], progress: Progress = silent
) -> Samples:
    """Each sound lies inside a stretch where its person speaks alone."""
    people = [one.speakers(cast) for one in footage]
    usable = [np.arange(len(speakers)) % SOUND_TICKS == 0 for speakers in people]
    parts: list[Samples] = []
    for one, speakers, ticks, clock in zip(
        footage, people, _thinned(people, usable), _clocks(footage), strict=True
    ):
        progress("Taking sounds", len(parts), len(footage))
        edges = np.r_[0, np.flatnonzero(np.diff(speakers)) + 1, len(speakers)]
        stretch = np.searchsorted(edges, ticks, "right")
        seconds = np.array([ticks, edges[stretch - 1], edges[stretch]]) / TICKS_PER_SECOND
        features = sound_features(read_mfccs(one.source.path, one.sound_track), *seconds)
        sounds = Samples(features, speakers[ticks], clock + seconds[0])
        parts.append(sounds[np.isfinite(features[:, 0])])
    progress("Taking sounds", len(footage), len(footage))
    return Samples.join(parts)


def evenly(people: Array, most: int) -> Array:
    """Up to `most` rows of each person, evenly spaced."""
    chosen = [np.empty(0, int)]
    for person in np.unique(people):
        rows = np.flatnonzero(people == person)
        chosen.append(rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)])
    return np.sort(np.concatenate(chosen))


def draw(people: Array, wanted: Array, rng: np.random.Generator) -> Array:
    """For each wanted person, one of their rows at random."""
    order = np.argsort(people, kind="stable")
    first, last = (np.searchsorted(people[order], wanted, side) for side in ("left", "right"))
    return np.asarray(order[rng.integers(first, last)])


def _distinct(times: Array, people: Array) -> Array:
    """True for the first face of each person in each short slot of time."""
    first = np.zeros(len(times), bool)
    first[np.unique(np.c_[times // FACE_SECONDS, people], axis=0, return_index=True)[1]] = True
    return first


def _thinned(people: list[Array], usable: list[Array]) -> list[Array]:
    """The rows of each footage to take, so that nobody has more than MAX_SAMPLES in all."""
    everyone = np.concatenate(people)
    rows = np.flatnonzero(np.concatenate(usable) & (everyone >= STRANGER))
    taken = np.zeros(len(everyone), bool)
    taken[rows[evenly(everyone[rows], MAX_SAMPLES)]] = True
    return list(map(np.flatnonzero, np.split(taken, np.cumsum([len(p) for p in people])[:-1])))


def _clocks(footage: Sequence[Footage]) -> Array:
    """Each video's start on the common clock. They lie days apart, so `split` cuts between them."""
    return np.arange(len(footage)) * 2 * 86400.0
