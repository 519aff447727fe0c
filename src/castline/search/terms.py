"""Words and names as the index holds them. Nothing that a user types is ever query syntax."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from Stemmer import Stemmer

from castline.export.captions.phrases import guess_language

# These scripts put no spaces between words, so each character is a term, and a word is a phrase.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff]")
# Accents on Latin, Greek and Cyrillic letters, and the optional vowels of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
# Quotation marks as English, German, French and Japanese keyboards type them.
_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d\uff02'
_PARTS = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}](\*?)|(\S+)")
_WORD = re.compile(r"[^\W_]+(?:[\u0900-\u0963\u0b82-\u0bd7]+[^\W_]*)*")
# The stemmer for each script in which one language is by far the most likely.
_BY_SCRIPT = {"CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "DEVANAGARI": "hi", "TAMIL": "ta"}
LETTERS_SAMPLED = 500


def folded(text: str) -> str:
    """Without letter case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def word_terms(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", folded(text))


def words_in(text: str) -> list[str]:
    return _WORD.findall(word_terms(text))


def language_of(texts: Sequence[str]) -> str:
    """The language whose endings are taken off a recording's words. English if in doubt."""
    letters = filter(str.isalpha, " ".join(texts[:LETTERS_SAMPLED])[:LETTERS_SAMPLED])
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    script = max(scripts, key=scripts.__getitem__, default="")
    return _BY_SCRIPT.get(script) or guess_language(texts) or "en"


def stems(words: list[str], language: str) -> list[str]:
    """Each word without its ending, by Snowball's rules."""
    return list(Stemmer(language, 0).stemWords(words))


def name_term(name: str) -> str:
    return name.encode(errors="replace").hex()


def word_conditions(query: str, languages: Sequence[str] = ()) -> list[str]:
    """FTS5 conditions, one for each word or quoted phrase.

    A bare word matches its other forms in `languages`. A closing * matches any ending.
    """
    found = []
    for quoted, star, word in _PARTS.findall(query):
        terms = re.sub(r'["\x00\ud800-\udfff]', " ", word_terms(quoted or word))
        if not (words := words_in(terms)):
            continue
        is_prefix = bool(star or folded(word).endswith("*"))
        ways = [f'words: "{terms}"' + "*" * is_prefix]
        if len(words) == 1 and not (quoted or is_prefix):
            ways += [f'stems: "{stem_terms(terms, language)}"' for language in languages]
        found.append(f"({' OR '.join(ways)})")
    return found


def stem_terms(text: str, language: str) -> str:
    """Each carries its language, so that a stem in one never matches a word of another."""
    return " ".join(language + stem for stem in stems(words_in(text), language))
