"""Face embeddings, from any network with SFace's interface."""

from pathlib import Path

import numpy as np

from castline.columns import Array, unit
from castline.models.runtime import OnnxNetwork, mended
from castline.settings import Device

SIDE = 112
# Where OpenCV's FaceRecognizerSF puts the eyes, nose and mouth corners, as x + iy.
TEMPLATE = np.array(
    [
        38.2946 + 51.6963j,
        73.5318 + 51.5014j,
        56.0252 + 71.7366j,
        41.5493 + 92.3655j,
        70.7299 + 92.2041j,
    ]
)


def alignment(points: Array) -> Array:
    """The 2x3 similarity transform that best lays five face points on the template."""
    found = points[:, 0] + 1j * points[:, 1]
    centred = found - found.mean()
    turn = np.vdot(centred, TEMPLATE - TEMPLATE.mean()) / max(np.vdot(centred, centred).real, 1e-6)
    shift = TEMPLATE.mean() - turn * found.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


class FaceEmbedder:
    def __init__(self, path: Path, device: Device = "cpu") -> None:
        self._network = OnnxNetwork(path, device, mended)

    def __call__(self, faces: Array) -> Array:
        """An embedding for each aligned RGB face, n x 112 x 112 x 3."""
        return unit(self._network(faces.transpose(0, 3, 1, 2))[0])
