import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

from castline.decide.decide import decide
from castline.errors import InputError, ModelError
from castline.evidence import Cast
from castline.papers.hu2015 import experiments, fit, matching
from castline.papers.hu2015.calibrate import fit_calibration
from castline.papers.hu2015.cast_model import METADATA_KEY, Calibration, CastModel
from castline.papers.hu2015.frame_naming import name_frames
from castline.papers.hu2015.hints import CUE, cast_model_hints, weighed
from castline.papers.hu2015.model_file import write_model
from castline.papers.hu2015.network import Network
from castline.settings import Settings


def speaker_at(result, time):
    return next((t.person.name for t in result.turns if t.start <= time < t.end), None)


def test_the_network_has_the_papers_shape_and_initial_weights():
    network = Network(6, torch.Generator().manual_seed(0))
    layers = [network.first, network.second, network.third, network.hidden, network.names]
    assert [tuple(layer.weight.shape) for layer in layers] == [
        (48, 3, 15, 15),
        (256, 48, 5, 4),
        (1024, 256 * 7 * 5),
        (2048, 1024),
        (6, 2048),
    ]
    assert sum(weights.numel() for weights in network.parameters()) == 11_566_022
    for layer in layers:
        assert 0.99 < layer.weight.abs().max() * layer.weight[0].numel() ** 0.5 <= 1.0001
        assert (layer.bias == 0.01).all()


def test_training_learns_faces_and_which_face_fits_a_voice(trained):
    scores = {score.method: score for score in trained[1].scores}
    assert list(trained[1].samples) == ["Ada Lovelace", "Bo", "Zoë"]
    assert scores["A face at random"].accuracy == 50
    assert {m: scores[m].balanced for m in experiments.PAPER if scores[m].balanced < 80} == {}


def test_the_report_holds_the_figures_and_confusion_matrices(trained):
    folder = trained[1].report
    scores = json.loads((folder / "experiments.json").read_text())["scores"]
    face = next(score for score in scores if score["method"] == experiments.FACE)
    assert np.sum(face["confusion"]) == face["count"]
    assert 100 * np.trace(face["confusion"]) / face["count"] == pytest.approx(
        face["accuracy"], abs=0.1
    )
    assert [("Zoë" in path.read_text("utf-8")) for path in folder.glob("*.svg")] == [True] * 3


def test_the_papers_method_names_the_face_that_speaks(trained, episodes):
    result = name_frames(CastModel(trained[0]), episodes[1].evidence)
    for time, name in [(1, "Zoë"), (3.6, "Bo"), (6.2, "Ada Lovelace")]:
        faces = result.faces.at(time)
        assert speaker_at(result, time) == name
        assert faces.box[faces.speaking.argmax(), 0] > 0.5
        assert result.people[faces.person[faces.speaking.argmax()]].name == name
    assert speaker_at(result, 2.3) is None
    assert speaker_at(result, 11) == "Speaker 1"  # Out of view.


def test_the_papers_method_needs_a_picture(trained, episodes):
    evidence = episodes[1].evidence
    with pytest.raises(InputError, match="needs picture and sound"):
        name_frames(
            CastModel(trained[0]), replace(evidence, source=replace(evidence.source, width=0))
        )


def test_as_a_cue_it_names_members_and_leaves_a_stranger_a_number(trained, episodes):
    evidence = episodes[1].evidence
    hints = cast_model_hints(CastModel(trained[0]), evidence)
    result = decide(evidence, weighed(evidence, Cast(), hints, Settings()), Settings())
    names = [speaker_at(result, time) for time in (1, 3.6, 6.2, 8.8, 11)]
    assert names == ["Zoë", "Bo", "Ada Lovelace", "Speaker 1", "Bo"]
    assert set(hints.cue) == {CUE}


def test_a_seed_gives_the_same_file(episodes, briefly, tmp_path):
    paths = [tmp_path / f"{n}.onnx" for n in range(2)]
    for path in paths:
        briefly([episodes[0].video], path, steps=5, seed=7, people=["bo", "ZOË"])
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert CastModel(paths[0]).names == ["Bo", "Zoë"]


def test_the_file_computes_what_was_trained(tmp_path):
    rng, generator = np.random.default_rng(0), torch.Generator().manual_seed(0)
    crops = rng.integers(0, 255, (10, 50, 40, 3), np.uint8)
    sounds, face_of = rng.normal(3, 2, (20, 75)).astype(np.float32), np.arange(20) % 10
    network = Network(3, generator)
    network.add_sound(sounds, generator)
    sounds[0] = np.nan
    blocks = matching.pair_features(fit.Networks(network, network), crops, sounds, face_of)
    svm = matching._fit(blocks[matching.THIRD], np.arange(20) < 10)
    write_model(
        tmp_path / "m", ["a", "b", "c"], network, svm, Calibration(0.5, 2), Calibration(0.4, 1)
    )

    model = CastModel(tmp_path / "m")
    predictions = model(crops, sounds, face_of)
    assert predictions.chances == pytest.approx(
        fit.name_chances(network, blocks["fused"][0]), abs=1e-4
    )
    assert predictions.match == pytest.approx(svm(np.hstack(blocks[matching.THIRD])), abs=1e-2)
    alone = fit.name_chances(network, fit.fuse(network, np.zeros(1, np.float32), sounds))
    assert model.hear(sounds) == pytest.approx(alone, abs=1e-4)
    assert (model.face, model.voice) == (Calibration(0.5, 2), Calibration(0.4, 1))


def test_chances_that_say_nothing_get_no_weight():
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(4), 4000)
    assert abs(fit_calibration(chances, rng.integers(4, size=4000)).slope) < 0.3


def test_a_model_runs_without_the_train_extra_and_training_says_what_to_install(trained):
    code = (
        "import sys, numpy; sys.modules.update(torch=None, sklearn=None)\n"
        "import castline.papers.hu2015.frame_naming\n"
        "from castline.papers.hu2015.cast_model import CastModel\n"
        "print(CastModel(sys.argv[1]).see(numpy.zeros((2, 50, 40, 3))).shape)\n"
        "import castline.train.run"
    )
    done = subprocess.run([sys.executable, "-c", code, trained[0]], capture_output=True, text=True)
    assert done.stdout.strip() == "(2, 3)"
    assert 'Training needs the "train" extra' in done.stderr


def test_other_files_are_refused_as_models(trained, tmp_path):
    model, path = onnx.load(trained[0]), tmp_path / "m.onnx"
    for metadata, message in [({METADATA_KEY: '{"format": 2}'}, "newer"), ({}, "not a cast model")]:
        onnx.helper.set_model_props(model, metadata)
        onnx.save(model, path)
        with pytest.raises(ModelError, match=message):
            CastModel(path)
    path.write_bytes(trained[0].read_bytes()[:5000])
    with pytest.raises(ModelError, match="not a cast model"):
        CastModel(path)
