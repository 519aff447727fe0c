"""Where a text may be broken, and how much each break would disturb a reader.

The places come from Unicode's line breaking rules, with ICU's dictionaries for the scripts that
put no spaces between words. The costs follow the caption guides: break after punctuation or before
a conjunction or preposition, and never part a small word from the word that it leads to.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import NamedTuple

from icu4py.breakers import CharacterBreaker, LineBreaker

from castline.words.tokens import bare, ends_clause, ends_sentence

# ICU keeps words whole in Chinese, Japanese and Korean only with this setting. It leaves the
# other scripts as they are.
LOCALE = "ja@lw=phrase;lb=strict"

# The cost of a break after a sentence or a clause; before a conjunction, a preposition or another
# phrase; between any two words; between two that are close or bound; and inside a word.
SENTENCE, CLAUSE, CONJUNCTION, PREPOSITION, PHRASE, PLAIN = 0.0, 1.0, 2.2, 3.0, 3.8, 6.0
CLOSE, BOUND, INSIDE_WORD = 8.5, 13.0, 20.0
# A language is recognised when this share of the first words are among its small words.
MIN_SMALL_SHARE, WORDS_SAMPLED = 0.25, 2000
FRAGMENT_LETTERS = 5

_QUOTES = "\"'\u2019\u201d\u00bb\u300d\u300f"
_INITIALS = re.compile(r"(?:[A-HJ-Z]\.|(?:[A-Za-z]\.){2,})")
# Dashes that open a speaker's line, notes, and French punctuation stand apart but are not words.
_OPENER = re.compile(r"[-\u2010\u2013\u2014\u266a\u266b#\u00ab]+ ")
_CLOSER = re.compile(r"[-\u2013\u2014\u266a\u266b%\u00bb]+ ?")
_HIRAGANA = re.compile("[\u3041-\u3096]")
# These close a phrase: Japanese wa, ga, wo, ni, de, to, mo, no and te; Chinese de, le and others.
_JAPANESE_PARTICLES = tuple("\u306f\u304c\u3092\u306b\u3067\u3068\u3082\u306e\u3066")
_CHINESE_PARTICLES = tuple("\u7684\u4e86\u7740\u8fc7\u904e\u5417\u55ce\u5462\u5427\u4eec\u5011")
# Thai connectives open a phrase. ICU parts the prefixes from their compounds, as in "hospital".
_THAI_CONNECTIVES = ("และ", "แต่", "หรือ", "เพื่อ", "เพราะ", "ถ้า", "ซึ่ง", "ที่", "กับ", "ใน", "จาก")
_THAI_PREFIXES = ("การ", "ความ", "ผู้", "นัก", "โรง", "ห้อง", "เครื่อง", "ชาว", "คุณ")


class SmallWords(NamedTuple):
    """A language's function words, in lower case."""

    conjunctions: frozenset[str] = frozenset()
    prepositions: frozenset[str] = frozenset()
    leading: frozenset[str] = frozenset()
    """Articles and subject pronouns, which belong with the word after them."""
    auxiliaries: frozenset[str] = frozenset()
    pronouns: frozenset[str] = frozenset()
    """Those that may be a subject or an object."""
    trailing: frozenset[str] = frozenset()
    """Particles and object pronouns, which belong with the word before them."""
    titles: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    """Spelt numbers, which belong with what they count."""


@cache
def _languages() -> dict[str, SmallWords]:
    table = tomllib.loads(files(__package__).joinpath("small_words.toml").read_text("utf-8"))
    return {
        code: SmallWords(**{kind: frozenset(words.split()) for kind, words in kinds.items()})
        for code, kinds in table.items()
    }


def small_words(language: str) -> SmallWords:
    """None are known of most languages, which then break at punctuation and pauses."""
    return _languages().get(language.partition("-")[0].lower(), SmallWords())


