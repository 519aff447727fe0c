"""Name captions: when each person is introduced, and where their name stands."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from castline.columns import Array
from castline.edit.timeline import area, overlap
from castline.evidence import TICKS_PER_SECOND
from castline.names.language import any_language
from castline.names.spelling import CJK, folded
from castline.result import DOUBTFUL, Faces, Result

DELAY_SECONDS, SECONDS, LEAST_SECONDS = 0.2, 3.5, 1.5
# A name that cannot be read is not shown, so the person waits for a turn in which they are seen.
SEEN_SHARE = 0.8
# The heights at which a name is tried, best first: the lower third, and at last above the head.
HEIGHTS = (*np.arange(0.8, 0.55, -0.02), 0.84, 0.88, *np.arange(0.54, 0.08, -0.02))
MARGIN, GAP = 0.05, 0.012


class Introduction(NamedTuple):
    start: float
    end: float
    person: int
    name: str
    role: str


def introductions(result: Result, start: float, end: float) -> list[Introduction]:
    """For each named person, the first time that they surely speak and stay in view.

    Nobody is introduced over another's face, nor where the picture already shows their name.
    """
    index = {person: n for n, person in enumerate(result.people)}
    roles = {found.person: found.role for found in result.names if found.applied}
    cuts, found = np.r_[result.cuts[result.cuts < end], end], dict[int, Introduction]()
    for turn in result.turns:
        person, first = index[turn.person], max(turn.start, start)
        if person in found or not turn.person.named or turn.confidence < DOUBTFUL:
            continue
        for begins in [first, *cuts[(cuts > first) & (cuts < turn.end)].tolist()]:
            if min(turn.end, end) - begins < LEAST_SECONDS / 2:
                break
            begins += DELAY_SECONDS
            ends = _stay(result, person, begins, min(begins + SECONDS, cuts[cuts > begins][0]))
            if ends - begins >= LEAST_SECONDS:
                lines = _lines(turn.person.name, roles.get(turn.person.name, ""))
                found[person] = Introduction(begins, ends, person, *lines)
                break
    return [each for each in found.values() if not _is_on_screen(result, each)]


def place_name(size: Array, faces: Faces, person: int, taken: Sequence[Array]) -> Array:
    """The top left corner of a name of a size: under its face, and clear of what is `taken`."""
    own = faces.box[faces.person == person]
    face = np.median(own, axis=0) if len(own) else np.array([0.5, 0, 0.5, 0])
    middle = (face[0] + face[2]) / 2
    is_centred = abs(middle - 0.5) < face[2] - face[0] and len(own) == len(faces)
    x = np.clip(
        (0.5 if is_centred else middle) - size[0] / 2, MARGIN, max(1 - MARGIN - size[0], MARGIN)
    )
    # In a call or a stacked pair, the name stays near its own face and above the next one.
    below = faces.box[(faces.box[:, 1] > face[3]) & (faces.person != person), 1]
    floor = below.min(initial=1.1) - 0.08
    corners = np.array([(x, y - size[1] / 2) for y in HEIGHTS])
    boxes = np.c_[corners - GAP, corners + size + GAP]
    others = np.reshape([*faces.box[::5], *taken], (-1, 4))
    covered = overlap(boxes[:, None], others[None]).max(axis=1, initial=0) / area(boxes)
    return np.asarray(corners[(covered + (boxes[:, 3] > floor)).argmin()])


def _lines(name: str, role: str) -> tuple[str, str]:
    """A bare title, such as "Dr.", stands before the name. Any other role stands under it."""
    words = set(folded(role).split())
    if not words <= any_language("titles") or CJK.search(role):
        return name, role
    return name if words <= set(folded(name).split()) else f"{role} {name}", ""


def _stay(result: Result, person: int, start: float, end: float) -> float:
    """Until when a person is in view. With no picture, it is until another speaks."""
    if not len(result.frame_times):
        later = (
            t.start for t in result.turns if t.start > start and t.person != result.people[person]
        )
        return min(next(later, end), end)
    faces = result.faces[slice(*result.faces.rows_at(np.array([start, end]))[0])]
    times = faces.time[faces.person == person]
    is_seen = len(times) and len(times) >= SEEN_SHARE * (times[-1] - start) * TICKS_PER_SECOND
    return float(times[-1]) if is_seen else start


def _is_on_screen(result: Result, introduction: Introduction) -> bool:
    name = result.people[introduction.person].name.casefold()
    return any(
        line.start < introduction.end
        and line.end > introduction.start
        and name in line.text.casefold()
        for line in result.screen_text
    )
