"""Who speaks, from who faces whom. It needs no training on the group, and takes any number.

One small network refines each pair's geometry into the chance that the looker faces the target.
A second reads each member's looks, given and received, over time. See docs/models/attention.md.
"""

from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from castline.columns import Array
from castline.errors import ModelError
from castline.spatial.gaze import (
    USUAL_GAIN,
    YAW_SCATTER,
    Gaze,
    Heads,
    bell,
)

WEIGHTS, WEIGHTS_FORMAT = Path(__file__).with_name("attention.npz"), 1
# Steps back and ahead, with and without look-ahead. Longer windows overfit the training groups.
WINDOWS = {
    True: [window for steps in (2, 6, 14, 34, 100) for window in ((steps, 0), (0, steps))],
    False: [(steps, 0) for steps in (2, 6, 14, 34, 100, 300)],
}
# A longer recording is cut into parts of about this many pairs, so memory stays flat.
PAIRS_AT_ONCE, PART_MARGIN_STEPS = 500_000, 600

Weights = Mapping[str, Any]


@cache
def shipped_weights() -> Weights:
    with np.load(WEIGHTS, allow_pickle=False) as file:
        if file["format"] != WEIGHTS_FORMAT:
            raise ModelError(f"{WEIGHTS} is from another version. Install castline again.")
        return dict(file)


def speaker_chances(heads: Heads, look_ahead: bool = True, weights: Weights | None = None) -> Array:
    """For each row, the chance that its member is the speaker, given that someone speaks."""
    chances = np.ones(len(heads))
    if not len(heads):
        return chances
    sizes = np.bincount(heads.step)
    parts = np.cumsum(sizes * (sizes - 1)) // PAIRS_AT_ONCE
    edges = np.flatnonzero(np.diff(parts, prepend=-1, append=-1))
    for first, after in pairwise(edges):
        margin = PART_MARGIN_STEPS
        rows = np.flatnonzero((heads.step >= first - margin) & (heads.step < after + margin))
        part = heads[rows]
        if sizes[first:after].max() > 1:
            odds = np.exp(_scores(Gaze(part, look_ahead), weights or shipped_weights()))
            inner = (part.step >= first) & (part.step < after)
            chances[rows[inner]] = (odds / np.bincount(part.step, odds)[part.step])[inner]
    return chances


def pair_features(gaze: Gaze) -> Array:
    """What tells a look at the target from a look past them, such as at a screen."""
    looker, target, guess, miss = gaze.looker, gaze.target, gaze.facing, gaze.miss
    near, overall, others = gaze.pairs.near, gaze.pairs.overall, gaze.others[gaze.looker]
    gives = gaze.given(guess)
    joined = (gaze.received(guess)[target] - guess) / np.maximum(others - 1, 1)

    # Where the others look when not at a person, along and across the line from looker to target.
    own_x, own_y = _looks_away(gaze, gives)
    away = np.hypot(own_x, own_y)
    x, y = gaze.of_others(own_x) / gaze.others, gaze.of_others(own_y) / gaze.others
    way = np.radians(gaze.heads.rest[looker] + gaze.needed, dtype=np.float32)
    along = x[looker] * np.cos(way) + y[looker] * np.sin(way)
    across = y[looker] * np.cos(way) - x[looker] * np.sin(way)
    ever_along, ever_across = overall(along), overall(across)
    ever_away = np.hypot(ever_along, ever_across) + 0.01

    def usual(values: Array, weight: Array) -> Array:
        return np.asarray(overall(weight * values) / (overall(weight) + 0.003))

    def tens(degrees: Array) -> Array:
        return np.asarray(np.clip(degrees / 10, -3, 3))

    # This looker's own error when others also face the target, and when they look past them.
    sure = guess * (joined + 0.05) * np.maximum(1 - 2 * np.maximum(along, 0), 0)
    at, past = usual(miss, sure), usual(miss, guess * np.maximum(along, 0))
    (steady,) = near(miss, 2)
    lift = next(gaze.rows.near(gaze.lift, 2))[looker] - usual(gaze.lift[looker], sure)
    side = ever_across / ever_away
    columns = [
        *(guess, *near(guess, 2, 10, 60), overall(guess), gives[looker] - guess),
        *(tens(abs(miss)), tens(abs(steady)), tens(miss) * np.sign(gaze.needed)),
        *(tens(miss) * side, tens(steady) * side, tens(at - past) * tens(steady - (at + past) / 2)),
        *(bell(offset, YAW_SCATTER) for offset in (miss - at, steady - at, miss - past)),
        *(abs(gaze.needed) / 45, gaze.doubt / 5, 1 / others, gaze.seen[looker]),
        *(gaze.bowed[looker], tens(gaze.lift[looker]), tens(lift), tens(abs(lift))),
        *(along, *near(along, 8, 60), ever_along, abs(ever_across), ever_along / ever_away),
        *(usual(along, guess), next(gaze.rows.near(np.hypot(x, y), 8))[looker]),
        *(joined, *near(joined, 8, 60), overall(joined), away[target]),
        *next(gaze.rows.near(np.stack([away, gives, gaze.bowed], axis=1), 6))[target].T,
        next(gaze.rows.near(_motion(gaze), 2))[looker],
    ]
    return np.array(columns, np.float32).T


