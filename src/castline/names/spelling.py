"""When two spellings can be one person's name."""

import re
import unicodedata
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import cache, lru_cache

from nicknames import NickNamer

# Brian and Bryan are one name to a transcriber; Mark and Mary are not.
MIN_LIKENESS = 0.8
CJK = re.compile(r"[\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")

_ACCENTS = re.compile(r"[\u0300-\u036f]")
# Unicode does not take the stroke off these letters as it does an accent.
_PLAIN = str.maketrans("\u0142\u00f8\u0111\u0131", "lodi", " ")


@lru_cache(1 << 16)
def folded(text: str) -> str:
    """The text in lower case, without accents or punctuation."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    letters = re.sub(r"['\u2019]", "", unicodedata.normalize("NFC", bare))
    return " ".join(re.findall(r"[^\W_]+", letters))


@lru_cache(1 << 16)
def can_be_same(name: str, other: str) -> bool:
    """Whether each word of the shorter name is in the longer, as "Steve" in "Stephen Hawking"."""
    if CJK.search(name) or CJK.search(other):
        a, b = sorted((folded(name).replace(" ", ""), folded(other).replace(" ", "")), key=len)
        return bool(a) and b.startswith(a)
    shorter, longer = sorted((folded(name).split(), folded(other).split()), key=len)
    whole = [word for word in shorter if len(word) > 1]
    return (
        bool(whole)
        and all(any(same_word(word, part) for part in longer) for word in whole)
        and all(any(part[0] == word for part in longer) for word in shorter if len(word) == 1)
    )


@lru_cache(1 << 16)
def same_word(word: str, other: str) -> bool:
    """Whether two folded words are one name, by spelling or as a nickname."""
    if word == other or other in _full_forms(word) or word in _full_forms(other):
        return True
    return (
        word[0] == other[0]
        and min(len(word), len(other)) > 2
        and abs(len(word) - len(other)) < 3
        and SequenceMatcher(None, word, other).ratio() >= MIN_LIKENESS
    )


def is_same(name: str, other: str) -> bool:
    """Whether two names differ only in case, accents, punctuation and spaces."""
    return folded(name).translate(_PLAIN) == folded(other).translate(_PLAIN)


def spelt_as_in(name: str, known: Collection[str]) -> str:
    """The name as a list spells it, if the list has it whole."""
    return next((other for other in sorted(known) if is_same(name, other)), name)


@lru_cache(1 << 14)
def _full_forms(nickname: str) -> set[str]:
    return _nicknames().canonicals_of(nickname)


@cache
def _nicknames() -> NickNamer:
    return NickNamer()
