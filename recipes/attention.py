"""Train the attention model: python recipes/attention.py MEETINGS [--folds DIR]

MEETINGS holds NAME.attention.csv.gz tables with the columns time, focus_P and speaking_P for each
person P. A focus is a person, `table`, `slide-screen`, `whiteboard` or anything else. Looks and
speech are real; rooms, necks and sensors are simulated afresh many times over.

With --folds, a model is also written for each group, trained without it. A meeting's group is
its name less the last letter.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.linalg import block_diag
from scipy.signal import lfilter
from torch import nn
from torch.nn import functional

from castline.spatial import attention
from castline.spatial.gaze import STEPS_PER_SECOND, Gaze, heading, wrap
from castline.spatial.speakers import seat_heads
from castline.store.atomic import replacing

SCREEN, BOARD, TABLE, ELSEWHERE = -1, -2, -3, -4
PLACES = {"slide-screen": SCREEN, "whiteboard": BOARD, "table": TABLE}
# The rooms made of each meeting: people kept, whether seats are known, whether it is cut in shots.
ROOMS = [(4, True, False)] * 8 + [(4, False, False)] * 2
ROOMS += [(3, True, False), (3, False, False), (3, True, True), (2, True, True)]
MOST_PEOPLE, SHOT_STEPS, MEMBER_NETWORKS = 4, 25, 4


@dataclass
class Room:
    group: str
    gaze: Gaze
    pair_features: np.ndarray
    faces: np.ndarray
    speaking: np.ndarray


def read_meeting(path):
    table = pd.read_csv(path).dropna()
    table = table.groupby((table["time"] * STEPS_PER_SECOND + 1e-6) // 1).first()
    people = [name.removeprefix("focus_") for name in table if name.startswith("focus_")]
    codes = PLACES | {person: n for n, person in enumerate(people)}
    focus = [table[f"focus_{person}"].map(codes).fillna(ELSEWHERE) for person in people]
    return np.array(focus, int).T, table[[f"speaking_{p}" for p in people]].to_numpy(bool)


def simulate(focus, rng):
    """Seats, and each person's yaw and pitch at each step, in a random room."""
    count = focus.shape[1]
    around = (rng.permutation(count) + 0.5 + rng.uniform(-0.2, 0.2, count)) * 2 * np.pi / count
    plan = np.stack([np.cos(around), np.sin(around)], axis=1) * rng.uniform([0.9, 0.75], [1.3, 1])
    heads = np.column_stack([plan, rng.uniform(1.05, 1.4, count)])
    screen = rng.uniform([2.4, -0.5, 1.3], [3.6, 0.5, 1.8])
    board = screen + np.array([-0.2, rng.choice([-1.5, 1.5]), -0.1])
    angles = []
    for head, looks in zip(heads, focus.T, strict=True):
        look = np.cumsum(np.diff(looks, prepend=looks[0]) != 0)
        notes = [*head[:2] * rng.uniform(0.45, 0.7), 0.75]
        points = np.array([*heads, head, notes, board, screen])[looks]
        anywhere = rng.normal([0, 0, 1.2], [1.5, 1.5, 0.4], (look[-1] + 1, 3))[look]
        line = np.where((looks == ELSEWHERE)[:, None], anywhere, points) - head
        body = heading(-head) + rng.normal(0, 4)
        rise = np.degrees(np.arctan2(line[:, 2], np.hypot(line[:, 0], line[:, 1])))
        pose = np.stack([wrap(heading(line) - body), rise], axis=1) * rng.uniform(0.48, 0.9)
        pose += rng.normal(0, rng.uniform(4, 6), (look[-1] + 1, 2))[look] + rng.normal(0, 4, 2)
        lag = rng.uniform(0.35, 0.6)
        pose = lfilter([1 - lag], [1, -lag], pose, axis=0)
        pose += rng.normal(0, rng.uniform(1.5, 4), pose.shape) + np.array([body, 0])
        if rng.random() < 0.15:
            pose[(rng.random(look[-1] + 1) < rng.uniform(0, 0.5))[look]] = np.nan
        angles.append(pose)
    return plan, *np.array(angles).T


def make_room(group, focus, speaking, kind, look_ahead, rng):
    count, seated, cut = kind
    plan, yaw, pitch = simulate(focus, rng)
    kept = rng.permutation(focus.shape[1])[:count]
    seats = np.broadcast_to(plan[kept], (len(yaw), len(kept), 2)) if seated else None
    heads = seat_heads(yaw[:, kept], pitch[:, kept], seats, look_ahead)
    person = kept[heads.member]
    if cut:
        shot = np.cumsum(rng.random(len(yaw)) < 1 / SHOT_STEPS)
        heads = replace(heads, member=heads.member * (shot[-1] + 1) + shot[heads.step])
    gaze = Gaze(heads, look_ahead)
    faces = focus[heads.step, person][gaze.looker] == person[gaze.target]
    alone = speaking & (speaking.sum(axis=1, keepdims=True) == 1)
    return Room(group, gaze, attention.pair_features(gaze), faces, alone[:, kept])


