"""Deciding when to cut, with the whole future known. Reframing and multicam share it."""

from collections.abc import Sequence

import numpy as np

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND
from castline.result import Result, Turn

# A cut comes this long before the new speaker's first sound.
LEAD_TICKS = 4
# In a pause, the one who spoke last is worth this much of a speaker.
AFTERWARDS = 0.04
# A turn this short, inside another person's talk, is a "yeah" and is worth little.
BACKCHANNEL_SECONDS, BACKCHANNEL_GAP_SECONDS, BACKCHANNEL = 0.9, 1.2, 0.3
# A face smaller than this share of the picture's height cannot be enlarged to a shot.
MIN_FACE_HEIGHT = 0.035


def best_shots(worth: Array, least: Array, cut_cost: float) -> list[tuple[int, int, int]]:
    """The shots, as (start tick, end tick, view), with the most worth less the cost of cuts.

    `worth` is ticks by views, and `least` is each view's shortest shot in ticks. This is Viterbi
    decoding with least durations. A stretch too short for any cut is one shot.
    """
    ticks, views = worth.shape
    least = np.minimum(least, ticks)
    summed = np.zeros((ticks + 1, views))
    np.cumsum(worth, axis=0, out=summed[1:])
    # For each tick: the best score of shots that end there, and the last one's view and start.
    score = np.r_[0.0, np.full(ticks, -np.inf)]
    last_view, last_start = np.zeros((2, ticks + 1), int)
    opening, opened = np.full((1, views), -np.inf), np.zeros((1, views), int)
    # A shot that ends in a block began before the block, so a block is computed at once.
    for first in range(1, ticks + 1, block := int(least.min())):
        ends = np.arange(first, min(first + block, ticks + 1))
        starts = ends[:, None] - least
        gain = score[starts.clip(0)] - np.take_along_axis(summed, starts.clip(0), 0)
        gain[starts < 0] = -np.inf
        running = np.maximum.accumulate(np.r_[opening[-1:], gain])
        opened = np.maximum.accumulate(np.r_[opened[-1:], starts * (gain > running[:-1])])[1:]
        opening = running[1:]
        view = (opening + summed[ends]).argmax(axis=1)
        score[ends] = opening[ends - first, view] + summed[ends, view] - cut_cost
        last_view[ends], last_start[ends] = view, opened[ends - first, view]
    shots, end = [], ticks
    while end > 0:
        shots.append((int(last_start[end]), end, int(last_view[end])))
        end = shots[-1][0]
    return shots[::-1]


def backchannels(turns: Sequence[Turn]) -> list[bool]:
    """Whether each turn is a short sound, with one other person talking before and after it."""
    found = []
    for n, turn in enumerate(turns):
        near = [other for other in turns[max(n - 4, 0) : n + 5] if other.person != turn.person]
        before, after = turn.start - BACKCHANNEL_GAP_SECONDS, turn.end + BACKCHANNEL_GAP_SECONDS
        led = {other.person for other in near if other.start < turn.start and other.end > before}
        goes_on = {other.person for other in near if other.end > turn.end and other.start < after}
        found.append(turn.duration < BACKCHANNEL_SECONDS and bool(led & goes_on))
    return found


class Speech:
    """Who has a turn at each tick."""

    def __init__(self, result: Result) -> None:
        index = {person: n for n, person in enumerate(result.people)}
        rows = [
            (to_ticks(turn.start), to_ticks(turn.end), index[turn.person], is_backchannel)
            for turn, is_backchannel in zip(result.turns, backchannels(result.turns), strict=True)
        ]
        self._turns = np.array(rows, int).reshape(-1, 4)
        is_large = result.faces.box[:, 3] - result.faces.box[:, 1] >= MIN_FACE_HEIGHT
        seen = np.unique(result.faces.person[is_large]).tolist()
        self._faceless = set(index.values()) - set(seen)

    def of(self, person: int, first: int, last: int) -> tuple[Array, Array]:
        """Whether a person has a turn at each tick, and whether it is only a "yeah"."""
        talks, is_backchannel = np.zeros((2, last - first), bool)
        starts, ends, people, _ = self._turns.T
        for start, end, _, short in self._turns[
            (people == person) & (ends > first) & (starts < last)
        ]:
            talks[max(start - first, 0) : end - first] = True
            is_backchannel[max(start - first - 3, 0) : end - first + 3] |= bool(short)
        return talks, is_backchannel

    def faceless(self, first: int, last: int) -> Array:
        """At each tick, whether someone talks whose face is nowhere large enough to frame."""
        found = np.zeros(last - first, bool)
        for talks, is_backchannel in (self.of(person, first, last) for person in self._faceless):
            found |= talks & ~is_backchannel
        return found


def anticipated(speaking: Array) -> Array:
    """Ticks by people, with each pause given to its last speaker and its end to the next one.

    That puts a cut just before the new speaker begins.
    """
    ticks, heard = np.arange(len(speaking)), speaking.max(axis=1, initial=0) > 0.5
    if not heard.any():
        return speaking
    last = np.maximum.accumulate(np.where(heard, ticks, -1))
    coming = np.minimum.accumulate(np.where(heard, ticks, len(ticks) + LEAD_TICKS)[::-1])[::-1]
    source = np.where((coming - ticks <= LEAD_TICKS) | (last < 0), coming, last)
    weight = np.where(coming - ticks <= LEAD_TICKS, 0.5, AFTERWARDS) * ~heard
    return np.asarray(np.maximum(speaking, speaking[source] * weight[:, None]))


def to_ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)
