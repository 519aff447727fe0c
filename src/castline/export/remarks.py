"""What each person says without a break, in paragraphs rather than captions."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate

from castline.export.wrap import flowed
from castline.result import Caption, Person, Result, Word
from castline.words.tokens import ends_sentence

# A longer silence than this starts a new paragraph.
MAX_PAUSE_SECONDS = 3.0


@dataclass(frozen=True)
class Remark(Caption):
    """Captions joined on one line."""

    words: tuple[Word, ...] = ()


def remarks(result: Result, enough_seconds: float, most_seconds: float) -> list[Remark]:
    """One person's captions, joined until a sentence ends after `enough_seconds`."""
    groups: list[list[tuple[Caption, tuple[Word, ...]]]] = []
    start = end = 0.0
    for caption, words in zip(result.captions, result.caption_words(), strict=True):
        last = groups[-1][-1][0] if groups else None
        if not (
            last
            and last.person == caption.person
            and caption.start - end <= MAX_PAUSE_SECONDS
            and caption.end - start <= most_seconds
            and not (end - start >= enough_seconds and _is_finished(last.text))
        ):
            groups.append([])
            start = end = caption.start
        groups[-1].append((caption, words))
        end = max(end, caption.end)
    return [_joined(group) for group in groups]


def _is_finished(text: str) -> bool:
    return ends_sentence(text) or text.endswith("\u266a")


def _joined(group: list[tuple[Caption, tuple[Word, ...]]]) -> Remark:
    first, end = group[0][0], max(caption.end for caption, _ in group)
    # Thai is cut into captions where it has no space, and gets none back.
    text = "".join(
        ("\n" if not row or row[0].space else "") + caption.text for caption, row in group
    )
    words = tuple(word for _, row in group for word in row)
    return Remark(first.start, end, flowed(text.lstrip("\n")), first.person, words=words)


def wordless_turns(result: Result) -> list[Remark]:
    """The turns that none of their speaker's captions meets, as remarks with no text."""
    own: dict[Person | None, list[Caption]] = defaultdict(list)
    for caption in result.captions:
        own[caption.person].append(caption)
    starts = {person: [c.start for c in row] for person, row in own.items()}
    reached = {person: list(accumulate((c.end for c in row), max)) for person, row in own.items()}
    return [
        Remark(turn.start, turn.end, "", turn.person)
        for turn in result.turns
        if not (begun := bisect_left(starts.get(turn.person, []), turn.end))
        or reached[turn.person][begun - 1] <= turn.start
    ]
