"""What kind of word a word is: a name, an ordinary word or a place.

A logistic regression on hashed character n-grams judges names, also those that it has never seen.
Ordinary words and places are known by heart, in Bloom filters: a guess there would turn a rare
family name away. `recipes/name_lexicon.py` makes both.
"""

from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.special import expit

from castline.columns import Array
from castline.names.spelling import folded

WEIGHTS = Path(__file__).with_name("weights") / "lexicon.npz"
BUCKETS, FILTER_BITS = 1 << 19, 1 << 21
STEP = 1 / 16
"""The value of one unit of the stored 8-bit weights."""


class WordKind(NamedTuple):
    """Four separate answers: "Grace" is both a given name and an ordinary word."""

    given: float
    """The chance that it is a given name; the commoner the name, the higher."""
    family: float
    ordinary: bool
    place: bool

    @property
    def name(self) -> float:
        return max(self.given, self.family)


@lru_cache(1 << 16)
def kind_of(text: str) -> WordKind:
    """The kind of one word. For several words, only `place` means anything."""
    word, (weights, filters) = folded(text), _model()
    given, family = expit(STEP * weights[buckets(word)].sum(axis=0)).tolist()
    ordinary, place = (bool(bits.all()) for bits in filters[:, hashes(word) % FILTER_BITS])
    return WordKind(given, family, ordinary, place)


def hashes(word: str) -> Array:
    """Twelve independent hashes of a folded word."""
    return np.frombuffer(blake2b(word.encode(), digest_size=48).digest(), "<u4")


def buckets(word: str) -> list[int]:
    """The rows of the weights that a folded word sums: four for the whole, and one an n-gram."""
    marked = f"<{word}>"
    sizes = (3, 4) if word.isascii() else (2, 3)
    grams = [marked[at : at + n] for n in sizes for at in range(len(marked) - n + 1)]
    grams.append(f"{min(len(word), 12)} letters, {word.isascii()}")
    values = (*hashes(word)[:4].tolist(), *(crc32(gram.encode()) for gram in grams))
    return [value % BUCKETS for value in values]


@cache
def _model() -> tuple[Array, Array]:
    with np.load(WEIGHTS) as file:
        return file["weights"], np.unpackbits(file["filters"], axis=1).view(bool)
