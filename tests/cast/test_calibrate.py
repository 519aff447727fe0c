"""A user's own model says that it is not calibrated, until it is."""

import shutil
from dataclasses import replace

import made_up
import numpy as np
import onnx
import pytest
from PIL import Image

import castline
from castline.cast.calibrate import calibrate, fit
from castline.media.pictures import picture_at
from castline.models import catalog
from castline.models.download import local_path
from castline.scoring.calibration import calibration_for


def test_the_fit_finds_the_cosines_that_the_samples_were_made_with():
    rng, who = np.random.default_rng(0), np.repeat([*"abcdefghijkl"], 4)
    embeddings = np.array([made_up.sample("face", name, rng, noise=1) for name in who])
    usual = replace(calibration_for("face", ""), half_weight=1e-6)
    own, error_rate = fit(usual, embeddings, np.ones(len(who)), who)
    assert (own.same, own.different) == pytest.approx((0.5, 0), abs=0.04)
    assert error_rate < 2
    with pytest.raises(castline.InputError, match="does not tell these people apart"):
        fit(usual, embeddings, np.ones(len(who)), rng.permutation(who))


def test_a_model_is_calibrated_from_photos(shared, tmp_path):
    model = onnx.load(local_path(catalog.LIGHT_FACE))
    model.doc_string = "A user's own"
    (models := tmp_path / "models").mkdir()
    onnx.save(model, models / catalog.LIGHT_FACE.file_name)
    clips = sorted(shared.glob("data/heads/f0*/01.mp4"))
    for clip in clips:
        (person := tmp_path / "samples" / clip.parent.name).mkdir(parents=True)
        for second in (1, 9):
            Image.fromarray(picture_at(clip, second).rgb).save(person / f"{second}.jpg")
    options = {"output": tmp_path / "a", "models": models, "model_set": "light"}
    assert "face model is not calibrated" in castline.analyze(clips[0], **options).result.notes[0]
    (fitted,) = calibrate(tmp_path / "samples", models, "light")
    assert fitted.people == len(clips) and fitted.equal_error_rate < 20
    assert not castline.analyze(clips[0], **options).result.notes

    shutil.rmtree(person)
    with pytest.raises(castline.InputError, match="at least 8 people"):
        calibrate(tmp_path / "samples", models, "light")
