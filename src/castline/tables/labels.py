"""What files call people: when two labels are the same, and which labels are names."""

import re
import unicodedata

# As long as a folder's name can be, so every member of a cast fits.
MAX_LABEL_CHARACTERS = 255
UNSCORED = "unscored"
# Someone whom the labels leave open.
UNSURE_LABELS = ("", UNSCORED, "<na>")
# Someone outside the cast, as people and other tools write it.
_STRANGER = re.compile(r"(speaker|spkr?|s)?\W*\d+|speaker \w|(guest|unknown)([\W\d].*)?")


def plain(label: str) -> str:
    """Without the differences that come of typing it: case, `_`, and forms of one letter."""
    typed = unicodedata.normalize("NFKC", label).replace("\u2019", "'").replace("_", " ")
    return " ".join(typed.casefold().split())


def is_name(label: str) -> bool:
    return plain(label) not in UNSURE_LABELS and not _STRANGER.fullmatch(plain(label))
