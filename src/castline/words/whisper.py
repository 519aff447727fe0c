"""Transcribing a recording with Whisper."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import castline.models  # noqa: F401  Turns the libraries' telemetry off before they load.
from castline.cores import machine_cores
from castline.errors import InputError, MissingExtraError
from castline.evidence import Source
from castline.media.sound import SAMPLE_RATE, read_sound
from castline.progress import Progress
from castline.result import Passage, Words
from castline.settings import Settings
from castline.words.languages import Language, by_language
from castline.words.passages import TimedWord, timed_passage, whole_sentences
from castline.words.windows import WINDOW_SECONDS, Clip, packed, stretches

log = logging.getLogger("castline")

STEP = "Transcribing"
# Silence makes Whisper invent words, so it hears only the speech, with this much on either side.
PAD_MILLISECONDS, MIN_SILENCE_MILLISECONDS = 250, 160


def transcribed(
    source: Source,
    model: str,
    language: str | None,
    settings: Settings,
    progress: Progress,
    vocabulary: Sequence[str] = (),
    names: Sequence[str] = (),
) -> Words:
    """The words of a recording. Whisper is told how to spell the vocabulary, then the names."""
    try:
        from castline.words.recogniser import Recogniser
        from castline.words.whisper_files import whisper_folder
    except ModuleNotFoundError as error:
        raise MissingExtraError("Transcription", "transcribe") from error
    if not source.has_sound:
        raise InputError(f"{source.path} has no sound to transcribe. Give --subtitles instead.")
    terms = list(dict.fromkeys([*vocabulary, *names]))
    whisper = Recogniser(whisper_folder(model, progress), terms, settings.cores or machine_cores())
    if left_out := [term for term in vocabulary if term not in whisper.vocabulary]:
        log.warning("The vocabulary is too long for Whisper. It is cut before %r.", left_out[0])
    given = Language.parse(language) if language else None
    if given and given.code not in whisper.languages:
        raise InputError(
            f"Whisper {model} has no language {language}. Give a code such as en, de or ja."
        )
    if len(whisper.languages) == 1:
        given = Language(whisper.languages[0])

    passages: list[Passage] = []
    sure: Counter[str] = Counter()
    used: dict[str, None] = {}
    for stretch in stretches(read_sound(source.path, track=settings.sound_track)):
        progress(STEP, stretch.start, source.duration)
        if not (windows := list(packed(_speech(stretch)))):
            continue
        codes = (
            [(w, given.code) for w in windows]
            if given
            else by_language(windows, whisper.detect, sure)
        )
        for code, run in groupby(codes, lambda pair: pair[1]):
            spoken = given or Language(code)
            for words in filter(None, whisper.transcribe([window for window, _ in run], spoken)):
                passages.append(_passage(spoken.written(words)))
                used[code] = None
                progress(STEP, words[-1].end, source.duration)
    progress(STEP, source.duration, source.duration)
    if not passages:
        log.warning("Whisper heard no words in %s.", source.path)
    elif not given:
        log.warning("Transcribed as %s. If that is wrong, give --language.", " and ".join(used))
    return Words(tuple(whole_sentences(passages)), segments=True)


def _speech(stretch: Clip) -> Iterable[Clip]:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        max_speech_duration_s=WINDOW_SECONDS,
        min_silence_duration_ms=MIN_SILENCE_MILLISECONDS,
        speech_pad_ms=PAD_MILLISECONDS,
    )
    for span in get_speech_timestamps(stretch.samples, options):
        yield stretch.part(*(stretch.start + span[edge] / SAMPLE_RATE for edge in ("start", "end")))


def _passage(words: list[TimedWord]) -> Passage:
    text = "".join(word.text for word in words)
    return timed_passage(words[0].start, words[-1].end, text, words)
