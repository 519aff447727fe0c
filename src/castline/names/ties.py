"""Tying each name on screen to a face, or to whoever speaks, moment by moment."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations
from typing import Literal

import numpy as np

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND, Box, Highlight, Overlays, ScreenText
from castline.names.labels import LIKELY, POSSIBLE, RUN_ON
from castline.names.layout import NameLine, film_titles, name_lines, pair_with_faces
from castline.result import Faces

# While the text stays the same, the faces are looked at in this many steps of these lengths.
SHORTEST_STEP, LONGEST_STEP, STEPS = 1.5, 30.0, 6
# A caption stands below this share of the height, under a face at least this tall.
CAPTION_TOP, MIN_FACE_HEIGHT = 0.55, 0.07
# More lines than this are a slide or a document.
MAX_CAPTION_LINES, MAX_CARD_LINES = 14, 3
# A call moves its highlight, or changes its view, only after a moment of speech.
LAG_SECONDS = 0.5
# A caption is up for less than this, and a film's titles are no further apart.
CAPTION_SECONDS, TITLES_SECONDS = 20.0, 120.0
MIN_TALK = 0.25

Kind = Literal["tile", "caption", "highlight", "card", "guess"]


@dataclass(frozen=True)
class Tie:
    """For some seconds, a name belongs to a face's track, or else to whoever speaks.

    A *tile* is one of several labelled faces, and a *caption* the only name under a face. A
    *highlight* is a border around the name's tile, and a *card* a name alone on a screen with no
    face. A *guess* is any tie that the layout leaves in doubt.
    """

    name: NameLine
    kind: Kind
    start: float
    end: float
    track: int = -1
    person: int = -1
    """The track's person, as in `Faces.person`."""


def find_ties(overlays: Overlays, faces: Faces) -> list[Tie]:
    """Every tie in the recording."""
    lit = [
        replace(h, start=h.start - LAG_SECONDS, end=h.end - LAG_SECONDS)
        for h in _moving(overlays.highlights)
    ]
    lit_starts, lit_ends = np.array([h.start for h in lit]), np.array([h.end for h in lit])
    ties: list[Tie] = []
    titles: list[float] = []
    for start, end, lines in _screens([line for line in overlays.text if line.text]):
        titles += [start] * bool(film_titles(lines))
        if not (names := name_lines(lines)):
            continue
        step = np.clip((end - start) / STEPS, SHORTEST_STEP, LONGEST_STEP)
        edges = np.linspace(start, end, math.ceil((end - start) / step) + 1)
        for first, last in pairwise(edges.tolist()):
            ties += _by_faces(names, lines, faces, first, last)
        for each in lit[lit_ends.searchsorted(start, "right") : lit_starts.searchsorted(end)]:
            inside = [name for name in names if _holds(each.box, name.line.box)]
            # A tile's label is at its foot; above it there may be initials, or a name on a shirt.
            if 0 < len(inside) <= MAX_CARD_LINES:
                label = max(inside, key=lambda name: name.line.box[3])
                if (first := max(start, each.start)) < (last := min(end, each.end)):
                    ties.append(Tie(label, "highlight", first, last))
    return [tie for tie in ties if not _is_in_titles(tie, titles)]


def _is_in_titles(tie: Tie, titles: list[float]) -> bool:
    """An actor's name comes briefly, with no role, near the other titles."""
    line = tie.name.line
    near = titles[bisect_left(titles, line.start - TITLES_SECONDS) :][:1]
    is_bare = not tie.name.label.role and line.end - line.start < CAPTION_SECONDS / 2
    return is_bare and any(time < line.end + TITLES_SECONDS for time in near)


def _screens(text: Sequence[ScreenText]) -> Iterator[tuple[float, float, list[ScreenText]]]:
    """Each stretch in which no line comes or goes, with its lines."""
    coming = sorted(text, key=lambda line: -line.start)
    lines: list[ScreenText] = []
    for start, end in pairwise(sorted({time for line in text for time in (line.start, line.end)})):
        while coming and coming[-1].start <= start:
            lines.append(coming.pop())
        lines = [line for line in lines if line.end > start]
        yield start, end, list(lines)


def _moving(highlights: Sequence[Highlight]) -> Sequence[Highlight]:
    """A border that never moves is a part of the design."""
    moves = highlights and np.ptp([each.box for each in highlights], axis=0).max() > 0.05
    return highlights if moves else ()


