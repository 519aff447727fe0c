"""The paper's three experiments (sections 4.1 to 4.3), on footage that was not trained on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.metrics.picture import confusion_svg
from castline.papers.hu2015.baselines import BASELINES, name_by_baselines
from castline.papers.hu2015.fit import SOUNDS_PER_FACE, Networks, encode_crops, fuse, name_chances
from castline.papers.hu2015.footage import Footage
from castline.papers.hu2015.frame_naming import best_pairs
from castline.papers.hu2015.frames import Candidates, find_candidates, gather_pairs
from castline.papers.hu2015.matching import KINDS, THIRD, Svm, pair_features
from castline.papers.hu2015.samples import Samples, draw, gather_faces, gather_sounds
from castline.progress import Progress, silent
from castline.store.outputs import write_output

FORMAT = 1
RECOGNITION, MATCHING, NAMING = "Face recognition", "Matching face to sound", "Speaker naming"
FACE, FUSED, REJECTING = "Face network", "Face-and-sound network", "Pairs that the SVM keeps"
# Percent, on Friends.
PAPER = {
    **dict(zip(BASELINES, (60.7, 64.5, 65.6, 66.1), strict=True)),
    FACE: 86.7,
    FUSED: 88.5,
    REJECTING: 90.5,
    **{f"SVM on {kind}": figure for kind, figure in zip(KINDS, (82.2, 82.9, 84.1), strict=True)},
}
MATRIX_FILES = {FACE: "face.svg", FUSED: "face-and-sound.svg", REJECTING: "speaker-naming.svg"}
REPORT_FILE = "experiments.json"
BATCH = 1024


@dataclass(frozen=True)
class Score:
    """One method's accuracy in one experiment, in percent."""

    experiment: str
    method: str
    count: int
    accuracy: float
    balanced: float
    """The mean of the members' accuracies."""
    crowded: float | None = None
    """The accuracy in frames with two or more faces."""
    confusion: list[list[int]] | None = None
    """Truth x answer, in the cast's order; the last column is for no name."""


def check_test_footage(
    test: Sequence[Footage], trained_on: Sequence[Footage], cast: list[str]
) -> None:
    for one in test:
        if one.source.fingerprint in {other.source.fingerprint for other in trained_on}:
            raise InputError(f"{one.source.path} is trained on too. Give --test other footage.")
        if not len(find_candidates(one, cast)):
            raise InputError(
                f"No member of the cast speaks in view in {one.source.path}. Check its names."
            )


def run_experiments(
    test: Sequence[Footage],
    cast: list[str],
    trained_faces: Samples,
    networks: Networks,
    svms: dict[str, Svm],
    seed: int,
    progress: Progress = silent,
) -> list[Score]:
    return [
        *_recognition(test, cast, trained_faces, networks, seed, progress),
        *_speaking_frames(test, cast, networks, svms, progress),
    ]


def score_names(experiment: str, method: str, truth: Array, named: Array, people: int) -> Score:
    """`named` is -1 for no name."""
    confusion = np.zeros((people, people + 1), int)
    np.add.at(confusion, (truth, named), 1)
    return replace(_score(experiment, method, truth, truth == named), confusion=confusion.tolist())


def score_frames(
    experiment: str, method: str, chosen: Candidates, right: Array, crowded: Array
) -> Score:
    """There is one row for each frame. `right` may be a probability."""
    score = _score(experiment, method, chosen.speaker, right)
    return replace(score, crowded=_percent(right[crowded]) if crowded.any() else None)


def write_report(folder: Path, cast: list[str], scores: list[Score]) -> None:
    report = {"format": FORMAT, "cast": cast, "scores": list(map(vars, scores))}
    write_output(folder / REPORT_FILE, json.dumps(report))
    for score in scores:
        if score.method in MATRIX_FILES and score.confusion:
            amounts = np.array(score.confusion)[:, : len(cast) + (score.experiment == NAMING)]
            columns = [*cast, "(no name)"][: amounts.shape[1]]
            title = f"{score.method}: {score.accuracy}% right"
            picture = confusion_svg(amounts, cast, columns, title=title)
            write_output(folder / MATRIX_FILES[score.method], picture)


