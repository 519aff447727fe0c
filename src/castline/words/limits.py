"""How much a file of words may hold."""

from pathlib import Path

import numpy as np

from castline.errors import InputError
from castline.result import Words
from castline.tables.limits import MAX_AT_ONCE, MAX_SECONDS, MAX_SPEAKERS, first_crowd
from castline.words.tags import find_parts

# About twenty minutes of speech. Cutting a passage into captions costs more than its length.
MAX_PASSAGE_CHARACTERS = 20_000


def check_passage(where: str, start: float, end: float, text: str) -> None:
    for time in (start, end):
        if not abs(time) <= MAX_SECONDS:
            raise InputError(
                f"{where}: {time:g} s is not a time from 0 to {MAX_SECONDS:,.0f} s. Correct it."
            )
    if len(text) > MAX_PASSAGE_CHARACTERS:
        raise InputError(
            f"{where} has {len(text):,} characters under one time, over the limit of "
            f"{MAX_PASSAGE_CHARACTERS:,}. Give the words with more times."
        )


def check_words(path: str | Path, words: Words) -> None:
    starts, ends = np.reshape([(p.start, p.end) for p in words.passages], (-1, 2)).T
    if (time := first_crowd(starts, ends)) is not None:
        raise InputError(
            f"{path} has over {MAX_AT_ONCE} captions at once at {time:g} s. "
            "Check their end times, or remove the effects."
        )
    names = {part.name for parts in find_parts(words, ()) for part in parts} - {""}
    if len(names) > MAX_SPEAKERS:
        raise InputError(
            f"{path} names {len(names):,} speakers, over the limit of {MAX_SPEAKERS:,}. "
            "Give each person one name throughout."
        )
