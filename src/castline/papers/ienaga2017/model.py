"""The paper's method trained on one group. It is saved as plain arrays, and runs with NumPy."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from castline.columns import Array
from castline.errors import InputError, NewerFormatError
from castline.papers.ienaga2017.classifiers import Classifier, Forest, Nearest, Svms, vote
from castline.papers.ienaga2017.vector import Scaling, angle_columns, joined_vector
from castline.result import Turn
from castline.spatial.speakers import turns_of
from castline.spatial.table import Group
from castline.store.outputs import output

FORMAT = 1
METHODS: dict[str, type[Classifier]] = {
    "nearest": Nearest,
    "forest": Forest,
    **dict.fromkeys(("linear", "rbf", "linear-detectors", "rbf-detectors"), Svms),
}
MIN_FRAMES = 50
# Votes are overconfident. This share is spread over everyone, so one frame cannot make a turn.
SMOOTHING = 0.5


@dataclass(frozen=True, eq=False)
class GroupModel:
    """A classifier for one group in its seats. `train` and `load_model` give one."""

    method: str
    people: tuple[str, ...]
    flip: tuple[str, ...]
    scaling: Scaling
    classifier: Classifier

    def votes(self, group: Group) -> Array:
        """Steps x people: the classifier's output for each frame alone, as in the paper."""
        places = group.places(self.people)
        sensors = (len(self.scaling.mean) - 3 * len(self.people)) // 2
        if len(group.people) != len(places) or len(group.sensors) != sensors:
            raise InputError(
                f"The model was trained on {', '.join(self.people)} with {sensors} direction "
                "logs. Give the same, or leave out --model."
            )
        ordered = replace(group, angles=group.flipped(self.flip).angles[:, places])
        return vote(self.classifier, self.scaling(joined_vector(ordered)))[:, np.argsort(places)]

    def identify(self, group: Group, look_ahead: bool = True) -> tuple[Turn, ...]:
        """The turns in another recording of the group, as `identify` gives them."""
        chances = (1 - SMOOTHING) * self.votes(group) + SMOOTHING / len(self.people)
        return turns_of(group, chances, look_ahead)

    def save(self, path: str | Path) -> None:
        """Write the model as a `.npz` file, which `load_model` reads."""
        about = {"format": FORMAT, "method": self.method, "people": self.people, "flip": self.flip}
        with output(Path(path)) as scratch, scratch.open("wb") as file:
            arrays: dict[str, Any] = about | vars(self.scaling) | vars(self.classifier)
            np.savez_compressed(file, allow_pickle=False, **arrays)


def load_model(path: str | Path) -> GroupModel:
    """Read the file at `path`, which `GroupModel.save` or `castline group train` wrote."""
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    try:
        with np.load(path, allow_pickle=False) as file:
            if file["format"] > FORMAT:
                raise NewerFormatError(path)
            method = str(file["method"])
            scaling, classifier = (
                [file[field.name] for field in fields(kind)] for kind in (Scaling, METHODS[method])
            )
            people, flip = tuple(file["people"].tolist()), tuple(file["flip"].tolist())
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not a group model. Make one with `castline group train`."
        ) from error
    return GroupModel(method, people, flip, Scaling(*scaling), METHODS[method](*classifier))


def train(
    group: Group, method: str = "rbf", flip: Sequence[str] = (), unwrap: bool = True
) -> GroupModel:
    """Train the 2017 paper's method on the frames with one speaker. It needs the `train` extra.

    Args:
        group: A group with labels of who speaks.
        method: "nearest", "forest", "linear", "rbf", "linear-detectors" or "rbf-detectors".
        flip: The people whose roll and yaw are reversed, as their sensor faces the other way.
        unwrap: Measure each angle from its mean, so that 359 degrees is next to 1.
    """
    from castline.papers.ienaga2017 import fitting

    if method not in METHODS:
        raise InputError(f"No method is called {method}. Use {', '.join(METHODS)}.")
    vectors, labels = labelled_frames(group.flipped(flip))
    count = len(group.people)
    scaling = Scaling.fit(vectors, angle_columns(count, len(group.sensors)) & unwrap)
    parameters = fitting.search(method, scaling(vectors), labels, count)
    classifier = fitting.fit(method, scaling(vectors), labels, count, parameters)
    return GroupModel(method, group.people, tuple(flip), scaling, classifier)


def labelled_frames(group: Group) -> tuple[Array, Array]:
    """The joined vector and the speaker of each frame that has one speaker, in order of time."""
    if np.isnan(group.speaking).all():
        raise InputError(
            f"{group.name} does not say who speaks. Add a speaking column, or give --truth RTTM."
        )
    speaker = group.speaker
    labels = speaker[speaker >= 0]
    if len(labels) < MIN_FRAMES or len(set(labels)) < 2:
        raise InputError(
            f"{group.name} has too little labelled speech. Label at least {MIN_FRAMES} frames "
            "with one speaker, from two people or more."
        )
    return joined_vector(group)[speaker >= 0], labels
