"""When each caption comes and goes.

The least duration and the gap always hold. Captions keep as close to their speech as those allow,
and change on a cut or well away from one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import ceil, floor, inf
from typing import NamedTuple

import numpy as np

from castline.evidence import TICKS_PER_SECOND
from castline.export.captions import phrases
from castline.export.captions.rules import Rules
from castline.export.wrap import characters
from castline.media.timecode import exact_rate
from castline.result import Result

MILLISECONDS = 1000.0
# Costs, against 1 for a caption that starts a second early: of starting a second late, of going a
# second before it is read, of changing too near a cut, and of a gap that would flicker.
LATE, HASTY, NEAR_CUT, FLICKER = 1.3, 2.5, 0.9, 100.0
# A start is tried at steps of this many seconds, this far on either side of where it could be.
STEP_SECONDS, REACH_SECONDS = 0.04, 0.6
# A caption is not hurried off by another's overlapping speech while it has had less than this
# share of its own speech, or of its reading time.
LEAST_SHARE = 0.7


class Due(NamedTuple):
    """A caption to be timed: the seconds of its speech, and what it needs."""

    start: float
    end: float
    reading: float
    """Seconds that it takes to read."""
    load: int = 0
    """Frames that must pass after the previous caption appears, for this one to be sent."""


def time_base(rules: Rules, video_rate: float) -> float:
    """The frames a second that times fall on. Default captions keep their milliseconds."""
    if rules.preset or rules.gap_frames or rules.frame_rate:
        return float(exact_rate(rules.frame_rate or video_rate))
    return MILLISECONDS


def shot_starts(result: Result) -> list[float]:
    """The time of each shot's first frame. A result's cuts are rounded to ticks."""
    frames, cuts = result.frame_times, result.cuts
    if len(frames):
        rows = np.searchsorted(frames, cuts - 0.5 / TICKS_PER_SECOND)
        nearest = frames[rows.clip(max=len(frames) - 1)]
        cuts = np.where(abs(nearest - cuts) < 1 / TICKS_PER_SECOND, nearest, cuts)
    return list(map(float, cuts))


def count_words(lines: Sequence[str]) -> int:
    """In a script without spaces, the phrases that a line may be broken between."""
    parts = (line.split() if line.isascii() else phrases.pieces(line) for line in lines)
    return sum(any(map(str.isalnum, word)) for words in parts for word in words)


def reading_seconds(lines: Sequence[str], rules: Rules) -> float:
    """How long a caption must stay up to be within the rules' reading speeds."""
    count = sum(characters(line, rules.wide_character) for line in lines)
    words = count_words(lines) if rules.words_per_minute else 0
    speeds = (count, rules.characters_per_second), (60 * words, rules.words_per_minute)
    return max((amount / speed for amount, speed in speeds if speed), default=0.0)


