"""Turn a simulated robot head to whoever speaks.

    python examples/robot_head.py SOURCE [CAST]

The camera is fixed to the robot's body, so an event's bearing is the angle for its neck.
"""

import sys

import castline

DEGREES_PER_SECOND, REACH_DEGREES = 90.0, 40.0


class Head:
    """A neck that turns at a limited speed. Positive angles are to the robot's left."""

    def __init__(self) -> None:
        self.angle = self.target = self.time = 0.0

    def run_until(self, time: float) -> None:
        most = DEGREES_PER_SECOND * (time - self.time)
        self.angle += max(-most, min(self.target - self.angle, most))
        self.time = time

    def look_at(self, bearing: float) -> None:
        self.target = max(-REACH_DEGREES, min(bearing, REACH_DEGREES))

    def __str__(self) -> str:
        place = round((REACH_DEGREES - self.angle) / 2)
        return f"[{'O':>{place + 1}}{'':{round(REACH_DEGREES) - place}}] {self.angle:+3.0f} degrees"


def follow(events) -> Head:
    head = Head()
    for event in events:
        head.run_until(event.time)
        if event.bearing is not None:
            head.look_at(event.bearing)
        print(f"{event.time:6.2f} s {head}  {event.person.name if event.person else ''}")
    return head


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with castline.live(sys.argv[1], cast=sys.argv[2:], realtime=True, fov=60) as run:
        follow(run)
