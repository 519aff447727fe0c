"""Leaning the grouping towards the number of speakers that the user expects."""

import numpy as np

from castline.columns import Array
from castline.decide.clustering import cluster
from castline.decide.graph import Graph, compact, membership
from castline.decide.merging import pair_odds

# The user's count is worth up to these log-odds, tried in steps when it asks for more people.
HINT_ODDS = (1.5, 3.0, 5.0)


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
        odds = pair_odds(people.nodes, people.links.toarray(), people.scales)
        if odds.max() < -HINT_ODDS[-1]:
            break
        first, second = speaking[list(divmod(int(odds.argmax()), len(speaking)))]
        labels = compact(np.where(labels == second, first, labels))
    return labels


def _speakers(graph: Graph, labels: Array) -> Array:
    return np.flatnonzero(graph.nodes.speech @ membership(labels))
