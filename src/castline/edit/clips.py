"""Finding each stretch of one person's talk, cut where sentences end."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from castline.columns import Array
from castline.edit.scenes import exact_cut
from castline.errors import InputError
from castline.media.sound import SAMPLE_RATE, load_sound
from castline.result import Person, Result, Turn
from castline.timecode import stamp

# Another's remark this short does not end a stretch, and a silence this long does.
REMARK_SECONDS, REMARK_WORDS, SILENCE_SECONDS = 1.2, 3, 4.0
# Kept before and after, as far as the next word allows.
LEAD_SECONDS, TAIL_SECONDS = 0.25, 0.4
# With no words, a long turn may be cut at the quietest moment of every few seconds.
QUIET_SECONDS, SEARCH_SECONDS = 0.2, 3.0
MAX_NAME_CHARACTERS = 50


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float
    person: Person

    @property
    def stem(self) -> str:
        """A file name that every system takes, such as Ada-Lovelace-00-12-05."""
        name = re.sub(r"[\s\x00-\x1f<>:\"/\\|?*.\ud800-\udfff-]+", "-", self.person.name)
        name = name[:MAX_NAME_CHARACTERS].strip("-") or "clip"
        return f"{name}-{stamp(int(self.start), 0).replace(':', '-')}"


class _Piece(NamedTuple):
    """A word or, where there are none, some of a turn."""

    start: float
    end: float
    person: Person
    ends_sentence: bool
    quiet: float = 0.0
    """How quiet its end is, from 0 to 1, where no pause follows."""


def find_stretches(
    result: Result,
    person: Person | None = None,
    min_seconds: float = 5.0,
    max_seconds: float = 60.0,
    sound_track: int | None = None,
) -> list[Stretch]:
    """One person's stretches, or everyone's, in order."""
    if not 1 <= min_seconds <= max_seconds:
        raise InputError(
            f"No clip can last from {min_seconds:g} to {max_seconds:g} seconds. Give a least "
            "length of 1 or more, and a greatest length that is no shorter."
        )
    pieces = [
        _Piece(w.start, w.end, w.person, w.ends_sentence)
        for w in result.words
        if w.person and w.spoken
    ]
    longest = max_seconds - LEAD_SECONDS - TAIL_SECONDS
    pieces = pieces or [p for t in result.turns for p in _parted(result, t, longest, sound_track)]
    spoken, stretches = np.array([piece[:2] for piece in pieces], float), []
    for run in _runs(pieces):
        for part in _split(run, min_seconds, longest) if person in (None, run[0].person) else ():
            start, end = _with_handles(result, spoken, part[0].start, part[-1].end)
            if end - start >= min_seconds:
                stretches.append(Stretch(start, end, part[0].person))
    return stretches


def _with_handles(result: Result, spoken: Array, first: float, last: float) -> tuple[float, float]:
    """A little before and after, but into no other word and no other scene, which would flash."""
    starts, ends = spoken.T
    before, after = (
        ends[starts < first].max(initial=-first),
        starts[ends > last].min(initial=np.inf),
    )
    start = max(first - LEAD_SECONDS, min((before + first) / 2, first))
    end = min(last + TAIL_SECONDS, max((last + after) / 2, last), result.source.duration)
    cuts = result.cuts[(result.cuts > start) & (result.cuts < end)]
    early, late = cuts[cuts < first + 0.05].tolist(), cuts[cuts > last - 0.05].tolist()
    start = exact_cut(result, early[-1]) if early else start
    return float(start), float(exact_cut(result, late[0]) if late else end)


def _runs(pieces: Sequence[_Piece]) -> Iterator[list[_Piece]]:
    """Each person's talk without a break, less any half sentence at its ends."""
    groups = [list(group) for _, group in groupby(pieces, lambda piece: piece.person)]
    runs: list[list[_Piece]] = []
    is_whole: list[bool] = []
    last: dict[Person, _Piece] = {}
    for before, group, after in zip([[], *groups], groups, [*groups[1:], []], strict=False):
        is_short = len(group) <= REMARK_WORDS and group[-1].end - group[0].start < REMARK_SECONDS
        if is_short and before and after and runs[-1][0].person == after[0].person:
            continue
        for piece in group:
            earlier = last.get(piece.person)
            is_soon = earlier is not None and piece.start - earlier.end < SILENCE_SECONDS
            if not (is_soon and runs[-1][-1] is earlier):
                runs.append([])
                is_whole.append(earlier is None or earlier.ends_sentence or not is_soon)
            runs[-1].append(piece)
            last[piece.person] = piece
    for run, opens_sentence in zip(runs, is_whole, strict=True):
        stops = [n + 1 for n, piece in enumerate(run) if piece.ends_sentence] or [len(run)]
        yield run[0 if opens_sentence or len(stops) == 1 else stops[0] : stops[-1]]


def _split(run: list[_Piece], least: float, most: float) -> Iterator[list[_Piece]]:
    """Parts no longer than `most`, each ended at a sentence and a long pause if there is one."""

    def merit(n: int) -> tuple[bool, bool, float]:
        piece, rest = run[n], run[-1].end - run[n + 1].start
        seconds, pause = piece.end - run[first].start, min(run[n + 1].start - piece.end, 1)
        return (
            piece.ends_sentence,
            min(seconds, rest) >= least,
            pause + piece.quiet + seconds / most,
        )

    first = 0
    while run[-1].end - run[first].start > most and first < len(run) - 1:
        reach = next(n for n in range(first, len(run)) if run[n].end - run[first].start > most)
        last = max(range(first, reach), key=merit, default=first)
        yield run[first : last + 1]
        first = last + 1
    yield run[first:]


def _parted(result: Result, turn: Turn, most: float, track: int | None) -> Iterator[_Piece]:
    edges, quiet = [turn.start], []
    if turn.duration > most and result.source.has_sound:
        step, count = round(QUIET_SECONDS * SAMPLE_RATE), round(SEARCH_SECONDS / QUIET_SECONDS)
        sound = load_sound(result.source.path, turn.start, turn.end, track)
        levels = (
            sound[: len(sound) // (step * count) * step * count]
            .reshape(-1, count, step)
            .std(axis=2)
        )
        for n, row in enumerate(levels):
            edges.append(turn.start + (n * count + int(row.argmin()) + 0.5) * QUIET_SECONDS)
            quiet.append(1 - float(row.min() / max(row.mean(), 1e-9)))
    for (start, end), level in zip(pairwise([*edges, turn.end]), [*quiet, 1.0], strict=True):
        yield _Piece(start, end, turn.person, False, level)