def guess_language(texts: Iterable[str]) -> str:
    """The code of the language whose small words fill the texts, or an empty string."""
    sample = islice((word for text in texts for word in text.split()), WORDS_SAMPLED)
    counts = Counter(map(_bare, sample))
    hits = {
        code: sum(counts[word] for word in frozenset().union(*kinds))
        for code, kinds in _languages().items()
    }
    code = max(hits, key=hits.__getitem__)
    return code if hits[code] > MIN_SMALL_SHARE * counts.total() else ""


def declared_language(given: str, texts: Iterable[str]) -> str:
    """For a file's header. Of guesses only English is safe: the others have close neighbours."""
    return given or "en" * (guess_language(texts) == "en")


def pieces(line: str) -> list[str]:
    """A line cut wherever it may be broken. Each piece keeps the spaces that follow it."""
    found: list[str] = []
    for piece in LineBreaker(line, LOCALE):
        if found and (
            _CLOSER.fullmatch(piece) or (len(found) == 1 and _OPENER.fullmatch(found[0]))
        ):
            found[-1] += piece
        else:
            found.append(piece)
    return found


def fragments(word: str, fits: Callable[[str], bool]) -> list[str]:
    """A word that is too long for a line, a few letters at a time. Marks stay with their letter."""
    letters = list(CharacterBreaker(word, LOCALE))
    runs = (letters[n : n + FRAGMENT_LETTERS] for n in range(0, len(letters), FRAGMENT_LETTERS))
    return [part for run in runs for part in (["".join(run)] if fits("".join(run)) else run)]


def break_cost(before: str, space: str, after: str, then: str, small: SmallWords) -> float:
    """The cost of a break between two pieces, from `SENTENCE` up to `BOUND`.

    `then` is the piece that follows them.
    """
    last, following = _bare(before), _bare(after)
    if not before[-1:].isalnum():
        if not space and before.endswith(("-", "/", "\u2010")) and not before.endswith("--"):
            return BOUND
        if before.endswith(".") and (last in small.titles or _INITIALS.fullmatch(before)):
            return BOUND
        if ends_sentence(before) or before.endswith("\u266a"):
            return CLAUSE if after[:1].islower() else SENTENCE
        if ends_clause(before.rstrip(_QUOTES)):
            return CLAUSE / 2 if before.endswith((":", ";")) else CLAUSE
    if not space:
        return _unspaced_cost(before, after)
    if last in small.leading or last in small.conjunctions or last in small.titles:
        return BOUND
    if last in small.auxiliaries or (last in small.pronouns and following in small.auxiliaries):
        return BOUND
    if last in small.prepositions:
        # "come in / and sit" ends on a particle; "in / the house" parts a phrase.
        return PLAIN if following in small.conjunctions else BOUND
    if before.istitle() and after.istitle() and after != "I":
        return BOUND
    if before[-1:].isdigit() or last in small.numbers or following in small.trailing:
        return CLOSE
    if following in small.conjunctions:
        return CONJUNCTION
    if not after[-1:].isalnum():  # It would be left alone before its punctuation.
        return CLOSE
    if following in small.prepositions:
        return CLOSE if _bare(then) in small.prepositions else PREPOSITION
    opens_clause = following in small.pronouns and _bare(then) in small.auxiliaries
    if opens_clause or following in small.leading or following in small.auxiliaries:
        return PHRASE
    return CLOSE if following in small.pronouns else PLAIN


def _unspaced_cost(before: str, after: str) -> float:
    if after.startswith(_CHINESE_PARTICLES) or before in _THAI_PREFIXES + _THAI_CONNECTIVES:
        return BOUND
    if after in _THAI_CONNECTIVES:
        return CONJUNCTION
    if before.endswith(_JAPANESE_PARTICLES + _CHINESE_PARTICLES):
        return PLAIN if _HIRAGANA.match(after) else PREPOSITION
    # The dictionary sometimes parts a Japanese ending, or a Chinese character, from its word.
    return BOUND if _HIRAGANA.match(after) else CLOSE if 1 in map(len, (before, after)) else PHRASE


def _bare(word: str) -> str:
    return (word if word.isalpha() else bare(word)).lower()
