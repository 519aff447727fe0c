"""What is wrong with a cast: files that cannot be used, and one person under two names."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from castline.cast.enrolment import SampleReader
from castline.errors import InputError
from castline.models.choose import Choices
from castline.progress import Progress, silent
from castline.scoring.profiles import KINDS, Profiles
from castline.scoring.scorer import Scorer

# The log-likelihood ratio from which two samples are reported as one person's.
ALIKE = 5.0


def check_cast(
    files: Mapping[str, list[Path]], choices: Choices, progress: Progress = silent
) -> list[str]:
    """One line for each problem."""
    reader, problems = SampleReader(choices), []
    read: list[tuple[str, Path, Profiles]] = []
    for done, (name, paths) in enumerate(files.items()):
        progress("Checking the cast", done, len(files))
        if not paths:
            problems.append(f"{name} has no samples. Add a photo or a recording.")
        for path in paths:
            try:
                read.append((name, path, reader.profile(name, path)))
            except InputError as error:
                problems.append(str(error))
    progress("Checking the cast", len(files), len(files))
    return problems + (_doubles(read, reader.scorer) if read else [])


def _doubles(read: list[tuple[str, Path, Profiles]], scorer: Scorer) -> list[str]:
    """Each two names' most alike files, so that one misfiled photo is found too."""
    names, paths, rows = zip(*read, strict=True)
    profiles, lines = Profiles.stack(rows), {}
    for kind, scores in zip(KINDS, scorer.all_pairs(profiles, profiles), strict=False):
        pairs = np.argwhere(np.triu(scores, 1) > ALIKE)
        for one, other in pairs[scores[*pairs.T].argsort()].tolist():
            if names[one] != names[other]:
                lines[kind, names[one], names[other]] = (
                    f"{names[one]} and {names[other]} seem to have one {kind}: {paths[one]} and "
                    f"{paths[other]}. If so, move or remove one."
                )
    return [lines[key] for key in sorted(lines)]
