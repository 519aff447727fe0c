"""The people whom a camera could frame in one scene: where each is, and when they speak."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from castline.columns import Array
from castline.edit.switching import BACKCHANNEL, MIN_FACE_HEIGHT, Speech
from castline.edit.timeline import area, overlap
from castline.result import Faces

# A face that is lost, as when it turns away, is taken to stay for this long.
LINGER_TICKS = 15
# Of a crowd, only this many are considered beside those who speak.
MAX_SILENT = 6
# How much a turn counts against the face's own chance of speaking, which adds what lips show.
TURN_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Subject:
    """Each array has a row for each of the scene's ticks."""

    person: int
    """An index into the people; -1 for someone unknown."""
    box: Array
    """In fractions of the picture, filled in where the face is lost."""
    seen: Array
    present: Array
    """Whether the face is seen, or was or will be in a moment."""
    speaking: Array
    """From 0 to 1. A "yeah" counts for little."""
    yaw: Array


def find_subjects(faces: Faces, speech: Speech, first: int, last: int) -> list[Subject]:
    """The subjects between two ticks."""
    faces = faces[slice(*np.searchsorted(faces.tick, [first, last]))]
    ticks, subjects = np.arange(first, last), []
    chains = [own for own in _chains(faces) if np.median(_heights(own)) >= MIN_FACE_HEIGHT]
    chains.sort(key=lambda own: -float(_heights(own).sum()))
    for rank, own in enumerate(chains):
        person = int(own.person.max())
        talks, is_backchannel = speech.of(person, first, last)
        seen = np.zeros(len(ticks), bool)
        seen[own.tick - first] = True
        present = maximum_filter1d(seen, 2 * LINGER_TICKS + 1)
        if rank >= MAX_SILENT and not (talks & seen).any():
            continue
        chance = np.where(seen, np.interp(ticks, own.tick, own.speaking), talks)
        speaking = (TURN_WEIGHT * talks + (1 - TURN_WEIGHT) * chance) * present
        # Where the face is lost it may have left, so a face that is seen to speak comes first.
        speaking *= np.where(is_backchannel, BACKCHANNEL, 1) * np.where(seen, 1, 0.5)
        steady = median_filter(own.box, (5, 1), mode="nearest")
        box = np.stack([np.interp(ticks, own.tick, edge) for edge in steady.T], axis=1)
        yaw = np.interp(ticks, own.tick, np.nan_to_num(own.pose[:, 0]))
        subjects.append(Subject(person, box, seen, present, speaking, yaw))
    return subjects


def _heights(faces: Faces) -> Array:
    return np.asarray(faces.box[:, 3] - faces.box[:, 1])


def _chains(faces: Faces) -> list[Faces]:
    """Tracks, joined where one goes on from another: as the same person, or in the same place."""
    order = np.argsort(faces.track, kind="stable")
    splits = np.flatnonzero(np.diff(faces.track[order])) + 1
    tracks = [faces[rows] for rows in np.split(order, splits) if len(rows)]
    chains: list[list[Faces]] = []
    for track in sorted(tracks, key=lambda track: track.tick[0]):
        fits = [_goes_on(chain[-1], track) for chain in chains]
        if max(fits, default=0) > 0.3:
            chains[int(np.argmax(fits))].append(track)
        else:
            chains.append([track])
    return [Faces.join(chain) for chain in chains]


def _goes_on(earlier: Faces, track: Faces) -> float:
    was, now = earlier.person[0], track.person[0]
    if earlier.tick[-1] >= track.tick[0] or (was != now and min(was, now) >= 0):
        return 0.0
    a, b = earlier.box[-1], track.box[0]
    return float(overlap(a, b) / max(area(a), area(b), 1e-9)) + float(was == now >= 0)
