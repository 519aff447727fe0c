"""The whole pipeline on the demo video, whose truth is known, through the API and the command."""

import csv
import json
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import castline
from castline.media.sound import load_sound
from castline.perceive import run

NARRATOR = "Speaker 1"


def command(*arguments):
    line = [sys.executable, "-m", "castline", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True)


def names(analysis):
    return [person.name for person in analysis.people]


@pytest.fixture
def again(demo, tmp_path, monkeypatch):
    """Analyse the demo into a copy of its analysis, where decoding it again is an error."""
    output = shutil.copytree(demo / "demo.mp4.castline", tmp_path / "copy")
    monkeypatch.delattr(run, "perceive")
    return lambda cast: castline.analyze(demo / "demo.mp4", cast, output=output, model_set="light")


def test_the_demo_is_named_right(demo):
    analysis = castline.load(demo / "demo.mp4.castline")
    scores = castline.evaluate(analysis, demo / "demo.rttm")
    assert names(analysis) == [NARRATOR, "Astronaut", "Admiral"]
    assert scores.der < 10
    assert scores.misnamed < 1
    assert abs(analysis.result.sound_offset) < 0.1
    assert len(analysis.result.cuts) == 3


def test_the_speakers_face_is_found_and_an_off_screen_speaker_has_none(demo):
    analysis = castline.load(demo / "demo.mp4.castline")
    seen = []
    for caption in analysis.captions:
        faces = analysis.faces.at(caption.start + 0.5)
        seen.append([analysis.people[n].name for n in faces.person[faces.speaking > 0.5]])
    astronaut, admiral = ["Astronaut"], ["Admiral"]
    assert seen == [[], astronaut, admiral, astronaut, admiral, [], admiral, []]
    assert np.abs(analysis.faces.pose).max() < 25


def test_another_cast_reuses_the_evidence_and_opens_no_connection(again, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))
    assert names(again([])) == ["Speaker 1", "Speaker 2", "Speaker 3"]


def test_casts_mix_photos_recordings_and_clips(again, demo, tmp_path, excerpt, caplog):
    spoken = castline.load(demo / "demo.mp4.castline").captions
    first, second = tmp_path / "first", tmp_path / "second"
    excerpt(first / "Zoë <b>" / "clip.mp4", spoken[3].start, spoken[3].end)
    excerpt(second / "Narrator" / "voice.wav", 0, 5, picture=False)
    (second / "李, =1").mkdir()
    turned, exif = (
        Image.open(demo / "cast/Admiral/portrait.jpg").rotate(90, expand=True),
        Image.Exif(),
    )
    exif[0x0112] = 6
    turned.save(second / "李, =1" / "PHOTO.WEBP", exif=exif)
    Image.new("RGB", (200, 200)).save(second / "李, =1" / "wall.png")
    (second / "李, =1" / ".DS_Store").write_bytes(b"\0")
    assert names(again([first, second])) == ["Narrator", "Zoë <b>", "李, =1"]
    assert [record.message.count("wall.png shows no face") for record in caplog.records] == [1]


def test_an_interrupted_run_is_no_result_and_resumes(demo, tmp_path, monkeypatch, excerpt):
    video, output = excerpt(tmp_path / "short.mp4", 6, 15), tmp_path / "out"
    monkeypatch.setattr(run, "SPAN_SECONDS", 3)
    push, times = run.VideoStages.push, []

    def stopped_once(self, picture):
        times.append(picture.time)
        if len(times) == 100:
            raise KeyboardInterrupt
        push(self, picture)

    monkeypatch.setattr(run.VideoStages, "push", stopped_once)
    with pytest.raises(KeyboardInterrupt):
        castline.analyze(video, output=output, model_set="light", cores=1)
    with pytest.raises(castline.InputError, match="not a finished analysis"):
        castline.load(output)
    analysis = castline.analyze(video, demo / "cast", output=output, model_set="light", cores=1)
    assert times[100] == pytest.approx(3)
    assert np.diff(analysis.result.frame_times) == pytest.approx(0.04)
    assert {"Astronaut", "Admiral"} <= {turn.person.name for turn in analysis.turns}
    assert not list(output.glob("unfinished*"))


def test_the_commands_analyse_export_and_render(demo, tmp_path, excerpt):
    video, out = excerpt(tmp_path / "a: b é.mp4", 6, 15), tmp_path / "out"
    shown = command("analyze", video, "--cast", demo / "cast", "--model-set", "light", "-o", out)
    assert shown.returncode == 0, shown.stderr
    assert shown.stdout.split()[:5] == ["Person", "Talk", "time", "Share", "Turns"]
    assert "Astronaut" in shown.stdout
    for name in ("x.rttm", "x.json", "x.csv", "x.faces.csv"):
        assert command("export", out, tmp_path / name).returncode == 0
    turns = json.loads((tmp_path / "x.json").read_text())["turns"]
    rows = list(csv.DictReader((tmp_path / "x.csv").open(encoding="utf-8-sig")))
    lines = [line.split() for line in (tmp_path / "x.rttm").read_text().splitlines()]
    assert (
        [t["person"] for t in turns]
        == [r["person"] for r in rows]
        == [x[7].replace("_", " ") for x in lines]
    )
    assert {line[1] for line in lines} == {"a:_b_é"}
    faces = list(csv.DictReader((tmp_path / "x.faces.csv").open(encoding="utf-8-sig")))
    assert len({face["time"] for face in faces}) == 9 * 25
    assert command("render", out, tmp_path / "x.mp4").returncode == 0
    np.testing.assert_allclose(
        load_sound(tmp_path / "x.mp4", 1, 8), load_sound(video, 1, 8), atol=0.01
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("{tmp}/none.mp4", "There is no file"),
        ("{tmp}/text.mp4", "not a video or sound file"),
        ("{tmp}/list.mp4", "not a video or sound file"),
        ("{video} --cast {tmp}/empty", "holds nobody"),
        ("{video} --cast {tmp}/faceless", "shows no face"),
        ("{video} --models {tmp}/broken", "not a model"),
        ("{video} --speakers 0", "1 or more"),
        ("{video} --device cuda", "onnxruntime-gpu"),
        ("{video} --sound-track 2", "the file has 1"),
        ("{video} -o {tmp}/faceless", "is not an analysis"),
    ],
)
def test_a_mistake_gets_one_line(demo, tmp_path, arguments, cause):
    for folder in ("empty", "broken", "faceless/Ada"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "text.mp4").write_text("not a video")
    (tmp_path / "other.mp4").symlink_to(demo / "demo.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    (tmp_path / "broken" / "face_embedding.onnx").write_text("not a model")
    Image.new("RGB", (200, 200)).save(tmp_path / "faceless/Ada/wall.jpg")
    words = [word.format(tmp=tmp_path, video=demo / "demo.mp4") for word in arguments.split()]
    shown = command("analyze", "-o", tmp_path / "out", "--model-set", "light", *words)
    assert shown.returncode == 1
    assert cause in shown.stderr
    assert len(shown.stderr.splitlines()) == 1


def test_importing_loads_nothing_heavy():
    check = "import sys, castline.cli; print({'numpy', 'av', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
