"""A JSON log, read an entry at a time: ODAS writes 200 MB an hour."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, TextIO

from castline.errors import InputError
from castline.tables.delimited import MAX_LINE_CHARACTERS, MAX_LINES

_OPENING = re.compile(r"[^\s,\[\]\ufeff]")


def json_entries(file: TextIO, path: Path) -> Iterator[tuple[int, Any]]:
    """Objects that stand one after another or in a list, each with its line."""
    decoder, text, place, line, count = json.JSONDecoder(), "", 0, 1, 0
    while text := text[place:] + (more := file.read(10 * MAX_LINE_CHARACTERS)):
        # An entry that begins later may go on in what is not read yet.
        place, last = 0, len(text) - MAX_LINE_CHARACTERS * bool(more)
        while found := _OPENING.search(text, place, max(last, 0)):
            line += text.count("\n", place, found.start())
            try:
                entry, place = decoder.raw_decode(text, found.start())
            except (ValueError, RecursionError) as error:
                rest = text[found.start() :]
                # A logger that is stopped leaves its last entry unfinished.
                if count and not more and _is_unfinished(rest):
                    return
                raise InputError(
                    f"{path}, line {line}: {rest[:40]!r} is not a valid JSON entry of under "
                    f"{MAX_LINE_CHARACTERS:,} characters. Mend or remove it."
                ) from error
            if (count := count + 1) > MAX_LINES:
                raise InputError(f"{path} is over the limit of {MAX_LINES:,} entries. Split it.")
            yield line, entry
            line += text.count("\n", found.start(), place)
        line, place = line + text.count("\n", place, max(last, 0)), max(place, last)


def _is_unfinished(rest: str) -> bool:
    depths = accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", rest))
    return rest.startswith("{") and "\n{" not in rest and all(depths)
