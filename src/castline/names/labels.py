"""Telling a person's name from other text on screen, and cleaning it."""

import re
from functools import lru_cache
from typing import NamedTuple

from castline.names.language import any_language, languages
from castline.names.lexicon import WordKind, kind_of
from castline.names.spelling import CJK, folded

MAX_WORDS, MAX_CHARACTERS = 4, 120
# How much a label looks like a name.
FULL_NAME, LIKELY, POSSIBLE, DOUBTFUL = 0.98, 0.9, 0.7, 0.4
# A name with other words run on: "Ada Lovelace Acme" on a call's tile, but a headline elsewhere.
RUN_ON = 0.6

_ASIDE = re.compile(r"[(\[\uff08\u3010]([^)\]\uff09\u3011]*)(?:[)\]\uff09\u3011]|$)")
_PRONOUNS = re.compile(r"\b(?:she|he|they)\s*/\s*(?:her|him|them|they|she|he)\b(?:/\w+)?", re.I)
_STATUS = re.compile(
    r"(?i)\s*(?:co-?host|host|me|you|guest|external|unverified|presenting|organi[sz]er|\d+)\s*"
)
_SEPARATOR = re.compile(r"\s*[|\uff5c\u2022\u00b7\u2013\u2014/\\@:\uff1a]\s*|\s+-\s*|-\s+")
# A bar between two phrases is often read as a letter.
_MISREAD_BAR = re.compile(r"(?<=\S\S) [Il] (?=\S\S)")
_WORD = re.compile(r"[^\W\d_]+(?:[-'\u2019.][^\W\d_]+)*\.?")
_WEB_ADDRESS = re.compile(r"(?i)[\w.-]+\.(?:com|org|net|gov|edu|tv|io|co)(?:\.\w\w)?(?:/\S*)?")
# A call shows the account's name, such as "ada.lovelace", where none was set.
_ACCOUNT_JOINT = re.compile(r"_|(?<=[^\W\d]{2})\.(?=[^\W\d]{3})")
_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}
_KATAKANA_NAME = re.compile(r"[\u30a1-\u30fa\u30fc]{2,}(?:[\u30fb=][\u30a1-\u30fa\u30fc]{2,}){1,2}")


class Label(NamedTuple):
    name: str
    role: str
    likeness: float
    """How surely this is a person's name, from its words alone."""


@lru_cache(1 << 14)
def read_label(text: str) -> Label | None:
    """The name in a line of text, if the line is a name with at most a role beside it."""
    if len(text) > MAX_CHARACTERS or is_credit(text) or _WEB_ADDRESS.fullmatch(text):
        return None
    asides = [a for a in _ASIDE.findall(text) if not _PRONOUNS.search(a)]
    asides = [a for a in asides if not all(map(_STATUS.fullmatch, a.split(",")))]
    bare = _PRONOUNS.sub("", _ASIDE.sub(" | ", _MISREAD_BAR.sub(" | ", text)))
    parts = [p for part in _SEPARATOR.split(bare) if (p := _trimmed(part))]
    # With a colon, "LIVE: ADA LOVELACE" is a headline and "Ada: I quit" a quotation.
    if ":" in bare and not any(has_role(part) and len(part.split()) < 4 for part in parts):
        return None
    for place, part in enumerate(parts[:2]):
        label = _cjk(part) if CJK.search(part) else _latin(part)
        if label and (not place or label.likeness >= FULL_NAME):
            rest = [label.role, *parts[:place], *parts[place + 1 :], *asides]
            if not any(map(is_sentence, rest)):
                return label._replace(role=", ".join(filter(None, map(str.strip, rest))))
    return None


def is_credit(text: str) -> bool:
    """Whether the text opens as a credit does, like "Directed by"."""
    return any(language.credits.match(text) for language in languages().values())


def is_film_title(text: str) -> bool:
    """Whether the text is a line of a film's titles, like "Executive Producer"."""
    return any(language.film_titles.search(text) for language in languages().values())


def has_role(text: str) -> bool:
    """Whether the text holds a job or a title."""
    roles = any_language("roles") | any_language("titles")
    if CJK.search(text):
        return any(role in text for role in roles if CJK.match(role))
    return not roles.isdisjoint(folded(text).split())


def is_sentence(text: str) -> bool:
    """Whether the text beside a name is a quotation or a headline, and no role."""
    return not has_role(text) and (len(text.split()) > 5 or text.endswith(("?", "!", '"')))


