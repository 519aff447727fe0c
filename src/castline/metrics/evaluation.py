"""Scoring turns against a user's own labels."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.metrics.diarization import Errors, jaccard_errors, speech_errors
from castline.metrics.naming import Confusion, Naming, PersonScore
from castline.metrics.picture import confusion_svg
from castline.metrics.timeline import NO_SPANS, cropped, in_milliseconds, merged, unnamed
from castline.result import Result
from castline.store.folder import Folder
from castline.store.outputs import write_output
from castline.tables.labels import choose_recording, find_recording, listed, plain
from castline.tables.limits import MAX_SECONDS
from castline.tables.rttm import Spans, read_uem
from castline.tables.turns import read_turns

log = logging.getLogger("castline")

FORMAT = 1
Recordings = dict[str, Spans]


class HasResult(Protocol):
    """An `Analysis`, which this layer may not import."""

    @property
    def result(self) -> Result: ...


Subject = HasResult | Result | str | Path


def result_of(subject: Subject) -> Result:
    if isinstance(subject, str | Path):
        return Folder(subject).load_result()[0]
    return subject if isinstance(subject, Result) else subject.result


@dataclass(frozen=True)
class Rates:
    """Diarization errors, in percent."""

    der: float
    """The diarization error rate, which is the sum of the next three."""
    missed: float
    false_alarm: float
    confusion: float
    jer: float
    """The Jaccard error rate."""
    speech: float
    """The seconds of true speech that DER is a share of."""


@dataclass(frozen=True)
class Evaluation(Rates):
    """Percentages over all recordings. Those of naming are None if the truth has no names."""

    naming: float | None
    balanced: float | None
    misnamed: float | None
    strangers: float | None
    collar: float
    ignore_overlaps: bool
    people: tuple[PersonScore, ...] = field(repr=False)
    recordings: Mapping[str, Rates] = field(repr=False)
    matrix: Confusion = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """Everything, ready for `json.dumps`."""
        matrix = vars(self.matrix) | {"seconds": self.matrix.seconds.round(3).tolist()}
        return {"format": FORMAT} | asdict(self) | {"matrix": matrix}

    def draw(self, file: str | Path) -> Path:
        """Save the confusion matrix as an SVG picture."""
        path, matrix = Path(file), self.matrix
        if path.suffix.lower() != ".svg" or path.is_dir():
            raise InputError(f"{path} cannot hold the picture. Give a file that ends in .svg.")
        title = "Who each person's speech was given to"
        picture = confusion_svg(matrix.seconds, matrix.truth, matrix.result, title=title, unit="s")
        write_output(path, picture)
        return path


def evaluate(
    result: Subject,
    truth: str | Path,
    *,
    collar: float = 0.0,
    ignore_overlaps: bool = False,
    uem: str | Path | None = None,
    recording: str | None = None,
    guests: Collection[str] = (),
) -> Evaluation:
    """Score speaker diarization and naming against your own labels.

    Args:
        result: An analysis, its folder, or any system's turns as RTTM or a table.
        truth: The true turns, as RTTM or a table.
        collar: Seconds to leave out of DER on each side of a true turn's start and end.
        ignore_overlaps: Leave overlapping speech out of DER.
        uem: A UEM file of the regions to score.
        recording: Which recording to score, if the files hold several.
        guests: People who are named in the truth, but are not in the cast.
    """
    if not 0 <= collar <= MAX_SECONDS:
        raise InputError(f"A collar cannot be {collar}. Give seconds, such as 0 or 0.25.")
    true = read_turns(truth)
    if not true:
        raise InputError(f"{truth} has no turns to score against. Check that it is the truth.")
    guests = _check_guests([guests] if isinstance(guests, str) else guests, true, truth)
    pairs = _pair(result, true, truth, recording)
    regions = _regions(pairs, uem)
    naming, scores = Naming(guests), {}
    for name, region in regions.items():
        whole = pairs[name]
        turns, given = (merged(cropped(spans, region)) for spans in whole)
        scores[name] = _Score(
            speech_errors(turns, given, region, collar, ignore_overlaps),
            jaccard_errors(turns, given, region.end[-1]),
            bool(len(given)),
        )
        naming.add(*whole, region, name if len(regions) > 1 else "")
    # As in dscore, a recording with no true speech has its own figures but adds to no total.
    spoken = [score for score in scores.values() if len(score.jaccard)]
    if sum(score.errors.speech for score in spoken) < 1e-6:
        raise InputError(
            f"None of the speech in {truth} is left to score. Check the UEM's times, narrow the "
            "collar, or score overlaps."
        )
    people = naming.people()
    seconds = [person.seconds for person in people]
    return Evaluation(
        **vars(_rates(spoken)),
        naming=_mean([person.named for person in people], seconds),
        balanced=_mean([person.named for person in people]),
        misnamed=_mean([person.misnamed for person in people], seconds),
        strangers=naming.strangers(),
        collar=collar,
        ignore_overlaps=ignore_overlaps,
        people=people,
        recordings={name: _rates([score]) for name, score in scores.items()},
        matrix=naming.confusion(),
    )


@dataclass(frozen=True, eq=False)
class _Score:
    errors: Errors
    jaccard: Array
    has_result: bool


def _rates(scores: Sequence[_Score]) -> Rates:
    speech, *errors = np.sum([astuple(score.errors) for score in scores], axis=0).tolist()
    # With no true speech to be a share of, any error at all counts as 100%.
    whole = speech if speech > 1e-6 else max(sum(errors), 1e-6)
    missed, false_alarm, confusion = (100 * seconds / whole for seconds in errors)
    jaccard = np.concatenate([score.jaccard for score in scores])
    jer = 100 * float(jaccard.mean() if len(jaccard) else scores[0].has_result)
    return Rates(missed + false_alarm + confusion, missed, false_alarm, confusion, jer, speech)


def _mean(values: list[float], weights: list[float] | None = None) -> float | None:
    return float(np.average(values, weights=weights)) if values else None


def _check_guests(guests: Collection[str], true: Recordings, truth: str | Path) -> Collection[str]:
    names = {name for spans in true.values() for name in spans.name.tolist()}
    for guest in guests:
        if plain(guest) not in map(plain, names):
            raise InputError(f"{truth} has nobody called {guest}. It has {listed(names)}.")
    return guests


def _pair(
    result: Subject, true: Recordings, truth: str | Path, recording: str | None
) -> dict[str, tuple[Spans, Spans]]:
    """Each recording's true and given turns."""
    if not isinstance(result, str | Path) or Path(result).is_dir():
        found = result_of(result)
        video = Path(found.source.path)
        true = _named(true, recording or video.stem)
        name = choose_recording(true, recording, video.name, truth)
        if not recording and find_recording(video.name, true) is None:
            log.warning("Taking %s and the truth's %s as one recording.", video.name, name)
        turns = Spans.of([(turn.start, turn.end, turn.person.name) for turn in found.turns])
        return {name: (true[name], in_milliseconds(turns))}
    given = read_turns(result)
    names = sorted({*true, *given} - {""}) or [Path(truth).name.split(".")[0]]
    if recording or len(names) == 1:
        true, given = (_named(side, recording or names[0]) for side in (true, given))
    if recording or (len(true) == 1 and len(given) <= 1):
        name = choose_recording(true, recording, "", truth)
        if not given:
            return {name: (true[name], NO_SPANS)}
        other = choose_recording(given, name if len(true) > 1 else None, name, result)
        if find_recording(name, given) is None:
            log.warning("Taking the result's %s and the truth's %s as one recording.", other, name)
        return {name: (true[name], given[other])}
    if given and not true.keys() & given.keys():
        raise InputError(
            f"{result} ({listed(given)}) and {truth} ({listed(true)}) share no recording. "
            "Make their names agree, or choose one with --recording."
        )
    names = sorted(true.keys() | given.keys())
    return {name: (true.get(name, NO_SPANS), given.get(name, NO_SPANS)) for name in names}


def _named(recordings: Recordings, name: str) -> Recordings:
    """A table that names no recording is taken to hold this one."""
    return {own or name: turns for own, turns in recordings.items()}


def _regions(pairs: Mapping[str, tuple[Spans, Spans]], uem: str | Path | None) -> Recordings:
    """The time to score in each recording: by default from the first turn to the last."""
    regions = {}
    if uem is None:
        for name, pair in pairs.items():
            both = Spans.join(pair)
            regions[name] = unnamed(both.start.min(keepdims=True), both.end.max(keepdims=True))
    else:
        listed_in_uem = read_uem(uem)
        for name in pairs:
            if (found := find_recording(name, listed_in_uem)) is not None:
                regions[name] = merged(listed_in_uem[found], touching=True)
        if not regions:
            raise InputError(f"{uem} has no region of {listed(pairs)}. Check its first column.")
    for names, notice in (
        (pairs.keys() - regions.keys(), "Not in the UEM, so not scored"),
        ([name for name in regions if not len(pairs[name][0])], "Not in the truth, so in no total"),
        (
            [name for name in regions if not len(pairs[name][1])],
            "No turns in the result, so missed",
        ),
    ):
        if names:
            log.warning("%s: %s.", notice, listed(names))
    return regions
