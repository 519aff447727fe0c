"""The names and terms that transcription should spell as the user does."""

import re
from collections.abc import Sequence
from pathlib import Path

from castline.tables.text import read_text
from castline.words.passages import tidy

Vocabulary = str | Path | Sequence[str | Path]
"""Terms with commas between them, a text file of terms, or a list of either."""


def vocabulary_terms(vocabulary: Vocabulary) -> list[str]:
    """A string is a file's path if it ends in .txt or .csv."""
    terms = []
    for entry in [vocabulary] if isinstance(vocabulary, str | Path) else vocabulary:
        is_file = isinstance(entry, Path) or entry.lower().endswith((".txt", ".csv"))
        text = tidy(read_text(entry) if is_file else str(entry))
        terms += [
            " ".join(term.split()).strip('"') for term in re.split(r"[,;\t\n\uff0c\u3001]", text)
        ]
    return list(dict.fromkeys(filter(None, terms)))
