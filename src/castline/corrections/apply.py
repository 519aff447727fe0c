"""Deciding with the user's corrections: they go in as hints, and are laid over what comes out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from castline.corrections.anchors import holders, names_as_seen
from castline.corrections.constraints import Constraints
from castline.corrections.entries import Correction
from castline.corrections.hints import correction_hints
from castline.corrections.overrides import with_claims, with_names
from castline.decide.decide import decide
from castline.decide.people import NUMBERED
from castline.evidence import Cast, Evidence, Hints, Samples
from castline.result import Result
from castline.settings import Settings

Named = TypeVar("Named", Samples, Hints)


def decide_taught(
    evidence: Evidence, cast: Cast, settings: Settings, corrections: Sequence[Correction]
) -> Result:
    """The result that these corrections lead to, however and whenever they were made.

    A rename is shown without a decision, so those since the last decision are only laid over it
    here too, and undo gives back just what was there. Under new evidence or a new cast they may no
    longer fit the people who were found; then they go in as hints with the rest.
    """
    taught = max((n + 1 for n, step in enumerate(corrections) if step.teaches), default=0)
    result = _decide(evidence, cast, settings, Constraints(corrections[:taught]))
    for correction in corrections[taught:]:
        if not fits(result, correction):
            return _decide(evidence, cast, settings, Constraints(corrections))
        result = with_names(result, dict(correction.renames))
    return result


def newly_named(
    evidence: Evidence, cast: Cast, settings: Settings, corrections: Sequence[Correction]
) -> list[Correction]:
    """Renames for numbered people whom the corrections hold, and whom a new cast can name."""
    constraints = Constraints(corrections)
    numbered = [
        a for a in constraints.anchors if a.name in constraints.held and NUMBERED.fullmatch(a.name)
    ]
    fresh = {*cast.faces.name, *cast.voices.name, *cast.hints.name}
    fresh -= {*constraints.known, *constraints.renamed}
    if not numbered or not fresh:
        return []
    renames: dict[str, str] = {}
    for _, anchor, name in holders(decide(evidence, cast, settings), numbered):
        if name in fresh and name not in renames.values():
            renames.setdefault(anchor.name, name)
    return [
        Correction(f"Recognised {old} as {new}", renames=((old, new),))
        for old, new in renames.items()
    ]


def fits(result: Result, correction: Correction) -> bool:
    """Whether the correction's names stand for the same people in this result."""
    names = {person.name for person in result.people}
    found = {anchor.name: name for _, anchor, name in holders(result, correction.anchors)}
    return all(old in names and new not in names for old, new in correction.renames) and all(
        found.get(anchor.name) == anchor.name for anchor in correction.anchors if anchor.speech
    )


def _decide(evidence: Evidence, cast: Cast, settings: Settings, constraints: Constraints) -> Result:
    if not constraints.anchors and not constraints.claims and not constraints.faces:
        return decide(evidence, cast, settings)

    def renamed(table: Named) -> Named:
        names = [constraints.renamed.get(name, name) for name in table.name.tolist()]
        return replace(table, name=np.array(names, str))

    hints = Hints.join([renamed(cast.hints), correction_hints(evidence, constraints)])
    cast = replace(cast, faces=renamed(cast.faces), voices=renamed(cast.voices), hints=hints)
    result = decide(evidence, cast, settings)
    hinted = {*cast.faces.name, *cast.voices.name, *hints.name}
    settled = {name for name in hinted if name in constraints.known}
    result = with_names(result, names_as_seen(result, constraints, settled))
    return with_claims(result, constraints.claims, constraints.faces)
