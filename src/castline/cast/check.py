"""What is wrong with a cast: files that cannot be used, and one person under two names."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path

import numpy as np

from castline.cast.enrolment import SampleReader
from castline.columns import Array, unit
from castline.errors import InputError
from castline.evidence import Calibration
from castline.models.choose import Choices
from castline.progress import Progress, silent

# How far from strangers' usual cosine towards one person's two samples must be to be reported.
ALIKE = 0.75

Embeddings = dict[str, dict[Path, Array]]


def check_cast(
    files: Mapping[str, list[Path]], choices: Choices, progress: Progress = silent
) -> list[str]:
    """One line for each problem."""
    reader, problems = SampleReader(choices), []
    faces: Embeddings = {}
    voices: Embeddings = {}
    for done, (name, paths) in enumerate(files.items()):
        progress("Checking the cast", done, len(files))
        if not paths:
            problems.append(f"{name} has no samples. Add a photo or a recording.")
        for path in paths:
            try:
                face, voice = reader.read(name, path)
            except InputError as error:
                problems.append(str(error))
                continue
            if len(face) > 1:
                problems.append(f"{path} shows {len(face)} faces. Crop it to {name}'s.")
            for embeddings, samples in ((faces, face[: int(len(face) == 1)]), (voices, voice)):
                if len(samples):
                    embeddings.setdefault(name, {})[path] = unit(samples.weight @ samples.embedding)
    progress("Checking the cast", len(files), len(files))
    problems += _doubles(faces, choices["face embedding"].scale, "face")
    problems += _doubles(voices, choices["voice embedding"].scale, "voice")
    return problems


def _doubles(embeddings: Embeddings, scale: Calibration, kind: str) -> Iterator[str]:
    """Each two names' most alike files, so that one misfiled photo is found too."""
    bar = scale.different + ALIKE * (scale.same - scale.different)
    stacked = {name: np.array(list(own.values())) for name, own in embeddings.items()}
    for first, second in combinations(embeddings, 2):
        cosines = stacked[first] @ stacked[second].T
        if cosines.max() > bar:
            one, other = np.unravel_index(cosines.argmax(), cosines.shape)
            yield (
                f"{first} and {second} seem to have one {kind}: {list(embeddings[first])[one]} and "
                f"{list(embeddings[second])[other]}. If so, move or remove one."
            )
