"""What castline assumes of each network, held against its makers' own code."""

import cv2
import kaldi_native_fbank
import numpy as np
import onnx
import onnxruntime
import pytest
from ai_edge_litert.interpreter import Interpreter

from castline.columns import unit
from castline.media.photos import read_photo
from castline.media.pictures import Picture
from castline.models import catalog, download, face_embeddings
from castline.models.detections import box_overlap
from castline.models.face_finders import YuNet
from castline.models.runtime import OnnxNetwork, from_tflite, mended, providers
from castline.models.spectra import kaldi_filter_banks
from castline.models.voice_embeddings import CamPlus
from castline.scoring.calibration import calibration_for


def test_filter_banks_are_kaldis():
    samples = np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32)
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.frame_opts.snip_edges = 0, False
    options.mel_opts.num_bins = 80
    kaldi = kaldi_native_fbank.OnlineFbank(options)
    kaldi.accept_waveform(16000, samples.tolist())
    expected = [kaldi.get_frame(n) for n in range(2, 45)]
    np.testing.assert_allclose(kaldi_filter_banks(samples, 80)[2:45], expected, atol=0.01)


def test_alignment_undoes_a_turn_and_a_scale():
    moved = face_embeddings.TEMPLATE * (1.5 + 0.7j) + (30 + 200j)
    back = face_embeddings.alignment(np.c_[moved.real, moved.imag]) @ [
        moved.real,
        moved.imag,
        np.ones(5),
    ]
    np.testing.assert_allclose(back[0] + 1j * back[1], face_embeddings.TEMPLATE)


def test_yunet_agrees_with_its_makers_decoder(shared, demo):
    path = shared / "models" / catalog.YUNET.file_name
    rgb = cv2.resize(read_photo(demo / "cast/Astronaut/portrait.jpg"), (480, 480))
    theirs = cv2.FaceDetectorYN.create(str(path), "", (480, 480)).detect(rgb[..., ::-1].copy())[1][
        0
    ]
    (ours,) = YuNet(path)([Picture.from_rgb(0, rgb)])
    assert box_overlap(ours.box[:1], np.r_[theirs[:2], theirs[:2] + theirs[2:4]][None]) > 0.9
    np.testing.assert_allclose(ours.points[0].ravel(), theirs[4:14], atol=3)


@pytest.mark.parametrize("model", [catalog.BLAZEFACE, catalog.FACE_MESH], ids=lambda m: m.name)
def test_a_translated_network_gives_litert_s_answers_in_any_batch(model):
    path = download.fetch(model)
    pictures = np.random.default_rng(0).random((2, 192, 192, 3), np.float32)
    ours = OnnxNetwork(path, build=from_tflite)(pictures.transpose(0, 3, 1, 2))
    lite = Interpreter(str(path))
    lite.allocate_tensors()
    lite.set_tensor(lite.get_input_details()[0]["index"], pictures[1:])
    lite.invoke()
    for batch, output in zip(ours, lite.get_output_details(), strict=True):
        theirs = lite.get_tensor(output["index"])
        np.testing.assert_allclose(batch[1].ravel(), theirs.ravel(), atol=0.01)


def network(path, text):
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 13]> {text}'), path)
    return path


def test_a_face_reaches_sface_as_opencv_would_give_it(demo, tmp_path):
    """The network only pools, so it shows the colours' order, their scale and the alignment."""
    path = network(
        tmp_path / "sface.onnx",
        """sface (float[1, 3, 112, 112] data) => (float[1, 192] fc1) <float middle = {100}> {
            cells = AveragePool <kernel_shape = [14, 14], strides = [14, 14]> (data)
            centred = Sub(cells, middle)
            fc1 = Flatten(centred)
        }""",
    )
    rgb = read_photo(demo / "cast/Astronaut/portrait.jpg")
    points = face_embeddings.TEMPLATE * (1.8 + 0.3j) + (130 + 20j)
    points = np.c_[points.real, points.imag]
    opencv = cv2.FaceRecognizerSF.create(str(path), "")
    row = np.float32([[0, 0, 0, 0, *points.ravel(), 1]])
    theirs = unit(opencv.feature(opencv.alignCrop(rgb[..., ::-1].copy(), row))[0])
    face = Picture.from_rgb(0, rgb).cut(face_embeddings.alignment(points), face_embeddings.SIDE)
    ours = face_embeddings.FaceEmbedder(path)(np.stack([face[::-1], face]))
    assert ours[1] @ theirs > 0.9995 > 0.9 > ours[0] @ theirs


