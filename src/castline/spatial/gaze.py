"""Who faces whom, from where heads are and which way they point.

The head makes only part of each shift of gaze (its gain), and the eyes make the rest. Each person
and sensor also has its own zero. Both are estimated for each person from the angles alone.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from castline.columns import Array, Columns, spread

STEPS_PER_SECOND = 5
# The grid that is searched: the head's gain, and the errors of its zero in degrees.
GAINS = np.array([0.5, 0.62, 0.74, 0.86, 1.0], np.float32)
YAW_ZEROS = np.arange(-15, 16, 5, dtype=np.float32)
PITCH_ZEROS = np.arange(-30, 31, 5, dtype=np.float32)
# Priors and standard deviations, set on simulated heads (recipes/attention.py).
USUAL_GAIN, GAIN_SCATTER, YAW_ZERO_SCATTER, PITCH_ZERO_SCATTER = 0.68, 0.15, 6.0, 8.0
YAW_SCATTER, PITCH_SCATTER = 6.5, 7.5
BOW_PITCH, BOW_SCATTER = -30.0, 10.0
# In the AMI meetings, about this share of looks is down, and this share of the rest at people.
SHARE_BOWED, SHARE_AT_PEOPLE = 0.3, 0.6
# Other looks spread over some 120 degrees; this is their density over a Gaussian's peak.
ELSEWHERE = (1 - SHARE_AT_PEOPLE) / 120 * YAW_SCATTER * math.sqrt(math.tau)
# A look lasts about two seconds, so one step is a tenth of an independent sample.
STEP_WEIGHT = 0.1


@dataclass(frozen=True, eq=False)
class Heads(Columns):
    """One row for each member at each step of their stay, in order of member and then of step.

    Angles are degrees in the room's frame: yaw counter-clockwise from +x seen from above, and
    pitch up. They are NaN while a head is unseen.
    """

    step: Array
    member: Array
    seat: Array
    """x and y, in any unit."""
    rest: Array
    """The yaw at which the body points."""
    yaw: Array
    pitch: Array


class Stretches:
    """Means over time, for rows that lie in unbroken stretches of steps."""

    def __init__(self, opens: Array, look_ahead: bool) -> None:
        """`opens` marks the first row of each stretch."""
        self.look_ahead = look_ahead
        self._starts = np.flatnonzero(opens)
        self._lengths = np.diff(self._starts, append=len(opens))
        self._rows = np.arange(len(opens))
        self._first = np.repeat(self._starts, self._lengths)
        self._after = np.repeat(self._starts + self._lengths, self._lengths)

    def spans(self, values: Array, windows: Sequence[tuple[int, int]]) -> Iterator[Array]:
        """For each window of (steps back, steps ahead), each row's moving average."""
        sums = np.zeros((len(values) + 1, *values.shape[1:]))
        np.cumsum(values, axis=0, dtype=float, out=sums[1:])
        for back, ahead in windows:
            first = np.maximum(self._rows - back, self._first)
            after = np.minimum(self._rows + ahead + 1, self._after)
            total = (sums.take(after, axis=0) - sums.take(first, axis=0)).astype(np.float32)
            yield (total.T / (after - first).astype(np.float32)).T

    def near(self, values: Array, *steps: int) -> Iterator[Array]:
        """Centred moving averages. With no look-ahead they go twice as far back, and not ahead."""
        return self.spans(values, [(n, n) if self.look_ahead else (2 * n, 0) for n in steps])

    def overall(self, values: Array) -> Array:
        """The mean over the whole stretch; with no look-ahead, over the stretch so far."""
        if not self.look_ahead:
            return next(self.spans(values, [(len(values), 0)]))
        means = np.add.reduceat(values, self._starts, dtype=float) / self._lengths
        return np.repeat(means.astype(np.float32), self._lengths)

    def expect(self, values: Array, fit: Array, prior: Array) -> Array:
        """Each row's posterior mean of `values` over a grid, from log-likelihoods and a prior."""
        if self.look_ahead:
            evidence = np.add.reduceat(fit, self._starts, axis=1, dtype=float)
        else:
            sums = np.cumsum(fit, axis=1, dtype=float)
            evidence = sums - np.repeat((sums - fit)[:, self._starts], self._lengths, axis=1)
        evidence = STEP_WEIGHT * evidence + prior[:, None]
        weights = np.exp(np.maximum(evidence - evidence.max(axis=0), -30))
        means = (values @ (weights / weights.sum(axis=0))).astype(np.float32)
        return np.repeat(means, self._lengths, axis=1) if self.look_ahead else means


