"""A table's cells as the numbers, times, angles and boxes that they stand for."""

import logging
import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.tables.headers import DEGREES, SECONDS, unit_of
from castline.tables.labels import MAX_LABEL_CHARACTERS
from castline.tables.limits import MAX_SECONDS

BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
TRUTHS = {"true": "1", "yes": "1", "y": "1", "false": "0", "no": "0", "n": "0"}
# Unix time in nanoseconds is under this, and sums and squares of such numbers stay finite.
MAX_NUMBER = 1e19
# No sensor samples this often a second. Times that seem to must be in days, as in a spreadsheet.
MAX_RATE = 5000
# A box may hang over the picture's edge, but one that is this far out is in pixels.
MAX_CORNER = 2.0

_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.])\d{3}(\1\d{3})+")
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[,.]\d{3}")
# A bare 14:55 could be hours or minutes, so a time needs its hour or a fraction of a second.
_ELAPSED = re.compile(r"(?:(\d{1,3}):|(?=.*[.,]))(\d\d?):(\d\d(?:[.,]\d+)?)")


@dataclass(frozen=True, eq=False)
class Table:
    """The wanted columns that a file has, as text. Ask with `"name" in table`."""

    path: Path
    cells: dict[str, Array]
    headings: dict[str, str]
    """What the file calls each column."""
    lines: Array
    """Each row's line in the file."""
    has_header: bool

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    def __getitem__(self, rows: Array) -> "Table":
        cells = {name: column[rows] for name, column in self.cells.items()}
        return replace(self, cells=cells, lines=self.lines[rows])

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self]:
            lack = f"column {', '.join(missing)}" if self.cells else "header row"
            raise InputError(f"{self.path} has no {lack}. Its header must name {', '.join(names)}.")

    def refuse(self, name: str, wrong: Array, cure: str) -> None:
        """Raise an error that points at the first wrong cell, if there is one."""
        if wrong.any():
            raise self.error(name, int(wrong.argmax()), cure)

    def error(self, name: str, row: int, cure: str) -> InputError:
        where, cell = f"{self.path}, line {self.lines[row]}", self.cells[name][row][:40]
        heading = " ".join(self.headings[name].split())
        return InputError(f"{where}: {heading} is {cell!r}. {cure}")

    def labels(self, name: str) -> Array:
        self.require(name)
        lengths = np.strings.str_len(self.cells[name])
        cure = f"Shorten it to the limit of {MAX_LABEL_CHARACTERS} characters."
        self.refuse(name, lengths > MAX_LABEL_CHARACTERS, cure)
        return self.cells[name].astype(f"U{lengths.max(initial=1)}")

    def numbers(self, name: str, blanks: bool = True) -> Array:
        """A column's values: NaN for a blank, if `blanks` allows one; 1 and 0 for yes and no."""
        self.require(name)
        values = None
        if not self._has_decimal_commas:
            with suppress(ValueError), np.errstate(over="ignore"):
                values = self.cells[name].astype(float)
        if values is None:
            values = self.parsed(name, self._number)
        self.refuse(
            name, (abs(values) > MAX_NUMBER) | (np.isnan(values) > blanks), "Give a number."
        )
        return values

    def parsed(self, name: str, parse: Callable[[str], float]) -> Array:
        """Each cell through `parse`, which raises a ValueError that says how to mend the cell."""
        cells, values = self.cells[name].tolist(), {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = parse(cell)
            except ValueError as error:
                raise self.error(name, cells.index(cell), str(error)) from None
        return np.array([values[cell] for cell in cells], float)

    def unit(self, name: str, units: Mapping[str, float]) -> float | None:
        """The size of the unit that the column's heading names, if it names one."""
        self.require(name)
        unit = unit_of(self.headings[name])
        if unit and unit not in units:
            raise InputError(f"{self.path} gives {name} in {unit}. Give it in {next(iter(units))}.")
        return units[unit] if unit else None

    def has_clocks(self, name: str) -> bool:
        self.require(name)
        return bool(len(self)) and ":" in self.cells[name][0]

    def seconds(self, name: str, least: float = 0.0, most: float = MAX_SECONDS) -> Array:
        """From numbers in the heading's unit, or from times such as 0:01:02.5."""
        if self.has_clocks(name):
            time = self.parsed(name, _elapsed)
        else:
            time = self.numbers(name, blanks=False) * (self.unit(name, SECONDS) or 1)
        self.refuse(
            name, (time < least) | (time > most), f"Give seconds, {least:,.0f} to {most:,.0f}."
        )
        if len(time) and 0 < MAX_RATE * np.ptp(time) < len(np.unique(time)) - 1:
            raise self.error(name, 0, "That counts days, as spreadsheets do. Give seconds.")
        return time

    def degrees(self, name: str) -> Array:
        return self.numbers(name) * (self.unit(name, DEGREES) or 1)

    def warn_of_radians(self, name: str) -> None:
        angles = abs(np.nan_to_num(self.numbers(name)))
        if not self.unit(name, DEGREES) and 0 < angles.max(initial=0) <= 2 * math.pi + 0.01:
            logging.getLogger("castline").warning(
                f"No angle in {self.path} is over 7 degrees. "
                f"For radians, write the header {self.headings[name]} (rad)."
            )

    def boxes(self, corners: Sequence[str]) -> Array:
        """Rows of left, top, right and bottom, as fractions of the picture."""
        sides = [self.numbers(name, blanks=False) for name in corners]
        for name, side in zip(corners, sides, strict=True):
            self.refuse(name, abs(side) > MAX_CORNER, "Give fractions of the picture, 0 to 1.")
        for name, near, far in zip(corners[2:], sides[:2], sides[2:], strict=True):
            self.refuse(name, far < near, "Give the far corner, not a size.")
        return np.column_stack(sides)

    def _number(self, cell: str) -> float:
        cell = unicodedata.normalize("NFKC", cell).lower().replace("\N{MINUS SIGN}", "-")
        if cell in BLANKS:
            return math.nan
        cell = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3})|\s?°$", "", TRUTHS.get(cell, cell))
        if _GROUPED.fullmatch(cell):
            cell = re.sub("[,.]", "", cell)
        elif "," in cell and "." in cell:
            # Of the two marks, the first groups thousands.
            cell = cell.replace(min(",.", key=cell.index), "")
        elif _MAY_BE_THOUSANDS.fullmatch(cell) and ("," in cell) != self._has_decimal_commas:
            raise ValueError("Save numbers with a decimal point and no other mark.")
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            raise ValueError("Give a number.") from None

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return any(
            re.fullmatch(r"-?\d*,\d+", cell) and not _MAY_BE_THOUSANDS.fullmatch(cell)
            for column in self.cells.values()
            for cell in column[np.strings.find(column, ",") >= 0]
        )


def _elapsed(cell: str) -> float:
    if not (found := _ELAPSED.fullmatch(cell)):
        raise ValueError("Give seconds, or a time such as 0:01:02.5.")
    return 3600 * int(found[1] or 0) + 60 * int(found[2]) + float(found[3].replace(",", "."))
