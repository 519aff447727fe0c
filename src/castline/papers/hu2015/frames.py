"""The speaking frames of labelled footage, on which the paper's methods are judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from castline.columns import Array, Columns, runs
from castline.evidence import TICKS_PER_SECOND
from castline.papers.hu2015.features import centres, face_crops, read_mfccs, sound_features
from castline.papers.hu2015.footage import SILENCE, Footage, people_of
from castline.progress import Progress, silent

# About the paper's number of speaking frames. More are thinned out evenly.
MAX_FRAMES = 20_000


@dataclass(frozen=True, eq=False)
class Candidates(Columns):
    """Every face in the frames where one member speaks, alone and in view."""

    time: Array
    box: Array
    frame: Array
    person: Array
    speaker: Array

    def crowded(self) -> Array:
        """True for a face that has others in its frame."""
        return np.asarray(np.bincount(self.frame)[self.frame] > 1)


def find_candidates(footage: Footage, cast: list[str], most: int = MAX_FRAMES) -> Candidates:
    faces, speakers = footage.faces, np.append(footage.speakers(cast), [SILENCE])
    person, frame = people_of(faces.name, cast), np.unique(faces.time, return_inverse=True)[1]
    speaker = speakers.take(_ticks(faces.time), mode="clip")
    shown = np.unique(frame[(person == speaker) & (speaker >= 0)])
    rows = np.isin(frame, shown[:: len(shown) // most + 1])
    return Candidates(faces.time, faces.box, frame, person, speaker)[rows]


def gather_pairs(
    footage: Sequence[Footage], cast: list[str], progress: Progress = silent
) -> tuple[Candidates, Array, Array]:
    """The candidates, each one's crop, and its frame's sound."""
    tables: list[Candidates] = []
    crops, sounds, frames = list[Array](), [], 0
    for one in footage:
        found = find_candidates(one, cast, MAX_FRAMES // len(footage))
        step = f"Cutting frames from {Path(one.source.path).name}"
        crops += map(centres, face_crops(one.source.path, found.time, found.box, step, progress))
        # As in an analysis, a sound is bounded by silence, and not by a change of speaker.
        speech = runs(one.speakers(cast) != SILENCE)
        bounds = speech[np.searchsorted(speech[:, 0], _ticks(found.time), "right") - 1]
        mfccs = read_mfccs(one.source.path, one.sound_track)
        sounds.append(sound_features(mfccs, found.time, *bounds.T / TICKS_PER_SECOND))
        tables.append(replace(found, frame=found.frame + frames))
        frames += len(one.faces)
    return Candidates.join(tables), np.concatenate(crops), np.concatenate(sounds)


def _ticks(times: Array) -> Array:
    return np.round(times * TICKS_PER_SECOND).astype(int)
