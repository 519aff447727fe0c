"""Finding the words that a correction is about, among those before the user."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from castline.corrections.anchors import Spans
from castline.corrections.entries import Claim, Wording
from castline.errors import InputError
from castline.evidence import NOBODY
from castline.result import Caption, Result, Word, text_of
from castline.words.passages import tidy
from castline.words.tokens import bare, tokens

MAX_TEXT_LENGTH = 2000

Phrase = tuple[Word, ...]
"""Words that follow one another."""
Wordable = Caption | float | Word | Sequence[Word]
"""A caption, a second at which one is shown, a word, or words that follow one another."""


def checked_text(text: str) -> str:
    if len(text := tidy(text)) > MAX_TEXT_LENGTH:
        raise InputError(f"New words have at most {MAX_TEXT_LENGTH} characters. Shorten them.")
    return text


def phrase_at(result: Result, target: Wordable) -> Phrase:
    captions = list(zip(result.captions, result.caption_words(), strict=True))
    if isinstance(target, Caption):
        key = target.start, target.end, target.text
        if not (found := [words for c, words in captions if (c.start, c.end, c.text) == key]):
            raise InputError("That caption has changed or gone. Take it from the analysis again.")
    elif isinstance(target, Word | Sequence):
        if len(found := phrases_of(result, target)) > 1:
            raise InputError("Those words do not follow one another. Reword each run by itself.")
    elif not (found := [words for c, words in captions if c.start <= target < c.end]):
        raise InputError(f"No caption is shown at {target:g} s. Give a time inside one.")
    return found[-1]


def phrases_of(result: Result, chosen: Word | Sequence[Word]) -> list[Phrase]:
    """The chosen words, as they now are, in runs of neighbours."""
    places = {(word.start, word.end, word.text): n for n, word in enumerate(result.words)}
    try:
        rows = {
            places[w.start, w.end, w.text]
            for w in ([chosen] if isinstance(chosen, Word) else chosen)
        }
    except KeyError:
        raise InputError(
            "That word has changed or gone. Take it from the analysis again."
        ) from None
    if not rows:
        raise InputError("No word was given. Give one or more.")
    runs = groupby(enumerate(sorted(rows)), lambda pair: pair[1] - pair[0])
    return [tuple(result.words[row] for _, row in run) for _, run in runs]


def find_phrases(result: Result, text: str, match_case: bool = False) -> list[Phrase]:
    """Each place where these whole words are said, whatever punctuation is around them."""

    def key(word: str) -> str:
        return (bare(word) or word) if match_case else (bare(word) or word).casefold()

    wanted, said = [key(t.text) for t in tokens(text)], [key(word.text) for word in result.words]
    found, free = [], 0
    for first, word in enumerate(said):
        if first >= free and [word] == wanted[:1] and said[first : first + len(wanted)] == wanted:
            free = first + len(wanted)
            found.append(result.words[first:free])
    return found


def word_claims(result: Result, phrases: Sequence[Phrase], name: str) -> Iterator[Claim]:
    """A claim for each caption's share of the phrases. It teaches nothing, so no more moves."""
    spans = Spans(result.turns)
    middles = sorted(word.middle for word in result.words if word.spoken)
    for _, run in (group for one in phrases for group in groupby(one, lambda word: word.caption)):
        words = list(run)
        start, end = words[0].start, words[-1].end
        was = Counter(word.person.name if word.person else NOBODY for word in words).most_common(1)[
            0
        ][0]
        turns = [turn for turn, _ in spans.during(start, end)]
        if own := [turn for turn in turns if turn.person.name == was]:
            # The ends of a turn go with its first and last words.
            if bisect_left(middles, own[0].start) == bisect_left(middles, start):
                start = min(start, own[0].start)
            if bisect_right(middles, own[-1].end) == bisect_right(middles, end):
                end = max(end, own[-1].end)
        # A word from an overlap leaves the other speaker's turn whole.
        if name != was and any(turn.person.name == name for turn in turns):
            was = NOBODY if all(word.overlapped for word in words) else was
        others = [turn for turn in turns if turn.person.name not in (was, name)]
        shared = tuple((max(t.start, start), min(t.end, end), t.person.name) for t in others)
        yield Claim(start, end, name, was, shared, False, text_of(words))


def wording(phrase: Phrase, text: str) -> Wording:
    start, end = min(word.start for word in phrase), max(word.end for word in phrase)
    return Wording(start, end, text, text_of(phrase, lines=True))


def replacements(found: Sequence[Phrase], old: str, new: str) -> Iterator[Wording]:
    """Each phrase as `new`, inside the punctuation that it had and that `old` did not name."""
    named_before, named_after = _punctuation(old.strip())
    for phrase in found:
        before, after = _punctuation(text_of(phrase))
        before, after = before.removesuffix(named_before), after.removeprefix(named_after)
        yield wording(phrase, new and before + new + after)


def _punctuation(text: str) -> tuple[str, str]:
    """What stands before the first letter and after the last."""
    if not (letters := bare(text)):
        return "", ""
    before, _, after = text.replace("\u2019", "'").partition(letters)
    return text[: len(before)], text[len(text) - len(after) :]
