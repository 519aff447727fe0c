"""MediaPipe's two `.tflite` networks as ONNX graphs, so that one runtime serves every model.

The graph takes any batch, with channels first where the file has them last. The face finder's
takes any size that is a multiple of 32.
"""

from pathlib import Path
from typing import Any

import numpy as np
import tflite
from onnx import TensorProto, helper, numpy_helper
from scipy.sparse import csr_array

from castline.columns import Array
from castline.models.onnx_graph import expand_prelu

NUMBERS = {
    tflite.TensorType.FLOAT32: "<f4",
    tflite.TensorType.FLOAT16: "<f2",
    tflite.TensorType.INT32: "<i4",
}
CHANNELS_FIRST = [0, 3, 1, 2]


def tflite_graph(path: Path) -> bytes:
    return _Translation(tflite.Model.GetRootAs(path.read_bytes())).graph()


class _Translation:
    """Tensors are named by their numbers in the file."""

    def __init__(self, model: Any) -> None:
        self._model, self._source = model, model.Subgraphs(0)
        self._nodes: list[Any] = []
        self._weights: list[Any] = []
        self._unpacked: dict[int, int] = {}

    def graph(self) -> bytes:
        for n in range(self._source.OperatorsLength()):
            self._translate(self._source.Operators(n))
        picture = self._source.Inputs(0)
        shape: list[str | int] = ["batch", 3, "height", "width"]
        graph = helper.make_graph(
            self._nodes,
            "mediapipe",
            [helper.make_tensor_value_info(str(picture), TensorProto.FLOAT, shape)],
            [
                helper.make_tensor_value_info(str(output), TensorProto.FLOAT, None)
                for output in self._source.OutputsAsNumpy()
            ],
            self._weights,
        )
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
        expand_prelu(model.graph)
        return bytes(model.SerializeToString())

    def _translate(self, operator: Any) -> None:
        kind = tflite.opcode2name(self._model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        first, *others = operator.InputsAsNumpy().tolist()
        output, options = operator.Outputs(0), None
        match kind:
            case "DEQUANTIZE" | "DENSIFY":
                self._unpacked[output] = self._unpacked.get(first, first)
                return
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                by_channel = kind != "CONV_2D"
                form = tflite.DepthwiseConv2DOptions if by_channel else tflite.Conv2DOptions
                options = _read(form, operator.BuiltinOptions())
                kernel = self._values(others[0])
                kernel = kernel.transpose([3, 0, 1, 2] if by_channel else CHANNELS_FIRST)
                window = self._window(first, output, options.StrideH(), kernel.shape[2])
                groups = len(kernel) if by_channel else 1
                bias = self._values(others[1])
                last = self._node("Conv", first, kernel, bias, group=groups, **window)
            case "MAX_POOL_2D":
                options = _read(tflite.Pool2DOptions, operator.BuiltinOptions())
                window = self._window(first, output, options.StrideH(), options.FilterHeight())
                last = self._node("MaxPool", first, **window)
            case "ADD":
                options = _read(tflite.AddOptions, operator.BuiltinOptions())
                last = self._node("Add", first, others[0])
            case "PRELU":
                slope = self._values(others[0]).reshape(-1, 1, 1)
                last = self._node("PRelu", first, slope)
            case "PAD":
                margins = self._values(others[0])[CHANNELS_FIRST]
                last = self._node("Pad", first, margins.T.ravel().astype(np.int64))
            case "RESIZE_BILINEAR":
                scales = (self._shape(output) / self._shape(first))[CHANNELS_FIRST]
                last = self._node("Resize", first, "", scales.astype("f"), mode="linear")
            case "DEPTH_TO_SPACE":
                block = int(self._shape(output)[1] // self._shape(first)[1])
                last = self._node("DepthToSpace", first, blocksize=block)
            case "RESHAPE":
                last = self._node("Transpose", first, perm=np.argsort(CHANNELS_FIRST).tolist())
                last = self._node(
                    "Reshape", last, np.r_[0, -1, self._shape(output)[2:]].astype("i8")
                )
            case _:
                raise NotImplementedError(kind)
        if options and options.FusedActivationFunction() == tflite.ActivationFunctionType.RELU:
            self._node("Relu", last)
        self._nodes[-1].output[0] = str(output)

    def _node(self, kind: str, *inputs: int | str | Array, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if isinstance(value, np.ndarray):
                self._weights.append(numpy_helper.from_array(value, f"w{len(self._weights)}"))
            names.append(self._weights[-1].name if isinstance(value, np.ndarray) else str(value))
        name = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def _window(self, source: int, output: int, stride: int, side: int) -> dict[str, list[int]]:
        """A square window, padded as the output's size demands: any odd pixel goes last."""
        margin = max(int((self._shape(output)[1] - 1) * stride + side - self._shape(source)[1]), 0)
        pads = [margin // 2] * 2 + [margin - margin // 2] * 2
        return {"kernel_shape": [side] * 2, "strides": [stride] * 2, "pads": pads}

    def _shape(self, number: int) -> Array:
        return np.asarray(self._source.Tensors(number).ShapeAsNumpy())

    def _values(self, number: int) -> Array:
        tensor = self._source.Tensors(self._unpacked.get(number, number))
        values = self._model.Buffers(tensor.Buffer()).DataAsNumpy().view(NUMBERS[tensor.Type()])
        values, shape = values.astype("f"), tensor.ShapeAsNumpy()
        if sparsity := tensor.Sparsity():
            last = sparsity.DimMetadata(len(shape) - 1)
            columns = _indices(last.ArrayIndicesType(), last.ArrayIndices())
            rows = _indices(last.ArraySegmentsType(), last.ArraySegments())
            values = csr_array((values, columns, rows), (len(rows) - 1, shape[-1])).toarray()
        return np.asarray(values.reshape(shape))


def _read(form: Any, table: Any) -> Any:
    record = form()
    record.Init(table.Bytes, table.Pos)
    return record


def _indices(kind: int, table: Any) -> Array:
    form = (tflite.Int32Vector, tflite.Uint16Vector, tflite.Uint8Vector)[kind - 1]
    return np.asarray(_read(form, table).ValuesAsNumpy(), int)
