"""The chance that each person speaks now: a forward filter over log-linear cues.

The functions take NumPy arrays or, for `recipes/live.py` to fit them, batches of PyTorch tensors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from castline.columns import Array

SHIPPED = Path(__file__).with_name("weights.json")
IMPOSSIBLE = -30.0
# No one comparison counts for more than this at a step.
MAX_SCORE = 8.0
# However surely a face is theirs, a person keeps this much chance of being out of view.
MIN_OUT_OF_VIEW = 0.01

Features = dict[str, Any]
"""Arrays by name. Each is multiplied by the weight of that name; "fixed" is added as it is."""
Weights = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Cues:
    """One step's evidence. The last of the people stands for someone new."""

    heard: Features
    """People: that the sound is theirs."""
    out_of_view: Features
    """People: that they would speak unseen."""
    takes_turn: Features
    """People: that they are next, if the speaker changes."""
    identity: Features
    """Faces x people: that the face is theirs."""
    speaks: Features
    """Faces: that it is the speaker's."""
    goes_on: Features
    """One number: that the speaker is the same as at the last step."""


@dataclass(frozen=True, eq=False)
class Likelihoods:
    speaker: Any
    """People: the likelihood of this step's evidence."""
    speaking_face: Any
    """Faces x people: the chance that it is their face, given that they speak."""
    takes_turn: Any
    goes_on: Any


@cache
def shipped_weights() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=dict[str, float])


def of_each(people: Sequence[object], attribute: str) -> Array:
    """An attribute of each person, and 0 for someone new."""
    return np.array([*(getattr(known, attribute) for known in people), 0], float)


def bounded(scores: Array) -> Array:
    """Rows x people of log-likelihood ratios as features, with 0 for someone new."""
    return np.asarray(MAX_SCORE * np.tanh(np.pad(scores, ((0, 0), (0, 1))) / MAX_SCORE))


def whose_faces(identity: Features, weights: Weights, xp: Any = np) -> Any:
    """Faces x people: the chance that the face is theirs."""
    whose = _shares(_odds(identity, weights, xp))
    # One person cannot be two of the faces.
    return whose / whose.sum(-2)[..., None, :].clip(1)


def likelihoods(cues: Cues, weights: Weights, xp: Any = np) -> Likelihoods:
    odds = partial(_odds, weights=weights, xp=xp)
    whose = whose_faces(cues.identity, weights, xp)
    seen = whose * odds(cues.speaks)[..., None]
    unseen = odds(cues.out_of_view) * (1 - whose.sum(-2)).clip(MIN_OUT_OF_VIEW)
    picture, goes_on = seen.sum(-2) + unseen, odds(cues.goes_on)
    return Likelihoods(
        speaker=odds(cues.heard) * picture,
        speaking_face=seen / picture[..., None, :],
        takes_turn=_shares(odds(cues.takes_turn)),
        goes_on=goes_on / (1 + goes_on),
    )


def forward(before: Any, speaker: Any, takes_turn: Any, goes_on: Any) -> Any:
    """Each person's chance now, from their chance at the last step and this step's likelihoods."""
    stays = goes_on * before
    return _shares((stays + (1 - stays.sum(-1)[..., None]) * takes_turn) * speaker)


def _odds(features: Features, weights: Weights, xp: Any) -> Any:
    total: Any = sum(x if name == "fixed" else weights[name] * x for name, x in features.items())
    return xp.exp(total.clip(IMPOSSIBLE, -IMPOSSIBLE))


def _shares(odds: Any) -> Any:
    return odds / odds.sum(-1)[..., None]
