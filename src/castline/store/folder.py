"""An analysis on disk.

`analysis.json` is written last and names the array files that belong to it, so a folder holds
either its earlier result or its new one, whenever a run is stopped. `words.json` stands apart
from it: the words cannot be made again from the video, so they outlive any result.
"""

import hashlib
import logging
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import MISSING, dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
from filelock import FileLock, Timeout

from castline.columns import Array
from castline.errors import DamagedError, InputError
from castline.evidence import Cast, Directions, Evidence
from castline.result import Faces, Result, Words
from castline.settings import Settings
from castline.store.atomic import PRIVATE, SCRATCH, when_free
from castline.store.layout import (
    LOCK,
    MANIFEST,
    MARKER,
    SYSTEM_FILES,
    WORDS,
    check_writable,
    is_analysis,
    is_own_arrays,
)
from castline.store.migration import migrate_manifest
from castline.store.records import load_arrays, load_document, save_arrays, save_document

log = logging.getLogger("castline")

# Longer than any correction holds the folder; only `castline analyze` holds it for more.
LOCK_SECONDS = 20


@dataclass(frozen=True)
class Inputs:
    """What a result was decided from. A later run of `analyze` starts from these."""

    evidence: str
    """The name of the evidence's file."""
    cast: str
    """The name of the file with the cast's embeddings and the directions of sound."""
    settings: Settings
    corrections: int = 0
    """How many entries of the corrections log the result reflects."""
    given: tuple[str, ...] = ()
    """Every file and folder that the user gave. No output may overwrite them."""
    casts: tuple[str, ...] = ()
    cast_model: str = ""
    recording: str = ""
    """An id of the video's contents and sound track. Words and corrections belong to it."""


@dataclass(frozen=True, eq=False)
class _FacesFile:
    """The part of a result that is too large for the manifest."""

    faces: Faces
    frame_times: Array
    cuts: Array


@dataclass(frozen=True, eq=False)
class _CastFile(Cast):
    directions: Directions = Directions.none()  # noqa: RUF009


