"""The recordings that the decision is fitted on, perceived once, and the loss on each."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

import castline
from castline.cast.enrolment import read_cast
from castline.cast.folder import cast_files
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence
from castline.models.choose import choose_models
from castline.result import Result
from castline.tables.rttm import read_rttm

# What a second of each error costs, against one given to the wrong unnamed person.
UNNAMED_COST, MISNAMED_COST, FALSE_NAME_COST = 0.6, 3.0, 3.0
MISCOUNT_COST, BRIER_COST = 0.1, 0.3


@dataclass
class Case:
    """One run of the decision whose truth is known."""

    name: str
    kind: str
    models: str
    evidence: Evidence
    names: list[str]
    truth: np.ndarray
    """Ticks x names."""
    cast: Cast = field(default_factory=Cast)


def perceived(media: Path, models: str, folder: Path | None, work: Path) -> Case:
    output = work / f"{media.stem}-{models}"
    analysis = castline.analyze(media, output=output, models=folder, model_set=models, cores=1)
    (turns,) = read_rttm(media.with_suffix(".rttm")).values()
    names, column = np.unique(turns.name, return_inverse=True)
    ticks = round(max(turns.end.max(), analysis.result.source.duration) * TICKS_PER_SECOND) + 1
    truth = activity(zip(turns.start, turns.end, column, strict=True), (ticks, len(names)))
    scored = names != "unscored"
    truth = truth[:, scored] * (1 - truth[:, ~scored].sum(axis=1, keepdims=True))
    kind = media.stem.split("-")[0]
    return Case(media.stem, kind, models, analysis.evidence, names[scored].tolist(), truth)


def activity(spans, shape: tuple[int, int]) -> np.ndarray:
    active = np.zeros(shape, np.float32)
    for start, end, column in spans:
        active[round(start * TICKS_PER_SECOND) : round(end * TICKS_PER_SECOND), column] = 1
    return active


def enrolled(casts: list[Path], models: str, folder: Path | None) -> Cast:
    choices = choose_models(castline.Settings(models=folder, model_set=models))
    return read_cast(cast_files(casts), choices)


def only(cast: Cast, names) -> Cast:
    return Cast(*(table[np.isin(table.name, list(names))] for table in vars(cast).values()))


def one_photo_each(cast: Cast, rng) -> Cast:
    order = rng.permutation(len(cast.faces))
    return replace(cast, faces=cast.faces[order[np.unique(cast.faces.name[order], True)[1]]])


def errors(case: Case, result: Result) -> dict[str, float]:
    """Shares of the speech in which one person talks."""
    place = {person: n for n, person in enumerate(result.people)}
    spans = [(turn.start, turn.end, place[turn.person]) for turn in result.turns]
    alone = case.truth * (case.truth.sum(axis=1, keepdims=True) == 1)
    given = activity(spans, (len(alone), len(place)))
    shared = alone.T @ (given / given.sum(axis=1, keepdims=True).clip(1)) / max(alone.sum(), 1)

    # Guests are not told apart in the truth, so any label that no member has is right for them.
    is_guest = np.char.startswith(case.names, "guest")
    rows, columns = linear_sum_assignment(shared[~is_guest], maximize=True)
    is_right = np.zeros(shared.shape, bool)
    is_right[np.flatnonzero(~is_guest)[rows], columns] = shared[~is_guest][rows, columns] > 0
    is_right[is_guest] = ~is_right.any(axis=0)
    found, people = (
        (active.sum(axis=0) >= TICKS_PER_SECOND).sum() for active in (given, case.truth)
    )
    figures = {
        "wrong": shared[~is_right].sum(),
        "miscount": 0 if is_guest.any() else abs(found - people) / max(people, 1),
    }
    is_member = np.isin(case.names, list(case.cast.names))
    is_named = np.array([person.named for person in result.people], bool)
    is_own = np.equal.outer(case.names, np.array([person.name for person in result.people], str))
    if case.cast.names:
        # A member who says little counts for more than their seconds.
        seconds = shared.sum(axis=1, keepdims=True)
        by_member = (shared * np.sqrt(seconds.mean() / seconds.clip(1e-3)))[is_member]
        figures["unnamed"] = by_member[:, ~is_named].sum()
        figures["misnamed"] = by_member[(is_named & ~is_own)[is_member]].sum()
        figures["false names"] = shared[~is_member][:, is_named].sum()
        is_right = np.where(is_named, is_own, is_right)

    before = np.vstack([np.zeros(alone.shape[1]), alone.cumsum(axis=0)])
    edges = np.rint(np.reshape([span[:2] for span in spans], (-1, 2)) * TICKS_PER_SECOND)
    edges = edges.astype(int).clip(0, len(alone))
    held = before[edges[:, 1]] - before[edges[:, 0]]
    confidence = np.array([turn.confidence for turn in result.turns])[:, None]
    misses = is_right.T[[span[2] for span in spans]] - confidence
    return figures | {"brier": (held * misses**2).sum() / max(alone.sum(), 1)}


def loss(figures: dict[str, float]) -> float:
    costs = {
        "wrong": 1,
        "miscount": MISCOUNT_COST,
        "brier": BRIER_COST,
        "unnamed": UNNAMED_COST,
        "misnamed": MISNAMED_COST,
        "false names": FALSE_NAME_COST,
    }
    return float(sum(costs[name] * figure for name, figure in figures.items()))
