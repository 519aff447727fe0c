"""Training the paper's classifiers. Parameters are searched within the training part alone."""

from itertools import combinations
from typing import Any

import numpy as np

from castline.columns import Array
from castline.errors import MissingExtraError
from castline.papers.ienaga2017.classifiers import Classifier, Forest, Nearest, Svms, vote

try:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.svm import SVC, LinearSVC
except ImportError as error:
    raise MissingExtraError("Training on a group", "train") from error

Parameters = dict[str, float]

# Gamma is for scaled vectors, and is divided by their length.
GRIDS: dict[str, list[Parameters]] = {
    "nearest": [{}],
    "forest": [{"trees": trees} for trees in (10, 30, 100)],
    "linear": [{"C": c} for c in (0.001, 0.01, 0.1, 1, 10)],
    "rbf": [{"C": c, "gamma": gamma} for c in (0.3, 3, 30) for gamma in (0.1, 0.5, 2.5)],
}
FOLDS = 3
# A kernel SVM's cost grows with the square of the frames, and neighbouring frames are near copies.
MAX_SEARCH_FRAMES, MAX_FRAMES = 1200, 8000


def search(method: str, vectors: Array, labels: Array, classes: int) -> Parameters:
    """Grid search. The folds are blocks of time, as neighbouring frames are not independent."""
    grid = GRIDS[method.removesuffix("-detectors")]
    rows = _evenly(len(labels), MAX_SEARCH_FRAMES)
    folds = [(np.setdiff1d(rows, held), held) for held in np.array_split(rows, FOLDS)]
    folds = [(trained, held) for trained, held in folds if len(set(labels[trained])) > 1]

    def score(parameters: Parameters) -> float:
        right, tried = np.zeros(classes), np.zeros(classes)
        for trained, held in folds:
            classifier = fit(method, vectors[trained], labels[trained], classes, parameters)
            found = vote(classifier, vectors[held]).argmax(axis=1)
            right += np.bincount(labels[held], found == labels[held], classes)
            tried += np.bincount(labels[held], minlength=classes)
        # Plain accuracy would reward a detector that always says no.
        return float((right / tried.clip(1)).sum() if "detectors" in method else right.sum())

    return max(grid, key=score) if len(grid) > 1 else grid[0]


def fit(
    method: str, vectors: Array, labels: Array, classes: int, parameters: Parameters, seed: int = 0
) -> Classifier:
    rows = _evenly(len(labels), MAX_FRAMES)
    vectors, labels = vectors[rows], labels[rows]
    if method == "nearest":
        return Nearest(vectors, np.eye(classes, dtype=np.float32)[labels])
    if method == "forest":
        forest = RandomForestClassifier(int(parameters["trees"]), random_state=seed)
        return flat_forest(forest.fit(vectors, labels), classes)
    return _fit_svms(vectors, labels, classes, parameters, "detectors" in method)


def flat_forest(forest: Any, classes: int) -> Forest:
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum(sizes) - sizes
    children = np.concatenate([np.stack([t.children_left, t.children_right], 1) for t in trees])
    own, root = np.arange(len(children))[:, None], np.repeat(roots, sizes)[:, None]
    shares = np.zeros((len(children), classes), np.float32)
    shares[:, forest.classes_] = np.concatenate([tree.value[:, 0] for tree in trees])
    return Forest(
        roots,
        np.array(max(tree.max_depth for tree in trees)),
        np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int16),
        np.concatenate([tree.threshold for tree in trees]),
        np.where(children < 0, own, children + root).astype(np.int32),
        shares,
    )


def _fit_svms(
    vectors: Array, labels: Array, classes: int, parameters: Parameters, detectors: bool
) -> Svms:
    present, kernel = np.unique(labels), "gamma" in parameters
    problems = [(n,) for n in present] if detectors else list(combinations(present, 2))
    gamma = parameters.get("gamma", 0) / vectors.shape[1]
    weights = np.zeros((len(vectors) if kernel else vectors.shape[1], len(problems)))
    bias, sides = np.zeros(len(problems)), np.zeros((len(problems), classes))
    common = {"C": parameters["C"], "class_weight": "balanced" if detectors else None}
    for n, problem in enumerate(problems):
        sides[n, list(problem)] = (1, -1)[: len(problem)]
        if detectors and len(problems) == 2 and n:
            # Of two detectors, each is the other's opposite.
            weights[:, 1], bias[1] = -weights[:, 0], -bias[0]
            continue
        rows = np.flatnonzero(np.isin(labels, present if detectors else problem))
        machine = SVC(gamma=gamma, **common) if kernel else LinearSVC(dual=False, **common)
        machine.fit(vectors[rows], labels[rows] == problem[0])
        if kernel:
            weights[rows[machine.support_], n] = machine.dual_coef_[0]
        else:
            weights[:, n] = machine.coef_[0]
        bias[n] = machine.intercept_[0]
    used = weights.any(axis=1) if kernel else slice(None)
    points = vectors[used] if kernel else vectors[:0]
    return Svms(points, np.array(gamma), weights[used], bias, sides)


def _evenly(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
