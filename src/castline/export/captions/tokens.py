"""A result's words as tokens: the pieces of text that captions and lines are made of."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from castline.export.captions import phrases
from castline.export.captions.carrier import Carrier
from castline.export.wrap import clean_lines, flowed, rightward_share
from castline.result import Caption, Result, Word

# Two captions that share more seconds than this are spoken at once; less is loose timing.
MIN_OVERLAP_SECONDS = 0.35
# A pause makes a break cheaper by this much a second, up to the longest that counts.
PAUSE_WORTH, LONGEST_PAUSE = 5.0, 0.6

_DASH = re.compile(r"[-\u2010\u2013\u2014]")


@dataclass(slots=True)
class Token:
    """A word, or whatever else a line may not be broken inside."""

    text: str
    space: str
    """What stands before it in running text: a space, or nothing."""
    start: float
    end: float
    person: int
    """An index into the result's people; -1 for nobody."""
    source: int
    """The index of the result's caption that it comes from."""
    italic: bool = False
    right_to_left: bool = False
    opens_line: bool = False
    """Whether the source began a new line here, inside a caption."""
    cost: float = 0.0
    """Of a break before it."""
    needs_name: bool = False
    label: str = ""
    """The speaker's name, to be shown if a caption or a speaker's line starts here."""
    room: float = 1.0
    """How wide its line may be, as a fraction of the picture."""
    lines: int = 1
    """How many lines a caption that starts with it may have."""

    def parts_from(self, before: "Token") -> bool:
        """Whether it cannot share a line with the token before it."""
        is_reply = self.opens_line or self.source != before.source
        return (self.person, self.italic, self.right_to_left) != (
            before.person,
            before.italic,
            before.right_to_left,
        ) or bool(is_reply and _DASH.match(self.text))


def tokenize(
    result: Result, carrier: Carrier, language: str, fits: Callable[[str], bool]
) -> list[list[Token]]:
    """The tokens of each of the result's captions. `fits` says whether a word fits on a line."""
    index = {person: n for n, person in enumerate(result.people)}
    small = phrases.small_words(language)
    shares = [rightward_share(caption.text) for caption in result.captions]
    mostly_leftward = sum(share < 0.5 for share in shares) > len(shares) / 2
    rows = []
    for n, (caption, words) in enumerate(zip(result.captions, result.caption_words(), strict=True)):
        if not (parts := list(_split_text(caption.text, carrier.spell, fits))):
            continue
        person = index[caption.person] if caption.person else -1
        leftward = shares[n] <= 0.5 or (mostly_leftward and shares[n] < 1)
        times = _times([len(text) for text, *_ in parts], caption, words)
        row = [
            Token(text, space, start, end, person, n, caption.italic, leftward, opens_line, cost)
            for (text, space, opens_line, cost), (start, end) in zip(parts, times, strict=True)
        ]
        _price_breaks(row, small)
        rows.append(row)
    return rows


def _split_text(
    text: str, spell: Callable[[str], str], fits: Callable[[str], bool]
) -> Iterator[tuple[str, str, bool, float]]:
    """Each token's text, the space before it, whether it opens a line, and any fixed cost."""
    before = ""
    for line in clean_lines(unicodedata.normalize("NFC", text)):
        if not (line := re.sub(" +", " ", spell(line)).strip()):
            continue
        space, opens_line = _space_between(before, line), bool(before)
        for piece in phrases.pieces(line):
            word = piece.rstrip(" ")
            for n, part in enumerate([word] if fits(word) else phrases.fragments(word, fits)):
                yield (part, "", False, phrases.INSIDE_WORD) if n else (part, space, opens_line, 0)
            space, opens_line = " " * (word != piece), False
        before = line


def _price_breaks(tokens: Sequence[Token], small: phrases.SmallWords) -> None:
    """Set the cost of the break before each token but the first."""
    for n, (before, token) in enumerate(pairwise(tokens), 2):
        if token.cost != phrases.INSIDE_WORD:
            then = tokens[n].text if n < len(tokens) else ""
            cost = phrases.break_cost(before.text, token.space, token.text, then, small)
            if cost > phrases.CLAUSE and token.start > before.end:
                pause = min(token.start - before.end, LONGEST_PAUSE)
                cost = max(cost - PAUSE_WORTH * pause, phrases.CLAUSE + 0.5)
            token.cost = cost


def join_rows(rows: list[list[Token]], language: str) -> list[Token]:
    """One sequence, with a space and the cost of a break set where two rows meet."""
    small = phrases.small_words(language)
    for before, row in pairwise(rows):
        if row[0].source != before[-1].source:
            row[0].space = _space_between(before[-1].text, row[0].text)
            _price_breaks([before[-1], row[0]], small)
    return [token for row in rows for token in row]


def _space_between(before: str, after: str) -> str:
    return " " * (" " in flowed(f"{before[-1:]}\n{after[:1]}"))


def _times(lengths: list[int], caption: Caption, words: Sequence[Word]) -> list[list[float]]:
    """Each token's start and end. A caption's own times hold at its edges."""
    spans = [[word.start, word.end] for word in words] or [[caption.start, caption.end]]
    sizes = [len(word.text) for word in words] or [1]
    if sizes != lengths:
        # Tokens and words are cut differently, so times are read off by place in the text.
        edges, own = (np.array([0, *accumulate(row)]) / sum(row) for row in (sizes, lengths))
        places = np.column_stack([edges[:-1] + 1e-9, edges[1:] - 1e-9]).ravel()
        wanted = np.column_stack([own[:-1] + 1e-9, own[1:] - 1e-9])
        spans = np.interp(wanted, places, np.ravel(spans)).tolist()
    spans[0][0], spans[-1][1] = caption.start, caption.end
    return spans


def lanes(rows: list[list[Token]], overlap: bool) -> list[list[list[Token]]]:
    """Sequences of phrases in which one caption follows another.

    Speech under another's goes to a further lane. Where only one caption may be up, it is put
    in after the clause that it interrupts.
    """
    found: list[list[list[Token]]] = []
    for row in rows:
        is_free = (lane[-1][-1].end - row[0].start <= MIN_OVERLAP_SECONDS for lane in found)
        if (n := next((n for n, free in enumerate(is_free) if free), len(found))) == len(found):
            found.append([])
        found[n].append(row)
    if overlap or len(found) < 2:
        return found
    timed = []
    for lane in found:
        reached = 0.0
        for clause in (clause for row in lane for clause in _clauses(row)):
            reached = max(reached, clause[0].start)  # A lane's own words keep their order.
            timed.append((reached, clause))
    return [[clause for _, clause in sorted(timed, key=lambda pair: pair[0])]]


def _clauses(row: list[Token]) -> list[list[Token]]:
    starts = [n for n, token in enumerate(row) if not n or token.cost <= phrases.CONJUNCTION]
    return [row[first:last] for first, last in pairwise([*starts, len(row)])]
