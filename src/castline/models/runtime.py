"""Running ONNX networks, each call on one core: perception supplies the parallelism."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import onnxruntime

from castline.columns import Array
from castline.errors import ModelError
from castline.models.prepared import Build, prepared
from castline.settings import Device

CUDA, GPU_PACKAGE = "CUDAExecutionProvider", '"onnxruntime-gpu[cuda,cudnn]"'
BATCH: dict[Device, int] = {"cpu": 1, "cuda": 8}
"""Items to a call. A CPU gains nothing from more; a GPU's batch is held to few waiting frames."""
# Jobs that start together would otherwise each load the same network.
_LOADING: dict[Path, Lock] = {}


def unloadable(path: Path) -> ModelError:
    return ModelError(f"{path} is not a model that can be used here. Replace or remove it.")


def providers(device: Device) -> list[Any]:
    if device == "cpu":
        return ["CPUExecutionProvider"]
    if CUDA not in onnxruntime.get_available_providers():
        raise ModelError(
            "--device cuda needs ONNX Runtime's GPU build. Run: "
            f"pip uninstall onnxruntime && pip install {GPU_PACKAGE}"
        )
    onnxruntime.preload_dlls()  # Finds the CUDA libraries that pip installed.
    # Full precision keeps the CPU's results; a search for each new input size would cost more
    # than it saves.
    options = {"use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}
    return [(CUDA, options), "CPUExecutionProvider"]


def open_session(
    path: Path, graph: bytes | None = None, device: Device = "cpu"
) -> onnxruntime.InferenceSession:
    """`graph` stands in for the file's own contents."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Inputs come in many sizes, and a memory plan for each takes 150 MB and saves no time.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    wanted = providers(device)
    try:
        session = onnxruntime.InferenceSession(graph or path, options, wanted)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise unloadable(path) from error
    if device == "cuda" and CUDA not in session.get_providers():
        raise ModelError(
            "ONNX Runtime could not start CUDA: it lacks the CUDA libraries or an NVIDIA driver. "
            f"Run `pip install {GPU_PACKAGE}` and check `nvidia-smi`, or use --device cpu."
        )
    return session


@lru_cache(16)
def _shared_session(
    path: Path, build: Build | None, device: Device, _changed_at: int
) -> onnxruntime.InferenceSession:
    try:
        graph = prepared(path, build) if build else None
    except Exception as error:  # A file that is no such network can fail in any way.
        raise unloadable(path) from error
    return open_session(path, graph, device)


class OnnxNetwork:
    """A network with one input, read from a file or built from it. Threads may share one."""

    def __init__(self, path: Path, device: Device = "cpu", build: Build | None = None) -> None:
        self._path = path
        with _LOADING.setdefault(path, Lock()):
            self._session = _shared_session(path, build, device, path.stat().st_mtime_ns)
        self._input = self._session.get_inputs()[0]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.outputs: list[str] = [output.name for output in self._session.get_outputs()]

    def __call__(self, batch: Array) -> list[Array]:
        if self._input.shape[0] == 1 and len(batch) > 1:
            singles = [self(item[None]) for item in batch]
            return [np.concatenate(parts) for parts in zip(*singles, strict=True)]
        try:
            return list(
                self._session.run(
                    None, {self._input.name: np.asarray(batch, np.float32, order="C")}
                )
            )
        except Exception as error:
            raise unloadable(self._path) from error


def from_tflite(path: Path) -> bytes:
    from castline.models.tflite_graph import tflite_graph  # Slow to import, and needed once.

    return tflite_graph(path)


def mended(path: Path) -> bytes:
    from castline.models.onnx_graph import mended_graph  # Slow to import, and needed once.

    return mended_graph(path)


def of_any_size(path: Path) -> bytes:
    from castline.models.onnx_graph import any_size_graph

    return any_size_graph(path)
