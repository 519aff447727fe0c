"""Choosing where one caption ends and the next begins.

Every way to divide a stretch of speech has a cost, and dynamic programming finds the cheapest.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import inf

from castline.export.captions import phrases
from castline.export.captions.lines import Line, Typesetter
from castline.export.captions.rules import Rules

# Costs, in the units of `phrases`: of any caption, and of one that holds two speakers.
CAPTION, DIALOGUE = 2.0, 2.5
# Of a sentence that ends inside a caption, and more if the caption stops short of another's end.
INNER_SENTENCE, STRADDLED_SENTENCE = 0.8, 2.5
# Of staying up over a cut: more beside a speaker, whose face is somewhere else after it.
CROSSED_CUT = {"bottom": 2.5, "speaker": 3.5}
# Of joining two of the source's captions, where the rules keep those and where they do not.
JOINED_KEPT, JOINED_RECUT = 5.0, 0.5
# Of each second that a caption lacks of the least duration, and each silent second inside it.
SHORT_A_SECOND, PAUSE_A_SECOND = 12.0, 4.0
# Words after a longer pause would be shown well before they are said; a shorter one is free.
MAX_PAUSE_SECONDS, FREE_PAUSE_SECONDS = 1.5, 0.4


@dataclass(frozen=True)
class Cut:
    """One caption's tokens, from `first` to before `last`, and their lines."""

    first: int
    last: int
    lines: tuple[Line, ...]


class Cutter:
    """`shots` are the seconds at which shots begin."""

    def __init__(self, setter: Typesetter, rules: Rules, shots: list[float]) -> None:
        self._setter, self._rules, self._shots = setter, rules, shots
        self._tokens = tokens = setter.tokens
        joined = JOINED_RECUT if rules.recut else JOINED_KEPT
        # For the place before each token: the cost of ending a caption there, and of not doing so.
        self._ending, inner, self._pauses = [0.0], [0.0], [inf]
        for before, token in pairwise(tokens):
            is_new, is_other = token.source != before.source, token.person != before.person
            pause = token.start - before.end if is_new or rules.recut else 0.0
            is_free = is_other or (is_new and not rules.recut)
            self._pauses.append(pause)
            self._ending.append(0.0 if is_free else token.cost)
            inner.append(
                (DIALOGUE if is_other else joined * is_new)
                + INNER_SENTENCE * (token.cost == phrases.SENTENCE and rules.recut)
                + PAUSE_A_SECOND * max(pause - FREE_PAUSE_SECONDS, 0)
            )
        self._ending.append(0.0)
        self._inner = list(accumulate(inner))
        self._sentences = list(accumulate(token.cost == phrases.SENTENCE for token in tokens))

    def cut(self) -> list[Cut]:
        return [cut for first, last in self._stretches() for cut in self._cheapest(first, last)]

    def _stretches(self) -> Iterator[tuple[int, int]]:
        """Runs of tokens that no caption need reach out of, which keeps the search short."""
        tokens, ample = self._tokens, self._rules.min_duration + 0.5
        edges = [n for n in range(len(tokens)) if self._ending[n] == 0 or self._is_apart(n)]
        edges.append(len(tokens))
        first = 0
        for before, n, after in zip(edges, edges[1:], edges[2:], strict=False):
            has_time = min(self._seconds(before, n), self._seconds(n, after)) >= ample
            is_own = self._rules.recut or tokens[n].source != tokens[n - 1].source
            if self._is_apart(n) or (has_time and is_own):
                yield first, n
                first = n
        yield first, len(tokens)

    def _is_apart(self, n: int) -> bool:
        before, token = self._tokens[n - 1], self._tokens[n]
        is_repeat = token.source != before.source and not any(map(str.isalnum, token.text))
        return self._pauses[n] > MAX_PAUSE_SECONDS or (is_repeat and token.text == before.text)

    def _cheapest(self, first: int, last: int) -> list[Cut]:
        whole = self._set(first, last)
        if whole and self._cost(first, last) + whole[0] <= 2 * CAPTION:
            return [whole[1]]
        longest = self._rules.lines * (self._rules.line_length + 1)
        totals, chosen = {first: 0.0}, {}
        for end in range(first + 1, last + 1):
            ways = []
            for start in range(end - 1, first - 1, -1):
                if start < end - 1 and self._setter.length(start, end) > longest:
                    break
                ways.append((totals[start] + self._cost(start, end), start))
            totals[end] = inf
            # Setting lines is the dear part, so it is tried only while it could still win.
            for cost, start in sorted(ways):
                if cost >= totals[end]:
                    break
                if (found := self._set(start, end)) and cost + found[0] < totals[end]:
                    totals[end], chosen[end] = cost + found[0], found[1]
        cuts = [chosen[last]]
        while cuts[-1].first > first:
            cuts.append(chosen[cuts[-1].first])
        return cuts[::-1]

    def _set(self, first: int, last: int) -> tuple[float, Cut] | None:
        token = self._tokens[first]
        room = min(token.room, self._tokens[last - 1].room)
        setting = self._setter.set(first, last, token.label, room)
        return (max(setting.cost, 0), Cut(first, last, setting.lines)) if setting else None

    def _cost(self, first: int, last: int) -> float:
        """Of one caption, apart from how its lines fall."""
        rules, start, end = self._rules, self._tokens[first].start, self._tokens[last - 1].end
        if 0 < rules.max_duration < end - start and last - first > 1:
            return inf
        cost = CAPTION + self._ending[last] + self._inner[last - 1] - self._inner[first]
        if self._sentences[last - 1] > self._sentences[first]:
            cost += STRADDLED_SENTENCE * (self._ending[last] > 0) + (self._ending[first] > 0)
        if (lacking := rules.min_duration + 0.1 - self._seconds(first, last)) > 0:
            cost += SHORT_A_SECOND * lacking * (1 + 2 * lacking)
        if rules.shot_margin:
            margin = rules.shot_margin
            crossed = bisect_left(self._shots, end - margin)
            crossed -= bisect_right(self._shots, start + margin)
            cost += CROSSED_CUT[rules.placement] * max(crossed, 0)
        return cost

    def _seconds(self, first: int, last: int) -> float:
        """How long a caption could stay up before the next one is due."""
        end = self._tokens[last - 1].end
        due = self._tokens[last].start if last < len(self._tokens) else inf
        return max(due, end) - self._tokens[first].start
