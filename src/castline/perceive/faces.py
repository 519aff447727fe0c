"""Who a face is and where it points: embeddings, looks and head poses, taken at key frames."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from castline.columns import Array, unit
from castline.media.squares import square
from castline.models import face_embeddings, head_pose
from castline.models.choose import Choices
from castline.perceive.pool import ALONE, Batcher, InferencePool, Later
from castline.perceive.tracks import Face

# A track's first views are taken close together; later ones add little, so they thin out.
FIRST_VIEW_TICKS, LAST_VIEW_TICKS = 12, 75
# A view this many times as clear as the track's best is taken at once. One under the second share
# of the best is put off, for up to this many times the wait.
CLEARER, DULLER, PATIENCE = 1.5, 0.8, 2.5
# In a crowd of more faces than this, views are shared out, so that their cost stops growing.
FEW_FACES = 6
# The mesh's crop, over the face's height. Cut at half size, it gives angles within a degree.
MESH_SIDE, MESH_PIXELS = 1.4, head_pose.SIDE // 2
# Faces fewer pixels high than this give an embedding worth about half.
HALF_WORTH_PIXELS = 45
# A look's crop, over the face's height.
LOOK_PIXELS, LOOK_SIDE = 12, 2.8

Pose = tuple[float, float, float]
"""Yaw, pitch and roll in degrees."""


@dataclass(frozen=True)
class View:
    embedding: Later[Array]
    weight: float
    look: Array


class FaceReader:
    def __init__(self, choices: Choices, pool: InferencePool = ALONE) -> None:
        embedder, mesh = choices["face embedding"], choices.get("head pose")
        self._embedder = face_embeddings.FaceEmbedder(embedder.path, embedder.device)
        self._mesh = head_pose.FaceMesh(mesh.path, mesh.device) if mesh else None
        self._embedding, self._pose = Batcher(self._embeddings, pool), Batcher(self._poses, pool)

    def pose(self, face: Face, needed: bool = True) -> Later[Pose]:
        about = square(face.centre, face.height * MESH_SIDE, MESH_PIXELS, face.tilt)
        pixels = face.picture.cut(about, MESH_PIXELS)
        return self._pose((pixels, face.tilt, _rough_yaw(face)), needed)

    def view(self, face: Face, mirrored_too: bool = False, needed: bool = True) -> View:
        aligned = face.picture.cut(face_embeddings.alignment(face.points), face_embeddings.SIDE)
        view = View(self._embedding(aligned, needed), view_weight(face), _look(face))
        if not mirrored_too:
            return view
        mirrored = self._embedding(aligned[:, ::-1])
        return View(lambda: unit(view.embedding() + mirrored()), view.weight, view.look)

    def _embeddings(self, faces: list[Array]) -> Array:
        return self._embedder(np.array(faces))

    def _poses(self, faces: list[tuple[Array, float, float]]) -> list[Pose]:
        rough = [(yaw, 0.0, math.degrees(tilt)) for _, tilt, yaw in faces]
        if self._mesh is None:
            return rough
        halves = np.array([pixels for pixels, _, _ in faces])
        meshes = self._mesh(halves.repeat(2, axis=2).repeat(2, axis=1))
        return [
            head_pose.mesh_pose(vertices, tilt) if presence >= 0 else pose
            for (_, tilt, _), pose, vertices, presence in zip(faces, rough, *meshes, strict=True)
        ]


def view_weight(face: Face) -> float:
    """How much of a clear, frontal view this one is worth."""
    size = face.height**2 / (face.height**2 + HALF_WORTH_PIXELS**2)
    frontal = max(math.cos(math.radians(_rough_yaw(face))), 0.3) ** 2
    return size * frontal * face.score**2


def view_is_due(face: Face, views: list[View], ticks_since_view: int) -> bool:
    if not views:
        return True
    clearness = view_weight(face) / max(view.weight for view in views)
    wait = min(FIRST_VIEW_TICKS * len(views), LAST_VIEW_TICKS) * max(face.crowd / FEW_FACES, 1)
    return clearness > CLEARER or ticks_since_view >= wait * (PATIENCE if clearness < DULLER else 1)


def _rough_yaw(face: Face) -> float:
    """From the finder's points: the nose leaves the middle as the eyes close up."""
    left, right, nose = face.points[:3]
    middle = face.points[[0, 1, 3, 4]].mean(axis=0)
    across = np.array([math.cos(face.tilt), math.sin(face.tilt)])
    return math.degrees(math.atan2(2 * (nose - middle) @ across, abs((right - left) @ across)))


def _look(face: Face) -> Array:
    centre = face.centre + np.array([0, 0.5 * face.height])
    pixels = face.picture.cut(square(centre, face.height * LOOK_SIDE, LOOK_PIXELS), LOOK_PIXELS)
    tones = np.asarray(Image.fromarray(pixels).convert("YCbCr"), np.float32)
    return np.asarray(tones - np.array([tones[..., 0].mean(), 128, 128], np.float32)).ravel()
