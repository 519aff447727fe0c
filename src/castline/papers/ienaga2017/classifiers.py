"""The paper's classifiers once trained: plain arrays, run with NumPy alone.

Each takes scaled vectors and gives, for each row and class, a share of the vote.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from castline.columns import Array


@dataclass(frozen=True, eq=False)
class Nearest:
    points: Array
    classes: Array
    """Each point's class, one-hot."""

    def __call__(self, vectors: Array) -> Array:
        return np.asarray(self.classes[cdist(vectors, self.points, "sqeuclidean").argmin(axis=1)])


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all trees in one table. A leaf is its own child."""

    roots: Array
    depth: Array
    column: Array
    threshold: Array
    children: Array
    shares: Array

    def __call__(self, vectors: Array) -> Array:
        nodes = np.tile(self.roots, (len(vectors), 1))
        for _ in range(int(self.depth)):
            over = np.take_along_axis(vectors, self.column[nodes], axis=1) > self.threshold[nodes]
            nodes = self.children[nodes, over.astype(int)]
        return np.asarray(self.shares[nodes].mean(axis=1))


@dataclass(frozen=True, eq=False)
class Svms:
    """Two-class support vector machines: one for each pair of people, or for each person."""

    points: Array
    """Support vectors of an RBF kernel; none for a linear one."""
    gamma: Array
    weights: Array
    """A column for each SVM: a weight for each support vector, or else for each feature."""
    bias: Array
    sides: Array
    """SVMs x classes: 1 for the class that a positive margin means, -1 for its opponent."""

    def __call__(self, vectors: Array) -> Array:
        if len(self.points):
            vectors = np.exp(-self.gamma * cdist(vectors, self.points, "sqeuclidean"))
        margins = vectors @ self.weights + self.bias
        if (self.sides >= 0).all():
            scores = margins @ self.sides
        else:
            votes = (margins > 0) @ (self.sides > 0).astype(int)
            votes += (margins <= 0) @ (self.sides < 0).astype(int)
            # The margins settle a tied vote, and never overturn one.
            scores = votes + np.tanh(margins @ self.sides) / 3
        # Someone who never spoke in training is never chosen.
        return np.asarray(softmax(np.where(self.sides.any(axis=0), scores, -np.inf), axis=1))


Classifier = Nearest | Forest | Svms
ROWS_AT_ONCE = 1000


def vote(classifier: Classifier, vectors: Array) -> Array:
    firsts = range(0, max(len(vectors), 1), ROWS_AT_ONCE)
    return np.concatenate([classifier(vectors[n : n + ROWS_AT_ONCE]) for n in firsts])
