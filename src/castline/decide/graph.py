"""The evidence as a graph. Nodes are speech, faces and names; links say "the same person"."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from castline.columns import Array
from castline.decide.parameters import Parameters
from castline.scoring.profiles import Profiles, membership
from castline.scoring.scorer import Scorer


@dataclass(frozen=True, eq=False)
class Nodes(Profiles):
    """Every column adds up when nodes are grouped, so a group is again a node."""

    speech: Array
    """Seconds of speech in the video."""
    names: Array
    """How many names the node has: never more than one."""
    members: Array
    """How many of the cast a name stands for: itself, and its share of those ruled out at once."""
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
    def sought(self) -> float:
        """How many of the cast have not been found."""
        return float(self.members[self.is_bare_name].sum())

    @property
    def middle(self) -> Array:
        return np.asarray(self.time / self.count)


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: Nodes
    links: sparse.csr_array
    """Symmetric log-likelihood ratios."""
    scorer: Scorer
    parameters: Parameters

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, rows: Array) -> "Graph":
        return replace(self, nodes=self.nodes[rows], links=self.links[rows][:, rows])

    def grouped(self, labels: Array) -> "Graph":
        members = membership(labels)
        links = sparse.csr_array(members.T @ self.links @ members)
        links.data[links.tocoo().row == links.indices] = 0
        return replace(self, nodes=self.nodes.pooled(members), links=links)


def compact(labels: Array) -> Array:
    return np.asarray(np.unique(labels, return_inverse=True)[1])


def places(chosen: Array, labels: Array) -> Array:
    """Each label's place among the chosen ones, or -1."""
    place = np.full(max(labels.max(initial=0), chosen.max(initial=0)) + 1, -1, np.int32)
    place[chosen] = np.arange(len(chosen))
    return np.asarray(place[labels])
