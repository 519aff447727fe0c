"""Speakers' names that subtitles already hold: `ADA:`, `[Ada]`, `<v Ada>` and ASS's Name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from castline.result import Passage, Words
from castline.tables.labels import plain
from castline.words.labels import (
    NUMBERED,
    could_be_name,
    describes_sound,
    is_no_one,
    without_source,
)

# The vowel signs of Indic scripts and Thai are not `\w`.
_NAME = r"[^\W\d_][\w\u0900-\u0e7f \xa0.'\u2019-]{0,39}?"
_GAP = r"[ \xa0\u202f]?"
_DASH = r"(?:[-\u2010\u2013\u2014](?![-\d])|>>+)"
_OPENING = re.compile(
    rf"(?:^|(?<= )(?=>> ))[ \t\u200e\u200f\u202a\u202b]*+(?P<dash>{_DASH})?[ \t\xa0]*+(?:"
    rf"(?P<colon>{_NAME})(?P<aside>{_GAP}[(\[][^)\]\n]*+[)\]])?{_GAP}(?::(?=\s)|\uff1a)\s*(?=\S)"
    rf"|[\[(\u3010\uff08](?P<bracket>{_NAME})[\])\u3011\uff09]:?\s*(?=[^\s\[(\u266a-])"
    r")?",
    re.MULTILINE,
)
# What a meeting's display name has after the name: "(she/her)", "| Acme" or "- Acme".
_AFFILIATION = re.compile(r" (?:[(\[|]|[-\u2013] ).*")


@dataclass(frozen=True)
class Part:
    """The characters of a passage that its own marks give to one speaker."""

    first: int
    last: int
    name: str = ""
    words_from: int = 0
    """Where the words begin, after the dash and the name."""


def find_parts(words: Words, known: Iterable[str]) -> list[list[Part]]:
    """Each passage's parts. A name is spelt as in `known` if it is there in any letter case."""
    spelling = {plain(name): name for name in known if name and not NUMBERED.fullmatch(name)}
    members = _by_one_word(spelling) | spelling
    openings = [
        [found for found in _OPENING.finditer(passage.text) if found.lastgroup]
        for passage in words.passages
    ]
    tags = [tag for tag in dict.fromkeys(p.tag for p in words.passages) if not is_no_one(tag)]
    matched = [members.get(plain(tag)) or members.get(_usual_form(tag)) for tag in tags]
    for tag, member in zip(tags, matched, strict=True):
        # Two display names are two people, even if both could mean one member.
        spelling.setdefault(plain(tag), member if member and matched.count(member) == 1 else tag)
    for label in _written_names(words.passages, openings):
        spelling.setdefault(plain(label), members.get(plain(label)) or _spelt(label))
    return [
        _parts(passage, row, spelling)
        for passage, row in zip(words.passages, openings, strict=True)
    ]


def _written_names(passages: Sequence[Passage], openings: list[list[re.Match[str]]]) -> list[str]:
    """A wrong name is worse than none, so a label that could be prose or a sound is left alone."""
    after: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for found in (found for row in openings for found in row):
        if label := _label(found):
            after[label, bool(found["colon"])].append(found.string[found.end()])
    # What stands in brackets with no words after it is a sound, wherever else it stands.
    sounds = {p.text[1:-1] for p in passages if p.text.startswith(("[", "("))}
    bare = [p.text for p, row in zip(passages, openings, strict=True) if not row]
    has_capitals = 2 * sum(text[:1].isupper() for text in bare) > len(bare)

    def is_name(label: str, colon: bool, letters: list[str]) -> bool:
        if not colon:
            return label not in sounds and not describes_sound(label)
        # A sentence goes on in lower case after its colon, and a speaker's line does not.
        goes_on = has_capitals and 2 * sum(map(str.islower, letters)) > len(letters)
        return label.isupper() or (len(letters) > 1 and not goes_on)

    return [
        label
        for (label, colon), letters in after.items()
        if could_be_name(label) and is_name(label, colon, letters)
    ]


def _label(found: re.Match[str]) -> str:
    return without_source((found["colon"] or found["bracket"] or "").strip())


def _usual_form(display_name: str) -> str:
    """`Lovelace, Ada (Acme)` as `ada lovelace`."""
    return plain(" ".join(reversed(_AFFILIATION.sub("", display_name).split(","))))


def _by_one_word(spelling: dict[str, str]) -> dict[str, str]:
    """Subtitles say ADA for Ada Lovelace: each first or last name that only one person has."""
    holders = defaultdict(list)
    for key, name in spelling.items():
        for end in {*key.split()[:1], *key.split()[-1:]}:
            holders[end].append(name)
    return {end: names[0] for end, names in holders.items() if len(names) == 1}


def _spelt(label: str) -> str:
    return " ".join((label.title() if label.isupper() else label).split())


def _parts(passage: Passage, openings: list[re.Match[str]], spelling: dict[str, str]) -> list[Part]:
    starts = [Part(0, 0, spelling.get(plain(passage.tag), ""))]
    for found in openings:
        label = _label(found)
        name = spelling.get(plain(label), "")
        if name or NUMBERED.fullmatch(label):
            words_from = found.start("aside") if found["aside"] else found.end()
        elif found["dash"]:
            words_from = found.end("dash")
        else:
            continue
        if found.start() == 0:
            starts[0] = Part(0, 0, name or starts[0].name, words_from)
        else:
            starts.append(Part(found.start(), 0, name, words_from))
    lasts = [part.first for part in starts[1:]] + [len(passage.text)]
    return [replace(part, last=last) for part, last in zip(starts, lasts, strict=True)]
