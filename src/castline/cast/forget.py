"""Forgetting a person: their samples, their name, and the embeddings that could find them again."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from castline.analysis import Analysis, load
from castline.cast.folder import remove_person
from castline.corrections.anchors import spot_of
from castline.corrections.constraints import Constraints
from castline.corrections.entries import Correction, Entry, FaceClaim
from castline.corrections.propose import Proposer
from castline.errors import InputError, explain
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence
from castline.result import Result
from castline.search.index import INDEX
from castline.store.folder import MANIFEST, is_analysis
from castline.tables.labels import tidy_name

log = logging.getLogger("castline")


def forget_person(name: str, cast: str | Path, analyses: Sequence[str | Path] = ()) -> list[Path]:
    """Remove a person from a cast, and from every analysis under some folders.

    Returns the folders that knew them.
    """
    roots = [Path(root) for root in analyses]
    if missing := [root for root in roots if not root.is_dir()]:
        raise InputError(f"There is no folder {missing[0]}. Check the path.")
    found = [path.parent for root in roots for path in sorted(root.rglob(MANIFEST))]
    places = [Path(cast)] if remove_person(Path(cast), name) else []
    failed = []
    for folder in filter(is_analysis, found):
        try:
            places += [folder] * forget_in(load(folder), name)
        except (InputError, OSError) as error:
            log.warning("Passed over: %s", explain(error))
            failed.append(folder)
    if failed:
        more = f" and {len(failed) - 1} more" * (len(failed) > 1)
        raise InputError(
            f"{failed[0]}{more} may still know {name}. Mend or delete what was passed over, and "
            "run this again."
        )
    if not places:
        raise InputError(f"Nobody there is called {name}. See `castline cast list`.")
    return places


def forget_in(analysis: Analysis, name: str) -> bool:
    """Whether the analysis knew them. Their turns and faces stay, under a number."""
    folder = analysis.folder
    with analysis.locked():
        folder.sweep()
        cast = folder.load_cast(analysis.inputs.cast)
        stored = [*cast.faces.name, *cast.voices.name, *cast.hints.name]
        stored += [*_names_in(analysis.log.entries()), *(p.name for p in analysis.people)]
        if names := _spellings(name, stored):
            _drop_indexes(folder.path)  # First too, as a run that is stopped may not get further.
            _erase(analysis, cast, names)
            _drop_indexes(folder.path)
    analysis.refresh()
    for other in analysis.log.others():
        if _spellings(name, _names_in(other.entries())):
            log.warning("%s was made for another file, and holds the name. Delete it.", other.path)
    return bool(names)


def _spellings(name: str, names: Iterable[str]) -> set[str]:
    key = tidy_name(name).casefold()
    return {spelt for spelt in names if spelt.casefold() == key}


def _erase(analysis: Analysis, cast: Cast, names: set[str]) -> None:
    """The name goes last: until then, a second run finds what the first one left."""
    folder, result, inputs = analysis.folder, analysis.result, analysis.inputs
    entries, constraints = analysis.log.entries(), Constraints(analysis.history.done)
    present = [person.name for person in result.people]
    shown = names & {*present} or {
        constraints.renamed[spelt] for spelt in names & {*constraints.renamed}
    }
    person = next((index for index, now in enumerate(present) if now in shown), None)
    sampled = [*names, *(first for first, now in constraints.renamed.items() if now in shown)]
    # After a swap of two names, one that they had is now someone else's.
    names = {*sampled} - {*present}
    propose, evidence = Proposer(result, constraints), folder.load_evidence(inputs.evidence)
    number = propose.next_number()
    if person is not None:
        evidence = _without_embeddings(evidence, result, person)
        folder.save_evidence(inputs.evidence, evidence)
        entries.append(_kept_together(result, person, propose))
        names.add(result.people[person].name)
    cast = replace(
        cast,
        faces=cast.faces[~np.isin(cast.faces.name, sampled)],
        voices=cast.voices[~np.isin(cast.voices.name, sampled)],
        hints=cast.hints[~np.isin(cast.hints.name, sampled)],
    )
    inputs = replace(inputs, cast=folder.save_cast(cast))
    folder.save_result(result, inputs)
    analysis.log.rewrite([_renamed(entry, names, number) for entry in entries])
    Analysis.decide(folder, inputs, replace(evidence, source=result.source), cast)


def _drop_indexes(folder: Path) -> None:
    """A search makes its index again, from the analyses as they then are."""
    for place in (folder.resolve(), *folder.resolve().parents):
        if (place / INDEX).exists():
            (place / INDEX).unlink()


def _without_embeddings(evidence: Evidence, result: Result, person: int) -> Evidence:
    segments, tracks = evidence.segments, evidence.tracks
    speaks = np.zeros(segments.end.max(initial=0) + 1, bool)
    for turn in result.turns:
        if turn.person == result.people[person]:
            speaks[round(turn.start * TICKS_PER_SECOND) : round(turn.end * TICKS_PER_SECOND)] = True
    before = np.r_[0, np.cumsum(speaks)]
    others = before[segments.end] == before[segments.start]
    unlike = ~np.isin(np.arange(len(tracks)), result.faces.track[result.faces.person == person])
    return replace(
        evidence,
        segments=replace(
            segments,
            embedding=segments.embedding * others[:, None],
            weight=segments.weight * others,
        ),
        tracks=replace(
            tracks,
            embedding=tracks.embedding * unlike[:, None],
            weight=tracks.weight * unlike,
            look=tracks.look * unlike[:, None],
        ),
    )


def _kept_together(result: Result, person: int, propose: Proposer) -> Correction:
    """With no embeddings, only claims can hold the person's turns and tracks together."""
    name, faces = result.people[person].name, result.faces
    turns = [turn for turn in result.turns if turn.person.name == name]
    rows = np.flatnonzero(faces.person == person)
    firsts = rows[np.unique(faces.track[rows], return_index=True)[1]]
    return replace(
        propose.reassign(turns, name) if turns else Correction(""),
        summary=f"Forgot who {name} is",
        faces=tuple(FaceClaim(spot_of(faces, row), name) for row in firsts),
    )


def _names_in(entries: list[Entry]) -> set[str]:
    steps = [entry for entry in entries if isinstance(entry, Correction)]
    named = {part.name for step in steps for part in step.anchors + step.claims + step.faces}
    return named | {name for step in steps for pair in step.renames for name in pair}


def _renamed(entry: Entry, names: set[str], number: str) -> Entry:
    if not isinstance(entry, Correction):
        return entry

    def now(name: str) -> str:
        return number if name in names else name

    anywhere = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return Correction(
        re.sub(rf"(?<!\w)({anywhere})(?!\w)", number, entry.summary),
        tuple(replace(anchor, name=now(anchor.name)) for anchor in entry.anchors),
        tuple(map(now, entry.holds)),
        tuple((now(old), now(new)) for old, new in entry.renames),
        tuple(claim.renamed(now) for claim in entry.claims),
        tuple(replace(face, name=now(face.name)) for face in entry.faces),
        entry.wordings,
    )
