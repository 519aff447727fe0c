"""The one decision: which found names are applied, and which are only offered."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from castline.names.spelling import can_be_same, folded, is_same
from castline.result import FoundName

SURE = 0.8
"""The confidence from which a name is applied."""
MIN_OFFERED = 0.1
MAX_OFFERS, MAX_EVIDENCE = 3, 5


def combine(shown: Sequence[FoundName], spoken: Sequence[FoundName]) -> list[FoundName]:
    """Both cues' names in one list. A name that both give is surer, and is spelt as shown."""
    found = list(shown)
    for heard in spoken:
        alike = [n for n, seen in enumerate(shown) if can_be_same(seen.name, heard.name)]
        if own := [n for n in alike if shown[n].person == heard.person]:
            seen = found[own[0]]
            is_fuller = len(heard.name.split()) > len(seen.name.split())
            found[own[0]] = replace(
                seen,
                name=heard.name if is_fuller else seen.name,
                confidence=1 - (1 - seen.confidence) * (1 - heard.confidence),
                role=seen.role or heard.role,
                evidence=(*seen.evidence[:3], *heard.evidence),
            )
        elif len(alike) == 1 and (seen := shown[alike[0]]).confidence >= SURE:
            # The screen gives this name to someone else.
            found.append(replace(heard, confidence=heard.confidence * (1 - seen.confidence)))
        elif len({shown[n].name for n in alike}) == 1 and " " not in heard.name:
            seen = shown[alike[0]]
            evidence = (*heard.evidence[:3], *seen.evidence)
            found.append(replace(heard, name=seen.name, role=seen.role, evidence=evidence))
        else:
            found.append(heard)
    return found


def assign(
    found: Iterable[FoundName],
    people: Sequence[str],
    named: Collection[str] = (),
    refused: Collection[str] = (),
    fixed: Collection[str] = (),
) -> tuple[FoundName, ...]:
    """Give each name to one person at most, and apply those that are sure.

    Args:
        found: The names that the cues suggest. `person` is empty for a name that is nobody's.
        people: Everyone, in the order of the answer.
        named: The people who already have a name, which they keep.
        refused: Names that the user took off someone, which are only offered.
        fixed: People to whom names are only offered.
    """
    found = sorted(found, key=lambda each: -each.confidence)
    kept = [f for f in found if f.person in named and can_be_same(f.name, f.person)]
    open_ = [f for f in found if f.person not in named and f.confidence >= MIN_OFFERED]
    # A full name that is taken is no offer; a first name can be two people's.
    open_ = [f for f in open_ if not (" " in f.name and any(is_same(f.name, n) for n in named))]
    chosen = _one_each([f for f in open_ if f.person])
    blocked = [*named, *refused]
    offers = [
        replace(f, applied=f in chosen and f.person not in fixed and _is_sure(f, open_, blocked))
        for f in sorted(open_, key=lambda f: f not in chosen)
    ]
    given = [*named, *(f.name for f in offers if f.person)]
    answer: list[FoundName] = []
    for person in people:
        own = [replace(f, name=person, applied=True) for f in kept if f.person == person][:1]
        own = own or [f for f in offers if f.person == person]
        answer += own[: 1 if own and own[0].applied else MAX_OFFERS]
    answer += [f for f in offers if not f.person and not any(is_same(f.name, n) for n in given)]
    return tuple(
        replace(f, confidence=round(f.confidence, 3), evidence=f.evidence[:MAX_EVIDENCE])
        for f in answer
    )


def _one_each(found: Sequence[FoundName]) -> list[FoundName]:
    """The assignment of names to people that is expected to get the most right."""
    people = list(dict.fromkeys(f.person for f in found))
    names = list(dict.fromkeys(folded(f.name) for f in found))
    cells = {(people.index(f.person), names.index(folded(f.name))): f for f in reversed(found)}
    worth = np.zeros((len(people), len(names)))
    for cell, each in cells.items():
        # Cubed, so that two guesses never outweigh one sure name.
        worth[cell] = each.confidence**3
    best = zip(
        *(side.tolist() for side in linear_sum_assignment(worth, maximize=True)), strict=True
    )
    return [cells[cell] for cell in best if cell in cells]


def _is_sure(name: FoundName, found: Sequence[FoundName], blocked: Collection[str]) -> bool:
    """A sure name is still only offered if it has a close rival.

    That is another name for its person, or another person whom the very same evidence suggests.
    """
    rivals = [
        f.confidence
        for f in found
        if f.person == name.person and not can_be_same(f.name, name.name)
    ]
    is_shared = any(
        f.person != name.person
        and f.evidence == name.evidence
        and len(f.evidence) == 1
        and f.confidence >= SURE
        for f in found
    )
    return (
        name.confidence >= SURE
        and 1 - name.confidence < (1 - max(rivals, default=0)) / 3
        and not is_shared
        and not any(can_be_same(name.name, other) for other in blocked)
    )
