"""Cutting a transcript's words into captions that can be read."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from castline.result import WIDE, Word
from castline.words.tokens import ends_clause

# Netflix's limits: two lines of 42 characters, less room for a name, for 5/6 s to 7 s.
MAX_CHARACTERS, MIN_SECONDS, MAX_SECONDS = 74, 5 / 6, 7.0
# Words on either side of a longer pause would be shown well before they are said.
MAX_PAUSE_SECONDS = 1.5
# What a place is worth as a cut, against being a whole caption's length from the middle.
SENTENCE_WORTH, CLAUSE_WORTH, PAUSE_WORTH_A_SECOND = 0.6, 0.25, 0.5

_WIDE = re.compile(f"[{WIDE}]")


def readable(words: Sequence[Word]) -> list[Sequence[Word]]:
    """One speaker's words, in runs that each fit a caption."""
    widths = (len(w.space + w.text) + len(_WIDE.findall(w.text)) for w in words)
    before = list(accumulate(widths, initial=0))
    pauses = [0.0, *(word.start - last.end for last, word in pairwise(words))]
    worth = [0.0, *map(_worth, words, pauses[1:])]
    runs, waiting = [], [(0, len(words))]
    while waiting:
        first, last = waiting.pop()
        length = before[last] - before[first]
        if last - first > 1 and (
            length - 1 > MAX_CHARACTERS
            or words[last - 1].end - words[first].start > MAX_SECONDS
            or max(pauses[first + 1 : last]) > MAX_PAUSE_SECONDS
        ):
            middle = before[first] + length / 2
            _, cut = max(
                (worth[n] - abs(before[n] - middle) / length * 1.5, n)
                for n in range(first + 1, last)
            )
            waiting += [(cut, last), (first, cut)]
        else:
            runs.append(words[first:last])
    return runs


def _worth(word: Word, pause: float) -> float:
    punctuation = SENTENCE_WORTH if word.ends_sentence else CLAUSE_WORTH * ends_clause(word.text)
    # Long pauses are all cut in the end: taking the middle one first keeps this quick.
    return punctuation + PAUSE_WORTH_A_SECOND * min(pause, 2 * MAX_PAUSE_SECONDS)
