import json
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from castline.errors import InputError
from castline.evidence import Directions
from castline.group import load_model, read_group, train
from castline.papers.ienaga2017.model import METHODS
from castline.papers.ienaga2017.sectors import Sectors
from castline.papers.ienaga2017.vector import joined_vector
from castline.spatial.gaze import heading

pytest.importorskip("sklearn")
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from castline.papers.ienaga2017 import fitting
from castline.papers.ienaga2017.study import Trials


@pytest.fixture
def group(talk, tmp_path):
    return read_group(talk.save(tmp_path / "heads.csv"))


def test_the_joined_vector_and_the_flip(tmp_path):
    (tmp_path / "h.csv").write_text("time,person,roll,pitch,yaw\n0,A,10,20,30\n0,B,40,50,60\n")
    group = read_group(tmp_path / "h.csv").flipped(["A"])
    assert joined_vector(group).tolist() == [[350, 20, 330, 40, 50, 60]]
    sensors = [Directions(np.zeros(1), np.array([a]), np.array([c])) for a, c in ((-7, 1), (9, 0))]
    assert joined_vector(replace(group, sensors=sensors))[0, 6:].tolist() == [-7, 1, 9, 0]


def test_stored_classifiers_decide_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=300)
    vectors, new = (rng.normal(size=(2, 300, 6)) + np.eye(6)[labels]).astype(np.float32)
    forest = RandomForestClassifier(10, random_state=0).fit(vectors, labels)
    shares = fitting.fit("forest", vectors, labels, 4, {"trees": 10})(new)
    np.testing.assert_allclose(shares, forest.predict_proba(new), atol=1e-6)
    machine = SVC(C=3, gamma=0.5 / 6, break_ties=True).fit(vectors, labels)
    found = fitting.fit("rbf", vectors, labels, 4, {"C": 3, "gamma": 0.5})(new).argmax(axis=1)
    assert (found == machine.predict(new)).mean() > 0.98


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_identifies_its_group(talk, group, tmp_path, method):
    train(group, method, flip=["A", "B"]).save(tmp_path / "model")
    reordered = replace(group, people=group.people[::-1], angles=group.angles[:, ::-1])
    assert talk.right(load_model(tmp_path / "model").identify(reordered)) > 0.95


@pytest.mark.parametrize("method", METHODS)
def test_someone_who_never_spoke_is_never_chosen(group, method):
    quiet = replace(group, speaking=group.speaking * [1, 0, 1, 0])
    assert set(train(quiet, method).votes(group).argmax(axis=1)) == {0, 2}


def test_a_model_runs_without_the_train_extra(group, tmp_path):
    train(group, "forest").save(tmp_path / "m.npz")
    code = "import sys; sys.modules['sklearn'] = None; from castline.cli import main; main()"
    command = [sys.executable, "-c", code, "group"]
    options = {"cwd": tmp_path, "text": True, "capture_output": True}
    done = subprocess.run([*command, "identify", "heads.csv", "--model", "m.npz"], **options)
    assert done.stdout.startswith("SPEAKER heads 1 0.000")
    done = subprocess.run([*command, "train", "heads.csv", "-o", "n.npz"], **options)
    assert 'needs the "train" extra' in done.stderr


def test_a_model_refuses_another_group_and_other_files(group, talk_of, tmp_path):
    with pytest.raises(InputError, match="trained on A, B, C, D"):
        train(group, "nearest").votes(read_group(talk_of(6).save(tmp_path / "six.csv")))
    with pytest.raises(InputError, match="not a group model"):
        load_model(tmp_path / "six.csv")
    np.savez(tmp_path / "new.npz", format=99)
    with pytest.raises(InputError, match="newer castline"):
        load_model(tmp_path / "new.npz")


def test_the_test_part_never_touches_training(group):
    trials, other = Trials(group), Trials(group)
    cut = trials.cut(80)
    other.labels[cut:] = 0
    other.vectors[cut + 50 :] += 100
    first, second = (t.found("rbf", t.faces)[0, :50] for t in (trials, other))
    assert (first == second).all()


def test_equal_sectors_of_the_most_confident_sensor():
    taught = np.array([[[-50, 1], [-50, 0]], [[50, 0], [50, 1]]], float)
    sectors = Sectors.fit(taught, np.array([0, 4]), 5, [[0, 1, 2], [3, 4]])
    readings = [[[a, 0.9], [40, 0.2]] for a in (-50, -17, -16, 16, 17, 50)]
    readings += [[[0, 0.1], [-1, 0.2]], [[np.nan, 0], [1, 0]], [[np.nan, 0], [np.nan, 0]]]
    assert sectors(np.array(readings)).tolist() == [0, 0, 1, 1, 2, 2, 3, 4, -1]


def test_one_command_makes_the_tables_and_figures(talk, tmp_path, castline, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setitem(fitting.GRIDS, "forest", [{"trees": 5}])
    talk.names = ["$x^$ <b>", "[/red]", "_Zoë", "李"]
    angles = heading(talk.seats)[talk.speaker]
    rows = "".join(f"{time},{angle}\n" for time, angle in zip(talk.time, angles, strict=True))
    (tmp_path / "sound.csv").write_text("time,angle\n" + rows)
    heads, out = talk.save(tmp_path / "heads.csv"), tmp_path / "out"
    code, shown, _ = castline(
        "group", "study", heads, "--directions", tmp_path / "sound.csv", "-o", out
    )
    assert code == 0 and "[/red]" in shown
    stored = json.loads((out / "tables.json").read_text(encoding="utf-8"))
    detection, methods, amounts, sound = stored["tables"].values()
    assert all(
        detection["Joined, balanced"][name] > detection["Alone, balanced"][name]
        for name in talk.names
    )
    assert min(methods["Accuracy"].values()) > 80
    assert list(amounts["Accuracy"]) == ["50%", "60%", "70%", "80%", "90%"]
    assert sound["RBF SVM"]["Sound"] == 100
    assert np.sum(stored["confusion"]) == 160
    assert [split["test"] for split in stored["splits"][1:3]] == [[80, 90], [90, 100]]
    for name in ("figure-3-confusion.svg", "figure-4-pca.svg"):
        assert set(talk.names) <= set(ElementTree.parse(out / name).getroot().itertext())
