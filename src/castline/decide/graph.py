"""The evidence as a graph. Nodes are speech, faces and names; links say "the same person"."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from castline.columns import Array, Columns, unit
from castline.evidence import Calibration
from castline.scoring.calibration import log_ratio, reliability

Scales = dict[str, Calibration]
"""The scale of each kind of embedding: voice and face."""


@dataclass(frozen=True, eq=False)
class Nodes(Columns):
    """Every column adds up when nodes are grouped, so a group is again a node."""

    voice: Array
    """Voice embeddings times their weights."""
    voice_weight: Array
    face: Array
    face_weight: Array
    speech: Array
    """Seconds of speech in the video."""
    names: Array
    """How many names the node has: never more than one."""
    count: Array
    time: Array
    """The sum of the members' middle times, in seconds."""

    @property
    def size(self) -> Array:
        """Roughly, the seconds in which the node is heard or seen."""
        return np.asarray(self.speech + self.face_weight)

    @property
    def is_bare_name(self) -> Array:
        """True for a name with its samples, but nothing yet from the video."""
        return np.asarray(self.count == self.names)

    @property
    def middle(self) -> Array:
        return np.asarray(self.time / self.count)

    def summed(self, members: Array | sparse.csr_array) -> "Nodes":
        """`members` is nodes x groups."""
        across = members.T
        return Nodes(*(across @ column for column in vars(self).values()))

    def likeness(
        self, kind: str, scales: Scales, others: "Nodes", own: Array | None = None
    ) -> Array:
        """What embeddings of one kind say of each node and each of `others`.

        `own` gives the one of `others` that holds each node (or -1); the node is left out of it.
        """
        scale = scales[kind]
        sums, weights = getattr(self, kind), getattr(self, f"{kind}_weight")
        theirs, their_weights = getattr(others, kind), getattr(others, f"{kind}_weight")
        ratios = np.zeros((len(self), len(others)), np.float32)
        rows = np.flatnonzero(weights > 0)
        embeddings, trust = unit(sums[rows]), reliability(weights[rows], scale)
        both = trust[:, None] * reliability(their_weights, scale)
        ratios[rows] = log_ratio(embeddings @ unit(theirs).T, both, scale)
        if own is not None:
            held = own[rows] >= 0
            rows, groups = rows[held], own[rows[held]]
            cosine = np.einsum("nd,nd->n", embeddings[held], unit(theirs[groups] - sums[rows]))
            rest = their_weights[groups] - weights[rows]
            both = trust[held] * reliability(np.where(rest > 1e-3, rest, 0), scale)
            ratios[rows, groups] = log_ratio(cosine, both, scale)
        return ratios


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: Nodes
    links: sparse.csr_array
    """Symmetric log-likelihood ratios."""
    scales: Scales

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, rows: Array) -> "Graph":
        return Graph(self.nodes[rows], self.links[rows][:, rows], self.scales)

    def grouped(self, labels: Array) -> "Graph":
        members = membership(labels)
        links = sparse.csr_array(members.T @ self.links @ members)
        links.data[links.tocoo().row == links.indices] = 0
        return Graph(self.nodes.summed(members), links, self.scales)


def membership(labels: Array, groups: int | None = None) -> sparse.csr_array:
    """Nodes x groups, with a 1 where a node is in a group. A label of -1 is in none."""
    held = labels >= 0
    shape = (len(labels), int(labels.max(initial=-1)) + 1 if groups is None else groups)
    return sparse.csr_array(
        (np.ones(held.sum(), np.float32), labels[held], np.r_[0, np.cumsum(held)]), shape=shape
    )


def compact(labels: Array) -> Array:
    return np.asarray(np.unique(labels, return_inverse=True)[1])


def places(chosen: Array, labels: Array) -> Array:
    """Each label's place among the chosen ones, or -1."""
    place = np.full(max(labels.max(initial=0), chosen.max(initial=0)) + 1, -1, np.int32)
    place[chosen] = np.arange(len(chosen))
    return np.asarray(place[labels])
