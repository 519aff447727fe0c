"""What files call people: when two labels are the same, and which labels are names."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from castline.errors import InputError

# As long as a folder's name can be, so every member of a cast fits.
MAX_LABEL_CHARACTERS = 255
UNSCORED = "unscored"
# Labels for a speaker who was not identified.
UNSURE_LABELS = ("", UNSCORED, "<na>")
# Someone outside the cast, as people and other tools write it.
_STRANGER = re.compile(r"(speaker|spkr?|s)?\W*\d+|speaker \w|(guest|unknown)([\W\d].*)?")


def plain(label: str) -> str:
    """A label in a form for comparing: letter case, `_` and Unicode forms are normalised."""
    typed = unicodedata.normalize("NFKC", label).replace("\u2019", "'").replace("_", " ")
    return " ".join(typed.casefold().split())


def is_name(label: str) -> bool:
    return plain(label) not in UNSURE_LABELS and not _STRANGER.fullmatch(plain(label))


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def find_recording(name: str, recordings: Collection[str]) -> str | None:
    """The recording of that name, with or without a file's ending on either side."""
    if name in recordings:
        return name
    found = [
        recording
        for recording in recordings
        if plain(name) in (plain(recording), plain(Path(recording).stem))
        or plain(Path(name).stem) == plain(recording)
    ]
    return found[0] if len(found) == 1 else None


def choose_recording(
    recordings: Collection[str], asked: str | None, video: str, path: str | Path
) -> str:
    """The recording that the user asked for, or else the video's, or else the only one."""
    found = find_recording(asked or video, recordings)
    if found is None and asked is None and len(recordings) == 1:
        return next(iter(recordings))
    if found is None:
        cause = f"no recording {asked or video}" if asked or video else "several recordings"
        raise InputError(f"{path} has {cause}. Choose one with --recording: {listed(recordings)}.")
    return found


def listed(names: Collection[str]) -> str:
    shown = (" ".join(name.split())[:MAX_LABEL_CHARACTERS] for name in sorted(names)[:5])
    return ", ".join(shown) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
