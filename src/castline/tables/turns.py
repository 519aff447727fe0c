"""Who speaks when, from RTTM, a spreadsheet or Audacity's labels."""

import re
from pathlib import Path

import numpy as np

from castline.tables.delimited import MAX_LINE_CHARACTERS, read_table
from castline.tables.headers import find_header
from castline.tables.labels import plain
from castline.tables.rttm import Spans, checked_turns, read_rttm
from castline.tables.text import open_text

COLUMNS = {
    "start": ("start_time", "begin", "begin_time", "onset", "time"),
    "end": ("end_time", "stop"),
    "duration": (),
    "person": ("speaker", "speaker_name", "name", "label"),
    "recording": ("file",),
}
AUDACITY = ("start", "end", "person")
# A spreadsheet takes a cell for text, not a formula, if it starts with an apostrophe.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-])")


def read_turns(path: str | Path) -> dict[str, Spans]:
    """Each recording's turns. A table with no recording column holds one, called ""."""
    if not is_turn_table(path):
        return read_rttm(path)
    table = read_table(path, COLUMNS, AUDACITY)
    length = "duration" if "duration" in table and "end" not in table else "end"
    table.require("start", length, "person")
    start, person = table.seconds("start"), table.labels("person")
    person = np.array([_FORMULA_GUARD.sub("", label) for label in person.tolist()], str)
    end = table.seconds(length) + start * (length == "duration")
    table.refuse(length, end < start, "That is before its start.")
    table.refuse("person", person == "", "Name someone in every row, or write unscored.")
    spellings = {plain(label): "_".join(label.split()) for label in dict.fromkeys(person.tolist())}
    turns = Spans(start, end, np.array([spellings[plain(p)] for p in person.tolist()], str))
    owners = table.labels("recording") if "recording" in table else np.full(len(table), "")
    rows: dict[str, list[int]] = {}
    for row in np.flatnonzero(end > start).tolist():
        rows.setdefault(str(owners[row]), []).append(row)
    return {name: checked_turns(turns[np.array(own)], path) for name, own in rows.items()}


def is_turn_table(path: str | Path) -> bool:
    with open_text(path) as file:
        opening = file.read(MAX_LINE_CHARACTERS)
    if re.search(r"^\ufeff?[ \t]*SPEAKER[ \t]+\S+[ \t]+\S+[ \t]+[\d.]", opening, re.M | re.I):
        return False
    header = find_header(opening, COLUMNS, AUDACITY)
    return len(header.places) > 1 and (header.written or header.separator != " ")
