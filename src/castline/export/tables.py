"""Turns, words and faces as CSV."""

import csv
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TextIO

import numpy as np

from castline.columns import spread
from castline.result import Person, Result, Word, text_of

FACE_COLUMNS = "time,x1,y1,x2,y2,track,person,speaking,yaw,pitch,roll"
FACE_ROW = "%.3f,%.4f,%.4f,%.4f,%.4f,%d,%s,%.5f,%.1f,%.1f,%.1f\n"
BLOCK_FRAMES = 10_000
# Where the comma is the decimal mark, a spreadsheet starts a new cell at a semicolon.
_FORMULA = re.compile(r"(?<![^;\t\r\n])(?=\s*[=+@-])")


def inert(text: str) -> str:
    """Text that a spreadsheet will show, not run as a formula."""
    return _FORMULA.sub("'", text)


def write_turns(result: Result, file: TextIO) -> None:
    rows = [
        [f"{t.start:.3f}", f"{t.end:.3f}", inert(t.person.name), f"{t.confidence:.3f}", inert(text)]
        for t, text in zip(result.turns, turn_texts(result), strict=True)
    ]
    write_table(file, ["start", "end", "person", "confidence", "text"], rows)


def write_words(result: Result, file: TextIO) -> None:
    """A row for each spoken word."""
    rows = [
        [
            f"{w.start:.3f}",
            f"{w.end:.3f}",
            inert(w.text),
            inert(w.person.name) if w.person else "",
            f"{w.confidence:.3f}",
        ]
        for w in result.words
        if w.spoken
    ]
    write_table(file, ["start", "end", "text", "person", "confidence"], rows)


def turn_texts(result: Result) -> list[str]:
    """What is said in each turn. A word goes to the nearest of its own speaker's turns."""
    rows: dict[Person | None, list[int]] = defaultdict(list)
    for row, turn in enumerate(result.turns):
        rows[turn.person].append(row)
    borders = {
        person: [(result.turns[a].end + result.turns[b].start) / 2 for a, b in pairwise(own)]
        for person, own in rows.items()
    }
    said: list[list[Word]] = [[] for _ in result.turns]
    for word in result.words:
        if word.person in borders:
            said[rows[word.person][bisect_right(borders[word.person], word.middle)]].append(word)
    return [text_of(words) for words in said]


def write_table(file: TextIO, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not all(cell.isascii() for row in rows for cell in row):
        file.write("\ufeff")  # Without this mark, Excel reads the file in the system's code page.
    csv.writer(file).writerows([header, *rows])


def write_faces(result: Result, file: TextIO) -> None:
    """A row for each face in each of the file's own frames."""
    quoted = ['"{}"'.format(inert(person.name).replace('"', '""')) for person in result.people]
    names = np.array([*quoted, ""], object)
    file.write(FACE_COLUMNS + "\n")
    for first in range(0, len(result.frame_times), BLOCK_FRAMES):
        times = result.frame_times[first : first + BLOCK_FRAMES]
        rows, frame = spread(*result.faces.rows_at(times))
        faces = result.faces[rows]
        columns = [times[frame], *faces.box.T, faces.track, names[faces.person]]
        columns += [faces.speaking, *faces.pose.T]
        file.writelines(FACE_ROW % row for row in zip(*(c.tolist() for c in columns), strict=True))
