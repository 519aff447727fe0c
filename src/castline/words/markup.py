"""Plain text from the markup of SubRip, WebVTT and ASS."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from castline.result import Passage
from castline.timecode import clock_seconds
from castline.words.passages import TimedWord, tidy, timed_passage
from castline.words.tokens import LETTERS_A_SECOND, even_edges, spoken_length

_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?[ \t]++([^<>]*+)>")
# SubRip has no escapes, so only the tags that players know are markup: "2<3" and "<name>" stay.
_SUBRIP_TAG = re.compile(
    r"</?(?:[ibus]|br ?/?|(?:font|span)(?: [^<>]*)?|c\.[^\s<>]*|v)>|\{\\[^{}]*\}|\{y:\w+\}", re.I
)
_WEBVTT_TAG = re.compile(r"<rt>[^<]*|</?[a-zA-Z][^<>]*>|<[\d:.]+>")
_WHOLLY_ITALIC = re.compile(r"(?:\s|\{\\an\d\}|<(?!i>)[^<>]*>|<i>.*?</i>)*+", re.S)
# Exports put a word joiner after a mark that a player would take for markup.
_JOINER = re.compile(r"(?<=[<{\\-])\u2060")
_INLINE_TIME = re.compile(r"<((?:\d{1,4}:)?\d\d:\d\d\.\d{3})>")
_ASS_BLOCK = re.compile(r"(?<!\\)\{([^{}]*)\}")
_ASS_ESCAPES = {r"\N": "\n", r"\n": " ", r"\h": "\xa0", r"\{": "{", r"\}": "}", "\\\u2060": "\\"}
_ASS_ESCAPE = re.compile("|".join(map(re.escape, _ASS_ESCAPES)))


def tagged_passages(start: float, end: float, marked: str, *, webvtt: bool) -> list[Passage]:
    """A SubRip or WebVTT caption: a passage for each voice, which share its time by length."""
    voices = ["", *_VOICE.split(marked)]
    spoken = [
        (text, tidy(html.unescape(tag)), "<i>" in part and bool(_WHOLLY_ITALIC.fullmatch(part)))
        for tag, part in zip(voices[::2], voices[1::2], strict=True)
        if (text := plain_text(part, webvtt=webvtt))
    ]
    if len(spoken) == 1 and webvtt and _INLINE_TIME.search(marked):
        text, tag, italic = spoken[0]
        timed = timed_passage(start, end, text, _inline_words(start, end, marked), tag)
        return [replace(timed, italic=italic)]
    passages: list[Passage] = []
    edges = even_edges([len(text) for text, _, _ in spoken], start, end)
    for (text, tag, italic), span in zip(spoken, pairwise(edges), strict=True):
        passages.append(Passage(*span, text, tag, italic, continues=bool(passages)))
    return passages


def plain_text(marked: str, *, webvtt: bool) -> str:
    if webvtt:
        text = html.unescape(_WEBVTT_TAG.sub("", marked))
    else:
        text = _SUBRIP_TAG.sub(lambda tag: "\n" * ("<br" in tag[0].lower()), marked)
    return tidy(_JOINER.sub("", text))


def _inline_words(start: float, end: float, marked: str) -> Iterator[TimedWord]:
    """WebVTT's inline times say when words start, and not when they end."""
    pieces = _INLINE_TIME.split(marked)
    starts = [start, *map(clock_seconds, pieces[1::2])]
    for piece, (first, following) in zip(pieces[::2], pairwise([*starts, end]), strict=True):
        text = plain_text(piece, webvtt=True)
        usual = spoken_length(text) / LETTERS_A_SECOND
        yield TimedWord(text, first, min(following, first + usual))


def ass_passages(
    start: float, end: float, marked: str, name: str, italic: bool = False
) -> list[Passage]:
    """An ASS event's passage; none for a drawing."""
    parts, text, drawing, slants = ["", *_ASS_BLOCK.split(marked)], "", False, []
    for overrides, part in zip(parts[::2], parts[1::2], strict=True):
        for switch, value in re.findall(r"\\([ip])(\d+)", overrides):
            if switch == "p":
                drawing = value != "0"
            else:
                italic = value != "0"
        if not drawing:
            text += part
            slants += [italic] * bool(part.strip())
    text = tidy(_ASS_ESCAPE.sub(lambda escape: _ASS_ESCAPES[escape[0]], text))
    return [Passage(start, end, text, tidy(name), all(slants))] if text else []
