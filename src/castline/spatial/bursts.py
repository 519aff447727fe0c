"""Heads and the direction of sound in one hidden Markov model.

A sensor either points at the speaker or is held by some noise for a few seconds. The state is the
speaker and that noise, so a long burst counts as one mistake and not as many.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from castline.columns import Array
from castline.spatial.bearings import SECTORS, blur
from castline.spatial.gaze import STEPS_PER_SECOND

# A noise's direction is one of this many.
NOISES = SECTORS // 3
# These were set on the AMI meetings with simulated sound. The changes are chances for each step.
SPEAKER_CHANGE, SENSOR_CHANGE, SHARE_RIGHT = 0.03, 1 / 15, 0.5
# The heads' chances are already means over seconds, so a step is a small part of an observation.
# They count for more with no look-ahead, when the people's places are less sure.
HEADS_WEIGHT = {True: 0.07, False: 0.12}
# How much likelier sound is to come from a person's place when they speak.
RIGHT_ODDS = 10.0
# Noise is expected from everywhere until about this much sound has been heard.
PRIOR_SECONDS = 5.0
# A single reading may be anywhere, whatever the state.
STRAY_SHARE = 0.1
# With no look-ahead, the places are brought up to date this often.
UPDATE_STEPS = 15


def with_directions(chances: Array, heard: Array, sureness: Array, look_ahead: bool) -> Array:
    """The chances (steps by people) once each step's sectors of sound are known too."""
    (steps, people), blurred = chances.shape, blur(heard)
    right, resets = np.empty((steps, people)), np.empty((steps, NOISES + 1), np.float32)
    seconds = blurred * sureness[:, None] / STEPS_PER_SECOND
    agreement = np.log1p(RIGHT_ODDS * chances)
    sound, support = np.zeros(SECTORS), np.zeros((SECTORS, people))
    stride = steps if look_ahead else UPDATE_STEPS
    for first in range(0, steps, stride):
        rows = slice(first, first + stride)
        known = rows if look_ahead else slice(max(first - stride, 0), first)
        sound += seconds[known].sum(axis=0)
        support += seconds[known].T @ agreement[known]
        voices, resets[rows] = _place_voices(sound, support)
        right[rows] = heard[rows] @ voices

    fits = np.empty((steps, people, NOISES + 1), np.float32)
    # A noise is as blurred as a voice, or a steady voice would fit it better at every step.
    fits[..., :-1], fits[..., -1] = (NOISES * _coarse(blur(blurred)))[:, None], SECTORS * right
    trust = ((1 - STRAY_SHARE) * sureness)[:, None, None]
    fits *= trust
    fits += 1 - trust
    fits *= (chances ** HEADS_WEIGHT[look_ahead])[..., None]
    return _posterior(fits, resets, look_ahead)


def _place_voices(sound: Array, support: Array) -> tuple[Array, Array]:
    """Each person's sectors, and the chance of each state that the sensor may jump to.

    The peaks of all sound go to the people one to one, by how the heads bore each pairing out.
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


def _posterior(fits: Array, resets: Array, look_ahead: bool) -> Array:
    people = fits.shape[1]
    turn = ((1 - SPEAKER_CHANGE) * np.eye(people) + SPEAKER_CHANGE / people).astype(np.float32)
    jump = resets * np.float32(SENSOR_CHANGE / (1 - SENSOR_CHANGE))
    beliefs, belief = np.empty_like(fits), np.ones_like(fits[0])
    for step, fit in enumerate(fits):
        belief = turn @ (belief + belief.sum(axis=1, keepdims=True) * jump[step]) * fit
        beliefs[step] = belief = belief / belief.sum()
    if look_ahead:
        later = np.ones_like(belief)
        for step in range(len(fits) - 1, 0, -1):
            later = turn @ (later * fits[step])
            later = (later + (later @ jump[step])[:, None]) / later.sum()
            beliefs[step - 1] *= later
    chances = beliefs.sum(axis=2, dtype=float)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
