"""A group's angles laid out for the attention model, with or without known seats."""

import numpy as np

from castline.columns import Array
from castline.spatial.gaze import BOW_PITCH, Heads, heading, wrap

# A head's mean yaw strays this far from its body's when a screen draws the eye.
HABIT_SLACK_DEGREES = 40.0
# A bowed head points straight ahead, so it counts this many times over towards the habit.
BOWED_WEIGHT = 5.0
# A habit is known after about two minutes.
SURE_WEIGHT = 1200.0


def seat_heads(yaw: Array, pitch: Array, seats: Array | None, look_ahead: bool = True) -> Heads:
    """Angles are steps by people, and seats steps by people by 2.

    People are taken to face the middle of the group, unless they mostly face somewhere else.
    With no seats, they are put on a circle, each opposite the way that they mostly face.
    """
    steps, people = yaw.shape
    weight = np.where(wrap(pitch) < BOW_PITCH * 2 / 3, BOWED_WEIGHT, 1)
    ways = np.nan_to_num(weight * np.exp(1j * np.radians(yaw)))
    ways = np.broadcast_to(ways.sum(axis=0), ways.shape) if look_ahead else ways.cumsum(axis=0)
    habit = np.angle(ways)
    if seats is None:
        seats, rest = -np.stack([np.cos(habit), np.sin(habit)], axis=2), np.degrees(habit)
    else:
        placed = np.isfinite(seats).all(axis=2, keepdims=True)
        total = np.where(placed, seats, 0).sum(axis=1, keepdims=True)
        middle = total / placed.sum(axis=1, keepdims=True).clip(1)
        seats = np.where(placed, seats, middle)
        rest = heading(middle - seats)
        stray = wrap(np.degrees(habit) - rest)
        # The middle of the seats is only near the middle of the table: the habit has a say too.
        least = 0.5 * np.minimum(np.abs(ways) / SURE_WEIGHT, 1)
        rest += stray * np.clip(np.abs(stray) / HABIT_SLACK_DEGREES - 1, least, 1)
    return Heads(
        np.tile(np.arange(steps), people),
        np.repeat(np.arange(people), steps),
        seats.transpose(1, 0, 2).reshape(-1, 2),
        *(angles.T.ravel() for angles in (rest, yaw, pitch)),
    )