def test_a_rewritten_prelu_gives_the_same_answers(tmp_path):
    path = network(
        tmp_path / "face.onnx",
        """g (float[1, 2, 1, 2] x) => (float[1, 2, 1, 2] y) <float[2, 1, 1] slope = {0.25, -2}> {
            y = PRelu(x, slope)
        }""",
    )
    assert "PRelu" not in str(onnx.load_model_from_string(mended(path)).graph.node)
    (answer,) = OnnxNetwork(path, build=mended)(np.array([[[[-4, 3]], [[-1, 5]]]]))
    assert answer.ravel().tolist() == [-1, 3, 2, 5]


def test_two_clear_photos_match_within_sfaces_published_thresholds():
    scale = calibration_for("face", catalog.SFACE.sha256)
    trust = scale.reliability(np.array(0.85)) ** 2
    for_profiles, for_frontal_photos = 0.212, 0.363
    assert scale.log_ratio(for_profiles, trust) < 0 < scale.log_ratio(for_frontal_photos, trust)


def test_sound_reaches_campplus_as_its_exporters_give_it(tmp_path):
    """Its exporters take each band's mean off Kaldi's filter banks of samples within -1..1."""
    path = network(
        tmp_path / "campplus.onnx",
        """campplus (float[N, T, 80] x) => (float[N, 80] embedding) {
            embedding = ReduceL2 <axes = [1], keepdims = 0> (x)
        }""",
    )
    time = np.arange(32000) / 16000
    noise = np.random.default_rng(0).normal(0, 0.01, len(time))
    samples = np.float32(noise + 0.3 * np.sin(3000 * time**2) * np.sin(np.pi * time / 2))
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    kaldi = kaldi_native_fbank.OnlineFbank(options)
    kaldi.accept_waveform(16000, samples.tolist())
    banks = np.array([kaldi.get_frame(n) for n in range(kaldi.num_frames_ready)])
    theirs = np.linalg.norm(banks - banks.mean(axis=0), axis=0)
    assert CamPlus(path)(samples) @ unit(theirs - theirs.mean()) > 0.99


@pytest.mark.parametrize(("pads", "means", "counted"), [(0, [1, 1], 0), (1, [0.75, 1], 1)])
def test_pooling_counts_real_padding_alone(tmp_path, pads, means, counted):
    path = network(
        tmp_path / "pooling.onnx",
        f"""pooling (float[1, 1, 6] x) => (float[1, 1, 2] y) {{
            y = AveragePool <kernel_shape = [4], strides = [4], pads = [{pads}, 0],
                ceil_mode = 1, count_include_pad = 1> (x)
        }}""",
    )
    (node,) = onnx.load_model_from_string(mended(path)).graph.node
    assert onnx.helper.get_node_attr_value(node, "count_include_pad") == counted
    assert OnnxNetwork(path, build=mended)(np.ones((1, 1, 6)))[0].ravel().tolist() == means


def test_weights_listed_as_inputs_become_constants(tmp_path):
    path = network(
        tmp_path / "listed.onnx",
        "listed (float[1] x, float[1] w = {3}) => (float[1] y) { y = Mul(x, w) }",
    )
    assert onnxruntime.InferenceSession(path).get_overridable_initializers()
    assert not onnxruntime.InferenceSession(mended(path)).get_overridable_initializers()
    assert OnnxNetwork(path, build=mended)(np.array([2]))[0] == 6


def test_cuda_libraries_from_pip_are_loaded(monkeypatch):
    loaded = []
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: loaded.append(True))
    providers("cpu")
    assert not loaded
    providers("cuda")
    assert loaded
