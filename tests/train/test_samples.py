import shutil

import numpy as np
import pytest

import castline
from castline.errors import InputError
from castline.papers.hu2015 import samples
from castline.papers.hu2015.features import read_mfccs, sound_features
from castline.papers.hu2015.footage import SILENCE, STRANGER, UNSURE, read_footage
from castline.papers.hu2015.samples import Samples, choose_cast, gather_faces, gather_sounds
from castline.train.run import train

CAST = ["Ada Lovelace", "Bo", "Zoë"]


@pytest.fixture
def video(episodes, tmp_path):
    for path in episodes[0].video.parent.glob("first.*"):
        shutil.copy(path, tmp_path)
    return tmp_path / "first.mp4"


def edit(path, change):
    path.write_text(change(path.read_text("utf-8")), "utf-8")


def test_a_sound_is_75_figures_from_inside_its_bounds(video):
    mfccs = read_mfccs(video)
    assert mfccs.shape == (pytest.approx(1560, abs=10), 25)
    times, starts, ends = np.array([[1.0, 0, 2], [1.9, 0, 2], [99, 98, 100]]).T
    figures = sound_features(mfccs, times, starts, ends)
    frames = mfccs.astype(float)
    assert figures[0, :25] == pytest.approx(frames[50:150].mean(axis=0), abs=1e-3)
    assert figures[1, 25:50] == pytest.approx(frames[140:200].std(axis=0), abs=1e-3)
    assert figures.shape == (3, 75)
    assert np.isnan(figures[2]).all()


def test_too_few_samples_names_the_person(video, caplog):
    edit(video.with_suffix(".rttm"), lambda text: text.replace("Zoë", "guest_1", 1))
    footage = [read_footage(video)]
    assert choose_cast(footage) == ["Ada Lovelace", "Bo"]
    assert "Too few samples of Zoë (" in caplog.text
    assert "2.0 s of speech" in caplog.text
    with pytest.raises(InputError, match="Too few samples of Zoë"):
        choose_cast(footage, CAST)
    with pytest.raises(InputError, match=r"Cy \(0 faces"):
        choose_cast(footage, ["Bo", "Cy"])
    with pytest.raises(InputError, match="needs two named people, and has Bo"):
        choose_cast(footage, ["Bo"])


def test_overlaps_and_unscored_speech_are_nobodys(video):
    turns = [(0, 2, "ada_lovelace"), (1, 2, "Bo"), (4, 1, "Speaker_2"), (5, 1, "unscored")]
    video.with_suffix(".rttm").write_text(
        "".join(f"SPEAKER first 1 {at} {n} <NA> <NA> {name} <NA> <NA>\n" for at, n, name in turns)
    )
    speakers = read_footage(video).speakers(CAST)
    assert speakers[12::25].tolist() == [0, UNSURE, 1, SILENCE, STRANGER, UNSURE]


def test_samples_are_capped_for_each_person_across_inputs(video, monkeypatch):
    monkeypatch.setattr(samples, "MAX_SAMPLES", 30)
    for gather in (gather_faces, gather_sounds):
        taken = gather([read_footage(video)] * 2, CAST)
        assert np.bincount(taken.person).tolist() == [30] * 3
        assert np.bincount(taken.person[taken.time > 100]).tolist() == [15] * 3


def test_the_held_out_part_begins_at_a_gap():
    times = np.r_[np.arange(70), 500 + np.arange(30)]
    early, late = Samples(times, np.zeros(100, int), times).split()
    assert (early.time.max(), late.time.min()) == (69, 500)


def test_an_analysis_gives_its_named_people(demo):
    analysis = castline.load(demo / "demo.mp4.castline")
    footage = [read_footage(analysis.path)]
    assert choose_cast(footage) == ["Admiral", "Astronaut"]
    assert set(gather_sounds(footage, ["Admiral", "Astronaut"]).person) == {STRANGER, 0, 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("person", "who"), "no column person"),
        (lambda text: text + "\n1,100,50,180,130,Bo", "fractions of the picture"),
        (lambda text: text + "\n1,0.5,0.5,0.1,0.1,Bo", "not a size"),
        (lambda text: text + "\n4000,0.1,0.1,0.2,0.2,Bo", "lasts 16 s"),
    ],
)
def test_wrong_labels_are_refused(video, change, message):
    edit(video.with_suffix(".faces.csv"), change)
    with pytest.raises(InputError, match=message):
        read_footage(video)


def test_mistakes_are_refused_before_training(video):
    for output in (video, video.with_suffix(".rttm")):
        with pytest.raises(InputError, match="overwrite an input"):
            train([video], output)
    with pytest.raises(InputError, match="trained on too"):
        train([video], video.with_name("m.onnx"), test=[video])
    video.with_suffix(".rttm").unlink()
    with pytest.raises(InputError, match=r"no first\.rttm beside it"):
        train([video], video.with_name("m.onnx"))
