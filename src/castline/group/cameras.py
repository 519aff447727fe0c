"""Heads as a camera saw them, turned into the room's frame."""

from dataclasses import dataclass, replace

import numpy as np

from castline.columns import Array
from castline.decide.heads import seats_in_picture
from castline.errors import InputError
from castline.result import Result
from castline.spatial.gaze import heading
from castline.spatial.table import YAW, Poses, seconds
from castline.tables.cells import Table

OPENFACE_COLUMNS = dict.fromkeys(
    ("success", "pose_Rx", "pose_Ry", "pose_Rz", "pose_Tx", "pose_Tz"), ()
)
BOX_COLUMNS = dict.fromkeys(("x1", "y1", "x2", "y2"), ())
# Brow to chin, as the face finders draw the box.
FACE_METRES = 0.2
# A faces table does not say its picture's shape.
USUAL_ASPECT = 16 / 9
# Tracks closer than this are one listener, who stays in their seat.
SEAT_METRES = 0.3
# A nameless face seen for less than this share of the video is passing by.
MIN_LISTENER_SHARE = 0.1


@dataclass(frozen=True)
class Camera:
    """A camera's position in metres, and its direction in degrees counter-clockwise from +x."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def to_room(self, poses: Poses) -> Poses:
        """Turn poses from the camera's frame, in which it looks along +x, into the room's."""
        cos, sin = np.cos(np.radians(self.yaw)), np.sin(np.radians(self.yaw))
        seat = poses.seat @ np.array([[cos, sin], [-sin, cos]]) + np.array([self.x, self.y])
        angles = poses.angles.copy()
        angles[:, YAW] += self.yaw
        return replace(poses, angles=angles, seat=seat)


def back_to_back(count: int) -> list[Camera]:
    """Cameras in the middle of a group, looking outward, each to the right of the one before."""
    return [Camera(yaw=-360 * n / count) for n in range(count)]


def openface_poses(table: Table, name: str) -> Poses:
    if "pose_Ry" not in table:
        raise InputError(f"{table.path} has no head pose (pose_Ry). Run OpenFace with -pose.")
    # OpenFace's axes point right, down and away, and its angles are against the camera's axis.
    roll, down, left = (np.degrees(table.numbers(f"pose_R{axis}")) for axis in "zxy")
    angles = np.stack([roll, -down, 180 - left], axis=1)
    seat = np.full((len(table), 2), np.nan)
    if "pose_Tx" in table and "pose_Tz" in table:
        seat = np.stack([table.numbers("pose_Tz"), -table.numbers("pose_Tx")], axis=1) / 1000
    if "success" in table:
        failed = table.numbers("success") == 0
        angles[failed], seat[failed] = np.nan, np.nan
    person = np.full(len(table), name)
    if "person" in table and ((faces := table.labels("person")) != faces[0]).any():
        person = np.strings.add(f"{name} face ", faces)
    unknown = np.full(len(table), np.nan)
    return Poses(seconds(table), person, angles, seat, unknown, unknown)


def exported_poses(table: Table) -> Poses:
    """The named rows of a FILE.faces.csv."""
    boxes = table.boxes(list(BOX_COLUMNS))
    pose = np.stack([table.numbers(name) for name in ("yaw", "pitch", "roll")], axis=1)
    seat = FACE_METRES * seats_in_picture(boxes, USUAL_ASPECT)
    poses = _to_poses(seconds(table), table.labels("person"), pose, seat, table.numbers("speaking"))
    return poses[poses.person != ""]


def analysed_poses(result: Result, prefix: str) -> Poses:
    """Unnamed people get `prefix`, because each camera's analysis numbers them separately."""
    faces, source = result.faces, result.source
    if not len(faces):
        raise InputError(f"The analysis of {source.path} has no faces. Leave it out.")
    seat = FACE_METRES * seats_in_picture(faces.box, source.width / source.height)
    names = [person.name if person.named else prefix + person.name for person in result.people]
    person, nameless = faces.person.astype(int), faces.person < 0
    listener = _listeners(faces.track[nameless], seat[nameless], np.ptp(faces.tick))
    person[nameless] = np.where(listener < 0, -1, len(names) + listener)
    names += [f"{prefix}Listener {n + 1}" for n in range(listener.max(initial=-1) + 1)]
    poses = _to_poses(faces.time, np.array([*names, ""])[person], faces.pose, seat, faces.speaking)
    return poses[person >= 0]


def _to_poses(time: Array, person: Array, pose: Array, seat: Array, belief: Array) -> Poses:
    yaw, pitch, roll = pose.T
    angles = np.stack([roll, pitch, heading(-seat) + yaw], axis=1)
    return Poses(time, person, angles, seat, np.full(len(time), np.nan), belief)


def _listeners(tracks: Array, seats: Array, ticks: int) -> Array:
    """For each row of a face that never speaks, the number of its seat; -1 for a passer-by."""
    _, track, lengths = np.unique(tracks, return_inverse=True, return_counts=True)
    places = np.stack([np.bincount(track, axis) / lengths for axis in seats.T], axis=1)
    listener, count, left = np.full(len(lengths), -1), 0, lengths.copy()
    while left.any():
        near = (np.linalg.norm(places - places[left.argmax()], axis=1) < SEAT_METRES) & (left > 0)
        if left[near].sum() >= MIN_LISTENER_SHARE * ticks:
            listener[near], count = count, count + 1
        left[near] = 0
    return np.asarray(listener[track])
