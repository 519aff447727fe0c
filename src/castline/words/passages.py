"""Making passages from a transcript's pieces, and joining them into sentences."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from castline.result import Passage
from castline.words.tokens import ends_sentence

# Pieces of one sentence touch: a longer gap is a pause. Text with no stops is not joined for ever.
MAX_JOIN_SECONDS, MAX_JOINED_CHARACTERS = 0.3, 1000
# In a language that has spaces, at least this share of the pieces open with one.
MIN_SPACED_SHARE = 0.3

_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


class TimedWord(NamedTuple):
    text: str
    start: float
    end: float
    probability: float = 1.0


def are_probable(words: Sequence[TimedWord]) -> bool:
    """Whether the recogniser gave these words better than even chances, on average."""
    return 2 * sum(word.probability for word in words) > len(words)


def tidy(text: str) -> str:
    """Without empty lines, space at the ends of lines, terminal codes or loose accents."""
    lines = unicodedata.normalize("NFC", _CONTROL.sub("", text)).splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))


def timed_passage(
    start: float, end: float, text: str, words: Iterable[TimedWord] = (), tag: str = ""
) -> Passage:
    """The text is kept whole; a word that has no time, or is not in it, only loses its time."""
    text, done, lengths, chances = tidy(text), 0, [], []
    times: list[tuple[float, float]] = []
    end = max(start, end)
    for word, first, last, probability in words:
        if (word := tidy(word)) and (place := text.find(word, done)) >= 0:
            lengths.append(place + len(word) - done)
            done += lengths[-1]
            chances.append(probability)
            first = min(max(first, times[-1][1] if times else start), end)
            times.append((round(first, 3), round(min(max(first, last), end), 3)))
    timed = tuple(times), tuple(lengths), tuple(chances)
    return Passage(round(start, 3), round(end, 3), text, tag, False, *timed)


def whole_sentences(passages: Iterable[Passage]) -> list[Passage]:
    """Whisper ends a segment anywhere. With word times, joining it to the next loses nothing."""
    joined: list[Passage] = []
    for passage in passages:
        if (
            joined
            and joined[-1].word_times
            and passage.word_times
            and _goes_on(joined[-1], passage)
        ):
            unspaced = (
                unicodedata.east_asian_width(passage.text[0]) in "WF" and " " not in passage.text
            )
            joined[-1] = _join(joined[-1], passage, "" if unspaced else " ")
        elif passage.text:
            joined.append(passage)
    return joined


def rejoined(passages: list[Passage], texts: list[str]) -> list[Passage]:
    """whisper.cpp's --max-len cuts a sentence into single words, and even inside a word."""
    spaced = sum(text.startswith(" ") for text in texts) >= MIN_SPACED_SHARE * len(texts)
    by_word = spaced and median(len(text.split()) for text in texts) <= 1
    joined: list[Passage] = []
    for passage, text in zip(passages, texts, strict=True):
        inside_word = spaced and not text.startswith(" ")
        if not passage.text:
            continue
        if joined and (inside_word or by_word) and _goes_on(joined[-1], passage, inside_word):
            joined[-1] = _join(with_times(joined[-1]), with_times(passage), " " * (not inside_word))
        else:
            joined.append(passage)
    return joined


def _goes_on(last: Passage, piece: Passage, inside_word: bool = False) -> bool:
    # The last word may run past the limit, and a piece that is out of order joins nothing.
    room = len(last.text) < MAX_JOINED_CHARACTERS * (1 + inside_word)
    if not (room and last.start <= piece.start <= last.end + MAX_JOIN_SECONDS):
        return False
    return inside_word or (last.tag == piece.tag and not ends_sentence(last.text))


def _join(last: Passage, piece: Passage, space: str) -> Passage:
    first_word = len(last.text) - sum(last.word_lengths) + len(space) + piece.word_lengths[0]
    return replace(
        last,
        end=max(last.end, piece.end),
        text=last.text + space + piece.text,
        word_times=last.word_times + piece.word_times,
        word_lengths=(*last.word_lengths, first_word, *piece.word_lengths[1:]),
        word_probabilities=last.word_probabilities + piece.word_probabilities,
    )


def with_times(passage: Passage) -> Passage:
    """A passage with no word times counts as one timed word."""
    if passage.word_times:
        return passage
    whole = ((passage.start, passage.end),)
    lengths = (len(passage.text),)
    return replace(passage, word_times=whole, word_lengths=lengths, word_probabilities=(1.0,))
