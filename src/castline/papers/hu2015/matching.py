"""The three SVMs of section 4.2, which tell whether a face and a sound are one person's."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from castline.columns import Array
from castline.papers.hu2015.augment import augment_faces
from castline.papers.hu2015.fit import Networks, apply, encode_crops, fuse
from castline.papers.hu2015.footage import STRANGER
from castline.papers.hu2015.samples import Samples, draw

KINDS = ("fused", "face + MFCC", "fused + MFCC")
"""What each SVM reads, in the paper's order."""
THIRD = KINDS[-1]
"""The one that names speakers."""
# Each face makes one matched and one non-matched pair; an SVM's cost grows as their square.
FACES = 2000
# If there are strangers, this share of non-matched pairs has a stranger's face or voice.
STRANGER_SHARE = 0.15
# LIBSVM's gamma and C, for features whose variances add up to 1. From a time split of drama-dev.
GAMMA, PENALTY = 1.0, 3.0


@dataclass(frozen=True, eq=False)
class Svm:
    """The kernel is Gaussian, as no linear function can tell whether a face and a sound match."""

    scale: Array
    vectors: Array
    weights: Array
    bias: float

    def __call__(self, features: Array) -> Array:
        kernel = rbf_kernel(features * self.scale, self.vectors, gamma=GAMMA)
        return np.asarray(kernel @ self.weights + self.bias)


def pair_features(
    networks: Networks, crops: Array, sounds: Array, face_of: Array, kinds: tuple[str, ...] = KINDS
) -> dict[str, list[Array]]:
    """For each kind of SVM, the blocks of features of each sound with the face `face_of`."""
    fused = fuse(networks.fused, encode_crops(networks.fused, crops)[face_of], sounds)
    mfcc = apply(networks.fused, networks.fused.standard, sounds)
    blocks = {"fused": [fused], "fused + MFCC": [fused, mfcc]}
    if "face + MFCC" in kinds:
        blocks["face + MFCC"] = [encode_crops(networks.face, crops).clip(0)[face_of], mfcc]
    return {kind: blocks[kind] for kind in kinds}


def fit_svms(
    networks: Networks, faces: Samples, sounds: Samples, seed: int, kinds: tuple[str, ...] = KINDS
) -> dict[str, Svm]:
    """The faces are augmented, since the networks have overfitted the plain samples."""
    rng, people = np.random.default_rng(seed), int(faces.person.max()) + 1
    seen = rng.integers(people, size=FACES)
    other = (seen + rng.integers(1, people, FACES)) % people
    stranger_faces = round(FACES * STRANGER_SHARE) * (STRANGER in faces.person)
    if STRANGER in sounds.person:
        other[FACES - round(FACES * STRANGER_SHARE) :] = STRANGER
    face_of = np.tile(np.arange(FACES), 2)
    face_of[FACES : FACES + stranger_faces] += FACES
    shown = draw(faces.person, np.r_[seen, np.full(stranger_faces, STRANGER)], rng)
    heard = sounds.value[draw(sounds.person, np.r_[seen, other], rng)]
    crops = augment_faces(faces.value[shown], rng)
    features = pair_features(networks, crops, heard, face_of, kinds)
    return {kind: _fit(blocks, np.arange(2 * FACES) < FACES) for kind, blocks in features.items()}


def _fit(blocks: list[Array], matched: Array) -> Svm:
    """Blocks are scaled to equal variance, or the 1,024 features would swamp the 75."""
    deviations = [np.sqrt(len(blocks) * block.var(axis=0).sum()) + 1e-6 for block in blocks]
    scale = np.repeat(1 / np.array(deviations, np.float32), [block.shape[1] for block in blocks])
    features = np.hstack(blocks) * scale
    # One matrix product is many times faster than LIBSVM's own kernel.
    svm = SVC(C=PENALTY, kernel="precomputed").fit(rbf_kernel(features, gamma=GAMMA), matched)
    return Svm(scale, features[svm.support_], svm.dual_coef_[0], float(svm.intercept_[0]))
