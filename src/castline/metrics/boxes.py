"""Scoring supplied boxes, as the AVA-ActiveSpeaker benchmark does."""

import logging
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from castline.columns import Array, spread
from castline.errors import InputError
from castline.metrics.ava import read_boxes, write_predictions
from castline.metrics.evaluation import Subject, result_of
from castline.result import Faces
from castline.store.outputs import check_output

log = logging.getLogger("castline")

FORMAT = 1
# Intersection over union. Low, since one labeller boxes a whole head and another only the face.
SAME_FACE = 0.25


@dataclass(frozen=True, eq=False)
class BoxEvaluation:
    """How well an analysis tells which of the supplied boxes are speaking."""

    recording: str
    boxes: int
    found: float
    """The percentage of the boxes where the analysis has a face."""
    average_precision: float | None
    """A percentage; None where no box is labelled as speaking."""
    scores: Array = field(repr=False)
    """Each box's chance of speaking, in the file's order; 0 where no face was found."""

    def as_dict(self) -> dict[str, Any]:
        """The figures, ready for `json.dumps`."""
        return {"format": FORMAT} | {k: v for k, v in vars(self).items() if k != "scores"}


def evaluate_boxes(
    analysis: Subject,
    boxes: str | Path,
    *,
    predictions: str | Path | None = None,
    recording: str | None = None,
    start: float = 0.0,
) -> BoxEvaluation:
    """Score active speaker detection on supplied face boxes, as AVA-ActiveSpeaker does.

    Args:
        analysis: An analysis, or its folder.
        boxes: A table with AVA-ActiveSpeaker's columns.
        predictions: A `.csv` file to write for the official scorer.
        recording: The `video_id` to score. By default it is the video's name, or the only one.
        start: The time in the table at which the analysed video begins.
    """
    if not math.isfinite(start):
        raise InputError(f"A video cannot start at {start}. Give seconds, such as 900.")
    if isinstance(analysis, str | Path) and Path(analysis).is_file():
        raise InputError(f"{analysis} is a file. To score boxes, give an analysis's folder.")
    result = result_of(analysis)
    supplied = read_boxes(Path(boxes), recording, Path(result.source.path).name)
    if predictions is not None:
        _check_output(Path(predictions), Path(boxes))
    times = supplied.time - start
    if result.source.duration and not ((times >= 0) & (times <= result.source.duration)).any():
        raise InputError(
            f"{boxes} runs from {supplied.time.min():g} to {supplied.time.max():g} s, outside the "
            "analysed video. If that is a cut of a longer one, say where it begins with --start."
        )
    faces = matching_faces(result.faces, times, supplied.box)
    found, scores = faces >= 0, np.zeros(len(faces))
    scores[found] = result.faces.speaking[faces[found]]
    if found.mean() < 0.5:
        log.warning("Most boxes match no face. Check that they are this video's, and --start.")
    if predictions is not None:
        write_predictions(Path(predictions), supplied, scores)
    labels = supplied.speaking
    precision = average_precision(labels, scores) if labels is not None and labels.any() else None
    return BoxEvaluation(supplied.video, len(scores), 100 * float(found.mean()), precision, scores)


def average_precision(speaking: Array, scores: Array) -> float:
    """Interpolated average precision, as in PASCAL VOC, in percent."""
    # The scorer takes equal scores one by one, in the order that this unstable sort leaves them.
    hits = speaking[::-1][np.argsort(scores[::-1])][::-1]
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return 100 * float(np.maximum.accumulate(precision[::-1])[::-1][hits].mean())


def matching_faces(faces: Faces, times: Array, boxes: Array) -> Array:
    """For each box, the row of the face on screen that fits it best, or -1."""
    rows, owner = spread(*faces.rows_at(times.clip(-1, 1e7)))
    ours, theirs = faces.box[rows].reshape(-1, 4).T, boxes[owner].T
    sides = (np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2])).clip(0)
    common = sides[0] * sides[1]
    areas = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (ours, theirs))
    fit = common / np.maximum(areas - common, 1e-9)
    best = np.full(len(boxes), SAME_FACE)
    np.maximum.at(best, owner, fit)
    chosen, matches = fit == best[owner], np.full(len(boxes), -1)
    matches[owner[chosen]] = rows[chosen]
    return matches


def _check_output(predictions: Path, boxes: Path) -> None:
    if predictions.suffix.lower() != ".csv" or predictions.is_dir():
        raise InputError(f"{predictions} cannot hold predictions. Give a file that ends in .csv.")
    check_output(predictions, [boxes])
