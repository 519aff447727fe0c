"""Setting a run of tokens in lines that fit, are even, and break at phrases."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import inf
from typing import NamedTuple

from castline.export.captions import phrases
from castline.export.captions.rules import Rules
from castline.export.captions.tokens import Token
from castline.export.wrap import characters

# Costs, in the units of `phrases`: of each line after the first, of lines that differ by a whole
# line's length, and of a name above the words where the rules would have it in front of them.
EXTRA_LINE, UNEVEN, LABEL_ABOVE = 0.4, 5.0, 3.0
# A line break disturbs less than a change of caption; less still where the source has one, or
# between two sentences.
BREAK_SHARE, SENTENCE_WORTH = 0.7, 1.2
OWN_BREAK_WORTH, OWN_BREAK_WORTH_RECUT = 2.0, 0.5
TOLERANCE = 1e-9


class Line(NamedTuple):
    """A prefix, such as a name or a dash, and the tokens from `first` to before `last`."""

    prefix: str
    first: int
    last: int


class Setting(NamedTuple):
    cost: float
    lines: tuple[Line, ...]


class Typesetter:
    """Measures and sets any run of one sequence of tokens.

    `width` measures a text in the units of the tokens' `room`.
    """

    def __init__(
        self, tokens: Sequence[Token], rules: Rules, width: Callable[[str], float]
    ) -> None:
        self.tokens, self._rules, self._width = tokens, rules, width
        self._own_break = OWN_BREAK_WORTH_RECUT if rules.recut else OWN_BREAK_WORTH
        wide, gap = rules.wide_character, width(" ")
        # Where each token would end and start if all were on one line.
        counts = [characters(token.text, wide) for token in tokens]
        widths = [width(token.text) for token in tokens]
        spaces = [len(token.space) for token in tokens]
        self._end = [0.0, *accumulate(n + s for n, s in zip(counts, spaces, strict=True))]
        self._start = [end + s for end, s in zip(self._end, spaces, strict=False)]
        self._right = [0.0, *accumulate(w + gap * s for w, s in zip(widths, spaces, strict=True))]
        self._left = [right + gap * s for right, s in zip(self._right, spaces, strict=False)]
        self._partings = [n for n, (a, b) in enumerate(pairwise(tokens), 1) if b.parts_from(a)]

    def length(self, first: int, last: int) -> float:
        """The characters that a run of tokens counts as."""
        return self._end[last] - self._start[first]

    def text(self, line: Line) -> str:
        run = self.tokens[line.first : line.last]
        words = "".join(token.space * bool(n) + token.text for n, token in enumerate(run))
        return (line.prefix + words).rstrip(" ")

    def set(self, first: int, last: int, label: str, room: float) -> Setting | None:
        """The best lines for a run of tokens, or None if it cannot be one caption."""
        rules = self._rules
        inside = self._partings[
            bisect_right(self._partings, first) : bisect_right(self._partings, last - 1)
        ]
        if inside:
            return self._set_dialogue(first, inside[0], last, room) if len(inside) == 1 else None
        is_name, most = bool(label) and label != rules.dash, self.tokens[first].lines
        beside = above = None
        if not (is_name and rules.label_line and most > 1):
            beside = self._fill(label + " " * is_name, first, last, most, room)
        may_be_above = is_name and (beside is None or beside.cost > LABEL_ABOVE)
        if may_be_above and (words := self._fill("", first, last, most - 1, room)):
            cost = words.cost + LABEL_ABOVE * (not rules.label_line)
            above = Setting(cost, (Line(label, first, first), *words.lines))
        best = min(filter(None, (beside, above)), default=None)
        if best is None and last - first == 1:  # If a name leaves a word no room, the name goes.
            return Setting(2 * phrases.INSIDE_WORD, (Line("", first, last),))
        return best

    def _fill(self, prefix: str, first: int, last: int, most: int, room: float) -> Setting | None:
        """The fewest lines that hold a run of tokens, or two where the source had two."""
        best = None
        for count in range(1, most + 1):
            if found := self._split(prefix, first, last, count, room):
                cost, lines = found
                # The sum of the lines' squared lengths is least when they are equal.
                mean = sum(self._share(line, room) for line in lines) / count
                cost += EXTRA_LINE * (count - 1) - 2 * UNEVEN * count * mean**2
                best = min(best or Setting(inf, ()), Setting(cost, lines))
                keeps = not self._rules.recut and count == 1
                if not (keeps and any(t.opens_line for t in self.tokens[first + 1 : last])):
                    break
        return best

    def _split(self, prefix: str, first: int, last: int, count: int, room: float) -> Setting | None:
        if count == 1:
            share = self._share(line := Line(prefix, first, last), room)
            return Setting(2 * UNEVEN * share**2, (line,)) if share <= 1 + TOLERANCE else None
        best = None
        # Breaks before this one would leave more than the other lines hold.
        spare = self._end[last] - (count - 1) * self._rules.line_length - 1 - TOLERANCE
        for middle in range(max(bisect_right(self._end, spare), first + 1), last):
            if (share := self._share(line := Line(prefix, first, middle), room)) > 1 + TOLERANCE:
                break
            token = self.tokens[middle]
            cost = BREAK_SHARE * token.cost - self._own_break * token.opens_line
            cost += 2 * UNEVEN * share**2 - SENTENCE_WORTH * (token.cost == phrases.SENTENCE)
            rest = self._split("", middle, last, count - 1, room)
            if rest and (best is None or cost + rest.cost < best.cost):
                best = Setting(cost + rest.cost, (line, *rest.lines))
        return best

    def _set_dialogue(self, first: int, middle: int, last: int, room: float) -> Setting | None:
        """A line for each of two speakers."""
        rules, one, other = self._rules, self.tokens[first], self.tokens[middle]
        if rules.lines < 2 or (one.italic, one.right_to_left) != (
            other.italic,
            other.right_to_left,
        ):
            return None
        is_given = one.source == other.source  # The source has its own dashes.
        if not is_given and (not rules.dialogue or one.person == other.person):
            return None
        names = ["" if token.label == rules.dash else token.label for token in (one, other)]
        if rules.label_line and any(names):
            return None
        dash = "" if is_given else rules.dash
        prefixes = [
            dash + name + " " * bool(name) for name in (names[0], names[1] * (not is_given))
        ]
        lines = Line(prefixes[0], first, middle), Line(prefixes[1], middle, last)
        fits = all(self._share(line, room) <= 1 + TOLERANCE for line in lines)
        return Setting(EXTRA_LINE, lines) if fits else None

    def _share(self, line: Line, room: float) -> float:
        """How much of the allowed length or width a line takes, whichever is more."""
        prefix, first, last = line
        count, width = self._end[last] - self._start[first], self._right[last] - self._left[first]
        if prefix:
            count += characters(prefix, self._rules.wide_character)
            width += self._width(prefix)
        return max(count / self._rules.line_length, width / room)
