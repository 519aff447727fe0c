"""Live accuracy on the first 40 s of drama-dev. Chase is left out of the cast, to be a stranger."""

import shutil

import numpy as np
import pandas as pd
import pytest

import castline
from castline.models.detections import box_overlap


@pytest.mark.parametrize(
    ("models", "named", "strangers"), [("preferred", 70, 15), ("light", 55, 50)]
)
def test_live_names_the_cast_and_boxes_the_speaker(shared, tmp_path, models, named, strangers):
    drama, truth, said = shared / "data/drama", tmp_path / "truth.rttm", tmp_path / "live.rttm"
    cast = shutil.copytree(drama / "cast-photos", tmp_path / "cast", ignore=lambda *_: ["Chase"])
    turns = (drama / "drama-dev.rttm").read_text().replace("Chase", "guest").splitlines(True)
    truth.write_text("".join(turn for turn in turns if sum(map(float, turn.split()[3:5])) < 40))
    video = shared / "data/faults/clip.mp4"
    events = list(castline.live(video, cast, rttm=said, models=shared / "models", model_set=models))

    score = castline.evaluate(said, truth)
    assert score.naming >= named
    assert score.misnamed <= 7
    assert score.strangers <= strangers
    chase = {event.person for event in events if event.person and 22 < event.time < 25.3}
    assert sum(not person.named for person in chase) == 1  # He keeps one number.

    faces = pd.read_csv(drama / "drama-dev.faces.csv").query("speaking == 1")
    boxed = [
        box_overlap(np.array([event.box or (0, 0, 0, 0)]), near.loc[:, "x1":"y2"].to_numpy()).max()
        for event in events
        if event.person and len(near := faces[(faces.time - event.time).abs() < 0.2])
    ]
    assert np.mean(np.array(boxed) > 0.3) >= 0.75
