"""People who are seen but never speak and are in no cast, and so are nobody in a result."""

from dataclasses import replace

import numpy as np

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND, Evidence
from castline.result import Person, Result
from castline.scoring.profiles import Profiles, membership
from castline.scoring.scorer import Scorer

# Someone is listed if they are on screen this long, with this many clear views' worth of face.
MIN_SECONDS, MIN_WEIGHT = 1.0, 1.0
# The log-likelihood ratio at which a track joins someone. Two entries for one stranger do less
# harm than one entry for two.
SAME_PERSON = 2.0
BRIEF_SECONDS = 2.0


def with_bystanders(result: Result, evidence: Evidence) -> Result:
    """The result, with its unowned faces grouped into people called "Unidentified 1" and so on."""
    faces, known = result.faces, len(result.people)
    owner = np.full(len(evidence.tracks), -1)
    owner[faces.track] = faces.person
    owner = _cluster(owner, known, result, evidence)

    ticks = np.bincount(owner[faces.track] + 1, minlength=owner.max(initial=0) + 2)[1:]
    weights = np.bincount(owner + 1, evidence.tracks.weight, len(ticks) + 1)[1:]
    is_listed = (ticks >= MIN_SECONDS * TICKS_PER_SECOND) & (weights >= MIN_WEIGHT)
    groups, first_rows = np.unique(owner[faces.track], return_index=True)
    listed = [n for n in groups[np.argsort(first_rows)].tolist() if n >= known and is_listed[n]]
    number = np.full(len(ticks) + 1, -1)
    number[listed] = known + np.arange(len(listed))
    person = np.where(faces.person >= 0, faces.person, number[owner[faces.track]])
    people = (Person(f"Unidentified {n + 1}", named=False) for n in range(len(listed)))
    return replace(result, people=(*result.people, *people), faces=replace(faces, person=person))


def _cluster(owner: Array, known: int, result: Result, evidence: Evidence) -> Array:
    """Give each unowned track, clearest first, to whom it most resembles or to someone new."""
    faces, weight, owner = result.faces, evidence.tracks.weight, owner.copy()
    first, last = np.full(len(owner), np.inf), np.full(len(owner), -np.inf)
    np.minimum.at(first, faces.track, faces.tick)
    np.maximum.at(last, faces.track, faces.tick)
    waiting = np.flatnonzero((owner < 0) & (weight > 0) & (first <= last))
    tracks, scorer = Profiles.of("face", evidence.tracks), Scorer.for_weights(evidence.weights)
    groups, count = tracks.pooled(membership(owner, known + len(waiting) + 1)), known
    for track in waiting[np.argsort(-weight[waiting])].tolist():
        ratios = scorer.all_pairs(tracks[track : track + 1], groups[: count + 1]).face[0]
        # Two faces in one frame are two people, though the result may briefly have the wrong one.
        shared = np.minimum(last, last[track]) - np.maximum(first, first[track])
        beside = owner[shared >= np.where(owner < known, BRIEF_SECONDS * TICKS_PER_SECOND, 0)]
        ratios[beside[beside >= 0]] = -np.inf
        # A poor view of someone in the result is left out, rather than listed as a stranger.
        ratios[known:count] -= SAME_PERSON
        ratios[count] = 1e-6
        owner[track] = group = int(ratios.argmax())
        if group >= known:
            groups.face[group] += tracks.face[track]
            groups.face_weight[group] += weight[track]
            count += group == count
    return owner
