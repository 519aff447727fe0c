"""Which model has each role: the user's own, the preferred one, or the light one."""

import errno
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from castline.errors import ModelError
from castline.evidence import Calibration
from castline.models.catalog import ROLES, Model
from castline.models.download import fetch, local_path, sha256
from castline.models.runtime import providers
from castline.progress import Progress, silent
from castline.settings import Device, Settings

log = logging.getLogger("castline")


@dataclass(frozen=True)
class Choice:
    model: Model
    path: Path
    sha256: str
    device: Device = "cpu"

    @property
    def name(self) -> str:
        """The model's name, or the file's where it is not the catalogued one."""
        return self.model.name if self.model.sha256 in ("", self.sha256) else self.path.name

    @property
    def scale(self) -> Calibration:
        assert self.model.scale is not None
        return self.model.scale


Choices = dict[str, Choice]


def choose_models(
    settings: Settings, progress: Progress = silent, roles: Iterable[str] = ROLES
) -> Choices:
    providers(settings.device)
    choices, missed = {}, []
    for role in roles:
        preferred, light = ROLES[role]
        model = light if settings.model_set == "light" else preferred
        path = held_in(settings.models, model)
        if path is None and settings.model_set == "auto" and preferred != light:
            if local_path(preferred).exists() or not _unreachable_mark(preferred).exists():
                path = try_fetch(preferred, progress)
            if path is None:
                missed.append(preferred.name)
                model, path = light, held_in(settings.models, light)
        path = path or fetch(model, progress)
        choices[role] = Choice(model, path, sha256(path), settings.device)
    if missed:
        log.warning(
            "Using the light models in place of %s, which could not be downloaded. "
            "`castline models` tries again.",
            ", ".join(missed),
        )
    return choices


def held_in(folder: str | Path | None, model: Model) -> Path | None:
    if folder is None:
        return None
    paths = [Path(folder) / name for name in (model.alias, model.file_name) if name]
    return next((path for path in paths if path.is_file()), None)


def _unreachable_mark(model: Model) -> Path:
    """While this file exists, only `castline models` asks the network for the model."""
    return local_path(model).with_name("unreachable")


def try_fetch(model: Model, progress: Progress) -> Path | None:
    try:
        return fetch(model, progress)
    except ModelError:
        _unreachable_mark(model).touch()
    except OSError as error:
        # A cache that cannot be written, as in a container's image, serves what it holds.
        if error.errno not in (errno.EROFS, errno.EACCES):
            raise
    return None
