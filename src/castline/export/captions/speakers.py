"""Telling the viewer who speaks: each speaker's colour, and where a name is needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from math import inf

from castline.export.captions.rules import Rules
from castline.export.captions.tokens import Token
from castline.export.captions.view import Viewer, is_seen, speaker_face
from castline.export.colours import NOBODYS, palette
from castline.export.wrap import flowed
from castline.result import Result

BROADCAST_COLOURS = (NOBODYS, "#ffff00", "#00ffff", "#00ff00")
"""White, yellow, cyan and green: the BBC's order, and what teletext and CEA-608 can show."""
# A viewer is reminded of a speaker who has been silent for this long.
FORGOTTEN_SECONDS = 60.0
# A viewer looks for a new speaker during this much of their speech.
GLANCE_SECONDS = 2.0

_SOUND = re.compile(r"[\[(\u266a\u266b#]")


def speaker_colours(result: Result, rules: Rules) -> list[str]:
    """Each person's colour, by index, and last nobody's."""
    if rules.colours == "people":
        return palette(result)
    colours = [NOBODYS] * (len(result.people) + 1)
    if rules.colours == "none":
        return colours
    index = {person: n for n, person in enumerate(result.people)}
    order = [index[caption.person] for caption in result.captions if caption.person]
    meets: dict[int, Counter[int]] = defaultdict(Counter)
    for one, other in pairwise(person for person, _ in groupby(order)):
        meets[one][other] += 1
        meets[other][one] += 1
    # With more people than colours, those who share one are those who least often converse.
    holders: dict[str, list[int]] = {colour: [] for colour in BROADCAST_COLOURS}
    for person, _ in Counter(order).most_common():
        clashes = {c: (sum(meets[person][n] for n in ns), len(ns)) for c, ns in holders.items()}
        colours[person] = min(clashes, key=clashes.__getitem__)
        holders[colours[person]].append(person)
    return colours


def labels(
    result: Result, rules: Rules, spell: Callable[[str], str], fits: Callable[[str], bool]
) -> list[str]:
    """How each person is named in a caption, by index, and last nobody."""

    def label(name: str) -> str:
        def filled(found: re.Match[str]) -> str:
            return name.upper() if found[0].isupper() else name

        return spell(flowed(re.sub(r"\{name\}", filled, rules.label, flags=re.IGNORECASE)))

    found = []
    for person in result.people:
        if person.named or rules.unnamed == "number":
            cut = (person.name[:n].rstrip() + "\u2026" for n in range(len(person.name), 0, -1))
            whole = label(person.name)
            found.append(whole if fits(whole) else next(filter(fits, map(label, cut)), ""))
        else:
            found.append(rules.dash if rules.unnamed == "dash" else "")
    return [*found, ""]


def changes(rows: Sequence[list[Token]]) -> list[list[Token]]:
    """The rows at which a speaker takes over, or speaks again after a long silence."""
    found, speaker, reached = [], -1, -inf
    for row in rows:
        person = row[0].person
        if person < 0 and _SOUND.match(row[0].text):
            continue
        if person >= 0 and (person != speaker or row[0].start - reached > FORGOTTEN_SECONDS):
            found.append(row)
        speaker, reached = person, row[-1].end
    return found


def needing_names(
    rows: Sequence[list[Token]], rules: Rules, viewer: Viewer, colours: Sequence[str]
) -> list[Token]:
    """The tokens before which the speaker has to be named."""
    if rules.names in ("always", "never"):
        return [token for row in rows for token in row] if rules.names == "always" else []
    new = {id(row) for row in changes(rows)}
    found: list[Token] = []
    last_heard: dict[int, float] = {}
    last_holder: dict[str, int] = {}
    for row in rows:
        first, person = row[0], row[0].person
        if id(row) in new:
            faces = viewer.faces(first.start, min(row[-1].end, first.start + GLANCE_SECONDS))
            is_recent = first.start - last_heard.get(person, -inf) <= FORGOTTEN_SECONDS
            if rules.names == "changes":
                is_beside = rules.placement == "speaker" and speaker_face(faces, person)
                is_clear = bool(is_recent and is_beside)
            else:
                has_colour = rules.colours != "none" and last_holder.get(colours[person]) == person
                is_clear = is_seen(faces, person) or (is_recent and has_colour)
            if not is_clear:
                found.append(first)
            last_holder[colours[person]] = person
        last_heard[person] = row[-1].end
    return found
