"""Finding a table's separator and header, and the units that its headings name."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from math import degrees

SEPARATORS = ",;\t| "
HEADER_WITHIN_ROWS = 50

SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "\N{GREEK SMALL LETTER MU}s", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "minutes"), 60.0),
}
DEGREES = {
    **dict.fromkeys(("deg", "degree", "degrees"), 1.0),
    **dict.fromkeys(("rad", "rads", "radian", "radians"), degrees(1)),
}
METRES = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001}
# A count of frames has no length in seconds: it is known only so that it can be refused.
UNITS = frozenset({*SECONDS, *DEGREES, *METRES, "frame", "frames"})
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")

Wanted = Sequence[str] | Mapping[str, Sequence[str]]
"""Column names; or each name with the other headings that mean it, the best first."""


@dataclass(frozen=True)
class Header:
    separator: str
    headings: list[str]
    places: dict[str, list[int]]
    """Where each wanted column is. There is more than one place if its heading is repeated."""
    lines: int
    """How many lines stand above the first row."""
    written: bool = True


def find_header(opening: str, wanted: Wanted, headerless: Sequence[str] = ()) -> Header:
    """The early row that names most of the wanted columns.

    A table with no such row has the columns `headerless`, of which the last may be missing.
    """
    others = wanted if isinstance(wanted, Mapping) else dict.fromkeys(wanted, ())
    spellings = {name: [_bare(h) for h in (name, *others[name])] for name in others}
    rows = [row for sep in SEPARATORS for row in islice(_rows(opening, sep), HEADER_WITHIN_ROWS)]
    named = (Header(sep, row, _places(row, spellings), lines.stop) for sep, lines, row in rows)
    best = max(named, key=lambda header: len(header.places), default=Header(",", [], {}, 0))
    filled = [
        Header(sep, list(names), {name: [n] for n, name in enumerate(names)}, lines.start, False)
        for sep, lines, row in rows
        if (names := _first_row(row, headerless))
    ]
    if len(best.places) > 1 or not filled:
        return best
    # A comma may be a decimal mark, and a space may stand inside a date.
    return min(filled, key=lambda h: (h.separator == " ", h.lines, h.separator == ","))


def unit_of(heading: str) -> str | None:
    """As in `time (ms)`, `yaw_rad` and `x in mm`."""
    words = [
        *_words(_BRACKETS.sub("", heading))[-1:],
        *_words(" ".join(_BRACKETS.findall(heading)).lower()),
    ]
    # In `time (mm:ss)`, "mm" is no length.
    return None if ":" in heading else next((w for w in reversed(words) if w in UNITS), None)


def _rows(text: str, separator: str) -> Iterator[tuple[str, range, list[str]]]:
    """The rows that hold anything, each with its lines, counted from 0."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    done = 0
    for row in reader:
        if "".join(row).strip():
            yield separator, range(done, reader.line_num), row
        done = reader.line_num


def _first_row(row: list[str], names: Sequence[str]) -> Sequence[str]:
    """The columns of a row that is as wide as `names`, and has two numbers side by side."""
    if len(row) < len(names) - 1 or "".join(row[len(names) :]).strip():
        return ()
    # A row with a missing number must not be skipped as a title, so that it is reported later.
    digits = [bool(re.search(r"(?i)\d|^(nan|inf|n/a)$", cell)) for cell in row[: len(names)]]
    digits[0] |= not row[0].strip()
    width = len(names) - (not "".join(row[len(names) - 1 :]).strip())
    return names[:width] if any(map(all, pairwise(digits))) else ()


def _places(row: list[str], spellings: Mapping[str, list[str]]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, heading in enumerate(row):
        same = places.setdefault(_bare(heading), [])
        # `yaw_deg` and `yaw_rad` do not count as a repeated heading. The first is used.
        if not same or unit_of(heading) == unit_of(row[same[0]]):
            same.append(place)
    found = {name: [places[h] for h in known if h in places] for name, known in spellings.items()}
    return {name: best[0] for name, best in found.items() if best}


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def _bare(heading: str) -> str:
    """A heading without its case, punctuation or unit, or a remark in brackets."""
    words = _words(_BRACKETS.sub("", heading))
    if len(words) > 1 and words[-1] in UNITS:
        words = words[: -2 if words[-2] == "in" else -1]
    return "".join(words)
