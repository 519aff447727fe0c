"""Rewriting published ONNX graphs so that ONNX Runtime runs them rightly and quickly."""

from pathlib import Path

import onnx
from onnx import helper, numpy_helper


def mended_graph(path: Path) -> bytes:
    """An ONNX file, without the traits of published exports that ONNX Runtime handles badly."""
    model = onnx.load(path, format="protobuf")
    _unlist_weights(model)
    _pool_without_overhang(model.graph)
    expand_prelu(model.graph)
    return bytes(model.SerializeToString())


def any_size_graph(path: Path) -> bytes:
    """YuNet declares one picture of 640x640, though every layer works at any size."""
    model = onnx.load(path, format="protobuf")
    sides = model.graph.input[0].type.tensor_type.shape.dim
    sides[0].dim_param, sides[2].dim_param, sides[3].dim_param = "batch", "height", "width"
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())


def expand_prelu(graph: onnx.GraphProto) -> None:
    """Write each PRelu of a picture as slope * x + (1 - slope) * Relu(x), with convolutions.

    These stay in the runtime's blocked layout and have no branches, so SFace takes under half
    the time.
    """
    weights, nodes = {tensor.name: tensor for tensor in graph.initializer}, []
    for node in graph.node:
        slope = weights.get(node.input[1]) if node.op_type == "PRelu" else None
        if slope is None or slope.dims[-2:] != [1, 1] or max(slope.dims) == 1:
            nodes.append(node)
            continue
        slopes = numpy_helper.to_array(slope).reshape(-1, 1, 1, 1)
        source, output = node.input[0], node.output[0]
        below, above, positive, line, rise = (f"{output}/prelu{n}" for n in range(5))
        graph.initializer.append(numpy_helper.from_array(slopes, below))
        graph.initializer.append(numpy_helper.from_array(1 - slopes, above))
        nodes += [
            helper.make_node("Relu", [source], [positive]),
            helper.make_node("Conv", [positive, above], [rise], group=len(slopes)),
            helper.make_node("Conv", [source, below], [line], group=len(slopes)),
            helper.make_node("Add", [line, rise], [output]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)


def _unlist_weights(model: onnx.ModelProto) -> None:
    """Weights that are also listed as inputs, as SFace's are, cannot be folded."""
    weights = {tensor.name for tensor in model.graph.initializer}
    for listed in [each for each in model.graph.input if each.name in weights]:
        model.graph.input.remove(listed)
    model.ir_version = max(model.ir_version, 4)


def _pool_without_overhang(graph: onnx.GraphProto) -> None:
    """Before 1.29, ONNX Runtime counts a last window's overhang as padding, which spoils CAM++."""
    for node in graph.node:
        given = {attribute.name: attribute for attribute in node.attribute}
        padded = "pads" in given and any(given["pads"].ints)
        padded |= "auto_pad" in given and given["auto_pad"].s.startswith(b"SAME")
        if node.op_type == "AveragePool" and "count_include_pad" in given and not padded:
            given["count_include_pad"].i = 0
