"""Data augmentation. The paper had hours of footage, and a user may have only minutes."""

import cv2
import numpy as np

from castline.columns import Array
from castline.papers.hu2015.cast_model import FACE_HEIGHT, FACE_WIDTH

# Standard deviations. Zoom and shift cover the difference between the two face finders' boxes.
LOG_ZOOM, LOG_STRETCH, TILT_RADIANS, SHIFT_PIXELS = 0.11, 0.04, 0.14, 2.0
LOG_GAIN, LOG_TINT, LOG_GAMMA, LOG_SIDE_LIGHT = 0.25, 0.1, 0.2, 0.4
BLUR_CHANCE, BLUR_PIXELS = 0.25, 1.3
COVER_CHANCE = 0.4
# In units of each feature's standard deviation. With this much, voices are named as well as by LDA.
SOUND_NOISE = 1.0


def augment_faces(squares: Array, rng: np.random.Generator) -> Array:
    """Stored squares as 50 x 40 crops with random framing and lighting."""
    faces = np.array([_reframed(square, rng) for square in squares], np.float32) / 255
    count = len(faces)
    faces **= np.exp(rng.normal(0, LOG_GAMMA, (count, 1, 1, 1))).astype(np.float32)
    light = rng.normal(0, LOG_GAIN, (count, 1, 1, 1)) + rng.normal(0, LOG_TINT, (count, 1, 1, 3))
    across = np.linspace(-1, 1, FACE_WIDTH)[:, None]
    light = light + across * rng.normal(0, LOG_SIDE_LIGHT, (count, 1, 1, 1))
    return np.asarray(255 * (faces * np.exp(light).astype(np.float32)).clip(max=1))


def augment_sounds(sounds: Array, deviation: Array, rng: np.random.Generator) -> Array:
    return (sounds + deviation * rng.normal(0, SOUND_NOISE, sounds.shape)).astype(np.float32)


def _reframed(square: Array, rng: np.random.Generator) -> Array:
    tilt, zoom = rng.normal(0, [TILT_RADIANS, LOG_ZOOM])
    scale = np.exp(zoom + rng.normal(0, LOG_STRETCH, 2)) * [rng.choice([-1, 1]), 1]
    turn = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]]) * scale
    size = np.array([FACE_WIDTH, FACE_HEIGHT])
    shift = (size - 1) / 2 + rng.normal(0, SHIFT_PIXELS, 2) - turn.sum(1) * (len(square) - 1) / 2
    face = cv2.warpAffine(square, np.c_[turn, shift], size.tolist(), borderMode=cv2.BORDER_REFLECT)
    if rng.random() < BLUR_CHANCE:
        face = cv2.GaussianBlur(face, (0, 0), rng.uniform(0.4, BLUR_PIXELS))
    if rng.random() < COVER_CHANCE:
        (x, y), (width, height) = rng.integers(size), rng.integers(size // 8, size // 3)
        patch = face[max(y - height, 0) : y + height, max(x - width, 0) : x + width]
        patch[:] = rng.uniform(0, 200) * rng.uniform(0.7, 1.2, 3)
    return face
