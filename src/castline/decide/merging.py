"""Merging the nodes that agree most, surest first."""

import numpy as np

from castline.columns import Array
from castline.decide.graph import Graph, Nodes, Scales, compact, membership
from castline.scoring.calibration import reliability

# The numbers here were fitted on drama-dev and composed panels, with both model sets.
# The bar for a merge is lowered through these log-odds, so the surest merges inform the rest.
BARS = (10.0, 6.0, 3.0, 1.5)
# Two groups are different people until the cues say otherwise, the more so the smaller they are.
MERGE_PRIOR, SIZE_PRIOR = -2.1, 0.55
# Two nodes whose log-odds are below this never join a person in the same step.
CLASH = -4.0
# People who look alike tend to sound alike, so the two embeddings together prove less than their
# sum.
KIN_ODDS = 7.0
# A sample must match by more than this. Of 71 strangers held against a cast of six, about one in
# twenty match someone so well. A scrap of the video must match better still.
NAME_PRIOR, FOUND_NAME_PRIOR, SCRAP_NAME_PRIOR = -2.0, -0.3, -2.0
# Below these log-odds only pairs merge, as a third node may resemble one of them by chance.
STAR_ODDS = 3.0
# Two people who share many scenes gather chance links without end, so their sum levels off here.
MAX_LINKS = 10.0
# The size at which a group gets half of that pull towards the large ones.
SCRAP_SECONDS = 3.5
NEVER = -1e4
# Up to this many nodes, a dense product is quicker than a sparse one.
FEW_NODES = 200


def pair_odds(nodes: Nodes, links: Array, scales: Scales) -> Array:
    """The log-odds that each two nodes are one person."""
    bare = nodes.is_bare_name
    odds = links / (1 + links.clip(0) / MAX_LINKS)
    odds[bare], odds[:, bare] = links[bare], links[:, bare]
    odds += nodes.likeness("voice", scales, nodes) + nodes.likeness("face", scales, nodes)
    prior = size_prior(nodes.size[:, None], nodes.size)
    prior = np.maximum(prior, prior.T)
    prior -= kinship(nodes, nodes, scales)
    has_samples = (nodes.voice_weight + nodes.face_weight)[bare, None] > 0
    prior[bare] = has_samples * name_prior(nodes) + SCRAP_NAME_PRIOR / (
        1 + nodes.size / SCRAP_SECONDS
    )
    prior[:, bare] = prior[bare].T
    odds += prior
    named = np.flatnonzero(nodes.names)
    odds[named[:, None], named] = NEVER
    np.fill_diagonal(odds, NEVER)
    return np.asarray(odds)


def name_prior(nodes: Nodes) -> float:
    """The more of the cast is found, the likelier it is that the rest are in the video too."""
    found = 1 - nodes.is_bare_name.sum() / max(nodes.names.sum(), 1)
    return float(NAME_PRIOR + found * (FOUND_NAME_PRIOR - NAME_PRIOR))


def size_prior(size: Array, other: Array) -> Array:
    """A scrap of speech most likely belongs to whoever talks most; a large group need not."""
    return np.asarray(MERGE_PRIOR + SIZE_PRIOR * np.log1p(other) / (1 + size / SCRAP_SECONDS))


def kinship(first: Nodes, second: Nodes, scales: Scales) -> Array:
    """What to take off the log-odds of each pair that is compared by both face and voice."""
    both = [
        reliability(nodes.voice_weight, scales["voice"])
        * reliability(nodes.face_weight, scales["face"])
        for nodes in (first, second)
    ]
    return np.asarray(KIN_ODDS * np.outer(*both))


def merge(graph: Graph, floor: float) -> Array:
    """A group's number for each node, once no two groups have log-odds above the floor."""
    labels, nodes, links = np.arange(len(graph)), graph.nodes, graph.links.toarray()
    while len(nodes) > 1:
        odds = pair_odds(nodes, links, graph.scales)
        if (best := odds.max()) <= floor:
            break
        step = _stars(odds, max([floor, *(bar for bar in BARS if bar < best)]))
        few = len(nodes) <= FEW_NODES
        members = np.eye(step.max() + 1, dtype=np.float32)[step] if few else membership(step)
        labels, nodes, links = step[labels], nodes.summed(members), members.T @ links @ members
    return labels


def merge_in_blocks(graph: Graph, seconds: float, floor: float) -> Array:
    """Merge only within stretches of time, and leave bare names out."""
    block = np.where(graph.nodes.is_bare_name, -1, graph.nodes.middle // seconds)
    labels = np.arange(len(graph))
    for number in np.unique(block[block >= 0]):
        rows = np.flatnonzero(block == number)
        labels[rows] = rows[merge(graph[rows], floor)]
    return compact(labels)


def _stars(odds: Array, bar: float) -> Array:
    """Pairs that are each other's best match merge, and draw in those who like either best."""
    own = np.arange(len(odds))
    odds = np.maximum(odds, odds.T)  # Rounding must not hide the best pair from itself.
    partner = odds.argmax(axis=1)
    best = odds[own, partner]
    in_pair = partner[partner] == own
    core = np.minimum(own, partner)
    joins = (best > bar) & in_pair[partner] & (in_pair | (best > STAR_ODDS))
    labels = np.where(joins, core[partner], own)
    followers = np.flatnonzero((labels != own) & ~in_pair)
    rivals = (labels[followers, None] == labels) & (odds[followers] < CLASH)
    rivals[np.arange(len(followers)), followers] = False
    held_back = followers[rivals.any(axis=1)]
    labels[held_back] = held_back
    return compact(labels)
