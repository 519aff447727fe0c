"""Finding the people: merge nodes into clusters, let each node reconsider, and split."""

import numpy as np
from scipy.ndimage import correlate1d

from castline.columns import Array
from castline.decide.graph import Graph, Nodes, compact, places
from castline.decide.merging import (
    CLASH,
    NEVER,
    merge,
    merge_in_blocks,
    node_scores,
    pair_odds,
    size_prior,
    vetoed_voice,
)
from castline.decide.splitting import best_splits, divided
from castline.scoring.profiles import membership

# Nodes meet within a minute, then eight minutes, and so on, which keeps the cost near linear.
FIRST_BLOCK_SECONDS, BLOCK_GROWTH, MAX_NODES_AT_ONCE = 60, 8, 400
ROUNDS = 2
SCENE_BIN_SECONDS = 2.0
MAX_SPLIT_ROUNDS = 4


def cluster(graph: Graph, pinned: Array, least: int = 0, most: int | None = None) -> Array:
    """A person's number for each node. Nodes that share a number in `pinned` stay together.

    Between `least` and `most` of the people speak, as far as the nodes and their names allow.
    """
    singles = graph.grouped(pinned)
    labels = _with_splits(singles, _resegmented(singles, _agglomerated(singles)))
    return np.asarray(_with_count(singles, labels, least, most)[pinned])


def _with_splits(graph: Graph, labels: Array) -> Array:
    for _ in range(MAX_SPLIT_ROUNDS):
        if not (splits := [split for split in best_splits(graph, labels) if split.odds < 0]):
            break
        before, labels = labels, _resegmented(graph, divided(graph, labels, splits))
        if len(_speakers(graph, labels)) <= len(_speakers(graph, before)):
            break
    return labels


def _agglomerated(graph: Graph) -> Array:
    unit_odds = graph.parameters.unit_odds
    unit_of = merge_in_blocks(graph, FIRST_BLOCK_SECONDS, unit_odds)
    units = graph.grouped(unit_of)
    labels, groups = np.arange(len(units)), units
    seconds = FIRST_BLOCK_SECONDS * BLOCK_GROWTH
    while len(groups) > MAX_NODES_AT_ONCE and seconds < units.nodes.middle.max():
        labels = merge_in_blocks(groups, seconds, unit_odds / 2)[labels]
        groups, seconds = units.grouped(labels), seconds * BLOCK_GROWTH
    # Names wait until the groups are whole: a glimpse of a face can resemble anyone's photo.
    labels = reconsider(units, merge_in_blocks(groups, np.inf, 0)[labels])
    return np.asarray(merge(units.grouped(labels))[labels][unit_of])


def _resegmented(graph: Graph, labels: Array) -> Array:
    for _ in range(ROUNDS):
        labels = reconsider(graph, labels)
        labels = merge(graph.grouped(labels))[labels]
    return labels


def _with_count(graph: Graph, labels: Array, least: int, most: int | None) -> Array:
    """Make the likeliest split or merge until the number of speakers is in range."""
    while (count := len(_speakers(graph, labels))) < least:
        if not (splits := best_splits(graph, labels, forced=True)):
            break
        labels = divided(graph, labels, splits[:1])
        labels = merge(graph.grouped(labels), only_names=True)[labels]
        if len(_speakers(graph, settled := reconsider(graph, labels))) == count + 1:
            labels = settled
    while most and len(speaking := _speakers(graph, labels)) > most:
        people = graph.grouped(labels)[speaking]
        odds = pair_odds(people.nodes, people.links.toarray(), graph.scorer, graph.parameters)
        if odds.max() <= NEVER:
            break
        first, second = speaking[list(divmod(int(odds.argmax()), len(speaking)))]
        labels = compact(np.where(labels == second, first, labels))
    return labels


def node_odds(graph: Graph, own: Array, people: Nodes) -> dict[str, Array]:
    """Each node against each person, by embeddings and by scene, with its own vote left out."""
    nodes, rows = graph.nodes, np.flatnonzero(own >= 0)
    size = np.tile(people.size, (len(nodes), 1))
    size[rows, own[rows]] -= nodes.size[rows]
    parameters, scores = graph.parameters, node_scores(graph.scorer, nodes, people, own)
    presence = _presence(nodes, own, len(people), parameters.scene_seconds)
    scene = size_prior(nodes.size[:, None], size.clip(0), parameters) - scores.redundancy
    scene += parameters.scene_weight * (presence - 0.5)
    return {"voice": vetoed_voice(scores, parameters), "face": scores.face, "scene": scene}


def reconsider(graph: Graph, labels: Array) -> Array:
    """Move each node to the person whom it fits best, or out on its own."""
    people = graph.nodes.pooled(membership(labels))
    # A face seen once cannot draw others in; `merge` has already tried it.
    members = people.count - people.names
    candidates = np.flatnonzero((people.speech > 0) | (members + 2 * people.names > 2))
    if not len(candidates):
        return labels
    own = places(candidates, labels)
    odds = (graph.links @ membership(own, len(candidates))).toarray()
    odds += sum(node_odds(graph, own, people[candidates]).values())
    alone = len(people) + np.arange(len(graph))
    elsewhere = np.where(own >= 0, alone, labels)
    choice = np.where(odds.max(axis=1) > 0, candidates[odds.argmax(axis=1)], elsewhere)
    moved = np.where(graph.nodes.names == 0, choice, labels)
    # Two nodes that repel each other may have moved to one person at once: the keener stays.
    links, keenness = graph.links.tocoo(), odds.max(axis=1)
    clash = (moved[links.row] == moved[links.col]) & (links.data < 2 * CLASH)
    clash &= (keenness[links.row] <= keenness[links.col]) | (graph.nodes.names[links.col] > 0)
    losers = links.row[clash & (graph.nodes.names[links.row] == 0)]
    moved[losers] = alone[losers]
    return compact(moved)


def _presence(nodes: Nodes, own: Array, people: int, seconds: float) -> Array:
    """Nodes x people, 0..1: how much of each person's other nodes lies near in time."""
    rows = np.flatnonzero((own >= 0) & (nodes.names == 0))
    bins = (nodes.middle // SCENE_BIN_SECONDS).astype(int)
    mass = np.zeros((bins.max(initial=0) + 1, people), np.float32)
    np.add.at(mass, (bins[rows], own[rows]), nodes.size[rows])
    apart = np.arange(-6 * seconds, 6 * seconds + 1, SCENE_BIN_SECONDS)
    near = correlate1d(mass, np.exp(-np.abs(apart) / seconds), axis=0, mode="constant")[bins]
    near[rows, own[rows]] -= nodes.size[rows]
    return np.asarray(np.tanh(near))


def _speakers(graph: Graph, labels: Array) -> Array:
    return np.flatnonzero(graph.nodes.speech @ membership(labels))
