"""Which words an analysis has: those given now, those it had, or the video's own."""

import logging
from dataclasses import replace
from pathlib import Path

from castline.errors import InputError
from castline.evidence import Source
from castline.progress import Progress
from castline.result import Words
from castline.settings import Settings
from castline.words.embedded import embedded_words
from castline.words.subtitles import read_words

log = logging.getLogger("castline")

DEFAULT_WHISPER = "small"


def choose_words(
    kept: Words,
    source: Source,
    settings: Settings,
    progress: Progress,
    subtitles: str | Path | None,
    transcribe: bool | str | Path,
    language: str | None,
) -> Words:
    """`kept` are the words that this recording had before.

    `transcribe` is True, a size of Whisper such as "base", or a folder that holds one.
    """
    if subtitles and transcribe:
        raise InputError("--subtitles and --transcribe both give the words. Choose one.")
    if language and not transcribe:
        raise InputError("--language is the language to transcribe. Add --transcribe.")
    if subtitles:
        return read_words(subtitles)
    if transcribe and not source.has_sound:
        log.warning("%s has no sound, so there is nothing to transcribe.", source.path)
    elif transcribe:
        from castline.words.whisper import transcribed

        model = DEFAULT_WHISPER if transcribe is True else str(transcribe)
        recipe = f"Whisper {model}, {language}, {source.fingerprint}, {settings.sound_track}"
        if kept.origin == recipe:
            return kept
        return replace(transcribed(source, model, language, settings, progress), origin=recipe)
    return kept if kept.passages else embedded_words(source.path, settings.sound_track)
