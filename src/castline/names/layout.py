"""Which lines on screen are names, and which face each of them labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from castline.columns import Array
from castline.evidence import ScreenText
from castline.names.labels import (
    LIKELY,
    Label,
    has_role,
    is_credit,
    is_film_title,
    is_sentence,
    read_label,
)

# How far a tile's label can be from the face's centre, in face sizes: down, and to the side.
DOWN, ASIDE = (0.3, 3.6), (-0.3, 5.0)
MAX_TEXT_HEIGHT = 0.7
"""As a share of the face's height. Larger text belongs to a slide."""
MAX_ROLE_WORDS = 9


@dataclass(frozen=True)
class NameLine:
    """A line of text that reads as a person's name."""

    line: ScreenText
    label: Label


def name_lines(lines: Sequence[ScreenText]) -> list[NameLine]:
    """The names among the lines that are on screen together, each with the role under it.

    A name that follows a credit, or stands in a list or a paragraph, labels nobody.
    """
    found, under_prose = list[NameLine](), list[NameLine]()
    for line in lines:
        if (label := read_label(line.text)) is None:
            continue
        above = [other for other in lines if _is_under(line, other)]
        below = [other for other in lines if _is_under(other, line)]
        left = [other for other in lines if _continues(other, line)]
        right = [other for other in lines if _continues(line, other)]
        if any(is_credit(o.text) and len(o.text.split()) < 4 for o in above + left):
            continue
        if any(is_film_title(o.text) or _is_name(o) for o in above):
            continue
        if any(_is_name(o) and _alike(o, line) and _is_listed(o, lines) for o in below):
            continue
        roles = [o.text for o in (*right, *below, *above) if _is_role(o, line, o in below)]
        name = NameLine(line, label._replace(role=label.role or next(iter(roles), "")))
        (under_prose if any(_is_prose(o, line) for o in above) else found).append(name)
    # The text above one of a row of labels belongs to the picture in its tile.
    return found + [name for name in under_prose if any(_in_row(name, o) for o in found)]


def film_titles(lines: Sequence[ScreenText]) -> list[ScreenText]:
    """The lines that are a film's titles. "Executive Producer" after a name is only a role."""
    return [
        line
        for line in lines
        if is_film_title(line.text)
        and not read_label(line.text)
        and not any(_is_under(line, other) and _is_name(other) for other in lines)
    ]


def pair_with_faces(
    names: Sequence[NameLine], lines: Sequence[ScreenText], faces: Array
) -> dict[int, list[int]]:
    """For each name, the faces in its tile, nearest first. Both are indices.

    Programs put labels in one corner of every tile, most at the bottom left. Another corner is
    believed only if it gives more faces a label.
    """
    if not len(faces) or not names:
        return {}
    others = [o for o in lines if len(o.text) < 40 and _stands_apart(o, names)]
    boxes = np.array([name.line.box for name in names] + [other.box for other in others])
    best = dict(_pairs(boxes, faces, top=False, right=False))
    for top, right in ((False, True), (True, False), (True, True)):
        if len(best) < len(faces):
            other = dict(_pairs(boxes, faces, top, right))
            best = other if len(other) > max(len(best), 1) else best
    return {name: own for name, own in best.items() if name < len(names)}


def _pairs(boxes: Array, faces: Array, top: bool, right: bool) -> Iterator[tuple[int, list[int]]]:
    size, centre = faces[:, 2:] - faces[:, :2], (faces[:, 2:] + faces[:, :2]) / 2
    down = ((boxes[:, 1] + boxes[:, 3]) / 2 - centre[:, 1:]) / size[:, 1:] * (-1 if top else 1)
    aside = (boxes[:, 2] - centre[:, :1] if right else centre[:, :1] - boxes[:, 0]) / size[:, :1]
    fits = (DOWN[0] < down) & (down < DOWN[1]) & (ASIDE[0] < aside) & (aside < ASIDE[1])
    fits &= boxes[:, 3] - boxes[:, 1] < MAX_TEXT_HEIGHT * size[:, 1:]
    distance = np.where(fits, down * size[:, 1:] + np.abs(aside) * size[:, :1], np.inf)
    nearest = np.where(fits.any(axis=1), distance.argmin(axis=1), -1)
    for line in np.unique(nearest[nearest >= 0]).tolist():
        own = np.flatnonzero(nearest == line)
        # A face of half the size is a picture on the wall, or someone walking by.
        own = own[size[own, 1] > size[own, 1].max() / 2]
        yield line, own[np.argsort(distance[own, line])].tolist()


def _stands_apart(line: ScreenText, names: Sequence[NameLine]) -> bool:
    """Whether the line could be another tile's label, such as "iPhone"."""
    near = any(
        abs(line.box[1] - n.line.box[1]) < 3 * _height(n.line)
        and line.box[0] < n.line.box[2] + _height(line)
        and line.box[2] > n.line.box[0] - _height(line)
        for n in names
    )
    return not near and any(_alike(line, name.line, 0.4) for name in names)


def _height(line: ScreenText) -> float:
    return line.box[3] - line.box[1]


def _alike(line: ScreenText, other: ScreenText, tolerance: float = 0.15) -> bool:
    return abs(_height(line) - _height(other)) < tolerance * _height(other)


def _is_name(line: ScreenText) -> bool:
    label = read_label(line.text)
    return label is not None and label.likeness >= LIKELY


def _is_prose(upper: ScreenText, line: ScreenText) -> bool:
    return _alike(upper, line) and len(upper.text) > 3 and not has_role(upper.text)


def _in_row(name: NameLine, other: NameLine) -> bool:
    is_level = abs(name.line.box[3] - other.line.box[3]) < _height(other.line) / 3
    is_sure = min(name.label.likeness, other.label.likeness) >= LIKELY
    return is_level and is_sure and _alike(name.line, other.line, 0.3)


def _is_listed(line: ScreenText, lines: Sequence[ScreenText]) -> bool:
    return any(_is_under(other, line) and _alike(other, line) for other in lines)


def _is_under(line: ScreenText, upper: ScreenText) -> bool:
    """Whether a line is the next one of the same block, flush left, centred or flush right."""
    height = min(_height(line), _height(upper))
    left, right = line.box[0] - upper.box[0], line.box[2] - upper.box[2]
    is_flush = min(abs(left), abs(right), abs(left + right) / 2) < height
    return is_flush and -height / 2 < line.box[1] - upper.box[3] < height


def _continues(line: ScreenText, later: ScreenText) -> bool:
    shared = min(line.box[3], later.box[3]) - max(line.box[1], later.box[1])
    height = min(_height(line), _height(later))
    return line is not later and shared > height / 2 and abs(later.box[0] - line.box[2]) < height


def _is_role(line: ScreenText, name: ScreenText, is_below: bool) -> bool:
    comes_with = abs(line.start - name.start) < 1.5 and abs(line.end - name.end) < 1.5
    is_small = is_below and _height(line) < _height(name) and not is_sentence(line.text)
    fits = len(line.text.split()) <= MAX_ROLE_WORDS and _height(line) < 1.2 * _height(name)
    return comes_with and fits and (is_small or has_role(line.text))
