"""Giving each group of nodes a name or a number."""

import re
from collections.abc import Collection, Iterator
from itertools import count

import numpy as np

from castline.columns import Array
from castline.decide.build import Layout
from castline.decide.posteriors import Posteriors
from castline.evidence import NOBODY, Evidence
from castline.result import Person

NUMBERED = re.compile(r"Speaker \d+")
# The segmentation gives music and noise up to 0.86 for a moment, and even a short word more than
# this.
CLEAR_SPEECH = 0.88


def person_called(name: str) -> Person:
    return Person(name, named=not NUMBERED.fullmatch(name))


def free_numbers(taken: Collection[str]) -> Iterator[str]:
    """The labels for unnamed people in order, less those that are taken."""
    return (f"Speaker {n}" for n in count(1) if f"Speaker {n}" not in taken)


def clear_speakers(evidence: Evidence, posteriors: Posteriors) -> Array:
    """The group that has each segment, in order, less strangers who are never clearly heard."""
    segment, candidate = np.nonzero(posteriors.speakers)
    is_clear = np.isfinite(posteriors.name_chances) | evidence.is_mute
    clear_ticks = np.flatnonzero(evidence.activity.speech > CLEAR_SPEECH)
    before, by_end = np.searchsorted(clear_ticks, [evidence.segments.start, evidence.segments.end])
    is_clear[candidate[(by_end > before)[segment]]] = True
    return np.asarray(posteriors.candidates[candidate[is_clear[candidate]]])


def name_people(layout: Layout, labels: Array, speakers: Array) -> dict[int, Person]:
    """`speakers` lists the groups that speak, in order of their first turn."""
    names = dict(zip(labels[layout.tracks.stop :].tolist(), layout.names, strict=True))
    numbers = free_numbers(layout.names)
    seen = [group for group in np.unique(labels[layout.tracks]).tolist() if group in names]
    chosen = {
        group: names[group] if group in names else next(numbers)
        for group in dict.fromkeys([*speakers.tolist(), *seen])
    }
    return {group: person_called(name) for group, name in chosen.items() if name != NOBODY}