def _recognition(
    test: Sequence[Footage],
    cast: list[str],
    trained_faces: Samples,
    networks: Networks,
    seed: int,
    progress: Progress,
) -> list[Score]:
    """Section 4.1, on the faces of every member who also speaks."""
    sounds, faces = (
        gather_sounds(test, cast, progress).members(),
        gather_faces(test, cast, progress),
    )
    faces = faces[np.isin(faces.person, sounds.person)]
    named = {}
    for method, people in name_by_baselines(trained_faces, faces.value):
        named[method] = people
        progress("Trying the baselines", len(named), len(BASELINES))
    alone = encode_crops(networks.face, faces.value).clip(0)
    named[FACE] = name_chances(networks.face, alone).argmax(axis=1)
    scores = [score_names(RECOGNITION, m, faces.person, named[m], len(cast)) for m in named]
    rng, seen, paired = np.random.default_rng(seed), encode_crops(networks.fused, faces.value), []
    for _ in range(SOUNDS_PER_FACE):
        heard = sounds.value[draw(sounds.person, faces.person, rng)]
        paired.append(
            name_chances(networks.fused, fuse(networks.fused, seen, heard)).argmax(axis=1)
        )
    truth = np.tile(faces.person, SOUNDS_PER_FACE)
    return [*scores, score_names(RECOGNITION, FUSED, truth, np.concatenate(paired), len(cast))]


def _speaking_frames(
    test: Sequence[Footage],
    cast: list[str],
    networks: Networks,
    svms: dict[str, Svm],
    progress: Progress,
) -> list[Score]:
    """Sections 4.2 and 4.3."""
    faces, crops, sounds = gather_pairs(test, cast, progress)
    match, label = {kind: np.zeros(len(faces)) for kind in KINDS}, np.zeros(len(faces), int)
    for first in range(0, len(faces), BATCH):
        progress("Judging pairs", first, len(faces))
        rows = np.arange(first, min(first + BATCH, len(faces)))
        features = pair_features(networks, crops[rows], sounds[rows], rows - first)
        label[rows] = name_chances(networks.fused, features["fused"][0]).argmax(axis=1)
        for kind in KINDS:
            match[kind][rows] = svms[kind](np.hstack(features[kind]))
    progress("Judging pairs", len(faces), len(faces))

    speaks, crowded = faces.person == faces.speaker, faces.crowded()

    def score(experiment: str, method: str, rows: Array, right: Array) -> Score:
        return score_frames(experiment, method, faces[rows], right[rows], crowded[rows])

    best = {kind: best_pairs(faces.frame, match[kind]) for kind in KINDS}
    rows, kept = best[THIRD], match[THIRD] > 0
    at_random = (np.bincount(faces.frame, speaks) / np.bincount(faces.frame).clip(1))[faces.frame]
    right = speaks & (label == faces.speaker)
    named = score_names(NAMING, "", faces.speaker[rows], np.where(kept, label, -1)[rows], len(cast))
    return [
        score(MATCHING, "A face at random", rows, at_random),
        *(score(MATCHING, f"SVM on {kind}", best[kind], speaks) for kind in KINDS),
        score(NAMING, "The best pair, even if rejected", rows, right),
        replace(score(NAMING, REJECTING, rows, right & kept), confusion=named.confusion),
    ]


def _score(experiment: str, method: str, truth: Array, right: Array) -> Score:
    each = np.array([right[truth == person].mean() for person in np.unique(truth)])
    return Score(experiment, method, len(truth), _percent(right), _percent(each))


def _percent(values: Array) -> float:
    return round(100 * float(values.mean()), 1)
