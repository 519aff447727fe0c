"""Forgetting a person: their samples, their name, and the embeddings that could find them again."""

import logging
import os
import re
import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from castline.cast.erasure import Erasure, blotted, name_digests, without_members
from castline.cast.folder import remove_person
from castline.columns import Array
from castline.corrections.anchors import spot_of, track_spots
from castline.corrections.constraints import Constraints
from castline.corrections.correctable import Correctable
from castline.corrections.entries import Correction, Entry, FaceClaim, Forgotten
from castline.corrections.overrides import with_names
from castline.corrections.propose import Proposer
from castline.corrections.words import with_words
from castline.errors import InputError, explain
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence
from castline.names.assign import SURE
from castline.names.labels import read_label
from castline.result import Result
from castline.scoring.profiles import Profiles, membership, owners, rows_of
from castline.scoring.scorer import Scorer
from castline.store.folder import Folder
from castline.store.layout import BACKLOG, INDEX, find_analyses, walk
from castline.store.records import save_document
from castline.tables.labels import tidy_name
from castline.words.tags import find_parts

log = logging.getLogger("castline")

# Part of a name that is shorter than this, such as "de" or "Jr", is left in the words.
MIN_PART_LETTERS = 3


def forget_person(
    name: str, cast: str | Path | None, analyses: Sequence[str | Path] = ()
) -> list[Path]:
    """Remove a person from a cast, and from every analysis under some folders.

    Their turns and faces stay, under a number, and nobody else's change. There is no undo.

    Args:
        name: The person, in any letter case.
        cast: The cast folder, or None if the name came from the recordings.
        analyses: Analyses, or folders with analyses anywhere under them.

    Returns:
        The folders that knew them. Each has been read back and found clean.
    """
    roots = [Path(root).absolute() for root in analyses]
    if missing := [root for root in roots if not root.is_dir()]:
        raise InputError(f"There is no folder {missing[0]}. Check the path.")
    places = [Path(cast)] if cast is not None and remove_person(Path(cast), name) else []
    under = [folder for root in roots for folder, _ in walk(root, hidden=True)]
    failed = [folder for folder in under if not os.access(folder, os.R_OK | os.X_OK)]
    for folder in [folder for root in roots for folder in find_analyses(root, hidden=True)]:
        try:
            places += [folder] * _forget_in(Correctable.open(Folder(folder)), name)
        except (InputError, OSError) as error:
            log.warning("Passed over: %s", explain(error))
            failed.append(folder)
    # A search makes its index again, from the analyses as they then are.
    above = [up for one in roots + places for up in (*one.parents, *one.resolve().parents)]
    for index in filter(Path.exists, {folder / INDEX for folder in (*under, *above)}):
        index.unlink(missing_ok=True)
    if failed:
        more = f" and {len(failed) - 1} more" * (len(failed) > 1)
        raise InputError(
            f"{failed[0]}{more} may still know {name}. Mend or delete what was passed over, and "
            "run this again."
        )
    if not places:
        raise InputError(f"Nobody there is called {name}. Check the spelling.")
    return places


def _forget_in(analysis: Correctable, name: str) -> bool:
    """Whether the analysis knew them."""
    with analysis.locked():
        names, was_forgotten = _traces(analysis, name), Erasure(analysis.log).knows(tidy_name(name))
        if not names and not was_forgotten:
            return False
        was_clean = not names and _is_erased(analysis)
        result, constraints = analysis.result, Constraints(analysis.history.done)
        present = {person.name for person in result.people}
        shown = names & present or present & {constraints.renamed.get(one, one) for one in names}
        sampled = names | {first for first, now in constraints.renamed.items() if now in shown}
        number = Proposer(result, constraints).next_number()
        # The log goes first, so that a run that is stopped can be finished from it.
        if shown or names & _written_names(analysis):
            _record(analysis, min(shown, default=None), sampled, number)
        _erase(analysis, with_names(result, dict.fromkeys(shown, number)), sampled)
        saved = Correctable.open(analysis.folder)
        if _traces(saved, name) or not _is_erased(saved):
            raise InputError(f"{analysis.folder.path} still holds a trace of {name}.")
    return not was_clean