def member_features(gaze: Gaze, facing: Array) -> Array:
    """Each member's looks, given and received, averaged over several windows of time."""
    looker, target, others = gaze.looker, gaze.target, gaze.others
    gives, gets, rivals = gaze.given(facing), gaze.received(facing), np.maximum(others - 1, 1)
    (lately,) = gaze.pairs.near(facing, 12)
    shared = sum(part * gaze.of_others(part) for part in _looks_away(gaze, gives)) / others
    signals = [
        gets / others,
        gets / (gaze.of_others(gives) + 0.5),
        (gets**2 - gaze.received(facing**2)) / (others * rivals),
        gives,
        gaze.bowed,
        _motion(gaze),
        # A listener faces whoever the others face; a speaker's gaze goes round the group.
        gaze.given(facing * (gets[target] - facing)) / rivals,
        gaze.given(facing * (gaze.given(lately)[looker] - lately)),
        gaze.received(facing * (gets / others)[looker]),
        gaze.received(lately / (gaze.given(lately)[looker] + 0.1)) / others,
        # A look says more when it is rare for the looker, or costs them a large turn.
        gaze.received(facing * (1 - gaze.pairs.overall(facing)) ** 2) / others,
        gaze.received(facing * abs(gaze.needed) / 45) / others,
        abs(gaze.turn - next(gaze.rows.near(gaze.turn, 12))) / 20 * gaze.seen,
        gives * gets / others,
        # A presenter faces the group while the group shares a screen.
        shared,
        gives * gaze.of_others(shared) / others,
    ]
    now = np.stack(signals, axis=1, dtype=np.float32)
    means = gaze.rows.spans(now, WINDOWS[gaze.rows.look_ahead])
    return np.concatenate([now, *means, 1 / others[:, None]], axis=1)


def facing_chances(features: Array, weights: Weights, mode: str) -> Array:
    hidden = _layer(_layer(features, weights, f"{mode}.pair.0"), weights, f"{mode}.pair.1")
    return np.asarray(expit(_layer(hidden, weights, f"{mode}.pair.2", relu=False)[:, 0]))


def mode_name(look_ahead: bool) -> str:
    return "ahead" if look_ahead else "past"


def _scores(gaze: Gaze, weights: Weights) -> Array:
    mode, step = mode_name(gaze.rows.look_ahead), gaze.heads.step
    features = member_features(gaze, facing_chances(pair_features(gaze), weights, mode))
    own = _layer(features, weights, f"{mode}.member.0")
    share = (1 / np.bincount(step)[step]).astype(np.float32)
    group = (csr_array((share, (step, np.arange(len(step))))) @ own)[step]
    hidden = _layer(np.concatenate([own, group], axis=1), weights, f"{mode}.member.1")
    scores = _layer(hidden, weights, f"{mode}.member.2", relu=False)
    return np.asarray(scores[:, 0].clip(-50, 50), float)


def _layer(inputs: Array, weights: Weights, name: str, relu: bool = True) -> Array:
    outputs = inputs @ weights[f"{name}.weight"].T
    outputs += weights[f"{name}.bias"]
    return np.asarray(np.maximum(outputs, 0, out=outputs) if relu else outputs)


def _looks_away(gaze: Gaze, gives: Array) -> tuple[Array, Array]:
    """Each line of sight as x and y, scaled by the chance that it is level and at nobody."""
    away = np.maximum(gaze.seen - gaze.bowed - gives, 0)
    line = np.radians(gaze.heads.rest + gaze.turn / USUAL_GAIN, dtype=np.float32)
    return away * np.cos(line), away * np.sin(line)


def _motion(gaze: Gaze) -> Array:
    """How fast each head turns, above a sensor's jitter: from 0 to 1."""
    change = np.abs(np.diff(gaze.turn, prepend=0)) * (np.diff(gaze.heads.member, prepend=-1) == 0)
    return np.asarray(np.clip((change - 5) / 15, 0, 1) * gaze.seen, np.float32)
