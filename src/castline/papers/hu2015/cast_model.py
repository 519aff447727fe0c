"""A model trained for one cast: one ONNX file, with the names and calibration in its metadata."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castline.columns import Array, Columns
from castline.errors import ModelError
from castline.models.runtime import open_session

FORMAT = 1
METADATA_KEY = "castline.cast_model"
FACE_HEIGHT, FACE_WIDTH = 50, 40
SOUND_FEATURES = 75
NO_FACE = -1


@dataclass(frozen=True)
class Calibration:
    """Turns the network's probability of a name into a log-likelihood ratio."""

    even: float
    """The probability at which the ratio is 0."""
    slope: float

    def log_ratio(self, chance: Array) -> Array:
        return self.slope * (chance - self.even)


@dataclass(frozen=True, eq=False)
class Predictions(Columns):
    """One row for each pair of a face and a sound."""

    chances: Array
    """Pairs x names. They add up to 1 even for a stranger."""
    match: Array
    """The SVM's margin: above 0 where the face and the sound are one member's."""


class CastModel:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        foreign = ModelError(f"{path} is not a cast model. Make one with `castline train`.")
        if not self.path.is_file():
            raise ModelError(f"There is no cast model {path}. Check the path.")
        try:
            self._session = open_session(self.path)
            card = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            is_newer = card["format"] > FORMAT
            if not is_newer:
                self.names: list[str] = list(map(str, card["names"]))
                self.face, self.voice = Calibration(**card["face"]), Calibration(**card["voice"])
        except (ModelError, KeyError, TypeError, ValueError) as error:
            raise foreign from error
        if is_newer:
            raise ModelError(f"{path} was made by a newer castline. Upgrade to use it.")

    def __call__(self, faces: Array, sounds: Array, face_of: Array) -> Predictions:
        """Run the model on pairs: each sound with the face that `face_of` indexes, or NO_FACE.

        `faces` is n x 50 x 40 x RGB. A row of NaN in `sounds` stands for no sound.
        """
        inputs = {
            "faces": faces.astype(np.float32),
            "sounds": sounds.astype(np.float32),
            "face_of": face_of.astype(np.int64),
        }
        return Predictions(*self._session.run(["chances", "match"], inputs))

    def see(self, faces: Array) -> Array:
        """Each name's chance, from faces alone."""
        silence = np.full((len(faces), SOUND_FEATURES), np.nan)
        return self(faces, silence, np.arange(len(faces))).chances

    def hear(self, sounds: Array) -> Array:
        """Each name's chance, from sounds alone."""
        unused = np.zeros((1, FACE_HEIGHT, FACE_WIDTH, 3))
        return self(unused, sounds, np.full(len(sounds), NO_FACE)).chances
