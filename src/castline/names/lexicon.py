"""What kind of word a word is, from its letters alone: a name, an ordinary word or a place.

The model is a logistic regression on hashed character n-grams, so it also judges words that it has
never seen. `recipes/name_lexicon.py` fits it.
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
BUCKETS = 1 << 19
STEP = 1 / 16
"""The value of one unit of the stored 8-bit weights."""


class WordKind(NamedTuple):
    """Four separate chances: "Grace" is both a given name and an ordinary word."""

    given: float
    family: float
    ordinary: float
    place: float

    @property
    def name(self) -> float:
        return max(self.given, self.family)


@lru_cache(1 << 16)
def kind_of(text: str) -> WordKind:
    """The kind of one word. For several words, only `place` means anything."""
    return WordKind(*expit(STEP * _weights()[buckets(folded(text))].sum(axis=0)).tolist())


def buckets(word: str) -> list[int]:
    """The rows of the weights that a folded word sums.

    The whole word has four rows, so that two words almost never share all of theirs. A phrase
    is only known by heart.
    """
    whole = np.frombuffer(blake2b(word.encode(), digest_size=16).digest(), "<u4").tolist()
    marked = f"<{word}>"
    sizes = () if " " in word else (3, 4) if word.isascii() else (2, 3)
    grams = [marked[at : at + n] for n in sizes for at in range(len(marked) - n + 1)]
    grams.append(f"{min(len(word), 12)} letters, {word.count(' ')} spaces, {word.isascii()}")
    return [value % BUCKETS for value in (*whole, *(crc32(gram.encode()) for gram in grams))]


@cache
def _weights() -> Array:
    with np.load(WEIGHTS) as file:
        return np.asarray(file["weights"])