def _erase(analysis: Correctable, result: Result, sampled: set[str]) -> None:
    """Save every file again as the log now asks. Nothing is decided, so no turn can move."""
    folder, erasure, history = analysis.folder, Erasure(analysis.log), analysis.log.read()
    for waiting in folder.path.glob(BACKLOG.format("*")):  # It may hold their name.
        waiting.unlink(missing_ok=True)
    evidence = erasure.of_evidence(analysis.evidence)
    folder.save_evidence(analysis.inputs.evidence, evidence)
    for path, words in list(folder.all_words()):
        save_document(path, erasure.of_words(words))
    cast = without_members(analysis.cast, {*sampled, *filter(erasure.knows, analysis.cast.names)})
    name = folder.save_cast(cast, evidence.directions)
    inputs = replace(analysis.inputs, cast=name, corrections=history.entries)
    words = folder.load_words(inputs.recording)
    gone = Constraints(history.done).forgotten
    names = erasure.of_names(found for found in result.names if found.person not in gone)
    result = replace(result, names=names, screen_text=evidence.overlays.text)
    folder.save_result(with_words(result, evidence, cast, words, history.done), inputs)
    folder.sweep()


def _traces(analysis: Correctable, name: str) -> set[str]:
    """Each spelling of the name that the analysis holds as someone's."""
    shown = (person.name for person in analysis.result.people)
    return _spellings(name, [*shown, *analysis.cast.names, *_written_names(analysis)])


def _is_erased(analysis: Correctable) -> bool:
    erasure, evidence = Erasure(analysis.log), analysis.evidence
    erased = erasure.of_evidence(evidence)
    before, after, lines = rows_of(evidence), rows_of(erased), set(erased.overlays.text)
    return (
        all(
            np.array_equal(a, b)
            for a, b in zip(vars(before).values(), vars(after).values(), strict=True)
        )
        and all(erasure.of_words(words) == words for _, words in analysis.folder.all_words())
        and not any(map(erasure.knows, analysis.cast.names))
        and erased.overlays.text == evidence.overlays.text
        and all(line in lines for line in analysis.result.screen_text)
        and erasure.of_names(analysis.result.names) == analysis.result.names
    )


def _written_names(analysis: Correctable) -> set[str]:
    """Every name in the logs, in the words' tags and on screen, and every name that is offered."""
    entries = [entry for one in (analysis.log, *analysis.log.others()) for entry in one.entries()]
    steps = [entry for entry in entries if isinstance(entry, Correction)]
    return {
        *(part.name for step in steps for part in step.anchors + step.claims + step.faces),
        *(found.name for found in analysis.result.names),
        *(label.name for line in analysis.result.screen_text if (label := read_label(line.text))),
        *(name for step in steps for pair in step.renames for name in pair),
        *(
            part.name
            for _, words in analysis.folder.all_words()
            for parts in find_parts(words, ())
            for part in parts
            if part.name
        ),
    }


def _spellings(name: str, names: Iterable[str]) -> set[str]:
    return {spelt for spelt in names if spelt.casefold() == tidy_name(name).casefold()}


def _record(analysis: Correctable, shown: str | None, sampled: set[str], number: str) -> None:
    """Put a number in place of the names in every log, and add a record of what to keep erased."""
    result = analysis.result
    # After a swap of two names, one that they had is now someone else's.
    others = {person.name for person in result.people if person.name != shown}
    names = {*sampled, *filter(None, [shown]), *_labels_of(result, shown)} - others
    shared = {part.casefold() for other in others for part in other.split()}
    parts = {part for one in names for part in one.split() if len(part) >= MIN_PART_LETTERS}
    names_unspaced = {one.replace(" ", "") for one in names}
    parts = {part for part in parts | names | names_unspaced if part.casefold() not in shared}
    salt = secrets.token_hex(8)
    forgotten = Forgotten(
        salt=salt,
        full_names=tuple(digest for _, digest in name_digests(sampled | names, salt)),
        name_parts=name_digests(parts, salt),
    )
    step = Correction("")
    if shown:
        step, forgotten = _pinned(analysis, shown), _located(analysis, shown, sampled, forgotten)
    step = replace(step, summary=f"Forgot who {number} is", forgotten=forgotten)
    for one in (*analysis.log.others(), analysis.log):
        entries = [*one.entries(), *[step] * (one.path == analysis.log.path)]
        one.rewrite([_renamed(entry, names, number, forgotten) for entry in entries])


