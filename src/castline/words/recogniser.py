"""Running Whisper on windows of speech, through faster-whisper and CTranslate2."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from castline.columns import Array
from castline.words.languages import Chances, Language
from castline.words.passages import TimedWord, are_probable
from castline.words.windows import Window

# Two beams cost a tenth more than one, and five nearly twice as much for no fewer errors.
BEAMS, BATCH = 2, 8
# The decoder gains little from more threads, so two batches are run side by side.
WORKERS = 2
# Whisper's context holds 448 tokens, of which the prompt may take half.
MAX_TOKENS, MAX_VOCABULARY_TOKENS = 448, 180
# Text that compresses this well is Whisper repeating itself. Such a window is heard again in
# halves, down to this many seconds, and is then kept only if anyone could say it so fast.
MAX_COMPRESSION, MIN_HALVED_SECONDS, MAX_WORDS_A_SECOND = 2.4, 6.0, 6
# Improbable words are taken for made up where Whisper gives silence this chance.
NO_SPEECH = 0.6

Row = TypeVar("Row")


class Recogniser:
    """One Whisper model. It encodes each window once, for its language and for its words."""

    def __init__(
        self,
        folder: Path,
        vocabulary: Sequence[str],
        cores: int,
        on_encoded: Callable[[Window], None],
    ) -> None:
        self._on_encoded = on_encoded
        self._workers = min(WORKERS, cores)
        self._whisper = WhisperModel(
            str(folder),
            "cpu",
            compute_type="int8",
            cpu_threads=cores // self._workers,
            num_workers=self._workers,
        )
        self._encoded: WeakKeyDictionary[Window, Array] = WeakKeyDictionary()
        self.languages: list[str] = self._whisper.supported_languages
        tokenizer = self._tokenizer("en")
        sizes = np.cumsum([len(tokenizer.encode(f" {term},")) for term in vocabulary])
        self.vocabulary = vocabulary[: int((sizes <= MAX_VOCABULARY_TOKENS).sum())]
        """The terms that fit in the prompt."""

    def detect(self, windows: Sequence[Window]) -> list[Chances]:
        """Each window's chance of being in each language."""
        found = self._batched(
            lambda b: self._whisper.model.detect_language(self._encode(b)), windows
        )
        return [{token.strip("<|>"): chance for token, chance in row} for row in found]

    def transcribe(self, windows: Sequence[Window], language: Language) -> list[list[TimedWord]]:
        """Each window's words, with their times in the recording."""
        heard = self._batched(lambda batch: self._decode(batch, language), windows)
        return [self._unlooped(*pair, language) for pair in zip(windows, heard, strict=True)]

    def _unlooped(
        self, window: Window, words: list[TimedWord], language: Language
    ) -> list[TimedWord]:
        if get_compression_ratio("".join(word.text for word in words)) <= MAX_COMPRESSION:
            return words
        if window.seconds > MIN_HALVED_SECONDS:
            return [word for half in self.transcribe(window.halves(), language) for word in half]
        return words if len(words) < MAX_WORDS_A_SECOND * window.seconds else []

    def _batched(
        self, work: Callable[[Sequence[Window]], list[Row]], windows: Sequence[Window]
    ) -> list[Row]:
        count = self._workers * -(-len(windows) // (BATCH * self._workers))
        batches = [
            [windows[n] for n in rows] for rows in np.array_split(range(len(windows)), count or 1)
        ]
        with ThreadPoolExecutor(self._workers) as pool:
            return [row for rows in pool.map(work, filter(None, batches)) for row in rows]

    def _encode(self, windows: Sequence[Window]) -> Any:
        for window in windows:
            if window not in self._encoded:
                features = pad_or_trim(self._whisper.feature_extractor(window.samples)[..., :-1])
                self._encoded[window] = np.array(self._whisper.encode(features))[0]
                self._on_encoded(window)
        return StorageView.from_array(np.stack([self._encoded[window] for window in windows]))

    def _tokenizer(self, code: str) -> Any:
        whisper = self._whisper
        return Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", code)

    def _decode(self, windows: Sequence[Window], language: Language) -> list[list[TimedWord]]:
        whisper, tokenizer = self._whisper, self._tokenizer(language.code)
        terms = f" {', '.join(self.vocabulary)}." if self.vocabulary else ""
        context = tokenizer.encode(f"{terms} {language.style}".rstrip())
        encoded = self._encode(windows)
        results = whisper.model.generate(
            encoded,
            [whisper.get_prompt(tokenizer, context, without_timestamps=True)] * len(windows),
            beam_size=BEAMS,
            max_length=MAX_TOKENS,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            return_no_speech_prob=True,
        )
        tokens = [[t for t in result.sequences_ids[0] if t < tokenizer.eot] for result in results]
        frames = [max(int(window.seconds * whisper.frames_per_second), 2) for window in windows]
        aligned = whisper.find_alignment(tokenizer, tokens, encoded, frames)
        heard = list(map(_timed_words, windows, aligned))
        return [
            [] if result.no_speech_prob > NO_SPEECH and not are_probable(words) else words
            for result, words in zip(results, heard, strict=True)
        ]


def _timed_words(window: Window, pieces: Sequence[dict[str, Any]]) -> list[TimedWord]:
    """Punctuation joins its word without its time, which is that of the pause after it."""
    words: list[TimedWord] = []
    for piece in pieces:
        text = piece["word"]
        if words and not any(map(str.isalnum, text)) and not text.startswith(" "):
            words[-1] = words[-1]._replace(text=words[-1].text + text)
        else:
            start, end = window.in_recording(max(piece["start"], piece["end"] - 2), piece["end"])
            words.append(TimedWord(text, start, end, round(float(piece["probability"]), 2)))
    return words