class Gaze:
    """The geometry of every ordered pair of members at each step: a looker and a target."""

    def __init__(self, heads: Heads, look_ahead: bool = True) -> None:
        self.heads = heads
        self.looker, self.target, opens = _pairs(heads)
        self.pairs = Stretches(opens, look_ahead)
        self.rows = Stretches(np.diff(heads.member, prepend=-1) != 0, look_ahead)
        self.others = np.bincount(self.looker, minlength=len(heads)).clip(1).astype(np.float32)
        self.seen = np.isfinite(heads.yaw)
        self.turn = np.nan_to_num(wrap(heads.yaw - heads.rest)).astype(np.float32)
        """For each row, degrees from rest."""
        self.lift, self.bowed = self._read_pitch()
        """For each row, degrees above the member's own level, and the chance of looking down."""
        way = heading(heads.seat[self.target] - heads.seat[self.looker])
        self.needed = wrap(way - heads.rest[self.looker]).astype(np.float32)
        """For each pair, the turn from rest that would face the target squarely."""
        self.miss, self.doubt, self.facing = self._read_yaw()
        """For each pair: degrees past the expected turn, their deviation, and chance of facing."""

    def given(self, values: Array) -> Array:
        """For each row, the sum over the pairs in which it is the looker."""
        return np.bincount(self.looker, values, len(self.heads)).astype(np.float32)

    def received(self, values: Array) -> Array:
        return np.bincount(self.target, values, len(self.heads)).astype(np.float32)

    def of_others(self, values: Array) -> Array:
        """For each row, the sum over the other rows of its step."""
        return (np.bincount(self.heads.step, values)[self.heads.step] - values).astype(np.float32)

    def _read_pitch(self) -> tuple[Array, Array]:
        def densities(lift: Array) -> tuple[Array, Array]:
            level = bell(np.minimum(lift, 2 * PITCH_SCATTER), PITCH_SCATTER) / PITCH_SCATTER
            bowed = bell(np.maximum(lift - BOW_PITCH, -BOW_SCATTER), BOW_SCATTER) / BOW_SCATTER
            return (1 - SHARE_BOWED) * level, SHARE_BOWED * bowed

        known = np.isfinite(self.heads.pitch) & self.seen
        pitch = np.nan_to_num(wrap(self.heads.pitch)).astype(np.float32)
        fit = np.log(np.add(*densities(pitch - PITCH_ZEROS[:, None]))) * known
        prior = -((PITCH_ZEROS / PITCH_ZERO_SCATTER) ** 2) / 2
        lift = (pitch - self.rows.expect(PITCH_ZEROS[None], fit, prior)[0]) * known
        level, bowed = densities(lift)
        return lift, bowed / (level + bowed) * known

    def _read_yaw(self) -> tuple[Array, Array, Array]:
        level, needed, made = (1 - self.bowed) * self.seen, self.needed, self.turn[self.looker]
        share = SHARE_AT_PEOPLE / self.others
        matches = [
            [self.given(bell(made - gain * needed - zero, YAW_SCATTER)) for zero in YAW_ZEROS]
            for gain in GAINS
        ]
        fit = np.log(share * np.array(matches) + ELSEWHERE) * level
        # A bowed head is mostly over its own notes, straight ahead.
        fit += np.log(bell(self.turn - YAW_ZEROS[:, None], YAW_SCATTER) + ELSEWHERE) * self.bowed
        gains, zeros = (grid.ravel() for grid in np.meshgrid(GAINS, YAW_ZEROS, indexing="ij"))
        prior = -(((gains - USUAL_GAIN) / GAIN_SCATTER) ** 2 + (zeros / YAW_ZERO_SCATTER) ** 2) / 2
        moments = np.stack([gains, zeros, gains**2, 2 * gains * zeros, zeros**2])
        moments = self.rows.expect(moments, fit.reshape(len(gains), -1), prior)
        gain, zero, gain2, both, zero2 = moments.take(self.looker, axis=1)

        expected = gain * needed + zero
        variance = np.maximum((gain2 * needed + both) * needed + zero2 - expected**2, 0)
        scatter = np.sqrt(YAW_SCATTER**2 + variance)
        match = share[self.looker] * bell(made - expected, scatter) * YAW_SCATTER / scatter
        facing = match * (level / (self.given(match) + ELSEWHERE))[self.looker]
        return made - expected, np.sqrt(variance), facing


def wrap(degrees: Array) -> Array:
    """Angles from -180 to 180."""
    return np.asarray(degrees - 360 * np.rint(degrees / 360))


def heading(vectors: Array) -> Array:
    return np.asarray(np.degrees(np.arctan2(vectors[..., 1], vectors[..., 0])))


def bell(offset: Array, scatter: Array | float) -> Array:
    """A Gaussian whose peak is 1."""
    # The floor keeps exp clear of subnormal numbers, which are slow.
    return np.asarray(np.exp(np.maximum(-0.5 * (offset / scatter) ** 2, -30)))


def _pairs(heads: Heads) -> tuple[Array, Array, Array]:
    """The rows of lookers and targets, sorted by pair and step, and a mark at each pair's first."""
    order = np.argsort(heads.step, kind="stable")
    edges = (np.searchsorted(heads.step[order], heads.step, side) for side in ("left", "right"))
    places, looker = spread(*edges)
    looker, target = (rows[looker != order[places]] for rows in (looker, order[places]))
    pair = heads.member[looker].astype(np.int64) * (heads.member.max() + 1) + heads.member[target]
    order = np.argsort(pair, kind="stable")
    return looker[order], target[order], np.diff(pair[order], prepend=-1) != 0
