"""The words and phrases of one language that surround names, read from `languages/`."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from castline.names.spelling import folded

FOLDER = Path(__file__).with_name("languages")
# About a third of English speech is such words, and under a tenth of other languages'.
MIN_SMALL_WORDS, MIN_WORDS_TO_JUDGE = 0.12, 10

# A pattern may open anywhere but inside a word: a comma follows a letter.
_BEFORE = r"(?!(?<=\w)\w)(?:{})$"


@dataclass(frozen=True, eq=False)
class Language:
    titles: frozenset[str]
    roles: frozenset[str]
    not_names: frozenset[str]
    openers: frozenset[str]
    particles: frozenset[str]
    credits: re.Pattern[str]
    film_titles: re.Pattern[str]
    fillers: re.Pattern[str]
    before: dict[str, re.Pattern[str]]
    """By cue, the pattern of what ends just before a name. Empty if only the screen is read."""
    after: dict[str, re.Pattern[str]]


@cache
def languages() -> dict[str, Language]:
    """Every language, by its code."""
    return {path.stem: _read(path) for path in sorted(FOLDER.glob("*.toml"))}


@cache
def any_language(field: str) -> frozenset[str]:
    """A word list of all languages together, as text on screen can be in any of them."""
    return frozenset().union(*(getattr(language, field) for language in languages().values()))


def spoken_language(text: str) -> Language | None:
    """The language of some speech, by its small words; None if it has no patterns for speech.

    Another language's patterns would take its "thanks" for a name.
    """
    words = folded(text[:20000]).split()
    shares = {
        language: sum(w in language.not_names or w in language.openers for w in words)
        / max(len(words), 1)
        for language in languages().values()
        if language.before
    }
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= MIN_SMALL_WORDS or len(words) < MIN_WORDS_TO_JUDGE else None


def _read(path: Path) -> Language:
    table = tomllib.loads(path.read_text("utf-8"))

    def words(key: str) -> frozenset[str]:
        return frozenset(map(folded, table.get(key, "").split()))

    def pattern(form: str, text: str) -> re.Pattern[str]:
        return re.compile(form.format(text.replace("\n", "")), re.IGNORECASE)

    return Language(
        titles=words("titles"),
        roles=words("roles"),
        not_names=words("not_names"),
        openers=words("openers"),
        particles=words("particles"),
        credits=pattern(r"\W*(?:{})(?!\w)", table.get("credits", "(?!)")),
        film_titles=pattern("(?:{})", table.get("film_titles", "(?!)")),
        fillers=pattern(r"^[\s>-]*(?:(?:{})\b[,.\s-]*)*", table.get("fillers", "(?!)")),
        before={cue: pattern(_BEFORE, p) for cue, p in table.get("before", {}).items()},
        after={cue: pattern("(?:{})", p) for cue, p in table.get("after", {}).items()},
    )
