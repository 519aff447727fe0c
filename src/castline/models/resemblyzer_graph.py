"""Resemblyzer's PyTorch checkpoint as an ONNX graph, read without PyTorch."""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from castline.columns import Array
from castline.models.catalog import RESEMBLYZER
from castline.models.download import sha256
from castline.models.runtime import unloadable

LAYERS, WIDTH = 3, 256


class _Checkpoint(pickle.Unpickler):
    """Reads each tensor as (storage key, offset, shape), and builds nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        if name == "_rebuild_tensor_v2":
            return lambda storage, offset, shape, *_: (storage, offset, shape)
        return OrderedDict if name == "OrderedDict" else None

    def persistent_load(self, record: Any) -> Any:
        return record[2]


def _read_weights(path: Path) -> dict[str, Array]:
    if sha256(path) != RESEMBLYZER.sha256:
        raise unloadable(path)
    with path.open("rb") as file:
        _magic, _version, _system, state, keys = (_Checkpoint(file).load() for _ in range(5))
        storages = {
            key: np.frombuffer(file.read(4 * int.from_bytes(file.read(8), "little")), "<f4")
            for key in keys
        }
    return {
        name: storages[key][offset : offset + np.prod(shape)].reshape(shape)
        for name, (key, offset, shape) in state["model_state"].items()
    }


def _onnx_gates(weights: Array) -> Array:
    """PyTorch stacks an LSTM's gates as i, f, g, o; ONNX as i, o, f, g."""
    i, f, g, o = np.split(weights, 4)
    return np.concatenate([i, o, f, g])[None]


def resemblyzer_graph(path: Path) -> bytes:
    """A graph from batch x frames x 40 mel energies to batch x 256."""
    from onnx import TensorProto, helper, numpy_helper

    weights, node = _read_weights(path), helper.make_node
    arrays = {"dense": weights["linear.weight"], "bias": weights["linear.bias"]}
    arrays |= {"axis0": np.array([0], np.int64), "axis1": np.array([1], np.int64)}
    nodes = [node("Transpose", ["mel"], ["x0"], perm=[1, 0, 2])]
    for n in range(LAYERS):
        arrays[f"w{n}"] = _onnx_gates(weights[f"lstm.weight_ih_l{n}"])
        arrays[f"r{n}"] = _onnx_gates(weights[f"lstm.weight_hh_l{n}"])
        arrays[f"b{n}"] = np.hstack(
            [_onnx_gates(weights[f"lstm.bias_{part}_l{n}"]) for part in ("ih", "hh")]
        )
        inputs = [f"x{n}", f"w{n}", f"r{n}", f"b{n}"]
        nodes.append(node("LSTM", inputs, [f"y{n}", f"h{n}"], hidden_size=WIDTH))
        nodes.append(node("Squeeze", [f"y{n}", "axis1"], [f"x{n + 1}"]))
    nodes.append(node("Squeeze", [f"h{LAYERS - 1}", "axis0"], ["last"]))
    nodes.append(node("Gemm", ["last", "dense", "bias"], ["raw"], transB=1))
    nodes.append(node("Relu", ["raw"], ["embedding"]))
    graph = helper.make_graph(
        nodes,
        "resemblyzer",
        [helper.make_tensor_value_info("mel", TensorProto.FLOAT, ["batch", "frames", 40])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["batch", WIDTH])],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return bytes(model.SerializeToString())
