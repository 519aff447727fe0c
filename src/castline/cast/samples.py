"""Samples of one person, cut from a video into a cast folder."""

import wave
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from castline.cast.folder import folder_for, folders_of
from castline.columns import Array
from castline.corrections.anchors import Spans, surest_speech
from castline.corrections.entries import Span
from castline.corrections.propose import person_named
from castline.errors import InputError
from castline.evidence import TICKS_PER_SECOND, Evidence
from castline.export.views import PORTRAIT_MARGIN, best_views, portrait
from castline.media.pictures import picture_at
from castline.media.sound import SAMPLE_RATE, load_sound
from castline.result import Faces, Person, Result
from castline.scoring.profiles import Profiles, membership, owners
from castline.scoring.scorer import Scorer
from castline.store.atomic import replacing

# The photos are the ones that the person's card shows, so the user has seen them.
PHOTOS, PHOTO_PIXELS = 4, 384
# A track is left out if it scores less against its person than this share of their best track.
ALIKE_SHARE = 0.5
# A face is left out if it is this many times as tall as is usual in its track.
LARGER = 1.25
# A face that is partly covered is not found, so it is taken to stay this long before and after.
COVERED_TICKS = TICKS_PER_SECOND
# A wrong sample would misname people in every later video, so only sure speech is taken.
TURNS, SURE, MIN_SECONDS = 5, 0.8, 1.0
PAUSE_SAMPLES = SAMPLE_RATE // 5


def photo_rows(result: Result, evidence: Evidence) -> dict[int, list[int]]:
    """Each person's best views, leaving out tracks that do not look like the rest of theirs."""
    person = owners(result, evidence)[len(evidence.segments) :]
    tracks = Profiles.of("face", evidence.tracks)
    people = tracks.pooled(membership(person, len(result.people) + 1))
    scores = Scorer.for_weights(evidence.weights).paired(tracks, people[person].less(tracks)).face
    best = np.full(len(people), -np.inf)
    np.maximum.at(best, person, scores)
    alike = scores >= np.minimum(best, ALIKE_SHARE * best)[person]
    rows = _rows_alone(result.faces)
    views = best_views(result.faces[rows], PHOTOS, alike)
    return {person: rows[own].tolist() for person, own in views.items()}


def _rows_alone(faces: Faces) -> Array:
    """The rows of each track's longest stretch in which no other face reaches into its portrait.

    Where two faces cross, a track may go on with the wrong one. The face in front is not always
    found, but then the box grows.
    """
    middle, size = (faces.box[:, :2] + faces.box[:, 2:]) / 2, faces.box[:, 2:] - faces.box[:, :2]
    crowded, apart = np.zeros(len(faces), bool), 1
    while len(first := np.flatnonzero(faces.tick[apart:] == faces.tick[:-apart])):
        for own, other in ((first, first + apart), (first + apart, first)):
            reach = (PORTRAIT_MARGIN * size[own] + size[other]) / 2
            crowded[own] |= (np.abs(middle[own] - middle[other]) < reach).all(axis=1)
        apart += 1
    crowded = _near(faces, crowded)
    mean_height = np.bincount(faces.track, size[:, 1]) / np.bincount(faces.track).clip(1)
    crowded |= size[:, 1] > LARGER * mean_height[faces.track]
    order = np.argsort(faces.track, kind="stable")
    stretch = np.cumsum(crowded[order] | (np.diff(faces.track[order], prepend=-1) != 0))
    length = np.bincount(stretch, ~crowded[order])[stretch]
    longest = np.zeros(faces.track.max(initial=0) + 1)
    np.maximum.at(longest, faces.track[order], length)
    return np.sort(order[~crowded[order] & (length == longest[faces.track[order]])])


def _near(faces: Faces, marked: Array) -> Array:
    """Whether each row is within COVERED_TICKS of a marked row of its track."""
    place = faces.track.astype(np.int64) << 32 | faces.tick
    marks = np.sort(place[marked])
    before = np.searchsorted(marks, place - COVERED_TICKS)
    return np.asarray(np.searchsorted(marks, place + COVERED_TICKS, side="right") > before)


def save_samples(
    result: Result,
    evidence: Evidence,
    name: str,
    cast: Path,
    sound_track: int | None,
    without_photos: Collection[int],
    renames: Sequence[tuple[str, str]],
) -> list[Path]:
    """Saving again replaces this video's earlier samples, under an earlier name too."""
    person, source, faces = person_named(result, name), result.source, result.faces
    if not person.named:
        raise InputError(f"{person.name} has no name yet. Rename them first.")
    folder, mark = folder_for(cast, person.name), f"castline-{source.fingerprint[:8]}"
    rows = photo_rows(result, evidence).get(result.people.index(person), [])
    rows = [row for number, row in enumerate(rows, 1) if number not in without_photos]
    spans = _sure_speech(result, person) if source.has_sound else []
    if not rows and not spans:
        raise InputError(
            f"{person.name} is never seen, and never surely heard for a second. "
            "Confirm one of their turns first."
        )
    written = []
    for number, row in enumerate(rows, 1):
        picture = picture_at(source.path, float(faces[row : row + 1].time[0]))
        written.append(folder / f"{mark}-face-{number}.jpg")
        with replacing(written[-1]) as scratch:
            Image.fromarray(portrait(picture, faces.box[row], PHOTO_PIXELS)).save(
                scratch, quality=92
            )
    if spans:
        # In one recording, a turn that is someone else's is outvoted when the cast is read.
        parts = [
            np.pad(load_sound(source.path, *span, sound_track), PAUSE_SAMPLES) for span in spans
        ]
        written.append(folder / f"{mark}-voice.wav")
        _write_wave(written[-1], np.concatenate(parts))
    for stale in set(folder.glob(f"{mark}-*")) - set(written):
        stale.unlink()
    for former in _former_names(result, person.name, renames):
        for other in set(folders_of(cast, former)) - {folder}:
            for stale in other.glob(f"{mark}-*"):
                stale.unlink()
            with suppress(OSError):  # It stays if it holds other samples.
                other.rmdir()
    return written


def _former_names(result: Result, name: str, renames: Sequence[tuple[str, str]]) -> set[str]:
    names = {name}
    for old, new in reversed(renames):
        if new in names:
            names.add(old)
    return names - {person.name for person in result.people}


def _sure_speech(result: Result, person: Person) -> list[Span]:
    everyone = Spans(result.turns)
    sure = [
        turn
        for turn in result.turns
        if turn.person == person
        and turn.confidence >= SURE
        and turn.duration >= MIN_SECONDS
        and len(everyone.speakers([(turn.start, turn.end)])) == 1
    ]
    return surest_speech(sure, TURNS).get(person.name, [])


def _write_wave(path: Path, samples: Array) -> None:
    with replacing(path) as scratch, wave.open(str(scratch), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * np.iinfo(np.int16).max).astype("<i2").tobytes())