class Timer:
    """Works in whole frames. `shots` are the seconds at which shots begin."""

    def __init__(self, rules: Rules, rate: float, shots: Sequence[float]) -> None:
        self._rate, self._sync = rate, rules.sync
        self._cuts = [round(shot * rate) for shot in shots] if rules.shot_margin else []
        # A millisecond to spare keeps the durations within the rules once times are rounded.
        self._least = ceil((rules.min_duration + 0.001) * rate - 1e-6)
        most = floor((rules.max_duration - 0.001) * rate) if rules.max_duration else 2**40
        self._most = max(most, self._least)
        self.gap = rules.gap_frames
        self.pause, self._margin = (
            ceil(seconds * rate - 0.05) for seconds in (rules.min_pause, rules.shot_margin)
        )

    def is_near_cut(self, frame: int, is_end: bool) -> bool:
        """Whether a start or an end is near a cut but not on it. An end on it leaves a gap."""
        near = self._cuts_within(frame, self._margin - 1)
        return bool(near) and frame + self.gap * is_end not in near

    def times(self, captions: Sequence[Due], duration: float) -> list[tuple[float, float]]:
        """Each caption's start and end in seconds, in a video that lasts `duration`."""
        last = floor(max(duration, *(due.end for due in captions)) * self._rate + 1e-6)
        starts = self._starts(captions, last)
        ends = map(self._end, captions, starts, [*starts[1:], None], [last] * len(starts))
        return [(a / self._rate, b / self._rate) for a, b in zip(starts, ends, strict=True)]

    def _starts(self, captions: Sequence[Due], last: int) -> list[int]:
        spoken = np.array([round(due.start * self._rate) for due in captions])
        shares = [LEAST_SHARE * min(due.end - due.start, due.reading) for due in captions]
        needs = np.ceil(np.multiply(shares, self._rate)).astype(int).clip(self._least, self._most)
        spacing = np.maximum(needs[:-1] + self.gap, [due.load for due in captions[1:]]).astype(int)
        # The starts that leave each caption its time, with the furthest from its speech as near as
        # it can be: halfway between pushing captions only later and only earlier.
        packed = np.concatenate([[0], np.cumsum(spacing)])
        slack = spoken - packed
        slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) // 2
        earliest = captions[0].load
        latest = max(last - self._least - packed[-1], earliest)
        possible = slack.clip(earliest, latest) + packed

        # Viterbi over some frames around each of those, to bring the cuts in.
        step, reach = max(round(STEP_SECONDS * self._rate), 1), round(REACH_SECONDS * self._rate)
        offsets = np.arange(-(reach // step), reach // step + 1) * step
        trail: list[tuple[np.ndarray, np.ndarray]] = []
        totals = np.zeros(1)
        for n, (centre, wanted) in enumerate(zip(possible.tolist(), spoken.tolist(), strict=True)):
            frames = np.unique([*(centre + offsets), wanted, *self._clear_frames(centre, reach)])
            frames = frames[(frames >= earliest) & (frames <= latest + packed[-1])]
            late = (frames - wanted) / self._rate
            costs = np.maximum(LATE * late, -late) + late**2 + (abs(late) > self._sync)
            if near := self._cuts_within(centre, reach + self._margin):
                # After a cut, the end of the caption before has to be clear of it too.
                after = frames[:, None] - near
                is_near = (-self._margin < after) & (after < self._margin + self.gap)
                costs += NEAR_CUT * (is_near.any(axis=1) & after.all(axis=1))
            allowed = np.ones(len(frames), int)
            if trail:
                allowed = np.searchsorted(trail[-1][0], frames - spacing[n - 1], "right")
            lowest = np.minimum.accumulate(totals)
            where = np.maximum.accumulate(np.where(totals == lowest, np.arange(len(totals)), 0))
            trail.append((frames, where[allowed - 1]))
            totals = costs + np.where(allowed > 0, lowest[allowed - 1], inf)
        starts, choice = [], int(totals.argmin())
        for frames, came_from in reversed(trail):
            starts.append(int(frames[choice]))
            choice = came_from[choice]
        return starts[::-1]

    def _end(self, due: Due, start: int, following: int | None, last: int) -> int:
        # A caption that starts late may stay as much longer.
        spoken = round(due.end * self._rate)
        lateness = max(start - round(due.start * self._rate), 0)
        read = start + ceil(due.reading * self._rate - 1e-6)
        wanted = max(spoken, min(read, spoken + lateness + round(self._sync * self._rate)))
        least = start + self._least
        limit = max(last, least) if following is None else following - self.gap
        most = min(start + self._most, limit)

        def cost(end: int) -> float:
            flickers = following is not None and self.gap < following - end < self.pause
            off = (end - wanted) / self._rate
            near_cut = self.is_near_cut(end, is_end=True)
            return max(off, -HASTY * off) + NEAR_CUT * near_cut + FLICKER * flickers

        aim = min(max(wanted, least), most)
        ends = [aim, least, most, limit + self.gap - self.pause]
        ends += [frame - self.gap for frame in self._clear_frames(aim, 2 * self._margin)]
        return min((end for end in ends if least <= end <= most), key=cost)

    def _clear_frames(self, frame: int, reach: int) -> list[int]:
        """The cuts near a frame, and the first frames on each side that are clear of them."""
        cuts = self._cuts_within(frame, reach + self._margin)
        frames = (cut + off for cut in cuts for off in (0, -self._margin, self._margin + self.gap))
        return [near for near in frames if abs(near - frame) <= reach]

    def _cuts_within(self, frame: int, reach: int) -> list[int]:
        first = bisect_left(self._cuts, frame - reach)
        return self._cuts[first : bisect_right(self._cuts, frame + reach)]
