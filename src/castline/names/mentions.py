"""Finding the names in what is said, each with the phrases around it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from castline.names.language import Language
from castline.names.lexicon import kind_of
from castline.names.spelling import folded
from castline.result import Caption

MAX_NAME_WORDS = 4
# Nobody answers after a pause this long, so the turns on its two sides are not neighbours.
MAX_PAUSE_SECONDS = 12.0
CONTEXT_CHARACTERS = 170
# Text with fewer or more capitals than this was written in one case.
CAPITAL_SHARES = (0.002, 0.6)

_WORD = re.compile(r"[^\W\d_]+(?:(?:-|'(?![sS]\b|ll\b|ve\b|re\b|[dmt]\b))[^\W\d_]+)*")
_STOP = re.compile(r"(\w*)[.!?\u2026]+[\"\u201d)]*\s+")
_NOISE = re.compile(r"\[[^\[\]]*\]|<[^<>]*>|\b(?:[Uu][mh]+|[Ee]r)\b,?|\b\w{1,6}-(?=\s)")


@dataclass
class Utterance:
    """All that one speaker says before another speaks."""

    speaker: str | None
    text: str = ""
    captions: list[Caption] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    """Where each caption begins in the text."""

    def caption_at(self, offset: int) -> Caption:
        return self.captions[bisect_right(self.offsets, offset) - 1]


@dataclass(frozen=True)
class Mention:
    """One saying of a name."""

    name: str
    title: str
    utterance: int
    span: tuple[int, int]
    """The name's characters in the utterance."""
    sentence: tuple[int, int]
    cues: frozenset[str]
    """The language's patterns that match, such as "before.thanks" and "after.end"."""


def utterances(captions: Sequence[Caption]) -> list[Utterance]:
    """Consecutive captions of one speaker, joined, without hesitations and sounds' descriptions."""
    found: list[Utterance] = []
    for caption in captions:
        text = " ".join(_NOISE.sub("", caption.text.replace("\u2019", "'")).split())
        if not _WORD.search(text):
            continue
        speaker = caption.person.name if caption.person else None
        if found and caption.start - found[-1].captions[-1].end > MAX_PAUSE_SECONDS:
            found.append(Utterance(None))
        if not found or found[-1].speaker != speaker:
            found.append(Utterance(speaker))
        last = found[-1]
        last.captions.append(caption)
        last.offsets.append(len(last.text))
        last.text += text + " "
    return found


def find_mentions(said: Sequence[Utterance], language: Language) -> list[Mention]:
    """Every run of words that could be a person's name, in order."""
    sample = [c for c in "".join(each.text for each in said)[:50000] if c.isalpha()]
    share = sum(map(str.isupper, sample)) / max(len(sample), 1)
    has_case = CAPITAL_SHARES[0] < share < CAPITAL_SHARES[1]
    found = []
    for number, utterance in enumerate(said):
        text = utterance.text if has_case else _with_capitals(utterance.text, language)
        for first, last in _sentences(text, language):
            for title, start, begin, end in _names(text, first, last, language):
                before = text[max(first, start - CONTEXT_CHARACTERS) : start]
                after = text[end : min(last, end + CONTEXT_CHARACTERS)]
                cues = _cues(before, after, language)
                name = text[begin:end]
                if title or _could_be_name(name, cues):
                    found.append(Mention(name, title, number, (begin, end), (first, last), cues))
    return found


def _cues(before: str, after: str, language: Language) -> frozenset[str]:
    # A filler can be a cue itself, as in "Yes, Ada".
    befores = {before.strip(), language.fillers.sub("", before).strip()}
    return frozenset(
        [f"before.{c}" for c, p in language.before.items() if any(map(p.search, befores))]
        + [f"after.{c}" for c, p in language.after.items() if p.match(after.strip())]
    )


def _could_be_name(name: str, cues: frozenset[str]) -> bool:
    kinds = [kind_of(word) for word in name.split()]
    # Any word has a capital at the start of a sentence.
    is_plain = len(kinds) == 1 and "before.start" in cues and kinds[0].ordinary
    if "before.my_name" in cues or kinds[0].given > (0.9 if is_plain else 0.4):
        return True
    return any(not kind.ordinary for kind in kinds)


