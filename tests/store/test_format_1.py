"""Every kind of file that castline 0.2.0 wrote opens whole. Its own code writes them here."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest

import castline
from castline import group
from castline.papers.hu2015.cast_model import CastModel

RELEASE = "702daa4"

pytestmark = pytest.mark.xdist_group("format 1")


@pytest.fixture(scope="module")
def written(demo, tmp_path_factory):
    code, folder = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("format-1")
    command = ["git", "-C", Path(__file__).parents[2], "archive", RELEASE, "src"]
    if not shutil.which("git") or (old := subprocess.run(command, capture_output=True)).returncode:
        pytest.skip("needs the project's history")
    with tarfile.open(fileobj=io.BytesIO(old.stdout)) as files:
        files.extractall(code, filter="data")
    shutil.copytree(demo / "cast", folder / "cast")
    shutil.copy(demo / "demo.srt", folder)
    (folder / "archive").mkdir()
    shutil.copy(demo / "demo.mp4", folder / "archive/a.mp4")
    script, path = Path(__file__).with_name("write_format_1.py"), {"PYTHONPATH": str(code / "src")}
    subprocess.run([sys.executable, script], cwd=folder, env=os.environ | path, check=True)
    return folder


@pytest.fixture
def archive(written, tmp_path):
    return shutil.copytree(written, tmp_path / "copy") / "archive"


def expected(written, name):
    return json.loads((written / "expected.json").read_text())[name]


def names(analysis):
    return [person.name for person in analysis.people]


@pytest.mark.parametrize("name", "abc")
def test_an_analysis_opens_whole(written, name):
    analysis, saved = (
        castline.load(written / f"archive/{name}.mp4.castline"),
        expected(written, name),
    )
    assert json.loads((analysis.path / "analysis.json").read_text())["format"] == 1
    assert [[t.start, t.end, t.person.name, t.confidence] for t in analysis.turns] == saved["turns"]
    captions = [[c.start, c.text, c.person and c.person.name] for c in analysis.captions]
    assert (captions, len(analysis.faces)) == (saved["captions"], saved["faces"])
    assert len(analysis.evidence.tracks) and analysis.evidence.weights["face embedding"]


def test_its_corrections_and_cast_hold_when_it_is_analysed_again(archive):
    before = castline.load(archive / "a.mp4.castline")
    people = names(before)
    before.redo()
    assert "Latecomer" in names(before)
    before.undo()
    after = castline.analyze(archive / "a.mp4", model_set="light")
    assert names(after) == people == ["Narrator", "Astronaut", "Admiral"]
    assert after.captions[0].text == "Reworded by hand."


def test_someone_who_was_forgotten_gets_no_new_embeddings(archive):
    analysis = castline.analyze(archive / "c.mp4", [], model_set="light")
    (forgotten,) = {claim.name for claim in analysis.history.done[0].claims}
    tracks = analysis.faces.track[analysis.faces.person == names(analysis).index(forgotten)]
    assert len(tracks) and not analysis.evidence.tracks.embedding[tracks].any()


def test_its_links_carry_a_name(archive):
    castline.load(archive / "a.mp4.castline").rename("Narrator", "Host")
    carried = castline.carry_names(archive / "a.mp4.castline")
    assert ("b.mp4.castline", "Host") in [(one.analysis.name, one.new) for one in carried]


def test_its_saved_cast_names_people(archive):
    cast = archive.with_name("saved-cast")
    assert "Narrator" in names(castline.analyze(archive / "b.mp4", cast, model_set="light"))


def test_its_trained_models_give_the_same_answers(written):
    heard = CastModel(written / "cast.onnx").hear(np.ones((1, 75), np.float32))
    assert heard == pytest.approx(np.array(expected(written, "heard")))
    turns = group.load_model(written / "group.npz").identify(
        group.read_group(written / "heads.csv")
    )
    assert [[turn.start, turn.person.name] for turn in turns] == expected(written, "group")
