"""Finding the people: merge nodes into groups, then let each node reconsider."""

import numpy as np
from scipy.ndimage import correlate1d

from castline.columns import Array
from castline.decide.graph import Graph, Nodes, compact, places
from castline.decide.merging import CLASH, merge, merge_in_blocks, pair_odds, size_prior
from castline.scoring.profiles import membership

# Nodes meet within a minute, then eight minutes, and so on, which keeps the cost near linear.
FIRST_BLOCK_SECONDS, BLOCK_GROWTH, MAX_NODES_AT_ONCE = 60, 8, 400
ROUNDS = 2
SCENE_BIN_SECONDS = 2.0
# The user's count is worth up to these log-odds, tried in steps when it asks for more people.
HINT_ODDS = (1.5, 3.0, 5.0)


def cluster(graph: Graph, pinned: Array, floor: float = 0.0) -> Array:
    """A person's number for each node. Nodes that share a number in `pinned` stay together.

    Groups merge above the log-odds `floor`, so a higher one finds more people.
    """
    singles, unit_odds = graph.grouped(pinned), graph.parameters.unit_odds
    unit_of = merge_in_blocks(singles, FIRST_BLOCK_SECONDS, unit_odds + floor)
    units = singles.grouped(unit_of)
    labels, groups = np.arange(len(units)), units
    seconds = FIRST_BLOCK_SECONDS * BLOCK_GROWTH
    while len(groups) > MAX_NODES_AT_ONCE and seconds < units.nodes.middle.max():
        labels = merge_in_blocks(groups, seconds, unit_odds / 2 + floor)[labels]
        groups, seconds = units.grouped(labels), seconds * BLOCK_GROWTH
    # Names wait until the groups are whole: a scrap of a face can resemble anyone's photo.
    labels = reconsider(units, merge_in_blocks(groups, np.inf, floor)[labels])
    labels = merge(units.grouped(labels), floor)[labels][unit_of]
    for _ in range(ROUNDS):
        labels = reconsider(singles, labels)
        labels = merge(singles.grouped(labels), floor)[labels]
    return np.asarray(labels[pinned])


def node_odds(graph: Graph, own: Array, people: Nodes) -> dict[str, Array]:
    """Each node against each person, by embeddings and by scene, with its own vote left out."""
    nodes, rows = graph.nodes, np.flatnonzero(own >= 0)
    size = np.tile(people.size, (len(nodes), 1))
    size[rows, own[rows]] -= nodes.size[rows]
    parameters, scores = graph.parameters, graph.scorer.all_pairs(nodes, people, own)
    presence = _presence(nodes, own, len(people), parameters.scene_seconds)
    scene = size_prior(nodes.size[:, None], size.clip(0), parameters) - scores.redundancy
    scene += parameters.scene_weight * (presence - 0.5)
    return {"voice": scores.voice, "face": scores.face, "scene": scene}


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


def cluster_towards(graph: Graph, pinned: Array, speakers: int | None) -> Array:
    labels = cluster(graph, pinned)
    if speakers is None:
        return labels
    for floor in HINT_ODDS:
        if len(_speakers(graph, labels)) >= speakers:
            break
        stricter = cluster(graph, pinned, floor)
        if len(_speakers(graph, stricter)) > len(_speakers(graph, labels)):
            labels = stricter
    while len(speaking := _speakers(graph, labels)) > speakers:
        people = graph.grouped(labels)[speaking]
        odds = pair_odds(people.nodes, people.links.toarray(), graph.scorer, graph.parameters)
        if odds.max() < -HINT_ODDS[-1]:
            break
        first, second = speaking[list(divmod(int(odds.argmax()), len(speaking)))]
        labels = compact(np.where(labels == second, first, labels))
    return labels


def _speakers(graph: Graph, labels: Array) -> Array:
    return np.flatnonzero(graph.nodes.speech @ membership(labels))
