"""Speakers' names that subtitles already hold: `ADA:`, `[Ada]`, `<v Ada>` and ASS's Name."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from castline.evidence import Cast, Hints
from castline.result import Passage, Words
from castline.tables.labels import plain
from castline.words.pace import Pace

CUE = "subtitles"
# A tag is nearly always right, but a caption's times spill into its neighbours' speech.
TAG_WEIGHT = 12.0
MAX_NAME_WORDS = 4

# The vowel signs of Indic scripts and Thai are not `\w`.
_NAME = r"[^\W\d_][\w\u0900-\u0e7f \xa0.'\u2019-]{0,39}?"
_GAP = r"[ \xa0\u202f]?"
_DASH = r"(?:[-\u2010\u2013\u2014](?![-\d])|>>+)"
_OPENING = re.compile(
    rf"^[ \t\u200e\u200f\u202a\u202b]*+(?P<dash>{_DASH})?[ \t\xa0]*+(?:"
    rf"(?P<colon>{_NAME})(?P<aside>{_GAP}[(\[][^)\]\n]*+[)\]])?{_GAP}(?::(?=\s)|\uff1a)\s*(?=\S)"
    rf"|[\[(\u3010\uff08](?P<bracket>{_NAME})[\])\u3011\uff09]:?\s*(?=[^\s\[(\u266a-])"
    r")?",
    re.MULTILINE,
)
# Labels that stand for different people in different scenes, or for another tool's guess.
_NO_ONE = re.compile(
    r"\W*+\d*\W*|(speaker|spk|temp|voice|unknown|man|woman|boy|girl|male|female|child|kid|all|both"
    r"|everyone|crowd|men|women|together|audience"
    r"|default|sign|text|title|caption|note|warning|subtitles?|ntp"
    r"|chapter|part|step|question|answer|example|tip|source|translation|p\.?s\.?|q|a)"
    r"([ _#-]*\d+|[ _][a-z]|( on| over| in) .*| voice| speaker)?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"speaker[ _]?\d+", re.IGNORECASE)
# What English subtitles put in brackets to describe a sound or a manner.
_SOUND = re.compile(
    r"\b(\w{3,}ing|\w{4,}ly|laugh\w*|sighs?|gasps?|groans?|grunts?|chuckles?|coughs?|scoffs?|sobs?"
    r"|screams?|shouts?|whispers?|sniffs?|sniffles?|clears|exhales?|inhales?|giggles?|yells?|sings?"
    r"|cries|moans?|snorts?|stammers?|mutters?|cheers?|music|applause|silence|inaudible|noise"
    r"|indistinct|crosstalk|beeps?|rings?|opens|closes|knocks?|pause|in \w+|english"
    r"|thunder|gunshots?|gunfire|explosion|footsteps|sirens?|static|doorbell|door|phone|wind)\b",
    re.IGNORECASE,
)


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
    spelling = {plain(name): name for name in known if name and not _NUMBERED.fullmatch(name)}
    members = _by_one_word(spelling)
    openings = [
        [found for found in _OPENING.finditer(passage.text) if found.lastgroup]
        for passage in words.passages
    ]
    written = Counter(
        (kind, found[kind].strip())
        for row in openings
        for found in row
        for kind in ("colon", "bracket")
        if found[kind]
    )
    for tag in dict.fromkeys(passage.tag for passage in words.passages):
        if tag and not _NO_ONE.fullmatch(tag):
            spelling.setdefault(plain(tag), members.get(plain(tag), tag))
    # What stands in brackets with no words after it is a sound, wherever else it stands.
    sounds = {p.text[1:-1] for p in words.passages if p.text.startswith(("[", "("))}
    labels = [
        label
        for (kind, label), count in written.items()
        if _is_name(label, kind, count) and (kind == "colon" or label not in sounds)
    ]
    for label in labels:
        spelling.setdefault(plain(label), members.get(plain(label)) or _spelt(label))
    return [
        _parts(passage, row, spelling)
        for passage, row in zip(words.passages, openings, strict=True)
    ]


def with_tags(cast: Cast, words: Words) -> Cast:
    """The cast, with a hint for each name in the subtitles."""
    known = np.concatenate([cast.faces.name, cast.voices.name, cast.hints.name]).tolist()
    rows = [
        (part.name, Pace(passage).after(part.first), Pace(passage).before(part.last))
        for passage, parts in zip(words.passages, find_parts(words, known), strict=True)
        for part in parts
        if part.name
    ]
    if not rows:
        return cast
    name, start, end = map(np.array, zip(*rows, strict=True))
    cue, track, weight = (np.full(len(rows), value) for value in (CUE, -1, TAG_WEIGHT))
    return replace(
        cast, hints=Hints.join([Hints(cue, name, start, end, track, weight), cast.hints])
    )


def _by_one_word(spelling: dict[str, str]) -> dict[str, str]:
    """Subtitles say ADA for Ada Lovelace: each first or last name that only one person has."""
    ends = [
        (end, name)
        for key, name in spelling.items()
        for end in {*key.split()[:1], *key.split()[-1:]}
    ]
    counts = Counter(end for end, _ in ends)
    return {end: name for end, name in ends if counts[end] == 1}


def _spelt(label: str) -> str:
    return " ".join((label.title() if label.isupper() else label).split())


def _is_name(label: str, kind: str, count: int) -> bool:
    """A wrong name is worse than none, so a label that could be prose or a sound must repeat."""
    parts = label.split()
    if len(parts) > MAX_NAME_WORDS or _NO_ONE.fullmatch(label):
        return False
    if parts[0][0].islower() or parts[-1][0].islower():
        return False
    if kind == "colon":
        return label.isupper() or count > 1
    return not label.isupper() and not _SOUND.search(label)


def _parts(passage: Passage, openings: list[re.Match[str]], spelling: dict[str, str]) -> list[Part]:
    starts = [Part(0, 0, spelling.get(plain(passage.tag), ""))]
    for found in openings:
        label = found["colon"] or found["bracket"] or ""
        name = spelling.get(plain(label), "")
        if name or _NUMBERED.fullmatch(label):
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
