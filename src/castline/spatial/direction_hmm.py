"""Heads and the direction of sound in one hidden Markov model.

A sensor points either at the speaker or, for a few seconds at a time, at a source of noise. The
state is the speaker and that source, so a long burst of noise counts as one error and not as many.

`castline group` needs this model because it has no speech segments, and must find the changes of
speaker itself. Where the segments are known, `bearings.py` scores each as a whole.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from castline.columns import Array
from castline.spatial.bearings import SECTORS, blur
from castline.spatial.gaze import STEPS_PER_SECOND

# The number of directions that a source of noise can have.
NOISES = SECTORS // 3
# These were set on the AMI meetings with simulated sound. The changes are probabilities per step.
SPEAKER_CHANGE, SENSOR_CHANGE, SHARE_RIGHT = 0.03, 1 / 15, 0.5
# The heads' probabilities are already averaged over seconds, so each step's gets a small exponent.
# It is larger with no look-ahead, when each person's direction is less well known.
HEADS_WEIGHT = {True: 0.07, False: 0.12}
# How much likelier sound is to come from a person's direction when they speak.
RIGHT_ODDS = 10.0
# Noise is expected from everywhere until about this much sound has been heard.
PRIOR_SECONDS = 5.0
# The share of readings that are outliers, whatever the state.
STRAY_SHARE = 0.1
# With no look-ahead, people's directions are estimated again this often.
UPDATE_STEPS = 15


def with_directions(chances: Array, shares: Array, confidence: Array, look_ahead: bool) -> Array:
    """The heads' probabilities (steps x people), updated by each step's histogram of sound."""
    (steps, people), blurred = chances.shape, blur(shares)
    right, priors = np.empty((steps, people)), np.empty((steps, NOISES + 1), np.float32)
    seconds = blurred * confidence[:, None] / STEPS_PER_SECOND
    agreement = np.log1p(RIGHT_ODDS * chances)
    sound, support = np.zeros(SECTORS), np.zeros((SECTORS, people))
    stride = steps if look_ahead else UPDATE_STEPS
    for first in range(0, steps, stride):
        rows = slice(first, first + stride)
        known = rows if look_ahead else slice(max(first - stride, 0), first)
        sound += seconds[known].sum(axis=0)
        support += seconds[known].T @ agreement[known]
        voices, priors[rows] = _place_voices(sound, support)
        right[rows] = shares[rows] @ voices

    likelihoods = np.empty((steps, people, NOISES + 1), np.float32)
    # Noise is blurred as much as voices are. Otherwise a steady voice would always fit it better.
    likelihoods[..., :-1] = (NOISES * _coarse(blur(blurred)))[:, None]
    likelihoods[..., -1] = SECTORS * right
    trust = ((1 - STRAY_SHARE) * confidence)[:, None, None]
    likelihoods *= trust
    likelihoods += 1 - trust
    likelihoods *= (chances ** HEADS_WEIGHT[look_ahead])[..., None]
    return _posterior(likelihoods, priors, look_ahead)


def _place_voices(sound: Array, support: Array) -> tuple[Array, Array]:
    """Each person's distribution over sectors, and the prior of the sensor's next state.

    The peaks of the overall histogram are matched to the people by how well the heads agree.
    """
    peaks = np.flatnonzero((sound >= np.roll(sound, 1)) & (sound > np.roll(sound, -1)))
    # A fan is heard whoever speaks, so it has no more support than chance gives it.
    excess = support - np.outer(sound, support.sum(axis=0)) / max(sound.sum(), 1e-9)
    chosen, owners = linear_sum_assignment(excess[peaks], maximize=True)
    places = np.zeros(support.shape[::-1])
    places[owners, peaks[chosen]] = 1
    voices = np.where(places.any(axis=1, keepdims=True), blur(blur(places)), 1 / SECTORS)
    # Noise comes from anywhere, but more often from where sound often does.
    noise = np.sqrt(_coarse(sound + PRIOR_SECONDS / SECTORS))
    return voices.T, np.append((1 - SHARE_RIGHT) * noise / noise.sum(), SHARE_RIGHT)


def _coarse(sectors: Array) -> Array:
    return np.asarray(sectors.reshape(*sectors.shape[:-1], NOISES, -1).sum(axis=-1))


def _posterior(likelihoods: Array, priors: Array, look_ahead: bool) -> Array:
    """The forward-backward algorithm, or the forward pass alone with no look-ahead."""
    people = likelihoods.shape[1]
    transition = (1 - SPEAKER_CHANGE) * np.eye(people) + SPEAKER_CHANGE / people
    transition = transition.astype(np.float32)
    jump = priors * np.float32(SENSOR_CHANGE / (1 - SENSOR_CHANGE))
    beliefs, belief = np.empty_like(likelihoods), np.ones_like(likelihoods[0])
    for step, likelihood in enumerate(likelihoods):
        belief = transition @ (belief + belief.sum(axis=1, keepdims=True) * jump[step]) * likelihood
        beliefs[step] = belief = belief / belief.sum()
    if look_ahead:
        later = np.ones_like(belief)
        for step in range(len(likelihoods) - 1, 0, -1):
            later = transition @ (later * likelihoods[step])
            later = (later + (later @ jump[step])[:, None]) / later.sum()
            beliefs[step - 1] *= later
    chances = beliefs.sum(axis=2, dtype=float)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
