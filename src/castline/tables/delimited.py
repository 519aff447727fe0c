"""Delimited tables as people save them: any separator, encoding, letter case or title rows.

Only the wanted columns are kept, so a file can be far larger than memory.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.tables.cells import Table
from castline.tables.headers import Header, Wanted, find_header
from castline.tables.text import open_text

# A day of four heads, 25 times a second, is 8.6 million rows.
MAX_LINES = 10_000_000
# OpenFace's widest rows have about 9,000.
MAX_LINE_CHARACTERS = 100_000
ROWS_AT_ONCE = 4096
TEXT = np.dtypes.StringDType()


def read_table(path: str | Path, wanted: Wanted, headerless: Sequence[str] = ()) -> Table:
    """The wanted columns that a file has. With no header, its columns are `headerless`."""
    with open_text(path) as file:
        return parse_table(file, Path(path), wanted, headerless)


def parse_table(
    file: TextIO, path: Path, wanted: Wanted, headerless: Sequence[str] = (), quoted: bool = True
) -> Table:
    file.seek(0)
    header = find_header(file.read(MAX_LINE_CHARACTERS), wanted, headerless)
    if twice := [name for name, places in header.places.items() if len(places) > 1]:
        raise InputError(f"{path} has two columns called {twice[0]}. Remove one.")
    file.seek(0)
    rows = _rows(file, path, header, quoted) if header.places else iter(())
    lines = [np.empty(0, int)]
    columns: dict[str, list[Array]] = {name: [np.empty(0, TEXT)] for name in header.places}
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        numbers, *cells = zip(*chunk, strict=True)
        lines.append(np.array(numbers))
        for column, part in zip(columns.values(), cells, strict=True):
            column.append(np.array(list(map(str.strip, part)), TEXT))
    headings = {name: header.headings[place].strip() for name, (place,) in header.places.items()}
    joined = {name: np.concatenate(columns.pop(name)) for name in headings}
    return Table(path, joined, headings, np.concatenate(lines), header.written)


def _rows(file: TextIO, path: Path, header: Header, quoted: bool) -> Iterator[tuple[Any, ...]]:
    """Each row's line, and then its wanted cells."""
    reader = csv.reader(
        islice(_lines(file, path), header.lines, None),
        delimiter=header.separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
    )
    headings, width, done = header.headings, len(header.headings), header.lines
    places = [place for (place,) in header.places.values()]
    try:
        for row in reader:
            line, done = done + 1, header.lines + reader.line_num
            # Most rows are whole, and are spared the checks.
            if len(row) != width or not row[-1].strip() or row[0].startswith(("#", headings[0])):
                if row == headings or _is_remark(row):
                    continue
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"{path}, line {line} has {len(row)} cells under {width} headings. "
                        "Put quotes round cells that hold the separator."
                    )
                row += [""] * (width - len(row))
            yield line, *map(row.__getitem__, places)
    except csv.Error as error:
        raise InputError(
            f"{path}, line {done + 1} has a stray quotation mark. Remove it, or save as CSV again."
        ) from error


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS), ""), 1):
        if number > MAX_LINES:
            raise InputError(f"{path} is over the limit of {MAX_LINES:,} lines. Split it.")
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(
                f"{path}, line {number} is over the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Give each row a line."
            )
        # Files that were joined end to end have a byte order mark at each join.
        yield line.lstrip("\ufeff")


def _is_remark(row: list[str]) -> bool:
    """An empty row, a comment, or a footer: words in the first cell and nothing after them."""
    first, alone = "".join(row[:1]).strip(), not "".join(row[1:]).strip()
    return first.startswith("# ") or (alone and not re.match(r"[-+.]?\d", first))
