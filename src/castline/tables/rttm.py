"""Reading RTTM (who speaks when) and UEM (which times count)."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from castline.columns import Array, Columns
from castline.errors import InputError
from castline.tables.labels import MAX_LABEL_CHARACTERS
from castline.tables.limits import MAX_AT_ONCE, MAX_SECONDS, MAX_SPEAKERS, first_crowd
from castline.tables.text import read_text

# If every duration exceeds its onset, they are probably end times. In fewer turns it may be chance.
MIN_TURNS_TO_JUDGE = 5
TURN_FORM = "SPEAKER file 1 onset duration <NA> <NA> name <NA> <NA>"
REGION_FORM = "file 1 start end"
OTHER_RECORDS = re.compile(
    r"SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P"
)
_TIME = re.compile(r"[-+]?[.,]?\d[\d.,:e+-]*", re.IGNORECASE)
_AFTER_NAME = re.compile(r"<?NA>?|[\d.,]+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Spans(Columns):
    """Stretches of one recording, in seconds."""

    start: Array
    end: Array
    name: Array
    """Who speaks, as the file spells it, with `_` for a space. Empty in a UEM."""

    @classmethod
    def of(cls, rows: list[tuple[float, float, str]]) -> Self:
        starts, ends, names = zip(*rows, strict=True) if rows else ((), (), ())
        return cls(np.array(starts, float), np.array(ends, float), np.array(names, str))


def read_rttm(path: str | Path) -> dict[str, Spans]:
    """Each recording's turns, in the file's order. A file with no turns gives no recordings."""
    file = _Lines(path, "RTTM", TURN_FORM)
    turns = defaultdict(list)
    for fields in file:
        kind = fields[0].upper()
        if kind == "SPEAKER" and len(fields) >= 8:
            start, duration = file.seconds(fields[3:5])
            if _TIME.fullmatch(fields[5]):
                raise file.error("there is a field too many, as from a space in the file's name")
            if len(name := _name(fields[7:])) > MAX_LABEL_CHARACTERS:
                raise file.error(f"the name is over the limit of {MAX_LABEL_CHARACTERS} characters")
            if start + duration > start:
                turns[fields[1]].append((start, start + duration, name))
        elif not OTHER_RECORDS.fullmatch(kind):
            file.pass_over(fields)
    return {recording: checked_turns(Spans.of(rows), path) for recording, rows in turns.items()}


def read_uem(path: str | Path) -> dict[str, Spans]:
    """Each recording's regions to be scored."""
    file = _Lines(path, "UEM", REGION_FORM)
    regions = defaultdict(list)
    for fields in file:
        if len(fields) == 4 and any(map(_TIME.fullmatch, fields[2:])):
            start, end = file.seconds(fields[2:])
            if end <= start:
                raise file.error("the region does not end after it starts")
            regions[fields[0]].append((start, end, ""))
        else:
            file.pass_over(fields)
    if not regions:
        raise InputError(f"{path} has no regions. Write each as: {REGION_FORM}")
    return {recording: Spans.of(rows) for recording, rows in regions.items()}


def checked_turns(turns: Spans, path: str | Path) -> Spans:
    cure = "In RTTM, the number after the onset is a duration, not an end."
    if (count := len(np.unique(turns.name))) > MAX_SPEAKERS:
        raise InputError(
            f"{path} has {count:,} speakers in one recording, over the limit of {MAX_SPEAKERS:,}. "
            "Give each person one label throughout."
        )
    if (time := first_crowd(turns.start, turns.end)) is not None:
        raise InputError(f"{path} has over {MAX_AT_ONCE} turns at once at {time:g} s. {cure}")
    if len(turns) >= MIN_TURNS_TO_JUDGE and (turns.end > 2 * turns.start).all():
        logging.getLogger("castline").warning(f"Every turn in {path} outlasts its onset. {cure}")
    return turns


def _name(fields: list[str]) -> str:
    """The name, even if it was typed with spaces, without the two fields that follow it."""
    if fields[0].upper() == "<NA>":
        return "<NA>"
    for _ in range(2):
        if len(fields) > 1 and _AFTER_NAME.fullmatch(fields[-1]):
            fields = fields[:-1]
    return "_".join(fields).strip('"')


class _Lines:
    """The fields of each line that is not blank or a comment, and errors that name the line."""

    def __init__(self, path: str | Path, kind: str, form: str) -> None:
        self.path, self.kind, self.form = path, kind, form
        self.number = 0
        self.marks: set[str] = set()
        self.has_times = self.has_title = False

    def __iter__(self) -> Iterator[list[str]]:
        lines = read_text(self.path).split("\n")
        for self.number, line in enumerate(lines, 1):
            fields = line.split()
            if fields and not fields[0].startswith((";", "#")):
                yield fields
        if self.has_title and not self.has_times:
            raise InputError(f"{self.path} is not {self.kind}. Write each line as: {self.form}")

    def pass_over(self, fields: list[str]) -> None:
        """A title may stand above the first record. Any other stray line may be a lost record."""
        numbers = sum(bool(_TIME.fullmatch(field)) for field in fields)
        if self.has_times or numbers > 2 or (numbers and fields[0] == "SPEAKER"):
            raise self.error(f"this is not a line of {self.kind}")
        self.has_title = True

    def seconds(self, fields: list[str]) -> list[float]:
        self.has_times = True
        times = []
        for field in fields:
            self.marks.update(mark for mark in ".," if mark in field)
            try:
                time = float(field.replace(",", "."))
            except ValueError:
                time = math.nan
            if not 0 <= time <= MAX_SECONDS:
                raise self.error(f"{field[:40]!r} is not seconds from 0 to {MAX_SECONDS:.0f}")
            times.append(time)
        if len(self.marks) > 1:
            raise self.error("some times have a decimal point and others a comma")
        return times

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.number}: {cause}. Write it as: {self.form}")
