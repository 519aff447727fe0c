"""Calibrating a network's probabilities on footage that it was not trained on."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from castline.columns import Array
from castline.decide.graph import compact
from castline.papers.hu2015.cast_model import Calibration
from castline.papers.hu2015.fit import Networks, encode_crops, fuse, name_chances
from castline.papers.hu2015.footage import STRANGER
from castline.papers.hu2015.matching import THIRD, Svm, pair_features
from castline.papers.hu2015.network import Network
from castline.papers.hu2015.samples import Samples, draw
from castline.scoring.profiles import membership

# In use, probabilities are averaged over a track. So faces are averaged here over about one shot.
SHOT_SECONDS = 2.0
# Footage may hold too few strangers to set a threshold by. So it is at least this quantile of the
# members' own probabilities, and an unusual sample of a member goes unnamed.
UNUSUAL_SHARE = 0.1
# The logistic regression's C. It keeps the slope finite when no held-out sample is wrong.
INVERSE_PENALTY = 300
# The SVM may reject this share of true pairs. After minutes of footage, its own boundary rejected
# half of them or more on a time split of drama-dev.
LOST_PAIRS, PAIRS_EACH = 0.05, 200


def calibrate_faces(network: Network, faces: Samples) -> Calibration:
    chances = name_chances(network, encode_crops(network, faces.value).clip(0))
    shots = compact(faces.time // SHOT_SECONDS * (chances.shape[1] + 1) + faces.person)
    members = membership(shots).T
    person = faces.person[np.unique(shots, return_index=True)[1]]
    return fit_calibration(members @ chances / members.sum(axis=1)[:, None], person)


def calibrate_sounds(network: Network, sounds: Samples) -> Calibration:
    chances = name_chances(network, fuse(network, np.zeros(1, np.float32), sounds.value))
    return fit_calibration(chances, sounds.person)


def bias_shift(networks: Networks, svm: Svm, faces: Samples, sounds: Samples, seed: int) -> float:
    """What to add to the third SVM's bias, so that it accepts most true pairs in new footage."""
    rng, faces = np.random.default_rng(seed), faces.members()
    who = np.repeat(np.unique(faces.person), PAIRS_EACH)
    rows, face_of = np.unique(draw(faces.person, who, rng), return_inverse=True)
    heard = sounds.value[draw(sounds.person, who, rng)]
    features = pair_features(networks, faces.value[rows], heard, face_of, (THIRD,))[THIRD]
    return max(-float(np.quantile(svm(np.hstack(features)), LOST_PAIRS)), 0.0)


def fit_calibration(chances: Array, person: Array) -> Calibration:
    """Logistic regression with balanced classes, so that its log-odds are a likelihood ratio."""
    right = person[:, None] == np.arange(chances.shape[1])
    # Each member counts equally, and the strangers as much as all of them.
    weight = np.where(person == STRANGER, chances.shape[1], 1) / np.bincount(person + 1)[person + 1]
    weights = np.broadcast_to(weight[:, None], right.shape)
    weights = weights / np.where(right, weights[right].sum(), weights[~right].sum())
    fit = LogisticRegression(C=INVERSE_PENALTY).fit(
        chances.reshape(-1, 1), right.ravel(), weights.ravel()
    )
    slope, intercept = float(fit.coef_[0, 0]), float(fit.intercept_[0])
    if slope <= 0:
        return Calibration(1.0, 0.0)
    return Calibration(
        max(-intercept / slope, float(np.quantile(chances[right], UNUSUAL_SHARE))), slope
    )
