"""The face recognisers that the paper compares with (section 4.1), on the same 50 x 40 crops.

Each takes grey gallery faces, their people and grey probes, and names each probe after the
nearest gallery face.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import additive_chi2_kernel

from castline.columns import Array, unit
from castline.papers.hu2015.cast_model import FACE_HEIGHT, FACE_WIDTH
from castline.papers.hu2015.features import centres
from castline.papers.hu2015.samples import Samples, evenly

# Gallery faces for each person, before mirroring. More would be near copies, and only cost time.
GALLERY = 200
COMPONENTS = 100
# Pixels: LBP's cells, and 4SF's patches, which overlap by half.
CELL, PATCH = 10, 16
RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
PATTERNS = 59
BATCH = 256


def name_by_baselines(faces: Samples, probes: Array) -> Iterator[tuple[str, Array]]:
    """Each baseline, with the person that it takes each probe for."""
    known = faces.members()
    known = known[evenly(known.person, GALLERY)]
    gallery, people, grey = _grey(known.value), np.tile(known.person, 2), _grey(probes)
    gallery = np.concatenate([gallery, gallery[:, :, ::-1]])
    for name, method in BASELINES.items():
        yield name, method(gallery, people, grey)


def eigenface(gallery: Array, people: Array, probes: Array) -> Array:
    """Turk and Pentland (1991): principal components of the pixels."""
    return _nearest(*_components(_pixels(gallery), _pixels(probes)), people)


def fisherface(gallery: Array, people: Array, probes: Array) -> Array:
    """Belhumeur et al. (1997): linear discriminants of those components."""
    return _nearest(*_discriminants(_pixels(gallery), _pixels(probes), people), people)


def lbp(gallery: Array, people: Array, probes: Array) -> Array:
    """Ahonen et al. (2006): histograms of local binary patterns, compared by chi-square."""
    known, queries = (_histograms(f, CELL, CELL, 2).reshape(len(f), -1) for f in (gallery, probes))
    batches = np.array_split(queries, len(queries) // BATCH + 1)
    nearest = [additive_chi2_kernel(batch, known).argmax(axis=1) for batch in batches]
    return np.asarray(people[np.concatenate(nearest)])


def four_sf(gallery: Array, people: Array, probes: Array) -> Array:
    """In the style of 4SF (Klontz et al. 2013): LBP and SIFT of patches, then LDA of each band."""
    parts = []
    for describe in (lambda faces: _histograms(faces, PATCH, PATCH // 2, 1), _sift):
        known, queries = (np.sqrt(describe(faces)) for faces in (gallery, probes))
        parts += [
            _discriminants(band.reshape(len(band), -1), probe.reshape(len(probe), -1), people)
            for band, probe in zip(known.swapaxes(0, 1), queries.swapaxes(0, 1), strict=True)
        ]
    known, queries = (unit(np.hstack(side)) for side in zip(*parts, strict=True))
    return _nearest(known, queries, people)


BASELINES = {"Eigenface": eigenface, "Fisherface": fisherface, "LBP": lbp, "4SF style": four_sf}


def _grey(crops: Array) -> Array:
    return np.array([cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in centres(crops)])


def _pixels(faces: Array) -> Array:
    rows = faces.reshape(len(faces), -1).astype(np.float32)
    return unit(rows - rows.mean(axis=1, keepdims=True))


def _components(known: Array, queries: Array) -> tuple[Array, Array]:
    pca = PCA(min(COMPONENTS, len(known) // 2), random_state=0).fit(known)
    return pca.transform(known), pca.transform(queries)


def _discriminants(known: Array, queries: Array, people: Array) -> tuple[Array, Array]:
    known, queries = _components(known, queries)
    lda = LinearDiscriminantAnalysis().fit(known, people)
    return lda.transform(known), lda.transform(queries)


def _nearest(known: Array, queries: Array, people: Array) -> Array:
    return np.asarray(people[pairwise_distances_argmin(queries, known)])


def _histograms(faces: Array, side: int, stride: int, radius: int) -> Array:
    """Faces x rows x columns of patches x the 58 uniform patterns, and one bin for the rest."""
    padded = np.pad(faces, ((0, 0), (radius, radius), (radius, radius)), "edge")
    codes = np.zeros(faces.shape, np.uint8)
    for bit, (top, left) in enumerate((np.array(RING) + 1) * radius):
        neighbour = padded[:, top : top + FACE_HEIGHT, left : left + FACE_WIDTH]
        codes |= (neighbour >= faces).view(np.uint8) << bit
    every = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(every ^ (every << 1 | every >> 7)) <= 2
    bins = (np.cumsum(uniform) * uniform).astype(np.uint8)[codes]
    patches = sliding_window_view(bins, (side, side), (1, 2))[:, ::stride, ::stride]
    counts = [np.bincount(p.ravel(), None, PATTERNS) for face in patches for r in face for p in r]
    return np.array(counts, np.float32).reshape(*patches.shape[:3], PATTERNS)


def _sift(faces: Array) -> Array:
    """Upright SIFT descriptors on the grid of 4SF's patches."""
    rows, columns = (
        range(PATCH // 2, side - PATCH // 2 + 1, PATCH // 2) for side in (FACE_HEIGHT, FACE_WIDTH)
    )
    # OpenCV's descriptor spans six times a key point's size.
    points = [cv2.KeyPoint(x, y, PATCH / 6, 0) for y in rows for x in columns]
    sift = cv2.SIFT.create()
    described = [sift.compute(face, points)[1] for face in faces]
    return np.array(described).reshape(len(faces), len(rows), len(columns), -1)
