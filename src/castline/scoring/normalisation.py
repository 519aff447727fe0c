"""Fitting embeddings and calibrations to one recording."""

from dataclasses import replace

import numpy as np

from castline.columns import Array, unit
from castline.evidence import Tracks
from castline.scoring.calibration import Calibration

# A model's usual cosine between strangers counts as this many clear pairs from the video.
PRIOR_PAIRS = 3
# Known strangers always share a scene, which alone makes them this much more alike.
SAME_SCENE = 0.12
# Scatter assumed in all directions alike, about sixty views: a short video changes little.
PRIOR_SCATTER = 10.0
# Fewer people than this have no common part; it is found from at most this many tracks.
FEW_PEOPLE, MAX_COMPARED = 7.0, 600
# The usual track's weight in dim footage with many profiles, and in clear, frontal footage.
DIM_AND_CLEAR = (0.9, 1.2)


def wccn(embeddings: Array, scatter: Array) -> Array:
    """Within-class covariance normalisation: play down the ways in which one person varies."""
    if not scatter.size or not embeddings.size:
        return embeddings
    variance, directions = np.linalg.eigh(scatter)
    floor = variance.mean() + PRIOR_SCATTER / len(variance)
    return unit(embeddings @ (directions / np.sqrt(variance + floor)).astype(np.float32))


def less_common_part(embeddings: Array, tracks: Tracks, calibration: Calibration) -> Array:
    """Embeddings less what the video's light and grade add to every face.

    That is the mean over the other people, each counted once however many tracks they have. Among
    few people it is mostly those people themselves, so less of it is taken.
    """
    if not len(tracks) or not len(embeddings):
        return embeddings
    tracks = tracks[:: len(tracks) // MAX_COMPARED + 1]
    crowding = (tracks.embedding @ tracks.embedding.T).clip(0) ** 2 @ tracks.weight
    shares = (
        tracks.weight / (crowding + 1e-9) * (embeddings @ tracks.embedding.T < calibration.middle)
    )
    people = shares.sum(axis=1, keepdims=True).clip(FEW_PEOPLE)
    return unit(embeddings - shares @ tracks.embedding / people * (1 - FEW_PEOPLE / people))


def adapted(
    calibration: Calibration, embeddings: Array, weights: Array, strangers: Array
) -> Calibration:
    """The calibration for this video, given pairs of rows that are surely different people.

    One camera or one microphone makes everyone more alike than the model's makers found.
    """
    first, second = strangers.T
    trust = calibration.reliability(weights[first]) * calibration.reliability(weights[second])
    cosine = np.einsum("nd,nd->n", embeddings[first], embeddings[second])
    different = (trust @ cosine + PRIOR_PAIRS * calibration.different) / (
        trust @ trust + PRIOR_PAIRS
    )
    excess = np.clip(
        different - calibration.different, 0, (calibration.same - calibration.different) / 2
    )
    different = calibration.different + max(float(excess) - SAME_SCENE, 0)
    room = (1 - different) / (1 - calibration.different)
    return replace(
        calibration,
        different=different,
        same=1 - (1 - calibration.same) * room,
        spread=calibration.spread * room,
    )


def for_footage(calibration: Calibration, tracks: Tracks) -> Calibration:
    """The margins against look-alikes apply as far as this video's faces are clear."""
    usual = tracks.weight @ tracks.weight / max(tracks.weight.sum(), 1e-6)
    clearness = float(np.interp(usual, DIM_AND_CLEAR, (0, 1)))
    return replace(
        calibration,
        look_alike_margin=clearness * calibration.look_alike_margin,
        name_margin=calibration.name_margin + clearness * calibration.clear_name_margin,
    )
