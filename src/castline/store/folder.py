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
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from castline.columns import Array
from castline.corrections.entries import History
from castline.corrections.log import Log
from castline.errors import InputError
from castline.evidence import Cast, Evidence, Source
from castline.result import Caption, Faces, Passage, Person, Result, Turn, Words
from castline.settings import Settings
from castline.store.arrays import DamagedError, load_arrays, save_arrays
from castline.store.atomic import SCRATCH
from castline.store.documents import load_document, save_document

log = logging.getLogger("castline")

FORMAT = 1
MANIFEST, WORDS, RECEIPT, LOCK = "analysis.json", "words.json", "batch.json", ".castline.lock"
ARRAY_KINDS = ("evidence", "cast", "faces")
# Longer than any correction holds the folder; only `castline analyze` holds it for more.
LOCK_SECONDS = 20


@dataclass(frozen=True, eq=False)
class _Pictured:
    """The part of a result that is too large for the manifest."""

    faces: Faces
    frame_times: Array
    cuts: Array


@dataclass(frozen=True)
class Inputs:
    """What a result was decided from: the files of its evidence and cast, and its settings."""

    evidence: str
    cast: str
    settings: Settings
    corrections: int = 0
    """How many entries of the corrections log the result reflects."""
    given: tuple[str, ...] = ()
    """The cast folders and other files that the user gave, which no output may overwrite."""


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.lock = FileLock(self.path / LOCK)
        """Held by whoever writes here. Readers do not need it."""

    def claim(self) -> None:
        """Make the folder ready for writing, unless it holds something that must stay."""
        if self.path.is_file() or (any(self.path.glob("*")) and not is_analysis(self.path)):
            raise InputError(f"{self.path} exists and is not an analysis. Choose another with -o.")
        for name in (MANIFEST, WORDS):
            with suppress(DamagedError):
                load_document(self.path / name, FORMAT)
        check_writable(self.path)
        try:
            with self.lock.acquire(blocking=False):
                pass
        except Timeout:
            log.warning("Waiting for another castline, which is working in %s.", self.path)

    @contextmanager
    def held(self) -> Iterator[None]:
        """The lock, for work that cannot wait until another run has analysed a whole video."""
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
            has_words = (self.path / WORDS).exists() or not manifest["captions"]
            files = [self.path / manifest["files"][kind] for kind in ARRAY_KINDS]
        except (InputError, KeyError, TypeError):
            return False
        return has_words and all(map(zipfile.is_zipfile, files))

    def load_history(self, fingerprint: str) -> History:
        """A video's corrections, checked against the count in any earlier result of it."""
        confirmed = 0
        with suppress(InputError, KeyError, TypeError):
            if (manifest := self._manifest())["source"]["fingerprint"] == fingerprint:
                confirmed = manifest["corrections"]
        return Log(self.path, fingerprint).read(confirmed)

    def chunks(self, evidence: str) -> Path:
        """Where an unfinished pass keeps its spans."""
        return self.path / f"unfinished-{Path(evidence).stem}"

    def load_evidence(self, name: str) -> Evidence:
        return load_arrays(self.path / name, Evidence)

    def save_evidence(self, name: str, evidence: Evidence) -> None:
        save_arrays(self.path / name, evidence)
        shutil.rmtree(self.chunks(name), ignore_errors=True)

    def load_cast(self, name: str) -> Cast:
        return load_arrays(self.path / name, Cast)

    def save_cast(self, cast: Cast) -> str:
        return self._save_new("cast", cast)

    def load_words(self) -> Words:
        """The words as they were given; no passages if none were."""
        path = self.path / WORDS
        if not path.is_file():
            return Words()
        try:
            stored = load_document(path, FORMAT)
            passages = [
                Passage(
                    **passage
                    | {
                        "word_times": tuple(map(tuple, passage["word_times"])),
                        "word_lengths": tuple(passage["word_lengths"]),
                    }
                )
                for passage in stored["passages"]
            ]
            stored["passages"] = tuple(passages)
            return Words(**stored)
        except (DamagedError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} is damaged. Delete it, and give `castline analyze` the words again."
            ) from error

    def save_words(self, words: Words) -> None:
        passages = list(map(vars, words.passages))
        save_document(self.path / WORDS, FORMAT, vars(words) | {"passages": passages})

    def save_result(self, result: Result, inputs: Inputs) -> None:
        faces = self._save_new("faces", _Pictured(result.faces, result.frame_times, result.cuts))
        files = {"evidence": inputs.evidence, "cast": inputs.cast, "faces": faces}
        manifest = {
            "files": files,
            "settings": asdict(replace(inputs.settings, models=None)),
            "corrections": inputs.corrections,
            "given": inputs.given,
            "source": asdict(result.source),
            "models": result.models,
            "sound_offset": result.sound_offset,
            "notes": result.notes,
            "people": [asdict(person) for person in result.people],
            "turns": [vars(turn) | {"person": turn.person.name} for turn in result.turns],
            "captions": [
                vars(caption) | {"person": caption.person and caption.person.name}
                for caption in result.captions
            ],
        }
        try:
            save_document(self.path / MANIFEST, FORMAT, manifest)
        except OSError:
            (self.path / faces).unlink()
            raise
        self.sweep()

    def sweep(self) -> None:
        """Delete what earlier results and stopped runs left behind, which may hold embeddings."""
        files = self._manifest()["files"].values()
        patterns = [*(f"{kind}-*.npz" for kind in ARRAY_KINDS), f"{SCRATCH}*"]
        for path in [path for pattern in patterns for path in self.path.glob(pattern)]:
            if path.name not in files and path.suffix in (".npz", ".json", ".jsonl"):
                path.unlink(missing_ok=True)
        for path in self.path.glob("unfinished-evidence-*"):
            shutil.rmtree(path)

    def load_result(self) -> tuple[Result, Inputs]:
        manifest = self._manifest()
        try:
            return self._read(manifest)
        except DamagedError:
            if self._manifest() == manifest:
                raise
            return self.load_result()  # A writer replaced the files between the two reads.

    def _read(self, manifest: dict[str, Any]) -> tuple[Result, Inputs]:
        try:
            files = {kind: Path(manifest["files"][kind]).name for kind in ARRAY_KINDS}
            pictured = load_arrays(self.path / files["faces"], _Pictured)
            people = {person["name"]: Person(**person) for person in manifest["people"]}
            turns = [
                Turn(**turn | {"person": people[turn["person"]]}) for turn in manifest["turns"]
            ]
            captions = [
                Caption(**caption | {"person": people.get(caption["person"])})
                for caption in manifest["captions"]
            ]
            result = Result(
                source=Source(**manifest["source"]),
                people=tuple(people.values()),
                turns=tuple(turns),
                sound_offset=manifest["sound_offset"],
                models=manifest["models"],
                notes=tuple(manifest["notes"]),
                captions=tuple(captions),
                **vars(pictured),
            )
            stored = manifest["settings"]
            settings = Settings(**stored | {"without": tuple(stored["without"])})
            corrections, given = manifest["corrections"], tuple(manifest.get("given", ()))
        except (KeyError, TypeError) as error:
            raise DamagedError(self.path / MANIFEST) from error
        return result, Inputs(files["evidence"], files["cast"], settings, corrections, given)

    def _manifest(self) -> dict[str, Any]:
        path = self.path / MANIFEST
        if not path.is_file():
            raise InputError(
                f"{self.path} is not a finished analysis. Run `castline analyze` first."
            )
        return load_document(path, FORMAT)

    def _save_new(self, kind: str, record: object) -> str:
        name = f"{kind}-{secrets.token_hex(6)}.npz"
        save_arrays(self.path / name, record)
        return name


def is_analysis(path: Path) -> bool:
    """Whether a folder is an analysis, finished or not. An export may have the manifest's name."""
    return (path / LOCK).exists() or any(path.glob("*-????????????.npz"))


def is_stored(path: Path) -> bool:
    """Whether an analysis keeps a file of its own at this path, or one day may."""
    path = path.resolve()
    name = path.name.lower()
    ours = name in (MANIFEST, WORDS, RECEIPT, LOCK) or name.endswith((".npz", ".jsonl"))
    return ours and is_analysis(path.parent)


def check_writable(path: Path) -> None:
    """Make a folder for analyses, or say why not."""
    with suppress(OSError):
        path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise InputError(
            f"{path} cannot be written to. Check its rights and free space, or choose another "
            "place with -o."
        )


def evidence_name(*key: object) -> str:
    """The file for the evidence that follows from these contents, versions and weights."""
    return f"evidence-{hashlib.sha256(repr(key).encode()).hexdigest()[:12]}.npz"