# The manifest holds the rest of a result's fields.
_PLAIN = [field for field in fields(Result) if field.name not in get_type_hints(_FacesFile)]
_Manifest: Any = msgspec.defstruct(
    "Manifest",
    [("inputs", Inputs), ("faces_file", str)]
    + [(f.name, f.type) if f.default is MISSING else (f.name, f.type, f.default) for f in _PLAIN],
    kw_only=True,
)


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.lock = FileLock(self.path / LOCK)
        """Every writer holds it. Readers do not need it."""

    def claim(self) -> None:
        """Make the folder ready for writing. Refuse a user's folder, or a newer format's."""
        is_used = any(file.name not in SYSTEM_FILES for file in self.path.glob("*"))
        if self.path.is_file() or (is_used and not is_analysis(self.path)):
            raise InputError(f"{self.path} exists and is not an analysis. Choose another with -o.")
        for name in (MANIFEST, WORDS):
            with suppress(DamagedError):
                load_document(self.path / name, dict)
        check_writable(self.path)
        (self.path / MARKER).touch()
        try:
            with self.lock.acquire(blocking=False):
                pass
        except Timeout:
            log.warning("Waiting for another castline, which is working in %s.", self.path)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Hold the lock, but give up after a short wait: another run may keep it for hours."""
        if not os.access(self.path, os.W_OK):
            raise InputError(f"{self.path} cannot be written to. Check its rights, or use a copy.")
        try:
            holding = self.lock.acquire(LOCK_SECONDS)
        except Timeout as error:
            raise InputError(
                f"{self.path} is being analysed. Try again when that has finished."
            ) from error
        with holding:
            yield

    def is_whole(self) -> bool:
        """Whether no file is missing or cut short. It reads only the ends of the large ones."""
        try:
            manifest = self._manifest()
        except InputError:
            return False
        has_words = (self.path / WORDS).exists() or not manifest.captions
        return has_words and all(zipfile.is_zipfile(self.path / f) for f in _files(manifest))

    def earlier(self) -> tuple[Inputs, Path] | None:
        """The inputs of the saved result and where its video was, if the manifest can be read."""
        with suppress(InputError):
            manifest = self._manifest()
            return manifest.inputs, Path(manifest.source.path)
        return None

    def chunks(self, evidence: str) -> Path:
        """The folder in which an unfinished run keeps the evidence of each span."""
        return self.path / f"unfinished-{Path(evidence).stem}"

    def load_evidence(self, name: str) -> Evidence:
        return load_arrays(self.path / Path(name).name, Evidence)

    def save_evidence(self, name: str, evidence: Evidence) -> None:
        save_arrays(self.path / name, replace(evidence, directions=Directions.none()))
        shutil.rmtree(self.chunks(name), ignore_errors=True)

    def load_cast(self, name: str) -> tuple[Cast, Directions]:
        stored = load_arrays(self.path / Path(name).name, _CastFile)
        return Cast(stored.faces, stored.voices, stored.hints), stored.directions

    def save_cast(self, cast: Cast, directions: Directions | None = None) -> str:
        name = f"cast-{secrets.token_hex(6)}.npz"
        stored = _CastFile(**vars(cast), directions=directions or Directions.none())
        save_arrays(self.path / name, stored)
        return name

    def load_words(self, recording: str = "") -> Words:
        """The words last given, or those of one recording. No passages if there are none."""
        fitting = (
            w for _, w in self.all_words() if not recording or w.recording in ("", recording)
        )
        return next(fitting, Words())

    def all_words(self) -> Iterator[tuple[Path, Words]]:
        """The words last given, and then those set aside for other recordings."""

        def migrate(old: dict[str, Any]) -> dict[str, Any]:
            return old | {"recording": earlier[0].recording if (earlier := self.earlier()) else ""}

        for path in filter(Path.is_file, (self.path / WORDS, *self.path.glob(f"*-for.{WORDS}"))):
            try:
                yield path, load_document(path, Words, migrate)
            except DamagedError as error:
                raise InputError(
                    f"{path} is damaged. Delete it, and give `castline analyze` the words again."
                ) from error

    def save_words(self, words: Words) -> None:
        """Any words of another recording are first moved to a file of their own."""
        with suppress(InputError):
            if (other := self.load_words()).passages and other.recording != words.recording:
                save_document(self.path / f"{other.recording}-for.{WORDS}", other)
        save_document(self.path / WORDS, words)
        (self.path / f"{words.recording}-for.{WORDS}").unlink(missing_ok=True)

    def save_result(self, result: Result, inputs: Inputs) -> None:
        faces = self.path / f"faces-{secrets.token_hex(6)}.npz"
        save_arrays(faces, _FacesFile(result.faces, result.frame_times, result.cuts), private=False)
        manifest = _Manifest(
            inputs=replace(inputs, settings=replace(inputs.settings, models=None)),
            faces_file=faces.name,
            **{field.name: getattr(result, field.name) for field in _PLAIN},
        )
        try:
            save_document(self.path / MANIFEST, manifest)
        except OSError:
            faces.unlink()
            raise
        (self.path / MARKER).touch()
        for name in filter(None, (inputs.evidence, inputs.cast)):
            with suppress(OSError):  # Format 1 left them open to all.
                (self.path / name).chmod(PRIVATE)
        self._delete_superseded(_files(manifest), ("cast", "faces", "profiles"))

    def sweep(self) -> None:
        """Delete every array file that the result does not use, and any unfinished evidence."""
        self._delete_superseded(_files(self._manifest()), ("cast", "faces", "profiles", "evidence"))
        for path in self.path.glob("unfinished-evidence-" + "[0-9a-f]" * 12):
            shutil.rmtree(path)

    def load_result(self) -> tuple[Result, Inputs]:
        manifest = self._manifest()
        try:
            large = load_arrays(self.path / Path(manifest.faces_file).name, _FacesFile)
        except DamagedError:
            if self._manifest().faces_file == manifest.faces_file:
                raise
            return self.load_result()  # A writer replaced the files between the two reads.
        plain = {field.name: getattr(manifest, field.name) for field in _PLAIN}
        return Result(**plain, **vars(large)), manifest.inputs

    def _delete_superseded(self, kept: set[str], kinds: tuple[str, ...]) -> None:
        for path in self.path.iterdir():
            is_scratch = path.name.startswith(SCRATCH) and path.suffix in (
                ".npz",
                ".json",
                ".jsonl",
            )
            if is_scratch or (path.name not in kept and is_own_arrays(path, kinds)):
                when_free(partial(path.unlink, missing_ok=True))

    def _manifest(self) -> Any:
        path = self.path / MANIFEST
        if not path.is_file():
            raise InputError(
                f"{self.path} is not a finished analysis. Run `castline analyze` first."
            )
        return load_document(path, _Manifest, migrate_manifest)


def _files(manifest: Any) -> set[str]:
    return {manifest.inputs.evidence, manifest.inputs.cast, manifest.faces_file}


def evidence_name(*key: object) -> str:
    """The file for the evidence that follows from these contents, versions and weights."""
    return f"evidence-{hashlib.sha256(repr(key).encode()).hexdigest()[:12]}.npz"
