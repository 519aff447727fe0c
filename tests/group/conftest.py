"""A made-up conversation in which listeners mostly face the speaker. It proves plumbing only."""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from castline.cli import main
from castline.spatial.gaze import heading, wrap


@dataclass
class Talk:
    names: list
    time: np.ndarray
    seats: np.ndarray
    yaw: np.ndarray
    speaker: np.ndarray

    def table(self):
        steps, count = self.yaw.shape
        rng = np.random.default_rng(1)
        return pd.DataFrame(
            {
                "time": np.repeat(self.time, count),
                "person": np.tile(self.names, steps),
                "x": np.tile(self.seats[:, 0], steps),
                "y": np.tile(self.seats[:, 1], steps),
                "roll": rng.normal(0, 3, steps * count) % 360,
                "pitch": rng.normal(0, 3, steps * count) % 360,
                "yaw": self.yaw.ravel() % 360,
                "speaking": np.eye(count, dtype=int)[self.speaker].ravel(),
            }
        ).round(2)

    def save(self, path, without=()):
        self.table().drop(columns=list(without)).to_csv(path, index=False)
        return path

    def right(self, turns):
        """The share of steps whose speaker the turns name."""
        found = np.full(len(self.time), "", object)
        for turn in turns:
            found[(self.time >= turn.start) & (self.time < turn.end)] = turn.person.name
        return np.mean(found == np.array(self.names)[self.speaker])


def make_talk(count=4, seconds=160, turned=0.0):
    rng = np.random.default_rng(count)
    steps, around = seconds * 5, np.radians(turned + (np.arange(count) + 0.5) * 360 / count)
    seats = np.stack([np.cos(around), np.sin(around)], axis=1)
    speaker = np.arange(steps) // 40 % count
    yaw = np.empty((steps, count))
    for person in range(count):
        glance = (person + rng.integers(1, count, steps)[np.arange(steps) // 8]) % count
        target = np.where(speaker == person, glance, speaker)
        rest = heading(-seats[person])
        yaw[:, person] = rest + 0.7 * wrap(heading(seats[target] - seats[person]) - rest)
    yaw += rng.normal(0, 3, yaw.shape)
    return Talk(list("ABCDEFGH"[:count]), np.arange(steps) / 5, seats, yaw, speaker)


@pytest.fixture
def talk_of():
    return make_talk


@pytest.fixture
def talk():
    return make_talk()


@pytest.fixture
def castline(monkeypatch, capsys):
    """Runs the command, and gives its exit code, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["castline", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run
