"""What a live run reports."""

import json
from collections.abc import Generator
from dataclasses import dataclass

from castline.result import Person

Box = tuple[float, float, float, float]
MAX_REACH_SECONDS = 0.5


@dataclass(frozen=True)
class Event:
    """Who speaks from `start` until the next event's start. It is never revised."""

    time: float
    """The second, on the source's clock, at which this was decided."""
    start: float
    """When the turn began, or half a second before `time` if it began earlier."""
    person: Person | None
    """None for silence."""
    confidence: float
    box: Box | None = None
    """The speaker's face: x1, y1, x2, y2 as fractions of the picture. None if out of view."""
    bearing: float | None = None
    """Degrees counter-clockwise, seen from above, from the camera's axis or the array's +x."""

    def json(self) -> str:
        return json.dumps(vars(self) | {"person": self.person and self.person.name})


@dataclass(frozen=True)
class FaceInView:
    """A face that the camera sees now."""

    track: int
    """A number that the face keeps for as long as it is followed."""
    person: Person | None
    """None for someone who has not been recognised and has not spoken."""
    box: Box
    """x1, y1, x2, y2 as fractions of the picture."""
    bearing: float
    """Degrees counter-clockwise, seen from above, from the camera's axis."""
    speaking: bool


Batches = Generator[list[Event], None, None]
"""The events that each packet of a source gave. Most lists are empty."""