def _trimmed(text: str) -> str:
    """Without the bullets and icons at its ends."""
    return re.sub(r"^[\W_]+|[^\w.?!\"]+$|\.{2,}$", "", text.strip())


def _latin(text: str) -> Label | None:
    head, *tail = (part.strip() for part in text.split(","))
    if tail and folded(tail[0]) in _SUFFIXES:
        head = f"{head} {tail.pop(0)}"
    words = [word for word in head.split() if word not in any_language("particles")]
    if (
        tail
        and len(words) <= 2
        and not has_role(tail[0])
        and (turned := _plain(f"{tail[0]} {head}"))
    ):
        # "Lovelace, Ada" is one name; "Ada Lovelace, Acme" and "Austin, Texas" are not.
        given = kind_of(tail[0].split()[0]) if tail[0] else None
        is_place = kind_of(head).place and kind_of(tail[0]).place
        straight = _plain(head) if len(words) == 2 else None
        if is_place:
            return None
        # A given name that the lexicon lacks is no ordinary word or place either.
        is_rare = given and not (given.ordinary or given.place) and kind_of(head).family > 0.8
        is_given = given and (given.given > 0.3 or (is_rare and tail[0].istitle()))
        if is_given and not (straight and straight.likeness >= FULL_NAME):
            return turned._replace(role=", ".join(filter(None, [turned.role, *tail[1:]])))
    label = _plain(head)
    if not label or label.likeness == DOUBTFUL:
        label = _run_on(head) or label
    if label and tail and " " not in label.name and kind_of(tail[0]).place:
        return None
    return label and label._replace(role=", ".join(filter(None, [label.role, *tail])))


def _run_on(text: str) -> Label | None:
    words = text.split()
    label = _plain(" ".join(words[:2])) if 2 < len(words) <= MAX_WORDS else None
    if label and label.likeness >= LIKELY and words[2][0].isupper():
        return Label(label.name, " ".join(words[2:]), RUN_ON)
    return None


def _plain(text: str) -> Label | None:
    """Titles, then a name, then perhaps letters such as "MP"."""
    words = _ACCOUNT_JOINT.sub(" ", text).split()
    # A muted microphone's icon is often read as a character.
    if len(words) > 1 and len(words[0]) == 1 and (len(words) > 2 or not words[0].isupper()):
        del words[0]
    before, after = list[str](), list[str]()
    while len(words) > 1 and has_role(words[0]):
        before.append(words.pop(0))
    while len(words) > 2 and folded(words[-1]) in any_language("roles"):
        after.insert(0, words.pop())
    if not words or not all(map(_WORD.fullmatch, words)):
        return None
    if words[-1].endswith(".") and len(words[-1]) > 2 and folded(words[-1]) not in _SUFFIXES:
        return None
    inner = {folded(word) for word in words[1:-1]} & any_language("particles")
    keys = [w for w in words if folded(w) not in inner | _SUFFIXES and len(folded(w)) > 1]
    likeness = _likeness(keys, " ".join(words)) if 0 < len(keys) <= MAX_WORDS else 0
    if inner and likeness == DOUBTFUL and kind_of(keys[0]).given > 0.8:
        likeness = LIKELY
    if not likeness:
        return None
    if before and len(keys) == 1:
        # "Dr. Cuddy" is a name, but "PRESIDENT LINCOLN" may be a headline's subject.
        likeness = POSSIBLE if kind_of(keys[0]).name > 0.5 else likeness
    name = " ".join(_cased(word, inner) for word in words)
    return Label(
        name, " ".join(_cased(word, set()) for word in before) or " ".join(after), likeness
    )


