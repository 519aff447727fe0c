"""The limits on any file of turns or captions."""

import numpy as np

from castline.columns import Array

# This is far longer than any recording, so a larger time must be in some other unit.
MAX_SECONDS = 1e6
# In one recording. Deciding, scoring and placing captions cost at least the square of these.
MAX_SPEAKERS, MAX_AT_ONCE = 2000, 100


def first_crowd(starts: Array, ends: Array) -> float | None:
    """The first second at which more than MAX_AT_ONCE spans overlap."""
    later = np.sort(starts)[MAX_AT_ONCE:]
    return next(iter(later[later < np.sort(ends)[:-MAX_AT_ONCE]].tolist()), None)
