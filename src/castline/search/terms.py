"""Words and names as the index holds them. Nothing that a user types is ever query syntax."""

import re
import unicodedata

# These scripts put no spaces between words, so each character is a term, and a word is a phrase.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff]")
# Accents on Latin, Greek and Cyrillic letters, and the optional vowels of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
# Quotation marks as English, German, French and Japanese keyboards type them.
_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d\uff02'
_SEGMENTS = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}](\*?)|(\S+)")


def folded(text: str) -> str:
    """Without letter case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def word_terms(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", folded(text))


def name_term(name: str) -> str:
    return name.encode(errors="replace").hex()


def phrases(query: str) -> list[str]:
    """FTS5 phrases: one for each word, or words in quotes. A closing * matches any ending."""
    found = []
    for quoted, star, word in _SEGMENTS.findall(query):
        terms = re.sub(r'["\x00\ud800-\udfff]', " ", word_terms(quoted or word))
        if any(character.isalnum() for character in terms):
            found.append(f'"{terms}"' + "*" * bool(star or folded(word).endswith("*")))
    return found
