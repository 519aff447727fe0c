"""Turning each step's choice into events, when there is news."""

import math

import numpy as np

from castline.models.detections import box_overlap
from castline.spatial.gaze import wrap
from castline.stream.event import MAX_REACH_SECONDS, Box, Event

# A speaker is reported again on moving this much, so that whatever follows them can keep up.
MOVED_OVERLAP, MOVED_DEGREES = 0.6, 10.0
# A millisecond short of the limit, which rounding then cannot pass.
REACH_SECONDS = MAX_REACH_SECONDS - 0.001


def camera_bearing(box: Box, fov: float) -> float:
    """For a lens without distortion, whose picture is `fov` degrees wide."""
    leftward = 1 - box[0] - box[2]
    return round(math.degrees(math.atan(leftward * math.tan(math.radians(fov / 2)))), 1)


class Announcer:
    def __init__(self) -> None:
        self.last = Event(-math.inf, -math.inf, None, 1.0)

    def tell(self, event: Event, after_pause: bool = False) -> list[Event]:
        """The event as it may be given, or nothing if it is no news."""
        last = self.last
        if event.person == last.person and not (after_pause or _has_moved(last, event)):
            return []
        time = round(max(event.time, last.time), 3)
        start = round(min(max(event.start, time - REACH_SECONDS, last.start), time), 3)
        self.last = Event(
            time,
            start,
            event.person,
            round(event.confidence, 3),
            event.box,
            None if event.bearing is None else round(event.bearing, 1),
        )
        return [self.last]


def _has_moved(last: Event, event: Event) -> bool:
    if last.box and event.box:
        if box_overlap(np.array([last.box]), np.array([event.box]))[0, 0] < MOVED_OVERLAP:
            return True
    elif last.box or event.box:
        return True
    if last.bearing is None or event.bearing is None:
        return event.bearing is not None
    return bool(abs(wrap(np.array(event.bearing - last.bearing))) > MOVED_DEGREES)
