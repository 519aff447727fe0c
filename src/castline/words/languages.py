"""Which language each window is in, and how Whisper is prompted to write it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from castline.words.passages import TimedWord
from castline.words.windows import Window, packed

# A language is taken to be spoken once a window of this length is this surely in it. Short or
# unclear speech is often mistaken for a neighbouring language.
MIN_SECONDS, SURE = 5.0, 0.85
# A window may hold two languages if the second has this chance.
RIVAL = 0.05
# The window at a change of language is halved down to this length.
MAX_MIXED_SECONDS = 3.0
# Whisper often takes accented English, or noise, for one of these.
OFTEN_MISTAKEN, MISTAKEN_PRIOR = ("cy", "nn", "haw", "jw", "la", "mi"), 0.05

# Whisper writes as its prompt is written. Without one, it often leaves out all punctuation.
_STYLES = {
    "en": "Hello, and welcome. Thank you. So, shall we start? Yes.",
    "zh": "大家好，欢迎。谢谢。那么，我们开始吗？好的。",  # noqa: RUF001
    "zh-hant": "大家好，歡迎。謝謝。那麼，我們開始嗎？好的。",  # noqa: RUF001
    "ja": "こんにちは、ようこそ。では、始めましょうか。はい。",
}
_SCRIPTS = {"hans": "t2s", "cn": "t2s", "sg": "t2s", "hant": "s2t", "tw": "s2tw", "hk": "s2hk"}

Chances = dict[str, float]
Detect = Callable[[Sequence[Window]], list[Chances]]


@dataclass(frozen=True)
class Language:
    """A language as the user gave it, such as "de", "pt-BR" or "zh-Hans"."""

    code: str
    conversion: str = ""
    """The name of OpenCC's conversion to the Chinese script that was asked for."""

    @classmethod
    def parse(cls, tag: str) -> "Language":
        code, *rest = tag.strip().lower().replace("_", "-").split("-")
        scripts = [_SCRIPTS[part] for part in rest if part in _SCRIPTS and code in ("zh", "yue")]
        return cls(code, scripts[0] if scripts else "")

    @property
    def style(self) -> str:
        """A few sentences that show Whisper how to write."""
        return _STYLES.get("zh-hant" if self.conversion.startswith("s2") else self.code, "")

    def written(self, words: list[TimedWord]) -> list[TimedWord]:
        """The words in the script that was asked for."""
        if not self.conversion:
            return words
        from opencc import OpenCC

        # Some characters convert by their neighbours, so the text is converted as a whole.
        converted = iter(OpenCC(self.conversion).convert("".join(word.text for word in words)))
        return [w._replace(text="".join(next(converted, "") for _ in w.text)) for w in words]


def by_language(
    windows: Sequence[Window], detect: Detect, spoken: Counter[str]
) -> list[tuple[Window, str]]:
    """The speech in windows of one language each. `spoken` counts each language's sure seconds.

    Whisper drops or translates the lesser language of a window. So a window at a change of
    language, or one that seems to hold two, is halved until the change is found.
    """
    if not windows:
        return []
    chances = dict(zip(windows, map(_with_prior, detect(windows)), strict=True))
    pieces, torn = list(windows), {w for w in windows if _second(chances[w]) >= RIVAL}
    counted: set[Window] = set()
    while True:
        for piece in set(pieces) - counted:
            code = max(chances[piece], key=chances[piece].__getitem__)
            if piece.seconds >= MIN_SECONDS and chances[piece][code] >= SURE:
                spoken[code] += round(piece.seconds)
        counted |= set(pieces)
        known = list(spoken) or [_likeliest([(piece, chances[piece]) for piece in pieces])]
        codes = [max(known, key=chances[piece].__getitem__) for piece in pieces]
        halved = {
            piece: piece.halves()
            for n, piece in enumerate(pieces)
            if piece.seconds > MAX_MIXED_SECONDS
            and (piece in torn or len(set(codes[max(n - 1, 0) : n + 2])) > 1)
        }
        if not halved:
            break
        fresh = [half for halves in halved.values() for half in halves]
        chances |= zip(fresh, map(_with_prior, detect(fresh)), strict=True)
        pieces = [half for piece in pieces for half in halved.get(piece, [piece])]
    if len(set(codes)) == 1:
        return [(window, codes[0]) for window in windows]
    return [
        (window, code)
        for code, run in groupby(zip(pieces, codes, strict=True), lambda pair: pair[1])
        for window in packed(clip for piece, _ in run for clip in piece.clips)
    ]


def _with_prior(chances: Chances) -> Chances:
    odds = {c: p * (MISTAKEN_PRIOR if c in OFTEN_MISTAKEN else 1) for c, p in chances.items()}
    total = sum(odds.values())
    return {code: value / total for code, value in odds.items()}


def _second(chances: Chances) -> float:
    return sorted(chances.values())[-2]


def _likeliest(windows: Sequence[tuple[Window, Chances]]) -> str:
    return max(windows[0][1], key=lambda code: sum(w.seconds * c[code] for w, c in windows))
