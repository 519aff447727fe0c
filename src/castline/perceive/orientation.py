"""Finding which way up the faces are, in a picture that lies on its side with no tag to say so."""

import numpy as np

from castline.columns import Array
from castline.media.pictures import Picture
from castline.models.face_finders import FaceFinder

# The ticks between probes, and between those that follow up a lead.
PROBE_TICKS, FOLLOW_UP_TICKS, PROBE_ZOOM = 50, 8, 0.6
# Another way up must lead by this much, summed over probes in a row, each counted up to a cap.
# The picture as displayed needs only one of them.
MIN_LEAD, PROBE_CAP = np.array([0.08, 0.28, 0.28, 0.28]), 0.1
# A photo is judged once, and is upright unless another way leads by this much.
PHOTO_LEAD = 0.05


class Orientation:
    """Tries the other ways up now and then, while no face is clear the present way."""

    def __init__(self, finder: FaceFinder) -> None:
        self.quarter_turns = 0
        """Counter-clockwise, from the picture as displayed."""
        self._finder, self._leads, self._due = finder, np.zeros(4), 0

    def update(self, tick: int, picture: Picture, best_score: float) -> bool:
        """Whether the way up has changed. `best_score` is that of the faces found this way."""
        if best_score >= self._finder.clear:
            self._leads[:] = 0
        if best_score >= self._finder.clear or tick < self._due:
            return False
        scores = _scores(self._finder, picture)
        gains = (scores - max(best_score, scores[self.quarter_turns])).clip(max=PROBE_CAP)
        is_convincing = scores >= (self._finder.sure + 2 * self._finder.clear) / 3
        self._leads = (self._leads + gains).clip(0) * is_convincing
        if (self._leads < MIN_LEAD).all():
            self._due = tick + (FOLLOW_UP_TICKS if self._leads.any() else PROBE_TICKS)
            return False
        self.quarter_turns = int((scores * (self._leads >= MIN_LEAD)).argmax())
        self._leads[:] = 0
        return True


def upright(finder: FaceFinder, photo: Picture) -> Picture:
    """A photo, turned so that its clearest face stands upright."""
    scores = _scores(finder, photo) * [1, *[1 - PHOTO_LEAD] * 3]
    return photo.turned(int(scores.argmax())) if scores.max() >= finder.sure else photo


def _scores(finder: FaceFinder, picture: Picture) -> Array:
    """The best face's score at each number of quarter turns."""
    found = [finder([picture.turned(turns)], PROBE_ZOOM)[0] for turns in range(4)]
    return np.array([faces.score.max(initial=0) for faces in found])
