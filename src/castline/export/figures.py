"""The shape of a recording: screen time, scenes, conversations, answers and interruptions."""

from bisect import bisect_right, insort
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND
from castline.result import Person, Result, Turn

# These are definitions, not tuned values; docs/exports.md states them.
# A scene ends at a cut where at most this share of the people before and after it are the same.
SCENE_WINDOW_SECONDS, MAX_SHARED_PEOPLE, MIN_SCENE_SECONDS = 15, 0.4, 8.0
# A conversation ends with its scene or at a longer silence; an answer follows a shorter one.
MAX_SILENCE_SECONDS, MAX_ANSWER_SECONDS = 10.0, 3.0
# To interrupt is to start while another has this long left to speak, and to go on this long after.
MIN_OVERLAP_SECONDS, MIN_TAKEN_SECONDS = 0.2, 0.5


@dataclass(frozen=True)
class Stretch:
    """A scene or a conversation."""

    start: float
    end: float
    people: tuple[Person, ...]
    """Those most present first."""


@dataclass(frozen=True)
class Interruption:
    time: float
    by: Person
    of: Person


@dataclass(frozen=True, eq=False)
class Figures:
    screen_seconds: dict[Person, float]
    scenes: list[Stretch]
    conversations: list[Stretch]
    answers: Counter[tuple[Person, Person]]
    """How often the first person answers the second."""
    interruptions: list[Interruption]
    exchanges: list[list[Turn]]
    """The turns, divided at each scene's end and long silence."""


def figures(result: Result) -> Figures:
    second, person = seen_seconds(result)
    scenes = _scenes(result, second, person)
    exchanges = _exchanges(result, [scene.start for scene in scenes])
    answers: Counter[tuple[Person, Person]] = Counter()
    interruptions = []
    for turns in exchanges:
        for earlier, turn in pairwise(floor_holders(turns)):
            if turn.person != earlier.person and turn.start - earlier.end <= MAX_ANSWER_SECONDS:
                answers[turn.person, earlier.person] += 1
                overlap = earlier.end - turn.start if turn.start > earlier.start else 0
                if overlap >= MIN_OVERLAP_SECONDS and turn.end - earlier.end >= MIN_TAKEN_SECONDS:
                    interruptions.append(Interruption(turn.start, turn.person, earlier.person))
    conversations = [c for c in map(_conversation, exchanges) if len(c.people) > 1]
    return Figures(
        _screen_seconds(result), scenes, conversations, answers, interruptions, exchanges
    )


def roles(result: Result) -> dict[str, str]:
    """What the recording itself says that people are, such as a job title, by name."""
    return {found.person: found.role for found in result.names if found.applied and found.role}


def floor_holders(turns: list[Turn]) -> list[Turn]:
    """The turns that are not wholly under another's, as a "yeah" is."""
    kept: list[Turn] = []
    for turn in turns:
        if not kept or turn.end > kept[-1].end:
            kept.append(turn)
    return kept


def seen_seconds(result: Result) -> tuple[Array, Array]:
    """Each whole second and person who is on screen for at least half of it, in order of time."""
    faces, count = result.faces, max(len(result.people), 1)
    known = faces.person >= 0
    keys = faces.tick[known].astype(np.int64) // TICKS_PER_SECOND * count + faces.person[known]
    keys, ticks = np.unique(keys, return_counts=True)
    second, person = np.divmod(keys[2 * ticks >= TICKS_PER_SECOND], count)
    return second, person


def _screen_seconds(result: Result) -> dict[Person, float]:
    """A person who is in view twice, as in a mirror, counts once."""
    faces, count = result.faces, max(len(result.people), 1)
    known = faces.person >= 0
    keys = np.sort(faces.tick[known].astype(np.int64) * count + faces.person[known])
    ticks = np.bincount(keys[np.diff(keys, prepend=-1) > 0] % count, minlength=count)
    return dict(zip(result.people, (ticks / TICKS_PER_SECOND).tolist(), strict=False))


def _scenes(result: Result, second: Array, person: Array) -> list[Stretch]:
    if not result.source.has_picture:
        return []
    index = {someone: n for n, someone in enumerate(result.people)}
    length = max([result.source.duration, *result.frame_times[-1:], *result.cuts[-1:]])
    present: list[set[int]] = [set() for _ in range(int(length) + 1)]
    for n, someone in zip(second.tolist(), person.tolist(), strict=True):
        present[min(n, len(present) - 1)].add(someone)
    for turn in result.turns:
        for people in present[round(turn.start) : round(turn.end)]:
            people.add(index[turn.person])

    def seconds(start: float, end: float) -> Counter[int]:
        return Counter(n for people in present[max(round(start), 0) : round(end)] for n in people)

    edges = [0.0, float(length)]

    def likeness(cut: float) -> tuple[float, int]:
        """Of the people on either side of a cut, as far as the nearest ends of scenes."""
        place = min(bisect_right(edges, cut), len(edges) - 1)
        start, end = edges[place - 1 : place + 1]
        before = seconds(max(cut - SCENE_WINDOW_SECONDS, start), cut)
        after = seconds(cut, min(cut + SCENE_WINDOW_SECONDS, end))
        both = before & after
        # People who only come, or only go, do not end a scene.
        if min(cut - start, end - cut) < MIN_SCENE_SECONDS or len(both) in (
            len(before),
            len(after),
        ):
            return 1, 0
        return len(both) / len(before | after), both.total()

    for (same, _), cut in sorted((likeness(cut), cut) for cut in result.cuts.tolist()):
        if same <= MAX_SHARED_PEOPLE and likeness(cut)[0] <= MAX_SHARED_PEOPLE:
            insort(edges, cut)
    return [
        Stretch(start, end, tuple(result.people[n] for n, _ in seconds(start, end).most_common()))
        for start, end in pairwise(edges)
    ]


def _exchanges(result: Result, scene_starts: list[float]) -> list[list[Turn]]:
    exchanges: list[list[Turn]] = []
    scene, reached = -1, 0.0
    for turn in result.turns:
        own_scene = bisect_right(scene_starts, (turn.start + turn.end) / 2)
        if own_scene > scene or turn.start - reached > MAX_SILENCE_SECONDS:
            exchanges.append([])
        exchanges[-1].append(turn)
        scene, reached = max(scene, own_scene), max(reached, turn.end)
    return exchanges


def _conversation(turns: list[Turn]) -> Stretch:
    talk: dict[Person, float] = {}
    for turn in turns:
        talk[turn.person] = talk.get(turn.person, 0) + turn.duration
    people = tuple(sorted(talk, key=lambda person: -talk[person]))
    return Stretch(turns[0].start, max(turn.end for turn in turns), people)
