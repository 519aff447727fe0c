"""Training, top to bottom: labelled footage in, one model file out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from castline.errors import InputError, MissingExtraError
from castline.papers.hu2015.cast_model import Calibration
from castline.papers.hu2015.footage import Footage, read_footage
from castline.papers.hu2015.samples import (
    MIN_SOUNDS,
    Samples,
    choose_cast,
    gather_faces,
    gather_sounds,
)
from castline.progress import Progress, silent
from castline.store.outputs import check_output

try:
    from castline.papers.hu2015.calibrate import bias_shift, calibrate_faces, calibrate_sounds
    from castline.papers.hu2015.experiments import (
        Score,
        check_test_footage,
        run_experiments,
        write_report,
    )
    from castline.papers.hu2015.fit import fit_networks
    from castline.papers.hu2015.matching import KINDS, THIRD, fit_svms
    from castline.papers.hu2015.model_file import write_model
except ModuleNotFoundError as error:
    raise MissingExtraError("Training", "train") from error

# The model for calibration trains for only this share of the epochs, which errs towards caution.
EPOCH_SHARE = 0.6


@dataclass(frozen=True)
class Training:
    """What `train` learnt from, and how the model scored."""

    samples: dict[str, tuple[int, int]]
    """Each member's number of faces and of sounds."""
    scores: list[Score]
    """The paper's experiments, if there was test footage."""
    report: Path | None
    """The folder with those scores and their confusion matrices."""


def train(
    inputs: Sequence[str | Path],
    output: str | Path,
    *,
    people: Sequence[str] = (),
    test: Sequence[str | Path] = (),
    epochs: int = 12,
    seed: int = 0,
    progress: Progress = silent,
) -> Training:
    """Train a model of one cast, for `analyze`'s `cast_model`. It needs the `train` extra.

    Args:
        inputs: Reviewed analyses, or videos with a `.faces.csv` and an `.rttm` beside them.
        output: The ONNX file to write.
        people: Learn only these people. By default it learns everyone with a name.
        test: Other footage, on which to run the experiments of Hu et al. (2015).
        epochs: The number of passes over the faces.
        seed: The random seed.
        progress: Called with a step's name, the work done and the whole.
    """
    footage, tests = list(map(read_footage, inputs)), list(map(read_footage, test))
    path, report = Path(output), Path(output).with_name(f"{Path(output).stem}-experiments")
    _check_output(path, [*footage, *tests])
    cast = choose_cast(footage, people)
    check_test_footage(tests, footage, cast)
    sounds = gather_sounds(footage, cast, progress)
    heard = np.bincount(sounds.members().person, minlength=len(cast))
    if heard.min() < MIN_SOUNDS:
        raise InputError(
            f"The sound ends before {cast[heard.argmin()]}'s turns. Check that the video is whole."
        )
    faces = gather_faces(footage, cast, progress)

    face, voice, shift = _calibrate(faces, sounds, epochs, seed, progress)
    networks = fit_networks(faces, sounds, epochs, seed, "Training", progress)
    progress("Training the SVM", 0, None)
    svms = fit_svms(networks, faces, sounds, seed, KINDS if tests else (THIRD,))
    svms[THIRD] = replace(svms[THIRD], bias=svms[THIRD].bias + shift)
    progress("Training the SVM", 1, 1)
    write_model(path, cast, networks.fused, svms[THIRD], face, voice)

    counts = zip(np.bincount(faces.members().person).tolist(), heard.tolist(), strict=True)
    samples = dict(zip(cast, counts, strict=True))
    if not tests:
        return Training(samples, [], None)
    scores = run_experiments(tests, cast, faces, networks, svms, seed, progress)
    write_report(report, cast, scores)
    return Training(samples, scores, report)


def _calibrate(
    faces: Samples, sounds: Samples, epochs: int, seed: int, progress: Progress
) -> tuple[Calibration, Calibration, float]:
    """Train a model on each member's earlier footage, and calibrate it on the rest."""
    (early_faces, late_faces), (early_sounds, late_sounds) = faces.split(), sounds.split()
    networks = fit_networks(
        early_faces, early_sounds, math.ceil(epochs * EPOCH_SHARE), seed, "Calibrating", progress
    )
    svm = fit_svms(networks, early_faces, early_sounds, seed, (THIRD,))[THIRD]
    return (
        calibrate_faces(networks.fused, late_faces),
        calibrate_sounds(networks.fused, late_sounds),
        bias_shift(networks, svm, late_faces, late_sounds, seed),
    )


def _check_output(path: Path, footage: Sequence[Footage]) -> None:
    """Fail now, not after the training."""
    check_output(path, [file for one in footage for file in one.files])
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()
