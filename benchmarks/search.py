"""Time queries over many generated analyses.

    python benchmarks/search.py FOLDER [--hours 100]

FOLDER is filled with one-hour analyses unless it exists. Each has about 1,000 turns and
10,000 words, drawn by Zipf's law from 30,000, and six of 200 people.
Every query goes through `find`, which looks for changed analyses first; the median of 7 is given.
"""

import argparse
import logging
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from castline.evidence import TICKS_PER_SECOND, Source
from castline.result import Caption, Faces, Person, Result, Turn
from castline.search.catalog.write import write_catalog
from castline.search.query import find
from castline.settings import Settings
from castline.store.folder import Folder, Inputs
from castline.store.layout import INDEX, MANIFEST
from castline.words.tokens import with_even_words

TURNS, TURN_SECONDS, WORDS_A_TURN, VOCABULARY, PEOPLE, CAST = 1000, 3.6, 10, 30_000, 200, 6
QUERIES = {
    "a rare word": {"words": "w20000"},
    "the commonest word": {"words": "w1"},
    "a common phrase": {"words": '"w1 w2"'},
    "a phrase of common words, seldom said": {"words": '"w9 w3 w7 w5"'},
    "a prefix": {"words": "w123*"},
    "a word never said": {"words": "absent"},
    "a speaker": {"speaker": "Person 7"},
    "a speaker's word": {"words": "w500", "speaker": "Person 7"},
    "two on screen": {"on_screen": ["Person 0", "Person 7"]},
    "who talks with whom": {"speaker": "Person 7", "talking_with": "Person 0"},
    "all at once": {
        "words": "w1",
        "speaker": "Person 0",
        "on_screen": "Person 7",
        "talking_with": "Person 9",
    },
}


def template() -> Result:
    """An hour in scenes of twenty turns, each turn a shot of its speaker and the one before."""
    rng, people = np.random.default_rng(0), tuple(Person(str(n)) for n in range(CAST))
    scenes = [rng.choice(CAST, 3, replace=False) for _ in range(TURNS // 20)]
    speakers = np.concatenate([scene[rng.integers(1, 3, 20).cumsum() % 3] for scene in scenes])
    starts = (np.arange(TURNS) * TURN_SECONDS).round(2).tolist()
    turns = tuple(Turn(s, s + 3, people[n]) for s, n in zip(starts, speakers, strict=True))
    tick = np.arange(3600 * TICKS_PER_SECOND, dtype=np.int32).repeat(2)
    shot, seat = tick // round(TURN_SECONDS * TICKS_PER_SECOND), np.arange(len(tick)) % 2
    blank = np.zeros((len(tick), 4), np.float32)
    faces = Faces(tick, 2 * shot + seat, blank, blank[:, :3], speakers[shot - seat], blank[:, 0])
    source = Source("made-up.mp4", "", 3600.0, 1280, 720, 25.0, True)
    return Result(source, people, turns, faces, np.empty(0), np.array(starts[1:]))


def generate(folder: Path, hours: int) -> None:
    rng, hour = np.random.default_rng(1), template()
    chances = 1 / np.arange(1, VOCABULARY + 1)
    for number in range(hours):
        chosen = [0, *(1 + rng.choice(PEOPLE - 1, CAST - 1, replace=False))]
        cast = {old: Person(f"Person {n}") for old, n in zip(hour.people, chosen, strict=True)}
        ranks = 1 + rng.choice(VOCABULARY, (TURNS, WORDS_A_TURN), p=chances / chances.sum())
        texts = (" ".join(f"w{rank}" for rank in row) + "." for row in ranks.tolist())
        turns = tuple(replace(turn, person=cast[turn.person]) for turn in hour.turns)
        captions = (
            Caption(turn.start, turn.end, text, turn.person)
            for turn, text in zip(turns, texts, strict=True)
        )
        own = replace(hour, people=tuple(cast.values()), turns=turns, captions=tuple(captions))
        target = Folder(folder / f"{number // 50:02}" / f"{number:04}.castline")
        target.claim()
        target.save_result(with_even_words(own), Inputs("", "", Settings()))


def seconds(folder: Path, **query: object) -> tuple[float, int]:
    began = time.perf_counter()
    found = find(folder, **query)
    return time.perf_counter() - began, len(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hours", type=int, default=100)
    arguments = parser.parse_args()
    folder = arguments.folder
    logging.disable(logging.WARNING)
    if not folder.exists():
        generate(folder, arguments.hours)
    first = seconds(folder, words="absent")[0]
    manifests = list(folder.glob(f"*/*/{MANIFEST}"))
    size = (folder / INDEX).stat().st_size
    print(f"{len(manifests)} hours; the first query took {first:.1f} s; index {size >> 20} MB")
    for name, query in QUERIES.items():
        runs = [seconds(folder, **query) for _ in range(7)]
        print(f"{name:40} {1000 * median(s for s, _ in runs):6.1f} ms, {runs[0][1]} moments")
    began = time.perf_counter()
    page = write_catalog(folder, folder / "catalog.html")
    print(f"the catalogue took {time.perf_counter() - began:.1f} s; {page.stat().st_size >> 20} MB")
    manifests[0].touch()
    print(f"{'after one analysis changes':40} {1000 * seconds(folder, words='w1')[0]:6.1f} ms")


if __name__ == "__main__":
    main()
