"""Merging the nodes that agree most, surest first."""

import numpy as np

from castline.columns import Array
from castline.decide.graph import Graph, Nodes, compact
from castline.decide.parameters import Parameters
from castline.scoring.profiles import membership
from castline.scoring.scorer import USUAL_CAST, Scorer, Scores

# The bar for a merge is lowered through these log-odds, so the surest merges inform the rest.
BARS = (10.0, 6.0, 3.0, 1.5)
# Two nodes whose log-odds are below this never join a person in the same step.
CLASH = -4.0
# Below these log-odds only pairs merge, as a third node may resemble one of them by chance.
STAR_ODDS = 3.0
NEVER = -1e4
# Up to this many nodes, a dense product is quicker than a sparse one.
FEW_NODES = 200
# With this much speech on both sides, voices tell look-alikes from one person on two cameras.
BRIEF_SECONDS = 15.0


def node_scores(scorer: Scorer, first: Nodes, second: Nodes, own: Array | None = None) -> Scores:
    """All pairs' scores. A cast's photo is from elsewhere, so it has no look-alike margin."""
    scores, calibration = scorer.all_pairs(first, second, own), scorer.face
    if not calibration.look_alike_margin:
        return scores
    trusts = (calibration.reliability(n.face_weight) * ~n.is_bare_name for n in (first, second))
    briefness = 1 / (1 + (np.minimum.outer(first.speech, second.speech) / BRIEF_SECONDS) ** 2)
    margin = calibration.look_alike_margin * np.outer(*trusts) * briefness
    return scores._replace(face=calibration.lowered(scores.face, margin))


def pair_odds(nodes: Nodes, links: Array, scorer: Scorer, parameters: Parameters) -> Array:
    """The log-odds that each two nodes are one person."""
    bare, scores = nodes.is_bare_name, node_scores(scorer, nodes, nodes)
    prior = size_prior(nodes.size[:, None], nodes.size, parameters)
    odds = links / (1 + links.clip(0) / parameters.max_links) + np.maximum(prior, prior.T)
    odds += vetoed_voice(scores, parameters) + scores.face - scores.redundancy
    odds -= parameters.separation_weight * scorer.separation(nodes)
    if bare.any():
        odds[bare] = links[bare] + _name_odds(nodes, scores, scorer, parameters)
        odds[:, bare] = odds[bare].T
    named = np.flatnonzero(nodes.names)
    odds[named[:, None], named] = NEVER
    np.fill_diagonal(odds, NEVER)
    return np.asarray(odds)


def vetoed_voice(scores: Scores, parameters: Parameters) -> Array:
    """Two faces that are plainly different are two people, however alike their voices are."""
    worth = np.exp(parameters.face_veto * scores.face.clip(max=0))
    return np.asarray(np.minimum(scores.voice, worth * scores.voice))


def _name_odds(nodes: Nodes, scores: Scores, scorer: Scorer, parameters: Parameters) -> Array:
    """Bare names x nodes: the log-odds that the samples are of that node, with no hint counted."""
    bare = nodes.is_bare_name
    names = nodes[bare]
    smallness = parameters.small_name_prior / (1 + nodes.size / parameters.small_seconds)
    has_samples = (names.voice_weight + names.face_weight)[:, None] > 0
    prior = name_prior(nodes, parameters) - scorer.name_margin(names, nodes, nodes.sought)
    return np.asarray(scores.voice[bare] + scores.face[bare] + has_samples * prior + smallness)


def name_prior(nodes: Nodes, parameters: Parameters) -> float:
    """Every member still sought is one more chance for a stranger to match by accident.

    The more of the cast is found, the likelier it is that the rest are in the video too.
    """
    found = 1 - nodes.sought / max(nodes.members.sum(), 1)
    prior = (1 - found) * parameters.name_prior + found * parameters.found_name_prior
    # A cast of one is as often a search for someone who is absent, so it counts as two.
    rivals = np.clip(nodes.sought, max(2 * (1 - found), 1), USUAL_CAST)
    return float(prior - parameters.cast_size_weight * np.log(rivals))


def size_prior(size: Array, other: Array, parameters: Parameters) -> Array:
    """A little speech most likely belongs to whoever talks most; a large cluster need not."""
    pull = parameters.size_prior * np.log1p(other) / (1 + size / parameters.small_seconds)
    return np.asarray(parameters.merge_prior + pull)


def merge(graph: Graph, floor: float = 0.0, only_names: bool = False) -> Array:
    """A group's number for each node, once no two groups have log-odds above the floor."""
    labels, nodes, links = np.arange(len(graph)), graph.nodes, graph.links.toarray()
    while len(nodes) > 1:
        odds = pair_odds(nodes, links, graph.scorer, graph.parameters)
        if only_names:
            odds[~(nodes.is_bare_name[:, None] | nodes.is_bare_name)] = NEVER
        if (best := odds.max()) <= floor:
            break
        step = _stars(odds, max([floor, *(bar for bar in BARS if bar < best)]))
        few = len(nodes) <= FEW_NODES
        members = np.eye(step.max() + 1, dtype=np.float32)[step] if few else membership(step)
        labels, nodes, links = step[labels], nodes.pooled(members), members.T @ links @ members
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
