"""Which words an analysis has: those given now, those it had, or the video's own."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from castline.errors import InputError
from castline.evidence import Source
from castline.progress import Progress
from castline.result import Words
from castline.settings import Settings
from castline.words.embedded import embedded_words
from castline.words.given import Transcript, given_words
from castline.words.vocabulary import Vocabulary, vocabulary_terms

log = logging.getLogger("castline")

DEFAULT_WHISPER = "small"


@dataclass(frozen=True)
class WordOptions:
    """The arguments of `castline.analyze` that say where the words come from."""

    subtitles: Transcript | None = None
    keep_times: bool = False
    transcribe: bool | str | Path = False
    language: str | None = None
    vocabulary: Vocabulary = ()

    def __post_init__(self) -> None:
        if self.subtitles is not None and self.transcribe:
            raise InputError("--subtitles and --transcribe both give the words. Choose one.")
        if self.language and not self.transcribe:
            raise InputError("--language is the language to transcribe. Add --transcribe.")
        if self.vocabulary and not self.transcribe:
            raise InputError("--vocabulary is for Whisper to spell by. Add --transcribe.")


def choose_words(
    options: WordOptions,
    kept: Words,
    names: Sequence[str],
    source: Source,
    settings: Settings,
    progress: Progress,
) -> Words:
    """`kept` are the words that this recording had before, and `names` the people known so far."""
    if options.subtitles is not None:
        return replace(given_words(options.subtitles), in_time=options.keep_times)
    if options.transcribe and not source.has_sound:
        log.warning("%s has no sound, so there is nothing to transcribe.", source.path)
    elif options.transcribe:
        from castline.words.whisper import transcribed

        model = DEFAULT_WHISPER if options.transcribe is True else str(options.transcribe)
        terms, language = vocabulary_terms(options.vocabulary), options.language
        # A new name is no reason to transcribe again, but a new vocabulary is.
        recipe = f"Whisper {model}, {language}, {source.fingerprint}, {settings.sound_track}"
        if terms:
            recipe += f", {hashlib.sha256(repr(terms).encode()).hexdigest()[:12]}"
        if kept.origin == recipe:
            return kept
        heard = transcribed(source, model, language, settings, progress, terms, names)
        return replace(heard, origin=recipe, in_time=True)
    if kept.passages and not (options.keep_times and kept.notes):
        return replace(kept, in_time=kept.in_time or options.keep_times)
    if kept.passages and kept.origin != source.path:
        raise InputError("The earlier words have been moved. Give --subtitles with --keep-times.")
    return replace(embedded_words(source.path, settings.sound_track), in_time=options.keep_times)
