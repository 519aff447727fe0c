"""The small network that weighs the votes. `recipes/spoken_names.py` fits it.

It embeds each vote, pools the votes of each pair, and scores the pair. A second stage then sees
each pair beside its rivals: other names for the speaker, and other speakers for the name.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from castline.columns import Array
from castline.names.spelling import can_be_same
from castline.names.votes import Votes

WEIGHTS = Path(__file__).with_name("weights") / "spoken.npz"
NO_RIVAL = -8.0
Weights = Mapping[str, Array]


@cache
def shipped_weights() -> Weights:
    with np.load(WEIGHTS) as file:
        return dict(file)


def pair_chances(votes: Votes, weights: Weights) -> Array:
    """The chance that each pair's name is its speaker's."""
    features = rival_features(votes, pair_odds(votes, weights))
    return np.asarray(expit(_layers(features, weights, "rivals").mean(axis=0)[:, 0]))


def pair_odds(votes: Votes, weights: Weights) -> Array:
    """Each pair's log-odds from its own votes."""
    return _pooled_odds(votes.features, votes.pair, votes.pair_features, weights)


def vote_odds(votes: Votes, chosen: Array, weights: Weights) -> Array:
    """The log-odds that each of some votes would give its pair, alone."""
    of_pair = votes.pair_features[votes.pair[chosen]]
    return _pooled_odds(votes.features[chosen], np.arange(len(chosen)), of_pair, weights)


def rival_features(votes: Votes, odds: Array) -> Array:
    """Each pair's odds, with those of its best rivals and of its name's other forms."""
    speaker, name = votes.pairs.T
    table = np.full((len(votes.speakers) + 1, len(votes.names)), NO_RIVAL, np.float32)
    table[speaker, name] = odds.clip(NO_RIVAL)
    same = np.array([[can_be_same(a, b) for b in votes.names] for a in votes.names])
    longer = np.array([" " in each for each in votes.names])

    def best(among: Array) -> Array:
        return np.array([np.where(among, row, NO_RIVAL).max(axis=1) for row in table])

    def of_others(values: Array) -> Array:
        second, first = np.sort(values, axis=0)[-2:]
        return np.asarray(np.where(values == first, second, first))

    other_name, other_form = best(~same), best(same & ~np.eye(len(same), dtype=bool))
    # A speaker who has a better name is a weak rival for this one.
    free = np.minimum(table, table - other_name).clip(NO_RIVAL)
    columns = [table, other_name, other_form, best(same & longer)]
    columns += [of_others(values) for values in (table, free, other_form)]
    rivals = np.exp(free)
    columns.append(np.log((rivals.sum(axis=0) - rivals).clip(np.exp(NO_RIVAL))))
    scores = np.stack([column[speaker, name] for column in columns], axis=1) / 4
    return np.hstack([scores, votes.pair_features], dtype=np.float32)


def _pooled_odds(features: Array, pair: Array, of_pair: Array, weights: Weights) -> Array:
    embedded = np.maximum(_layers(features, weights, "vote"), 0).swapaxes(0, 1)
    total, most = np.zeros((2, len(of_pair), *embedded.shape[1:]), np.float32)
    np.add.at(total, pair, embedded)
    np.maximum.at(most, pair, embedded)
    shared = np.repeat(of_pair[:, None], embedded.shape[1], axis=1)
    pooled = np.concatenate([np.log1p(total), most, shared], axis=2).swapaxes(0, 1)
    return np.asarray(_layers(pooled, weights, "pair").mean(axis=0)[:, 0])


def _layers(rows: Array, weights: Weights, name: str) -> Array:
    """Two dense layers, for each member of an ensemble along the first axis."""
    hidden = np.maximum(rows @ weights[f"{name}.w1"] + weights[f"{name}.b1"], 0)
    return np.asarray(hidden @ weights[f"{name}.w2"] + weights[f"{name}.b2"])
