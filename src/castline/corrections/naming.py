"""Deciding with the names that the recording shows and says, after the user's and the cast's."""

from collections.abc import Callable
from dataclasses import replace

from castline.corrections.constraints import Constraints
from castline.corrections.overrides import with_names
from castline.evidence import Cast, Evidence, Hints
from castline.result import MENTIONS, OVERLAYS, FoundName, Result, free_numbers
from castline.settings import Settings


def decide_with_names(
    decide: Callable[[Cast], Result],
    captioned: Callable[[Result], Result] | None,
    evidence: Evidence,
    cast: Cast,
    settings: Settings,
    constraints: Constraints,
) -> Result:
    """The decision, with every sure name applied and the others offered.

    Args:
        decide: Decides who speaks, given a cast.
        captioned: Gives a result its words. None if there are none.
        evidence: What was perceived.
        cast: The samples and hints that the user gave.
        settings: Which cues to leave out.
        constraints: What the user's corrections come to.
    """
    result, shown, spoken = decide(cast), list[FoundName](), list[FoundName]()
    if evidence.overlays.text and OVERLAYS not in settings.without:
        result, shown = _with_the_screen(decide, result, evidence, cast, constraints)
    if captioned and MENTIONS not in settings.without:
        from castline.names.spoken import spoken_names

        spoken = spoken_names(captioned(result).captions)
    result = replace(result, screen_text=evidence.overlays.text)
    return _applied(result, shown, spoken, cast, constraints) if shown or spoken else result


def _with_the_screen(
    decide: Callable[[Cast], Result],
    result: Result,
    evidence: Evidence,
    cast: Cast,
    constraints: Constraints,
) -> tuple[Result, list[FoundName]]:
    """Labels also tell people apart, so where there are sure ones the decision is made again."""
    from castline.names.hints import screen_hints
    from castline.names.shown import shown_names
    from castline.names.ties import find_ties

    ties = find_ties(evidence.overlays, result.faces)
    taken = {person.name for person in result.people if person.named} | constraints.held
    if len(hints := screen_hints(result, ties, taken, cast.names, constraints.renamed)):
        result = decide(replace(cast, hints=Hints.join([hints, cast.hints])))
        ties = find_ties(evidence.overlays, result.faces)
    return result, shown_names(result, ties)


def _applied(
    result: Result,
    shown: list[FoundName],
    spoken: list[FoundName],
    cast: Cast,
    constraints: Constraints,
) -> Result:
    from castline.names.assign import assign, combine
    from castline.names.spelling import spelt_as_in

    people = [person.name for person in result.people]
    found = [
        replace(each, name=spelt_as_in(each.name, cast.names))
        for each in combine(shown, spoken)
        if each.person not in constraints.forgotten
    ]
    named = [person.name for person in result.people if person.named]
    # The corrections know a person whom they hold by that number, so it stays until a rename.
    names = assign(found, people, named, refused=constraints.renamed, fixed=constraints.held)
    renames = {each.person: each.name for each in names if each.applied}
    if not constraints.anchors:
        left = [name for name in people if name not in named and name not in renames]
        renames |= zip(left, free_numbers(()), strict=False)
    return with_names(replace(result, names=names), renames)