class PairNetwork(nn.ModuleList):
    def __init__(self, width):
        super().__init__([nn.Linear(width, 40), nn.Linear(40, 16), nn.Linear(16, 1)])

    def loss(self, features, faces):
        scores = self[2](self[1](self[0](features).relu()).relu())
        return functional.binary_cross_entropy_with_logits(scores[:, 0], faces)


class MemberNetwork(nn.ModuleList):
    def __init__(self, width):
        super().__init__([nn.Linear(width, 32), nn.Linear(64, 16), nn.Linear(16, 1)])

    def loss(self, features, present, speaker):
        own = self[0](features).relu() * present[..., None]
        own = own * (torch.rand(len(own), 1, own.shape[2]) > 0.25) / 0.75
        group = own.sum(dim=1, keepdim=True) / present.sum(dim=1)[:, None, None]
        scores = self[2](self[1](torch.cat([own, group.expand_as(own)], dim=2)).relu())[..., 0]
        return functional.cross_entropy(scores.masked_fill(~present, -torch.inf), speaker)


def joined(columns):
    return [torch.from_numpy(np.concatenate(column)) for column in columns]


def as_one(networks):
    """One wide member network whose score is the mean of several narrow ones."""

    def parts(key):
        return [network[key] for network in networks]

    own, group = zip(*(np.hsplit(weight, 2) for weight in parts("1.weight")), strict=True)
    return {
        **{key: np.concatenate(parts(key)) for key in ("0.weight", "0.bias", "1.bias")},
        "1.weight": np.hstack([block_diag(*own), block_diag(*group)]),
        "2.weight": np.hstack(parts("2.weight")) / len(networks),
        "2.bias": np.mean(parts("2.bias"), axis=0),
    }


def fit(kind, columns, updates, batch, rate):
    """A trained network's weights, with the scaling of its inputs folded into its first layer."""
    features, *rest = columns
    sample = features.flatten(end_dim=-2)[::7]
    mean, scale = sample.mean(dim=0), sample.std(dim=0).clamp(min=0.02)
    network = kind(len(mean))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=updates)
    for rows in torch.randint(len(features), (updates, batch)):
        optimiser.zero_grad()
        network.loss((features[rows] - mean) / scale, *(c[rows] for c in rest)).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        network[0].weight /= scale
        network[0].bias -= network[0].weight @ mean
    return {key: value.numpy() for key, value in network.state_dict().items()}


def speaker_examples(room, weights, mode, rng):
    facing = attention.facing_chances(room.pair_features, weights, mode)
    steps, count = room.speaking.shape
    features = attention.member_features(room.gaze, facing).reshape(count, steps, -1)
    chosen = np.flatnonzero(room.speaking.any(axis=1))[rng.integers(6) :: 6]
    padding = [(0, 0), (0, MOST_PEOPLE - count), (0, 0)]
    features = np.pad(features[:, chosen].transpose(1, 0, 2), padding)
    present = np.tile(np.arange(MOST_PEOPLE) < count, (len(chosen), 1))
    return features, present, room.speaking[chosen].argmax(axis=1)


def train(rooms, mode):
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    pairs = [r.pair_features[::7] for r in rooms], [r.faces[::7].astype("f") for r in rooms]
    pair = fit(PairNetwork, joined(pairs), 2500, 1024, 1e-2)
    weights = {f"{mode}.pair.{key}": value for key, value in pair.items()}
    examples = joined(zip(*(speaker_examples(r, weights, mode, rng) for r in rooms), strict=True))
    member = as_one([fit(MemberNetwork, examples, 500, 128, 4e-3) for _ in range(MEMBER_NETWORKS)])
    return weights | {f"{mode}.member.{key}": value for key, value in member.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meetings", type=Path)
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--output", type=Path, default=attention.WEIGHTS)
    options = parser.parse_args()
    torch.set_num_threads(1)
    paths = sorted(options.meetings.glob("*.attention.csv*"))
    meetings = [(path.name.split(".")[0][:-1], *read_meeting(path)) for path in paths]
    outputs = {None: options.output}
    if options.folds:
        outputs |= {group: options.folds / f"{group}.npz" for group, _, _ in meetings}
    models = {left_out: {"format": attention.WEIGHTS_FORMAT} for left_out in outputs}
    for look_ahead in (True, False):
        rng, mode = np.random.default_rng(0), attention.mode_name(look_ahead)
        rooms = [make_room(*m, kind, look_ahead, rng) for m in meetings for kind in ROOMS]
        for left_out, model in models.items():
            model |= train([room for room in rooms if room.group != left_out], mode)
    for left_out, path in outputs.items():
        with replacing(path) as scratch:
            np.savez_compressed(scratch, **models[left_out])


if __name__ == "__main__":
    main()
