"""The correction and cast commands, as a user types them."""

import shutil

import made_up
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from castline import InputError, load
from castline.cast.folder import cast_files
from castline.cli import app
from castline.result import Passage, Words
from castline.search.query import find


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_each_correction_is_a_command(analyse, talk):
    folder = analyse(made_up.evidence(talk), words=Words((Passage(0, 3, "Helo"),))).path
    assert run("rename", folder, "Speaker 1", "Ada").stdout == "Renamed Speaker 1 to Ada.\n"
    run("merge", folder, "Speaker 3", "ada")
    run("move", folder, "4", "0:03.5-0:06")
    run("reassign", folder, "0:08", "--nobody")
    run("reword", folder, "1", "Hello")
    run("reassign", folder, "4", "Poster", "--face", "0.5,0.3")
    run("undo", folder)
    run("undo", folder)
    assert "Redid: Reworded" in run("redo", folder).stdout
    run("split", folder, "41", "--name", "Cy")
    done = load(folder)
    assert [(t.start, t.person.name) for t in done.turns[:3]] == [
        (0, "Ada"),
        (3.5, "Speaker 2"),
        (10.8, "Ada"),
    ]
    assert (done.turns[-1].person.name, done.captions[0].text) == ("Cy", "Hello")
    assert "Why" in run("queue", folder).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [(["soon", "Ada"], "no time"), (["4"], "either"), (["4", "Ada", "--face", "left"], "no point")],
)
def test_a_mistyped_correction_names_its_cure(analysis, words, message):
    with pytest.raises(InputError, match=message):
        run("reassign", analysis.path, *words)


def test_add_list_and_check(demo, tmp_path):
    cast, light = tmp_path / "cast", ("--model-set", "light")
    astronaut, admiral = (demo / "cast" / who / "portrait.jpg" for who in ("Astronaut", "Admiral"))
    run("cast", "add", cast, "Eileen", astronaut, *light)
    assert "already" in run("cast", "add", cast, "EILEEN", astronaut, *light).stdout
    run("cast", "add", cast, "Grace", admiral, *light)
    assert run("cast", "list", cast).stdout.split()[-6:] == ["Eileen", "1", "0", "Grace", "1", "0"]
    assert run("cast", "check", cast, *light).exit_code == 0

    Image.open(astronaut).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "portrait.jpg")
    run("cast", "add", cast, "Grace", tmp_path / "portrait.jpg", *light)
    checked = run("cast", "check", cast, *light)
    assert checked.exit_code == 1
    assert "Eileen and Grace seem to have one face" in checked.stdout
    assert "portrait-2.jpg" in checked.stdout

    Image.new("RGB", (200, 200)).save(tmp_path / "wall.png")
    with pytest.raises(InputError, match="no face"):
        run("cast", "add", cast, "Wall", tmp_path / "wall.png", *light)
    with pytest.raises(InputError, match="folder's name"):
        run("cast", "add", cast, "../Out", astronaut, *light)
    assert list(cast_files([cast])) == ["Eileen", "Grace"]


def test_saving_again_replaces_only_this_videos_samples(demo, demo_copy, tmp_path):
    cast = shutil.copytree(demo / "cast", tmp_path / "cast")
    files = demo_copy.save_to_cast("admiral", cast)
    assert {file.suffix for file in files} == {".jpg", ".wav"}
    run("cast", "save", cast, demo_copy.path, "Admiral")
    assert set(cast_files([cast])["Admiral"]) == {*files, cast / "Admiral" / "portrait.jpg"}
    with pytest.raises(InputError, match="no name yet"):
        demo_copy.save_to_cast("Speaker 1", cast)


@pytest.mark.parametrize("from_cast", [True, False])
def test_forgetting_leaves_no_name_and_no_embedding(analyse, talk, tmp_path, from_cast):
    evidence = made_up.evidence(talk)
    analysis = analyse(evidence, made_up.cast(["Ada"], ["Ada"]) if from_cast else None)
    if not from_cast:
        analysis.rename("Speaker 1", "Ada")
    analysis.reassign(1.0, "Ada")
    analysis.rename(analysis.turns[1].person.name, "Bo")
    (tmp_path / "cast" / "ada").mkdir(parents=True)
    (tmp_path / "cast" / "ada" / "photo.jpg").touch()
    assert len(find(tmp_path, speaker="Ada")) == 4

    run("cast", "forget", tmp_path / "cast", "Ada", "--analyses", tmp_path)
    assert not list((tmp_path / "cast").iterdir())
    texts = [
        file.read_bytes()
        for file in tmp_path.rglob("*")
        if file.is_file() and file.suffix != ".npz"
    ]
    assert not any(b"Ada" in text for text in texts)
    after = load(analysis.path)
    assert not len(after.cast.faces) + len(after.cast.voices)
    for kind, table in (("face", after.evidence.tracks), ("voice", after.evidence.segments)):
        own = made_up.sample(kind, "Ada", np.random.default_rng(0), 0)
        assert (table.embedding @ own).max() < 0.4
    assert len({turn.person for turn in after.turns[::3]}) == 1
    assert not after.turns[0].person.named
    assert [turn.person.name for turn in after.turns[1::3]] == ["Bo"] * 4
    with pytest.raises(InputError, match="Nobody there"):
        run("cast", "forget", tmp_path / "cast", "Ada", "--analyses", tmp_path)


def test_forgetting_after_a_swap_of_names_spares_the_other_person(analyse, talk, tmp_path):
    analysis = analyse(made_up.evidence(talk), made_up.cast(faces=["Ada", "Bo"]))
    for old, new in [("Ada", "x"), ("Bo", "Ada"), ("x", "Bo")]:
        analysis.rename(old, new)
    (tmp_path / "cast").mkdir()
    run("cast", "forget", tmp_path / "cast", "Ada", "--analyses", tmp_path)
    turns = load(analysis.path).turns
    assert [(turn.person.name, turn.person.named) for turn in turns[::3]] == [("Bo", True)] * 4
    assert not any(turn.person.named for turn in turns[1::3])
