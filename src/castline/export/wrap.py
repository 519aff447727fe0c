"""Measuring and tidying a text for display, without knowing the player's font."""

import re
import unicodedata
from functools import cache, lru_cache

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60"
_UNSPACED_BREAK = re.compile(rf"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])")
_INVISIBLE = ("Mn", "Me", "Cf")


@cache
def _ems(character: str) -> float:
    """Rounded from Arial, which is as wide as most players' fonts."""
    if unicodedata.category(character) in _INVISIBLE:
        return 0.0
    if character in "mwMW@%\u2014\u2026" or unicodedata.east_asian_width(character) in "WF":
        return 1.0 if ord(character) > 0xFF else 0.85
    if character in " fijlrtI.,:;!'\u2019()[]-":
        return 0.29
    return 0.7 if character.isupper() else 0.56


@lru_cache(maxsize=2**16)
def ems(text: str) -> float:
    """About how wide a line is, in units of the font's size."""
    return sum(map(_ems, text))


def characters(text: str, wide: float = 1.0) -> float:
    """A text's length as caption guides count it: marks are free, and a wide one counts `wide`."""
    if text.isascii():
        return len(text)
    return sum(
        wide if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in _INVISIBLE
    )


def base_letters(text: str) -> str:
    """Without accents, ligatures or invisible characters."""
    parts = unicodedata.normalize("NFKD", text)
    bare = "".join(part for part in parts if unicodedata.category(part) not in _INVISIBLE)
    return unicodedata.normalize("NFC", bare)


def right_to_left(text: str) -> bool:
    """Whether a player, which goes by the first letter, sets a line from right to left."""
    return _direction(text) in ("R", "AL")


def rightward_share(text: str) -> float:
    """The share of a text's words that are read from left to right."""
    if text.isascii():
        return 1.0
    directions = [*filter(None, map(_direction, text.split()))]
    return directions.count("L") / len(directions) if directions else 1.0


def _direction(text: str) -> str:
    return next((d for d in map(unicodedata.bidirectional, text) if d in ("L", "R", "AL")), "")


def flowed(text: str) -> str:
    """A text on one line."""
    return " ".join(clean_lines(_UNSPACED_BREAK.sub("", text)))


def clean_lines(text: str) -> list[str]:
    """Without control characters, or what stands for a file name's undecodable bytes."""
    return [_CONTROL.sub(" ", line) for line in text.encode(errors="replace").decode().splitlines()]
