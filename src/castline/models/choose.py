"""Which model has each role: the user's own, the preferred one, or the light one."""

import errno
import logging
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from castline.errors import ModelError
from castline.models.catalog import OPTIONAL, ROLES, Hub, Model
from castline.models.download import NoAnswerError, cache_folder, fetch, local_path, sha256
from castline.models.runtime import providers
from castline.progress import Progress, silent
from castline.settings import Device, Settings

log = logging.getLogger("castline")

SLOW_SECONDS, PAUSE_SECONDS = 2.5, 3600
_kept_to: ContextVar[Collection[str]] = ContextVar("kept_to", default=())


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


Choices = dict[str, Choice]


def choose_models(
    settings: Settings, progress: Progress = silent, roles: Iterable[str] | None = None
) -> Choices:
    """A model for each role. A role of `OPTIONAL` may be left out, unless `roles` names it."""
    providers(settings.device)
    choices, notices = {}, []
    for role in roles or ROLES:
        preferred, light = ROLES[role]
        orders = {"auto": [preferred, light], "preferred": [preferred], "light": [light, preferred]}
        candidates, causes = list(dict.fromkeys(orders[settings.model_set])), []
        optional = role in OPTIONAL and not roles
        if (kept := _kept_to.get()) and not held_in(settings.models, candidates[0]):
            # Shipped weights have no hash in the catalogue.
            same = [model for model in candidates if model.sha256 in (*kept, "")]
            if optional and not same:
                continue
            candidates = same[:1] or candidates
        for model in candidates:
            spare = any(is_here(settings.models, other) for other in candidates if other != model)
            try:
                path = held_in(settings.models, model) or obtain(model, progress, optional or spare)
            except ModelError as error:
                causes.append(str(error))
                continue
            choices[role] = Choice(model, path, sha256(path), settings.device)
            notices += [f"{cause} Using {model.name} instead." for cause in causes]
            break
        else:
            if not optional:
                raise ModelError(
                    f"{' '.join(causes)} Run `castline models` when online, or put "
                    f"{candidates[0].file_name} in a folder and pass it as --models."
                )
            notices.append(f"{causes[0]} {OPTIONAL[role]}")
    if notices:
        log.warning("%s Later runs ask again; `castline models` does so now.", " ".join(notices))
    return choices


@contextmanager
def keeping_to(hashes: Collection[str]) -> Iterator[None]:
    """Choose the models that a batch began with, even if the hub serves better ones by now."""
    token = _kept_to.set(hashes)
    try:
        yield
    finally:
        _kept_to.reset(token)


def held_in(folder: str | Path | None, model: Model) -> Path | None:
    if folder is None:
        return None
    paths = [Path(folder) / name for name in (model.alias, model.file_name) if name]
    return next((path for path in paths if path.is_file()), None)


def is_here(folder: str | Path | None, model: Model) -> bool:
    return bool(held_in(folder, model)) or local_path(model).exists()


def obtain(model: Model, progress: Progress, dispensable: bool = False) -> Path:
    """Fetch a model, and keep a note of a failure.

    A `dispensable` model that has failed before is asked for briefly. If that proves slow, it is
    left alone for an hour, and so is the whole hub if it gave no answer.
    """
    note, hub_note = local_path(model).with_name("unreachable"), cache_folder() / "hub-unreachable"
    brief = dispensable and note.exists()
    if brief and not local_path(model).exists():
        for kept in (note, hub_note) if isinstance(model.source, Hub) else (note,):
            # A note's date is when to ask again.
            with suppress(OSError):
                if 0 < kept.stat().st_mtime - time.time() <= PAUSE_SECONDS:
                    cause = kept.read_text("utf-8")
                    raise ModelError(cause if kept == note else f"{model.name}: {cause}")
    began = time.monotonic()
    try:
        path = fetch(model, progress, patient=not brief)
    except ModelError as error:
        pause = PAUSE_SECONDS if brief and time.monotonic() - began > SLOW_SECONDS else 0
        notes = {note: str(error)}
        if isinstance(error, NoAnswerError):
            notes[hub_note] = "the hub gave no answer."
        for kept, cause in notes.items():
            kept.write_text(cause, "utf-8")
            os.utime(kept, (time.time() + pause,) * 2)
        raise
    except OSError as error:
        # A cache that cannot be written, as in a container's image, serves what it holds.
        if error.errno not in (errno.EROFS, errno.EACCES):
            raise
        raise ModelError(f"{model.name} cannot be saved in {cache_folder()}.") from error
    with suppress(OSError):
        note.unlink()
        log.warning(
            "%s has now been downloaded. To redo an analysis made without it, run the same "
            "`castline analyze` or `castline batch` again: names and corrections are kept.",
            model.name,
        )
    return path
