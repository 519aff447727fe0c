"""Fitting the calibration of a user's own face or voice model, from labelled samples."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from castline.cast.enrolment import SampleReader
from castline.cast.folder import cast_files
from castline.columns import Array, unit
from castline.errors import InputError
from castline.models.choose import choose_models
from castline.progress import Progress, silent
from castline.scoring.calibration import Calibration, is_shipped, save_calibration
from castline.scoring.profiles import KINDS, Profiles
from castline.settings import ModelSet, Settings

log = logging.getLogger("castline")

# Fewer people than this, with two samples each, say too little of a model.
MIN_PEOPLE = 8
MAX_SAMPLES = 5000
# A name's margin lets this share of strangers' samples pass the usual bar for a cast of six.
FALSE_MATCHES, USUAL_BAR = 0.01 / 6, 2.5
# Faces and voices vary more in footage than in chosen samples, so the spread is at least this
# share of the gap between one person's cosine and strangers'.
MIN_SPREAD = 0.17


@dataclass(frozen=True)
class Fitted:
    """What `calibrate` found of one model."""

    model: str
    calibration: Calibration
    people: int
    equal_error_rate: float
    """In per cent, over all pairs of the samples."""
    saved: Path | None
    """None for a model that castline has already calibrated, on much more footage."""


def calibrate(
    samples: str | Path,
    models: str | Path | None = None,
    model_set: ModelSet = "auto",
    progress: Progress = silent,
) -> list[Fitted]:
    """Find what the scores of your own face or voice model mean, and keep that for later runs.

    Args:
        samples: A folder laid out like a cast. Each person needs two or more photos, recordings or
            clips, from different occasions.
        models: The folder that holds `face.onnx`, `voice.onnx` or both.
        model_set: Which models take the other roles.
        progress: Called with a step's name, the work done and the whole.
    """
    files = [(name, path) for name, paths in cast_files([samples]).items() for path in paths]
    if len(files) > MAX_SAMPLES:
        raise InputError(f"{samples} has {len(files)} samples. Give at most {MAX_SAMPLES}.")
    choices = choose_models(Settings(models=models, model_set=model_set), progress)
    reader, names, rows = SampleReader(choices), [], []
    for done, (name, path) in enumerate(files):
        progress("Reading the samples", done, len(files))
        try:
            rows.append(reader.profile(name, path))
            names.append(name)
        except InputError as error:
            log.warning("Passed over: %s", error)
    progress("Reading the samples", len(files), len(files))

    fitted = []
    for kind, usual in (
        zip(KINDS, (reader.scorer.voice, reader.scorer.face), strict=True) if rows else ()
    ):
        sums, weights = Profiles.stack(rows).only(kind)
        who, choice = np.array(names)[weights > 0], choices[f"{kind} embedding"]
        if (people := int((np.unique(who, return_counts=True)[1] > 1).sum())) >= MIN_PEOPLE:
            own, rate = fit(
                replace(usual, sha256=(choice.sha256,)),
                unit(sums[weights > 0]),
                weights[weights > 0],
                who,
            )
            saved = None if is_shipped(choice.sha256) else save_calibration(own)
            fitted.append(Fitted(choice.name, own, people, rate, saved))
    if not fitted:
        raise InputError(
            f"{samples} has too few usable samples. Give two or more photos, or two or more "
            f"recordings, of each of at least {MIN_PEOPLE} people."
        )
    return fitted


def fit(
    usual: Calibration, embeddings: Array, weights: Array, who: Array
) -> tuple[Calibration, float]:
    """The calibration by least squares over all pairs, and their equal error rate in per cent."""
    first, second = np.triu_indices(len(who), 1)
    cosine, person = (
        (embeddings @ embeddings.T)[first, second],
        np.unique(who, return_inverse=True)[1],
    )
    reliability, is_same = usual.reliability(weights), person[first] == person[second]
    trust = reliability[first] * reliability[second]
    same, different = (
        float(trust[s] @ cosine[s] / (trust[s] @ trust[s])) for s in (is_same, ~is_same)
    )
    errors = cosine - trust * np.where(is_same, same, different)
    spread = float(np.sqrt((np.mean(errors[is_same] ** 2) + np.mean(errors[~is_same] ** 2)) / 2))
    if same - different < spread / 2:
        raise InputError(
            f"The {usual.kind} model does not tell these people apart. Check its interface, and "
            "that each folder holds one person."
        )
    # Samples of one occasion can be more alike than their weights allow for.
    same = min(same, different + 0.9 * (1 - different))
    own = replace(
        usual, same=same, different=different, spread=max(spread, MIN_SPREAD * (same - different))
    )
    ratios = own.log_ratio(cosine, trust)
    margin = max(float(np.quantile(ratios[~is_same], 1 - FALSE_MATCHES)) - USUAL_BAR, 0)
    targets, strangers = np.sort(ratios[is_same]), np.sort(ratios[~is_same])
    accepted = 1 - strangers.searchsorted(targets) / len(strangers)
    rate = np.maximum(accepted, np.arange(len(targets)) / len(targets)).min()
    return replace(own, name_margin=margin), 100 * float(rate)
