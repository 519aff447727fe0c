"""A confusion matrix as an SVG picture, whose labels stay text in any script."""

import re
import unicodedata
from collections.abc import Sequence
from html import escape

import numpy as np

from castline.columns import Array

# Pixels. LETTER is a generous width for one narrow letter at FONT.
CELL, FONT, LETTER, MARGIN = 46, 13, 8, 16
# More than this cannot be read on a page: the smallest rows and columns become one.
MAX_SIDE = 40
MAX_LETTERS = 32
EMPTY, FULL = np.array([244, 247, 251]), np.array([8, 69, 148])
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def confusion_svg(
    amounts: Array,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    title: str = "Confusion matrix",
    row_title: str = "Truth",
    column_title: str = "Result",
    unit: str = "",
) -> str:
    """`amounts[row, column]` drawn as percentages of each row, with the row's total beside it."""
    amounts, rows = _folded(np.asarray(amounts, float).reshape(len(rows), len(columns)), rows)
    turned, columns = _folded(amounts.T, columns)
    amounts, totals = turned.T, turned.sum(axis=0)
    left = 2 * MARGIN + FONT + max(map(_width, rows), default=0)
    # Column labels rise at 45 degrees.
    slant = round(0.71 * max(map(_width, columns), default=0))
    top = 3 * MARGIN + 2 * FONT + slant
    right, bottom = left + CELL * len(columns), top + CELL * len(rows)
    legend = "Each cell is a percentage of its row."
    width = MARGIN + max(right + max(slant, 90), MARGIN + LETTER * max(len(title), len(legend)))
    height = bottom + 2 * MARGIN + FONT
    bold, middle = 'font-weight="bold"', 'text-anchor="middle"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-size="{FONT}" '
        'font-family="Helvetica, Arial, DejaVu Sans, sans-serif">',
        f"<title>{_escaped(title)}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(title, MARGIN, MARGIN + 4, bold),
        _text(column_title, (left + right) / 2, 2 * MARGIN + FONT, f"{bold} {middle}"),
        _text(row_title, MARGIN + 4, (top + bottom) / 2, f"{bold} {middle}", turn=-90),
        _text(legend, MARGIN, bottom + MARGIN + 4, 'fill="#555"'),
    ]
    for place, name in enumerate(columns):
        parts.append(_text(_short(name), left + CELL * (place + 0.5), top - 8, turn=-45))
    for place, (name, total) in enumerate(zip(rows, totals, strict=True)):
        y = top + CELL * place
        amount = f"{total:,.{int(total < 100 and total % 1 > 0)}f} {unit}".strip()
        parts.append(_text(_short(name), left - 8, y + CELL / 2, 'text-anchor="end"'))
        parts.append(_text(amount, right + 8, y + CELL / 2, 'fill="#555"'))
        for column, share in enumerate(amounts[place] / (total or 1)):
            parts.append(_cell(left + CELL * column, y, share))
    return "\n".join([*parts, "</svg>\n"])


def _folded(amounts: Array, names: Sequence[str]) -> tuple[Array, list[str]]:
    if len(names) <= MAX_SIDE:
        return amounts, list(names)
    order = np.argsort(-amounts.sum(axis=1), kind="stable")
    kept, rest = np.sort(order[: MAX_SIDE - 1]), order[MAX_SIDE - 1 :]
    labels = [*(names[row] for row in kept), f"({len(rest)} others)"]
    return np.vstack([amounts[kept], amounts[rest].sum(axis=0)]), labels


def _cell(x: float, y: float, share: float) -> str:
    colour = bytes(round(part) for part in EMPTY + share * (FULL - EMPTY)).hex()
    square = f'<rect x="{x}" y="{y}" width="{CELL - 1}" height="{CELL - 1}" fill="#{colour}"/>'
    if share < 1e-9:
        return square
    figure = "<1" if share < 0.005 else f"{100 * share:.0f}"
    style = f'text-anchor="middle" fill="{"white" if share > 0.65 else "black"}"'
    return square + _text(figure, x + CELL / 2, y + CELL / 2, style)


def _text(text: str, x: float, y: float, style: str = "", turn: int = 0) -> str:
    place = f'transform="translate({x:g} {y:g}) rotate({turn})" dy="0.35em"'
    return f"<text {place} {style}>{_escaped(text)}</text>"


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text))


def _short(name: str) -> str:
    return name if len(name) <= MAX_LETTERS else name[: MAX_LETTERS - 1] + "…"


def _width(name: str) -> int:
    return sum(FONT if unicodedata.east_asian_width(c) in "WF" else LETTER for c in _short(name))