def _sentences(text: str, language: Language) -> Iterator[tuple[int, int]]:
    first = 0
    for stop in _STOP.finditer(text):
        word = stop[1]
        is_initial = len(word) == 1 and word.isupper() and word != "I"
        is_title = len(word) < 5 and word.lower() in language.titles and word[0].isupper()
        if not ((is_initial or is_title) and stop[0].rstrip() == f"{word}."):
            yield first, stop.end()
            first = stop.end()
    if first < len(text):
        yield first, len(text)


def _names(
    text: str, first: int, last: int, language: Language
) -> Iterator[tuple[str, int, int, int]]:
    """Each name's title, the start of the title, and the name's own start and end."""
    run: list[re.Match[str]] = []
    title = None
    for word in (*_WORD.finditer(text, first, last), None):
        previous = run[-1] if run else title
        gap = text[previous.end() : word.start()] if word and previous else ""
        joins = gap == " " or (gap == ". " and (not run or len(run[-1][0]) == 1))
        if word and joins and _continues(word[0], run, language):
            run.append(word)
            continue
        while run and (run[-1][0].islower() or len(run[-1][0]) == 1):
            run.pop()
        if 0 < len(run) <= MAX_NAME_WORDS:
            yield (
                title[0] if title else "",
                (title or run[0]).start(),
                run[0].start(),
                run[-1].end(),
            )
        run, title = [], None
        if word and word[0][0].isupper():
            if word[0].lower() in language.titles:
                title = word
            elif _opens(word[0], language) or _is_announced(word, text, language):
                run = [word]


def _is_word_of_name(word: str, language: Language) -> bool:
    key = folded(word)
    return (
        word[0].isupper()
        and not (word.isupper() and len(word) > 2)
        and key not in language.not_names
        and key not in language.roles
    )


def _opens(word: str, language: Language) -> bool:
    kind = kind_of(word)
    is_plain = kind.ordinary and kind.given < 0.4 and kind.family < 0.7
    is_plain |= word.lower() in language.openers
    return len(word) > 1 and _is_word_of_name(word, language) and not is_plain


def _is_announced(word: re.Match[str], text: str, language: Language) -> bool:
    """Whether an ordinary word opens the speaker's own full name, as in "I'm Kat Ruiz"."""
    before = text[max(word.start() - 30, 0) : word.start()].rstrip()
    following = _WORD.match(text, word.end() + 1)
    return bool(
        following
        and all(_is_word_of_name(each[0], language) for each in (word, following))
        and kind_of(following[0]).family > 0.7
        and any(language.before[cue].search(before) for cue in ("my_name", "i_am"))
    )


def _continues(word: str, run: list[re.Match[str]], language: Language) -> bool:
    if word in language.particles:
        return bool(run)
    if word == "I" or not _is_word_of_name(word, language):
        return False
    kind = kind_of(word)
    if not run:
        return word.lower() not in language.titles
    return len(word) == 1 or not kind.ordinary or kind.name > 0.3 or kind_of(run[-1][0]).given > 0.5


def _with_capitals(text: str, language: Language) -> str:
    """Text in one case, with a capital for each word that is more a name than anything else."""
    in_name, announced = False, 0

    def cased(match: re.Match[str]) -> str:
        nonlocal in_name, announced
        word, kind = match[0], kind_of(match[0])
        lower = word.lower() if len(word.lower()) == len(word) else word
        before = text[max(match.start() - 30, 0) : match.start()].rstrip()
        # After "my name is", even two ordinary words are a name.
        announced = (
            2 if kind.given > 0.5 and language.before["my_name"].search(before) else announced - 1
        )
        is_title = lower in language.titles and not kind.ordinary
        is_name = not kind.ordinary and (kind.given > 0.5 or in_name)
        in_name = is_name or is_title or (announced > 0 and kind.name > 0.7)
        return lower.title() if in_name else lower

    return _WORD.sub(cased, text)
