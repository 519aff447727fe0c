"""Transcribing a recording with Whisper."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import castline.models  # noqa: F401  Turns the libraries' telemetry off before they load.
from castline.cores import machine_cores
from castline.errors import InputError, MissingExtraError
from castline.evidence import Source
from castline.media.sound import SAMPLE_RATE, read_sound
from castline.progress import Progress
from castline.result import Passage, Words
from castline.settings import Settings
from castline.words.languages import Language, by_language
from castline.words.passages import TimedWord, are_probable, timed_passage, whole_sentences
from castline.words.windows import WINDOW_SECONDS, Clip, Window, packed, stretches

log = logging.getLogger("castline")

STEP = "Transcribing"
# Silence makes Whisper invent words, so it hears only the speech, with this much on either side.
PAD_MILLISECONDS, MIN_SILENCE_MILLISECONDS = 250, 160
# Whisper sometimes skips a sentence, above all one in another language. Speech that goes on for
# this long with no word is heard again by itself.
MAX_SKIPPED_SECONDS, WORD_SECONDS = 4.0, 0.6


class Transcribed(NamedTuple):
    """The words of a window, and the code of their language."""

    window: Window
    code: str
    words: list[TimedWord]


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
    done = reached = 0.0

    def advance(window: Window) -> None:
        """Encoding is most of the work, and windows are encoded side by side."""
        nonlocal done
        done = min(done + window.end - window.start, reached)
        progress(STEP, done, source.duration)

    terms, cores = list(dict.fromkeys([*vocabulary, *names])), settings.cores or machine_cores()
    whisper = Recogniser(whisper_folder(model, progress), terms, cores, advance)
    if left_out := [term for term in vocabulary if term not in whisper.vocabulary]:
        log.warning("The vocabulary is too long for Whisper. It is cut before %r.", left_out[0])
    given = Language.parse(language) if language else None
    if given and given.code not in whisper.languages:
        raise InputError(
            f"Whisper {model} has no language {language}. Give a code such as en, de or ja."
        )
    if len(whisper.languages) == 1:
        given = Language(whisper.languages[0])

    sure: Counter[str] = Counter()

    def hear(windows: list[Window]) -> list[Transcribed]:
        codes = (
            [(w, given.code) for w in windows]
            if given
            else by_language(windows, whisper.detect, sure)
        )
        heard: list[Transcribed] = []
        for code, run in groupby(codes, lambda pair: pair[1]):
            own, spoken = [window for window, _ in run], given or Language(code)
            said = map(spoken.written, whisper.transcribe(own, spoken))
            heard += [
                Transcribed(window, code, words)
                for window, words in zip(own, said, strict=True)
                if words
            ]
        return heard

    passages: list[Passage] = []
    used: dict[str, None] = {}
    for stretch in stretches(read_sound(source.path, track=settings.sound_track)):
        done, reached = stretch.start, stretch.start + 0.95 * stretch.seconds
        progress(STEP, done, source.duration)
        heard = hear(list(packed(_speech(stretch))))
        again = hear([gap for each in heard for gap in _skipped(each)])
        heard += [each for each in again if are_probable(each.words)]
        used |= dict.fromkeys(each.code for each in heard)
        passages += _passages(heard)
    progress(STEP, source.duration, source.duration)
    if not passages:
        log.warning("Whisper heard no words in %s.", source.path)
    elif not given:
        log.warning("Transcribed as %s. If that is wrong, give --language.", " and ".join(used))
    return Words(tuple(whole_sentences(passages)), segments=True)


def _skipped(heard: Transcribed) -> list[Window]:
    """The long stretches of a window's speech that got no words."""
    # A word's start runs back through whatever was skipped before it, so only its end counts.
    firsts = [heard.window.start, *(word.end for word in heard.words)]
    lasts = [*(max(word.start, word.end - WORD_SECONDS) for word in heard.words), heard.window.end]
    gaps = (heard.window.part(first, last) for first, last in zip(firsts, lasts, strict=True))
    return [gap for gap in gaps if gap.seconds > MAX_SKIPPED_SECONDS]


def _speech(stretch: Clip) -> Iterator[Clip]:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        max_speech_duration_s=WINDOW_SECONDS,
        min_silence_duration_ms=MIN_SILENCE_MILLISECONDS,
        speech_pad_ms=PAD_MILLISECONDS,
    )
    for span in get_speech_timestamps(stretch.samples, options):
        yield stretch.part(*(stretch.start + span[edge] / SAMPLE_RATE for edge in ("start", "end")))


def _passages(heard: list[Transcribed]) -> Iterator[Passage]:
    """A passage for each window's words. Those of a second hearing go in between."""
    timed = sorted(
        ((word, n) for n, each in enumerate(heard) for word in each.words),
        key=lambda pair: pair[0].end,
    )
    for _, run in groupby(timed, lambda pair: pair[1]):
        words = [word for word, _ in run]
        yield timed_passage(words[0].start, words[-1].end, "".join(w.text for w in words), words)
