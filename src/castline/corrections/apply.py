"""Deciding with the user's corrections: they go in as hints, and are laid over what comes out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from castline.corrections.anchors import Spans, holders, names_as_seen
from castline.corrections.constraints import Constraints
from castline.corrections.entries import Correction, Entry
from castline.corrections.hints import correction_hints
from castline.corrections.naming import decide_with_names
from castline.corrections.overrides import with_claims, with_names
from castline.corrections.voices import are_apart
from castline.corrections.words import SURE, given_names, timed_words, with_words
from castline.decide.decide import decide
from castline.evidence import Cast, Evidence, Hints, Samples
from castline.result import NUMBERED, Result, Words
from castline.scoring.profiles import membership, owners, rows_of
from castline.scoring.scorer import Scorer
from castline.settings import Settings
from castline.words.utterances import CUE as TAG_CUE
from castline.words.utterances import with_tags

Named = TypeVar("Named", Samples, Hints)


def decide_corrected(
    evidence: Evidence,
    cast: Cast,
    words: Words,
    settings: Settings,
    corrections: Sequence[Correction],
) -> Result:
    """The turns that these corrections lead to, however and whenever they were made.

    A rename is shown without a decision, so those since the last decision are only laid over it
    here too, and undo gives back just what was there. Under new evidence or a new cast they may no
    longer fit the people who were found; then they go in as hints with the rest.
    """
    taught = max((n + 1 for n, step in enumerate(corrections) if step.teaches), default=0)
    tagged = _with_safe_tags(evidence, cast, words, settings, Constraints(corrections))

    def named(steps: Sequence[Correction]) -> Result:
        constraints = Constraints(steps)
        captioned = partial(
            with_words, evidence=evidence, cast=cast, words=words, corrections=steps
        )
        return decide_with_names(
            partial(_decide, evidence, settings=settings, constraints=constraints),
            captioned if words.passages else None,
            evidence,
            tagged,
            settings,
            constraints,
        )

    result = named(corrections[:taught])
    for correction in corrections[taught:]:
        if not _fits(result, correction):
            return named(corrections)
        result = with_names(result, dict(correction.renames))
    return result


def without_deciding(result: Result, entry: Entry, step: Correction) -> Result | None:
    """The result after an entry that does, undoes or redoes `step`, if it only renames."""
    if step.teaches:
        return None
    if entry == "undo":
        step = replace(step, anchors=(), renames=tuple((new, old) for old, new in step.renames))
    if not isinstance(entry, Correction) and not _fits(result, step):
        return None
    return with_names(result, dict(step.renames))


def newly_named(
    evidence: Evidence,
    cast: Cast,
    words: Words,
    settings: Settings,
    corrections: Sequence[Correction],
) -> list[Correction]:
    """Renames for numbered people whom the corrections hold, and whom a cast or a cue now names."""
    constraints = Constraints(corrections)
    held = constraints.held - constraints.forgotten
    numbered = [a for a in constraints.anchors if a.name in held and NUMBERED.fullmatch(a.name)]
    tagged = with_tags(cast, timed_words(words, evidence, cast))
    used = {*constraints.known, *constraints.renamed}
    if not numbered or not (tagged.names - used or words.passages or evidence.overlays.text):
        return []
    result = decide_corrected(evidence, cast, words, settings, ())
    fresh = {person.name for person in result.people if person.named} - used
    renames: dict[str, str] = {}
    for _, anchor, name in holders(result, numbered):
        if name in fresh and name not in renames.values():
            renames.setdefault(anchor.name, name)
    return [
        Correction(f"Recognised {old} as {new}", renames=((old, new),))
        for old, new in renames.items()
    ]


def _with_safe_tags(
    evidence: Evidence, cast: Cast, words: Words, settings: Settings, constraints: Constraints
) -> Cast:
    """The cast with the subtitles' tags, less those that would displace a sample's or user's name.

    A tag that is mostly on such a person's speech is only another label for them, and goes whole.
    """
    tagged = with_tags(cast, timed_words(words, evidence, cast))
    hints, is_tag = tagged.hints, tagged.hints.cue == TAG_CUE
    names = np.array([constraints.renamed.get(name, name) for name in hints.name.tolist()], str)
    given = given_names(cast, constraints, names[is_tag].tolist())
    if not is_tag.any() or not given:
        return tagged
    spans = Spans(_decide(evidence, cast, settings, constraints).turns)
    heard, against, surely = np.zeros((3, len(hints)))
    for row in np.flatnonzero(is_tag):
        for turn, seconds in spans.during(hints.start[row], hints.end[row]):
            differs = turn.person.name in given and turn.person.name != names[row]
            heard[row] += seconds
            against[row] += seconds * differs
            surely[row] += seconds * differs * (turn.confidence >= SURE)
    tag = np.unique(names, return_inverse=True)[1]
    is_alias = np.bincount(tag, against) > np.bincount(tag, heard) / 2
    return replace(tagged, hints=hints[~is_alias[tag] & (surely <= heard / 2) | ~is_tag])


def _fits(result: Result, correction: Correction) -> bool:
    """Whether the correction's names stand for the same people in this result."""
    names = {person.name for person in result.people}
    found = {anchor.name: name for _, anchor, name in holders(result, correction.anchors)}
    return all(old in names and new not in names for old, new in correction.renames) and all(
        found.get(anchor.name) == anchor.name for anchor in correction.anchors if anchor.speech
    )


def _decide(evidence: Evidence, cast: Cast, settings: Settings, constraints: Constraints) -> Result:
    """Speech that is given to a newcomer draws like speech after it, if the two really differ.

    If they look and sound the same, what followed was only its neighbours, and it goes back.
    """
    result = _constrained(evidence, cast, settings, constraints)
    known = {*(a.name for a in constraints.anchors if a.name not in constraints.typed), *cast.names}
    pairs = {(c.was, c.name) for c in constraints.claims if c.teaches and c.name not in known}
    if pairs and (alike := _indistinct(result, evidence, pairs)):
        constraints.claims = [
            replace(claim, teaches=False) if (claim.was, claim.name) in alike else claim
            for claim in constraints.claims
        ]
        return _constrained(evidence, cast, settings, constraints)
    return result


def _indistinct(
    result: Result, evidence: Evidence, pairs: set[tuple[str, str]]
) -> set[tuple[str, str]]:
    """The pairs of names whose two people look and sound like one."""
    rows, owner = rows_of(evidence), owners(result, evidence)
    scorer, alike = Scorer.for_weights(evidence.weights), set()
    for first, second in pairs:
        side = np.array([*((first, second, p.name).index(p.name) for p in result.people), 2])
        both = rows.pooled(membership(side[owner], 3))[:2]
        scores = scorer.paired(both[:1], both[1:])
        is_alike = scores.voice[0] > 0 and scores.face[0] >= 0
        if first != second and is_alike and not are_apart(both, scorer):
            alike.add((first, second))
    return alike


def _constrained(
    evidence: Evidence, cast: Cast, settings: Settings, constraints: Constraints
) -> Result:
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