def _labels_of(result: Result, person: str | None) -> set[str]:
    """The names under which the screen shows a person, which may not be the user's for them."""
    sure = [found for found in result.names if found.person == person and found.confidence >= SURE]
    labels = [read_label(each.text) for found in sure for each in found.evidence if each.box]
    return {label.name for label in labels if label}


def _pinned(analysis: Correctable, name: str) -> Correction:
    """With no embeddings, only claims can hold the person's turns and tracks together."""
    result, faces = analysis.result, analysis.result.faces
    propose = Proposer(result, Constraints(analysis.history.done))
    turns = [turn for turn in result.turns if turn.person.name == name]
    spots = track_spots(faces, [person.name for person in result.people].index(name))
    claims = tuple(FaceClaim(spot, name) for spot in spots)
    return replace(propose.reassign(turns, name) if turns else Correction(""), faces=claims)


def _located(
    analysis: Correctable, name: str, sampled: Collection[str], forgotten: Forgotten
) -> Forgotten:
    """The record with the times of their speech, and a spot a second on each of their tracks."""
    result, evidence, faces = analysis.result, analysis.evidence, analysis.result.faces
    theirs = _their_rows(result, evidence, analysis.cast, name, sampled)
    segments = evidence.segments[theirs[: len(evidence.segments)]]
    speech = [(turn.start, turn.end) for turn in result.turns if turn.person.name == name]
    speech += map(tuple, (np.c_[segments.start, segments.end] / TICKS_PER_SECOND).tolist())
    rows = np.flatnonzero(theirs[len(evidence.segments) + faces.track])
    seconds = np.c_[faces.track[rows], faces.tick[rows] // TICKS_PER_SECOND]
    spots = [spot_of(faces, row) for row in rows[np.unique(seconds, return_index=True, axis=0)[1]]]
    return replace(forgotten, speech=tuple(speech), faces=tuple(spots))


def _their_rows(
    result: Result, evidence: Evidence, cast: Cast, name: str, sampled: Collection[str]
) -> Array:
    """The segments and tracks that are theirs, or are more like them than like anyone named."""
    rows, owner = rows_of(evidence), owners(result, evidence)
    person = [one.name for one in result.people].index(name)
    given = without_members(cast, cast.names - {*sampled})
    samples = [Profiles.of("voice", given.voices), Profiles.of("face", given.faces)]
    everything = Profiles.stack([rows, *samples])
    whose = np.r_[owner, np.full(len(everything) - len(rows), person)]
    people = everything.pooled(membership(whose, len(result.people)))
    scores = Scorer.for_weights(evidence.weights).all_pairs(everything, people, whose).fused
    rivals = [one.named and one.name != name for one in result.people]
    is_alike = scores[:, person] > scores[:, rivals].max(axis=1, initial=0)
    return np.asarray((whose == person) | is_alike)[: len(rows)]


def _renamed(entry: Entry, names: set[str], number: str, forgotten: Forgotten) -> Entry:
    if not isinstance(entry, Correction):
        return entry

    def now(name: str) -> str:
        return number if name in names else name

    anywhere = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return replace(
        entry,
        summary=re.sub(rf"(?<!\w)({anywhere})(?!\w)", number, entry.summary),
        anchors=tuple(replace(anchor, name=now(anchor.name)) for anchor in entry.anchors),
        holds=tuple(map(now, entry.holds)),
        renames=tuple((now(old), now(new)) for old, new in entry.renames),
        claims=tuple(
            replace(claim.renamed(now), words=blotted(claim.words, [forgotten]))
            for claim in entry.claims
        ),
        faces=tuple(replace(face, name=now(face.name)) for face in entry.faces),
        wordings=tuple(
            replace(one, text=blotted(one.text, [forgotten]), was=blotted(one.was, [forgotten]))
            for one in entry.wordings
        ),
    )