def _holds(outer: Box, inner: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return outer[0] < x < outer[2] and outer[1] < y < outer[3]


def _by_faces(
    names: list[NameLine], lines: list[ScreenText], faces: Faces, start: float, end: float
) -> Iterator[Tie]:
    seen = faces.at((start + end) / 2)

    def tie(name: NameLine, kind: Kind, face: int | None = None) -> Tie:
        whose = () if face is None else (int(seen.track[face]), int(seen.person[face]))
        return Tie(name, kind, start, end, *whose)

    pairs = pair_with_faces(names, lines, seen.box)
    in_line = {
        a
        for a, b in permutations(pairs, 2)
        if names[a].label.name != names[b].label.name and _same_style(names[a].line, names[b].line)
    }
    best = max(name.label.likeness for name in names)
    strong = [x for n, x in enumerate(names) if x.label.likeness > best - 0.25 or n in in_line]
    only = strong[0] if len({name.label.name for name in strong}) == 1 else None
    is_high = only and len(seen) and only.line.box[1] < CAPTION_TOP
    if only is None or is_high or len(lines) > MAX_CAPTION_LINES:
        # A call's labels line up, or one is a clear name. The logos on a sponsors' wall do neither.
        is_call = bool(in_line) or any(names[name].label.likeness >= LIKELY for name in pairs)
        for name, own in pairs.items():
            if name in in_line or (is_call and names[name].label.likeness != RUN_ON):
                kind: Kind = "guess" if len(own) > 1 else "tile"
                yield from (tie(names[name], kind, face) for face in own)
        return
    paired = pairs.get(names.index(only), [])
    if only.label.likeness < (POSSIBLE if paired else LIKELY):
        return
    if len(seen):
        for face, kind in _captioned(only.line, lines, paired, faces, (start + end) / 2):
            yield tie(only, kind, face)
    elif len(lines) <= MAX_CARD_LINES:
        yield Tie(only, "card", start - LAG_SECONDS, end - LAG_SECONDS)


def _captioned(
    line: ScreenText, lines: list[ScreenText], paired: list[int], faces: Faces, time: float
) -> list[tuple[int, Kind]]:
    """The faces that the only name on screen may belong to. `paired` are those in its tile."""
    boxes = faces.at(time).box
    heights = boxes[:, 3] - boxes[:, 1]
    is_large = heights > max(MIN_FACE_HEIGHT, heights.max() / 2)
    shown = np.flatnonzero(is_large & (boxes[:, 1] < line.box[1])).tolist()
    has_peers = any(other is not line and _same_style(other, line) for other in lines)
    if has_peers and len(boxes) > 1:  # The other tiles have labels too, but no names.
        return [(face, "tile" if len(paired) == 1 else "guess") for face in paired]
    if not shown:
        return []
    if len(shown) > 1:
        face, is_clear = _among_several(line, shown, paired, faces, time)
    else:
        face = shown[0]
        is_clear = bool(paired) or (not has_peers and heights[face] > 2 * MIN_FACE_HEIGHT)
        # A reporter's name is often shown over someone else's silent face.
        if line.end - line.start < CAPTION_SECONDS:
            is_clear &= _talk(line, faces, time)[face] > MIN_TALK
    return [(face, "caption" if is_clear else "guess")]


def _among_several(
    line: ScreenText, shown: list[int], paired: list[int], faces: Faces, time: float
) -> tuple[int, bool]:
    """The face that one caption under several names, and whether that is clear.

    A caption that comes and goes with one person's speech is theirs. One that stays while others
    speak too is the label of the face above it.
    """
    talk = _talk(line, faces, time)[shown]
    talker = shown[int(talk.argmax())]
    is_alone = talk.max() > max(0.8 * talk.sum(), MIN_TALK)
    if is_alone and (talker in paired or line.end - line.start < CAPTION_SECONDS):
        return talker, True
    is_label = len(paired) == 1 and line.end - line.start >= CAPTION_SECONDS
    return (paired or [talker])[0], is_label and not is_alone


def _talk(line: ScreenText, faces: Faces, time: float) -> Array:
    """For each face on screen at a time, the share of the line's stay around it that they speak."""
    start, end = max(line.start, time - CAPTION_SECONDS), min(line.end, time + CAPTION_SECONDS)
    ticks = np.array([start * TICKS_PER_SECOND, end * TICKS_PER_SECOND + 1], faces.tick.dtype)
    near = faces[slice(*faces.tick.searchsorted(ticks))]
    # Only the likeliest face of each tick counts, as listeners move their lips too.
    most = np.zeros(ticks[1] - ticks[0], near.speaking.dtype)
    np.maximum.at(most, near.tick - ticks[0], near.speaking)
    leading = near.speaking * (near.speaking == most[near.tick - ticks[0]])
    spoken = [leading[near.track == track].sum() for track in faces.at(time).track]
    return np.asarray(np.array(spoken) / (ticks[1] - ticks[0]))


def _same_style(line: ScreenText, name: ScreenText) -> bool:
    """Whether a line is of the name's size, and in its row or column but well away from it."""
    height = name.box[3] - name.box[1]
    left, top, _, bottom = np.abs(np.subtract(line.box, name.box))
    in_row, in_column = max(top, bottom) < height / 3, left < height / 2
    return bool(
        (in_row and left > 0.2) or (in_column and top > 0.2 and abs(top - bottom) < height / 3)
    )
