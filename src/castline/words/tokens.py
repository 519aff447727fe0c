"""Splitting text into words and sentences."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from castline.result import WIDE, Result, Word

LETTERS_A_SECOND = 17.0
"""The usual pace of speech, in the units of `spoken_length`."""

_STOP = r"(?<!\b[A-HJ-Z])(?<!\b[DM]r)(?<!\bM[rs]s)(?<!\b(?:Ms|St|vs))(?<!\bProf)(?<!\.[a-zA-Z])\."
_OTHER_STOPS = r"[!?\u2026\u061f\u0964\u3002\uff01\uff1f]"
_CLOSERS = r"[\"'\u2019\u201d\u00bb)\]\u300d \xa0\u202f]*"
_SENTENCE_END = re.compile(rf"(?:{_STOP}|{_OTHER_STOPS}){_CLOSERS}$")
_CLAUSE_ENDS = tuple(",;:-\u2013\u2014\u3001\uff0c\uff1b\u060c")

_KATAKANA, _THAI = "\u30a1-\u30fa\u30fc", "\u0e01-\u0e30\u0e40-\u0e44\u0e81-\u0eb0\u0ec0-\u0ec4"
_IDEOGRAPH = "\u3041-\u3096\u3400-\u9fff\uf900-\ufaff"
_OPENERS = '(\\["\u201c\u300c\u300e\u300a\u3010\uff08'
# Scripts without spaces break before each character, but not inside a katakana word, after an
# opening bracket, or between a Thai or Lao consonant and its vowels.
_UNSPACED = re.compile(
    rf"(?<=[^{_OPENERS}])(?=[{_IDEOGRAPH}])|(?<=[^{_OPENERS}{_KATAKANA}])(?=[{_KATAKANA}])"
    rf"|(?<=[{WIDE}])(?<![{_OPENERS}])(?=[A-Za-z0-9{_OPENERS}])"
    rf"|(?<=[\u0e01-\u0e3f\u0e45-\u0ebf\u0ec6-\u0eff])(?![\u0e30\u0eb0])(?=[{_THAI}])"
)
# French sets a space before some marks, which still belong to the word.
_RUN = re.compile(r"(\s*+)((?:\u00ab[^\S\n])?\S++(?:[^\S\n][!?:;\u00bb]++(?!\S))*+)")
_SOUND = re.compile(r"\[[^\[\]]*+\]|\([^()]*+\)")
# Signs that are read out count as letters, as do the blots over a forgotten name.
_ALPHANUMERIC = re.compile(r"[^\W_]|[%&+=$\u20ac\u00a3\u2588]")
_AROUND = re.compile(r"^[\W_]++|(?<![\W_])[\W_]++$")
_LONG = re.compile(rf"[\d{WIDE}\uac00-\ud7af]")


class Token(NamedTuple):
    """A word of a text, with the index of its first character."""

    first: int
    text: str
    space: str
    spoken: bool


def tokens(text: str) -> Iterator[Token]:
    """The words of a text. Those in brackets, and marks such as a musical note, are not spoken."""
    outside = _SOUND.sub(lambda sound: " " * len(sound[0]), text)
    for run in _RUN.finditer(text):
        first = run.start(2)
        # A text starts on a new line, which flows into the one before as its script wants.
        space = "\n" if "\n" in run[1] or not run.start() else run[1][0].replace("\t", " ")
        for piece in [run[2]] if run[2].isascii() else filter(None, _UNSPACED.split(run[2])):
            spoken = bool(_ALPHANUMERIC.search(outside, first, first + len(piece)))
            yield Token(first, piece, space, spoken)
            space, first = "", first + len(piece)


def ends_sentence(text: str) -> bool:
    """A sound's description, in brackets, counts as a sentence."""
    return text.endswith((")", "]")) or bool(_SENTENCE_END.search(text, max(len(text) - 4, 0)))


def ends_clause(text: str) -> bool:
    return text.endswith(_CLAUSE_ENDS)


def bare(text: str) -> str:
    """A word without the punctuation around it, with a plain apostrophe."""
    return _AROUND.sub("", unicodedata.normalize("NFC", text)).replace("\u2019", "'")


def spoken_length(text: str) -> float:
    """How long a word takes to say, in letters. A digit or an ideograph is a syllable."""
    return 1.5 + len(text.rstrip(".,!?")) + 2 * len(_LONG.findall(text))


def spread_words(text: str, start: float, end: float) -> list[Word]:
    """The words of a text, said at an even pace between two times."""
    found = list(tokens(text))
    edges = even_edges([spoken_length(token.text) for token in found], start, end)
    return [
        Word(
            a, b, token.text, None, 1.0, token.space, ends_sentence(token.text), spoken=token.spoken
        )
        for token, (a, b) in zip(found, pairwise(edges), strict=True)
    ]


def even_edges(lengths: Sequence[float], start: float, end: float) -> list[float]:
    """The times that share a span out by length. Each share is a millisecond at least."""
    pace = max(end - start - len(lengths) / 1000, 0) / (sum(lengths) or 1)
    done = accumulate(lengths, initial=0.0)
    return [round(round(start + pace * length, 3) + n / 1000, 3) for n, length in enumerate(done)]


def with_even_words(result: Result) -> Result:
    """The result with words that are spread evenly over its captions."""
    words = tuple(
        replace(word, person=caption.person, caption=index)
        for index, caption in enumerate(result.captions)
        for word in spread_words(caption.text, caption.start, caption.end)
    )
    return replace(result, words=words)
