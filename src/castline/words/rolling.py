"""Captions that roll up, as YouTube's and live television's do, reduced to each word once."""

from collections.abc import Sequence
from itertools import pairwise

from castline.words.markup import plain_text

# A file rolls if this share of its cues, and at least this many, repeat or overlap the one before.
MIN_SHARE, MIN_CUES = 0.4, 2
# After a blank screen this long, the same words are said again, not shown again.
MAX_GAP_SECONDS = 0.5
# Roll-up captions have four rows at most.
MAX_ROWS = 4

Cue = tuple[float, float, str]
"""A start, an end, and text with its markup."""


def unrolled(cues: Sequence[Cue], webvtt: bool) -> list[Cue] | None:
    """The new text of each cue; None if the captions do not roll."""
    fresh: list[Cue] = []
    shown: list[str] = []
    rolled, reached = 0, 0.0
    for start, end, marked in cues:
        rows = [
            (row, text) for row in marked.split("\n") if (text := plain_text(row, webvtt=webvtt))
        ]
        texts = [" ".join(text.split()) for _, text in rows]
        count, grown = _repeated(shown[-MAX_ROWS:], texts)
        if count == len(rows) and not grown and start - reached > MAX_GAP_SECONDS:
            count = 0
        if new := "\n".join(filter(None, [grown, *(row for row, _ in rows[count:])])):
            fresh.append((start, end, new))
        rolled += count > 0 and texts != shown
        shown, reached = texts, end
    enough = max(MIN_SHARE * len(cues), MIN_CUES)
    if rolled < enough:
        # YouTube's other form has each line once, and keeps it up beside the next.
        staggered = sum(a[0] < b[0] < a[1] - 0.3 < b[1] for a, b in pairwise(cues))
        if staggered < max(2 * MIN_SHARE * (len(cues) - 1), 2 * MIN_CUES):
            return None
        fresh = list(cues)
    limits = [start for start, _, _ in fresh[1:]] + [fresh[-1][1]]
    return [
        (start, min(end, limit) if limit > start else end, text)
        for (start, end, text), limit in zip(fresh, limits, strict=True)
    ]


def _repeated(shown: list[str], rows: list[str]) -> tuple[int, str]:
    """How many of the rows were already shown, and the words that the last of them has gained."""
    for count in range(min(len(shown), len(rows)), 0, -1):
        last = rows[count - 1]
        if shown[-count:-1] == rows[: count - 1] and f"{last} ".startswith(f"{shown[-1]} "):
            return count, last[len(shown[-1]) :].strip()
    return 0, ""
