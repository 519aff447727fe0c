"""Saving a trained network as a small ONNX file."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from castline.papers.hu2015.model_file import halved


def export(network, example, path: Path, outputs: list[str], free_axes: dict[int, str]) -> None:
    """Weights are stored at half precision, and widened when the file is loaded."""
    buffer = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        (example,),
        buffer,
        input_names=["input"],
        output_names=outputs,
        dynamic_axes={"input": free_axes}
        | dict.fromkeys(outputs, dict.fromkeys(free_axes, "rows")),
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(buffer.getvalue())
    for tensor in model.graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size > 1000:
            tensor.CopyFrom(halved(model, name, values))
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
