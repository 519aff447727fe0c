"""castline's messages in the page's terms. They are written for the command line."""

import os
import re
from pathlib import Path

from castline.review.library import ANALYSIS_ENDING

# What the page offers in place of the sentence that names an option.
CURES = {
    "--language": 'If that is wrong, choose the language under "Analyse again".',
    "--transcribe": "Transcribe it, or add subtitles.",
    "--subtitles": "Add subtitles for captions.",
    "--sound-track": "The command castline analyze can hear one track alone.",
    "--min-seconds": "Render a selection instead.",
}
_ENDING = re.compile(rf"{re.escape(ANALYSIS_ENDING)}(?=[,:.]?( |$))")
_SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-Z])")


def for_the_page(message: str, root: Path) -> str:
    """Videos are called by their titles in the library, and cures by the page's controls."""
    return with_page_cures(_ENDING.sub("", message.replace(f"{root}{os.sep}", "")))


def with_page_cures(message: str) -> str:
    return " ".join(map(_cure, _SENTENCE_BREAK.split(message)))


def _cure(sentence: str) -> str:
    return next((cure for option, cure in CURES.items() if option in sentence), sentence)
