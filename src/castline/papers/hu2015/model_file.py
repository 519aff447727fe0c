"""Writing the face-and-sound network and its SVM as one ONNX graph."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, parser

from castline.columns import Array
from castline.papers.hu2015.cast_model import FORMAT, METADATA_KEY, Calibration
from castline.papers.hu2015.matching import GAMMA, Svm
from castline.papers.hu2015.network import DARK, FEATURES, FLAT, Network
from castline.store.atomic import PRIVATE
from castline.store.outputs import output

GRAPH = """
<ir_version: 9, opset_import: ["" : 17]>
cast_model (float[F, 50, 40, 3] faces, float[P, 75] sounds, int64[P] face_of)
    => (float[P, N] chances, float[P] match)
{
    planes = Transpose <perm = [0, 3, 1, 2]> (faces)
    lifted = Add(planes, dark)
    logs = Log(lifted)
    light_rows = MatMul(light_down, logs)
    light = MatMul(light_rows, light_across)
    detail = Sub(logs, light)
    squares = Mul(detail, detail)
    grey = ReduceMean <axes = [1]> (squares)
    power_rows = MatMul(contrast_down, grey)
    power = MatMul(power_rows, contrast_across)
    deviation = Sqrt(power)
    contrast = Add(deviation, flat)
    pixels = Div(detail, contrast)

    first = Conv(pixels, first_weight, first_bias)
    first_on = Relu(first)
    first_pooled = AveragePool <kernel_shape = [2, 2], strides = [2, 2]> (first_on)
    second = Conv(first_pooled, second_weight, second_bias)
    second_on = Relu(second)
    second_pooled = AveragePool <kernel_shape = [2, 2], strides = [2, 2]> (second_on)
    pooled = Flatten(second_pooled)
    third = Gemm <transB = 1> (pooled, third_weight, third_bias)
    seen_or_not = Concat <axis = 0> (third, no_face)
    seen = Gather(seen_or_not, face_of)

    shifted = Sub(sounds, sound_mean)
    scaled = Div(shifted, sound_deviation)
    absent = IsNaN(scaled)
    mfcc = Where(absent, zero, scaled)
    both = Gemm <transB = 1> (mfcc, sound_weight, seen)
    fused = Relu(both)
    hidden = Gemm <transB = 1> (fused, hidden_weight, hidden_bias)
    hidden_on = Relu(hidden)
    logits = Gemm <transB = 1> (hidden_on, names_weight, names_bias)
    chances = Softmax(logits)

    stacked = Concat <axis = 1> (fused, mfcc)
    point = Mul(stacked, svm_scale)
    length = ReduceSumSquare <axes = [1]> (point)
    lengths = Add(length, svm_lengths)
    distance = Gemm <transB = 1, alpha = -2.0> (point, svm_vectors, lengths)
    exponent = Mul(distance, svm_decay)
    kernel = Exp(exponent)
    votes = MatMul(kernel, svm_weights)
    match = Add(votes, svm_bias)
}
"""
# Tensors larger than this are stored at half precision, and widened when the file is loaded.
LARGE = 100_000


def write_model(
    path: Path, names: list[str], network: Network, svm: Svm, face: Calibration, voice: Calibration
) -> None:
    vectors = svm.vectors.astype(np.float16).astype(np.float32)
    tensors = {n.replace(".", "_"): v.cpu().numpy() for n, v in network.state_dict().items()} | {
        "dark": DARK,
        "flat": FLAT,
        "zero": 0,
        "no_face": np.zeros((1, FEATURES)),
        "svm_scale": svm.scale,
        "svm_vectors": vectors,
        "svm_lengths": (vectors**2).sum(axis=1),
        "svm_decay": -GAMMA,
        "svm_weights": svm.weights,
        "svm_bias": svm.bias,
    }
    model = parser.parse_model(GRAPH)
    for name, values in tensors.items():
        if np.asarray(values).size > LARGE:
            tensor = halved(model, name, np.asarray(values))
        else:
            tensor = numpy_helper.from_array(np.asarray(values, np.float32), name)
        model.graph.initializer.append(tensor)
    card = {"format": FORMAT, "names": names, "face": asdict(face), "voice": asdict(voice)}
    helper.set_model_props(model, {METADATA_KEY: json.dumps(card)})
    with output(path) as scratch:
        scratch.chmod(PRIVATE)  # It can recognise the cast, as their embeddings can.
        onnx.save(model, scratch, "protobuf")


def halved(model: onnx.ModelProto, name: str, values: Array) -> TensorProto:
    """A float16 tensor for the caller to store. A new node casts it to float32, as `name`."""
    tensor = numpy_helper.from_array(values.astype(np.float16), f"{name}_half")
    widen = helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT)
    model.graph.node.insert(0, widen)
    return tensor
