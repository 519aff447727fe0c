"""Testing each person for being two. Merging alone can never undo an early mistake."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from castline.columns import Array, unit
from castline.decide.graph import Graph
from castline.decide.merging import pair_odds
from castline.scoring.profiles import KINDS, Kind, membership

POWER_ITERATIONS, MEANS_ITERATIONS = 8, 4
# Two voices or two faces need this many nodes between them to be worth proposing.
MIN_NODES = {"voice": 6, "face": 2}


class Split(NamedTuple):
    odds: float
    """The log-odds that both parts are one person."""
    person: int
    leaving: Array
    """The nodes of one part, and of a silent face that takes them."""


def best_splits(graph: Graph, labels: Array, forced: bool = False) -> list[Split]:
    """The likeliest divisions of each person into two who both speak, best first.

    `forced` also tries each person's oddest segment alone, for a speaker who says very little.
    """
    splits = []
    members = membership(np.where(graph.nodes.is_bare_name, -1, labels)).T.tocsr()
    for person in np.flatnonzero(members @ (graph.nodes.speech > 0) > 1).tolist():
        rows = members.indices[members.indptr[person] : members.indptr[person + 1]]
        own = graph[rows]
        found = [Split(_odds(own, side), person, rows[side]) for side in _proposals(own, forced)]
        splits += sorted(found, key=lambda split: split.odds)[:1]
    splits += _to_silent_faces(graph, labels)
    return sorted((split for split in splits if split.odds < np.inf), key=lambda split: split.odds)


def divided(graph: Graph, labels: Array, splits: list[Split]) -> Array:
    """A name leaves a person who is divided, to be matched afresh with both parts."""
    labels = labels.copy()
    for split in splits:
        names = np.flatnonzero((labels == split.person) & graph.nodes.is_bare_name)
        labels[split.leaving] = labels.max() + 1
        labels[names] = labels.max() + 1
    return labels


def _odds(person: Graph, side: Array) -> float:
    """Infinite unless both parts speak."""
    sides = np.c_[~side, side].astype(np.float32)
    parts, links = person.nodes.pooled(sides), sides.T @ (person.links @ sides)
    if not parts.speech.all():
        return np.inf
    return float(pair_odds(parts, links, person.scorer, person.parameters)[0, 1])


def _to_silent_faces(graph: Graph, labels: Array) -> Iterator[Split]:
    """A face that has no speech claims what fits its lips better than the speaker's own.

    In one room, like voices merge before the faces are asked, and leave one face with nothing.
    """
    nodes, groups = graph.nodes, labels.max(initial=0) + 1
    is_face = (nodes.speech == 0) & (nodes.names == 0)
    fits = (graph.links @ membership(np.where(is_face, labels, -1), groups)).tocoo()
    own = np.bincount(fits.row, fits.data * (labels[fits.row] == fits.col), len(graph))
    lead = fits.data - own[fits.row].clip(0) - graph.parameters.claim_margin
    is_silent = np.bincount(labels, nodes.speech, groups) == 0
    # Only beside the speaker's own face is it surely someone else's, and not theirs in profile.
    is_contested = (nodes.speech > 0) & (own != 0)
    claims = np.flatnonzero((lead > 0) & is_silent[fits.col] & is_contested[fits.row])
    pairs, which = np.unique(
        np.c_[labels[fits.row[claims]], fits.col[claims]], axis=0, return_inverse=True
    )
    for n in np.flatnonzero(np.bincount(which, lead[claims]) > graph.parameters.claim_odds):
        person, face = pairs[n].tolist()
        leaving = np.r_[fits.row[claims[which == n]], np.flatnonzero(labels == face)]
        rows = np.flatnonzero(np.isin(labels, pairs[n]) & ~nodes.is_bare_name)
        yield Split(_odds(graph[rows], np.isin(rows, leaving)), person, leaving)


def _proposals(person: Graph, forced: bool) -> Iterator[Array]:
    """Each is True for the nodes of one part."""
    for kind in KINDS:
        rows = np.flatnonzero(person.nodes.only(kind)[1] > 0)
        if len(rows) >= MIN_NODES[kind]:
            side = np.zeros(len(person))
            side[rows] = np.where(_two_means(person, rows, kind), 1, -1)
            # Nodes of the other kind follow their links, or else stay with the larger part.
            pull = person.links @ side + 1e-3 * np.sign(side @ person.nodes.size)
            yield np.where(side == 0, pull, side) > 0
    if forced:
        whole = person.nodes.pooled(np.ones((len(person), 1), np.float32))
        fit = person.scorer.all_pairs(person.nodes, whole, np.zeros(len(person), int)).voice[:, 0]
        fit = np.where(person.nodes.speech > 0, fit + person.links.sum(axis=1), np.inf)
        yield np.arange(len(person)) == fit.argmin()


def _two_means(person: Graph, rows: Array, kind: Kind) -> Array:
    """It starts from the first principal component of the centred embeddings."""
    sums, weights = (column[rows] for column in person.nodes.only(kind))
    centred = (sums - weights[:, None] * sums.sum(axis=0) / weights.sum()) / weights[:, None]
    axis = centred[np.argmax(weights * np.vecdot(centred, centred))]
    for _ in range(POWER_ITERATIONS):
        axis = unit(weights * (centred @ axis) @ centred)
    side = centred @ axis > 0
    for _ in range(MEANS_ITERATIONS):
        shares = np.stack([side, ~side]) * weights
        means = shares @ centred / shares.sum(axis=1, keepdims=True).clip(1e-6)
        side = (centred - means.mean(axis=0)) @ (means[0] - means[1]) > 0
    return np.asarray(side)
