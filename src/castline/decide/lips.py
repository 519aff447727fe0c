"""What a face's lips say of whether it has the speech."""

import numpy as np

from castline.columns import Array
from castline.evidence import Observations

# A logistic fit on drama-dev and composed panels: log-odds of speaking from about a second.
SYNC_WEIGHT, MOTION_WEIGHT = 2.35, 0.6
# Moving lips prove less than still ones: listeners laugh, chew and mutter.
MOTION_RANGE = (-4.0, 2.0)
# With no sound, motion is all there is. The bias leans towards speech, which dark faces hide.
MUTE_WEIGHT, MUTE_BIAS = 1.0, 0.5


def lip_odds(observations: Observations, mute: bool = False) -> Array:
    """Each observation's log-odds of speaking. They are noisy until averaged over time."""
    if mute:
        return np.asarray(MUTE_WEIGHT * observations.motion + MUTE_BIAS)
    sync = np.nan_to_num(SYNC_WEIGHT * observations.sync)
    return np.asarray(sync + MOTION_WEIGHT * observations.motion.clip(*MOTION_RANGE))
