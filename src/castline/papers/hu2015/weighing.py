"""Weighing a cast model's hints person by person, so that they cannot outvote the embeddings."""

import math
from dataclasses import replace

import numpy as np

from castline.columns import Array
from castline.decide.decide import decide
from castline.decide.graph import compact
from castline.evidence import Cast, Evidence, Hints
from castline.result import Result
from castline.settings import Settings

# A model errs in the same way on all of one person's tracks, and on all of their speech, so each
# counts as no more than this many looks. From a time split of drama-dev.
INDEPENDENT_LOOKS = 2
# The head start, in log-odds, of a person to whom the cast's samples give a name.
NAMED_ALREADY = 4.0
# Set against a claim that fails: enough that an hour of talk does not take a free name by default.
REFUSAL = -3.0


def with_cast_model(evidence: Evidence, cast: Cast, hints: Hints, settings: Settings) -> Cast:
    """The cast, with the hints cut down to what they are worth together.

    Most strangers resemble some member, so the hints argue for a name only on behalf of the one
    person who has the best claim to it, and only if that claim outweighs the odds against a guess.
    """
    from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

    if not len(hints):
        return cast
    first = decide(evidence, cast, settings)
    person, (names, name) = _people_of(hints, first), np.unique(hints.name, return_inverse=True)
    sense = compact(2 * person + (hints.track < 0))
    looks = np.bincount(sense)[sense] / len(names)
    weight = hints.weight * np.minimum(INDEPENDENT_LOOKS / looks, 1)

    claims = np.full(
        (max(person.max() + 1, len(first.people)), len(names)), -math.log1p(len(names))
    )
    np.add.at(claims, (person, name), weight)
    known = np.array([one.name for one in first.people], str)
    granted = np.zeros(claims.shape, bool)
    granted[: len(known)] = known[:, None] == names
    claims += NAMED_ALREADY * granted
    winners = linear_sum_assignment(claims.clip(0), maximize=True)
    granted[winners] |= claims[winners] > 0
    refused = np.minimum(weight, REFUSAL * len(names) / np.bincount(person)[person])
    weighed = replace(hints, weight=np.where(granted[person, name], weight, refused))
    return replace(cast, hints=Hints.join([cast.hints, weighed]))


def _people_of(hints: Hints, result: Result) -> Array:
    """Whom each hint is about. A track that is nobody's is a person of its own."""
    count, places = len(result.people), {one: n for n, one in enumerate(result.people)}
    of_track = count + 1 + np.arange(max(hints.track.max(), result.faces.track.max(initial=0)) + 1)
    faces = result.faces[result.faces.person >= 0]
    of_track[faces.track] = faces.person
    of_turn = np.array([count, *(places[turn.person] for turn in result.turns)])
    turn = np.searchsorted([turn.start for turn in result.turns], (hints.start + hints.end) / 2)
    return np.where(hints.track < 0, of_turn[turn], of_track[hints.track])