def _likeness(words: list[str], whole: str) -> float:
    barred = any_language("not_names") | any_language("roles")
    if any(folded(w) in barred or re.search(r"['\u2019][sS]$", w) for w in words):
        return 0
    kinds = [_kind(word) for word in words]
    first, last, is_place = kinds[0], kinds[-1], kind_of(whole).place
    if len(words) == 1:
        return _likeness_of_one(words[0], first, has_initial=whole != words[0])
    ordinary = [kind.ordinary for kind in kinds]
    # "He", "Do" and "Ma" are family names after a word that can only be a name.
    ordinary[-1] &= not (len(words[-1]) == 2 and last.name > 0.4 and not ordinary[0])
    if any(plain and kind.name < 0.4 for plain, kind in zip(ordinary, kinds, strict=True)):
        # "Ada Keyboard" may be a name, or a headline of two words.
        return DOUBTFUL if len(words) == 2 and first.given > 0.8 and not ordinary[0] else 0
    if is_place:
        return DOUBTFUL if first.given > 0.9 and last.family > 0.8 else 0
    if sum(ordinary) > 1:
        is_usual = first.given > 0.9 and last.family > 0.65
        return LIKELY if is_usual else DOUBTFUL * (first.given > 0.5)
    if (
        len(words) > 2
        and ordinary[-1]
        and not ordinary[1]
        and kinds[1].given < 0.4 < kinds[1].family
    ):
        return DOUBTFUL  # "Ada Lovelace Speaks"
    if first.given > 0.4:
        return FULL_NAME if not ordinary[-1] or last.family > 0.7 else LIKELY
    if any(ordinary):
        return POSSIBLE if first.family > 0.5 and last.given > 0.5 else DOUBTFUL
    return LIKELY if any(kind.name > 0.4 for kind in kinds) else POSSIBLE


def _likeness_of_one(word: str, kind: WordKind, has_initial: bool) -> float:
    # Capitals are for signs, and for the initials on the tile of a camera that is off.
    if word.isupper() and not has_initial and (len(word) < 3 or kind.given < 0.9):
        return 0
    if kind.given > 0.5 and has_initial:
        return LIKELY
    if kind.place or kind.ordinary:
        return POSSIBLE if kind.given > 0.95 and not kind.place else DOUBTFUL * (kind.given > 0.8)
    return POSSIBLE if kind.given > 0.5 else DOUBTFUL


def _kind(word: str) -> WordKind:
    """A double name is as much a name as its better half."""
    given, family, ordinary, place = zip(*map(kind_of, word.split("-")), strict=True)
    return WordKind(max(given), max(family), all(ordinary), all(place))


def _cased(word: str, particles: set[str]) -> str:
    """A word in one case gets a name's usual capitals; any other is left as shown."""
    if folded(word) in particles:
        return word.lower() if word.isupper() else word
    if not (word.isupper() or word.islower()) or word in ("II", "III", "IV"):
        return word
    return re.sub(r"\bMc(\w)", lambda letter: f"Mc{letter[1].upper()}", word.title())


def _cjk(text: str) -> Label | None:
    """A Chinese or Japanese name: a family name and a given name, perhaps with a role."""
    text = re.sub(r"[,\uff0c\u3001\u3000]", " ", text)
    known = sorted(
        (w for w in any_language("roles") | any_language("titles") if CJK.match(w)),
        key=lambda w: (-len(w), w),
    )
    pieces = re.split(f"({'|'.join(known)})", text)
    runs = [
        run
        for piece in pieces[::2]
        for run in (piece.strip(), *(piece.split() if len(piece.split()) > 1 else ()))
    ]
    runs += [" ".join(pieces[0].split()[:2]), " ".join(pieces[-1].split()[-2:])]
    scored = [
        (_cjk_likeness(run), run)
        for run in runs
        if run and (text.startswith(run) or text.endswith(run) or len(pieces) > 1)
    ]
    likeness, name = max(scored, key=lambda pair: pair[0], default=(0, ""))
    role = " ".join(text.replace(name, " ", 1).split())
    # What is left must be a role, the name in Latin letters, or a firm.
    if not likeness or (len(role) > 12 and CJK.search(role) and not has_role(role)):
        return None
    return Label(name, role, max(likeness, LIKELY) if has_role(role) else likeness)


def _cjk_likeness(text: str) -> float:
    if _KATAKANA_NAME.fullmatch(text):
        return POSSIBLE
    whole = text.replace(" ", "")
    if not 2 <= len(whole) <= 7 or not all(map(CJK.match, whole)):
        return 0
    kind = kind_of(whole)
    barred = any(word in whole for word in any_language("not_names") if CJK.match(word))
    if barred or kind.place or (kind.ordinary and kind.family < 0.5):
        return 0
    best = POSSIBLE if kind.family > 0.6 else 0
    for cut in [text.index(" ")] if " " in text else range(1, min(len(whole), 4)):
        family, given = kind_of(whole[:cut]), kind_of(whole[cut:])
        if family.family > 0.5 and len(whole) - cut <= (2 if cut == 1 else 4):
            is_word = len(whole) - cut > 1 and (given.ordinary or given.place)
            best = max(best, FULL_NAME if given.given > 0.5 else DOUBTFUL if is_word else LIKELY)
    return best
