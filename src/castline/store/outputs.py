"""Writing the files that users ask for, without destroying any that castline did not write.

A ledger holds the hash of each output's contents, and of each analysed video's path. The user has
one, and each analysis has another, which goes with it to other machines.
"""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from platformdirs import user_state_path

from castline.errors import InputError
from castline.store.atomic import flush, scratch_for, when_free
from castline.store.layout import LEDGER, is_analysis, is_stored

log = logging.getLogger("castline")

Files = Iterable[str | Path | None]


class OverwriteError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"Writing {path} would overwrite an input. Choose another name.")


def check_output(path: Path, inputs: Files = ()) -> None:
    """Refuse a path before any work is done. Inputs that are not files are passed over."""
    if path.exists() and not path.is_file():
        kind = "folder" if path.is_dir() else "device or pipe"
        raise InputError(f"{path} is a {kind}. Give the name of a file to write.")
    files = (file for file in map(Path, filter(None, inputs)) if file.is_file())
    if is_stored(path) or (path.exists() and (any(map(path.samefile, files)) or _is_source(path))):
        raise OverwriteError(path)


@contextmanager
def output(path: str | Path, inputs: Files = (), analysis: Path | None = None) -> Iterator[Path]:
    """A scratch path with the same ending, which becomes `path` if the block finishes."""
    check_output(Path(path), inputs)
    with keeping_others(Path(path), analysis) as scratch:
        yield scratch


def write_output(path: Path, text: str) -> None:
    with output(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


@contextmanager
def keeping_others(path: Path, analysis: Path | None = None) -> Iterator[Path]:
    """Like `output`, but it does not check the path first."""
    with scratch_for(path) as scratch:
        yield scratch
        flush(scratch)
        note_output(scratch, analysis)
        set_aside(path, analysis)
        when_free(lambda: scratch.replace(path))


def set_aside(path: Path, analysis: Path | None = None) -> None:
    """Move any file at this path to a backup name, unless it is just as castline wrote it."""
    if path.is_file() and path.stat().st_size and not is_own_output(path, analysis):
        backups = (path.with_name(f"{path.stem}.backup-{n}{path.suffix}") for n in count(1))
        backup = path.rename(next(name for name in backups if not os.path.lexists(name)))
        log.warning("%s was not written by castline, or was edited. It is now %s.", path, backup)


def is_own_output(path: Path, analysis: Path | None = None) -> bool:
    return os.access(path, os.R_OK) and _is_noted(_content_hash(path), analysis)


def note_output(path: Path, analysis: Path | None = None) -> None:
    _note(_content_hash(path), analysis)


def note_source(video: Path) -> None:
    """From now on no output may replace this file, wherever its analysis is kept."""
    _note(_path_hash(video), None)


def _is_source(path: Path) -> bool:
    has_analysis = any(is_analysis(Path(f"{one}.castline")) for one in (path, path.resolve()))
    return has_analysis or _is_noted(_path_hash(path), None)


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _path_hash(path: Path) -> str:
    """A hash of the path and size, so that another file put there later is not protected."""
    return hashlib.sha256(b"%d %b" % (path.stat().st_size, bytes(path.resolve()))).hexdigest()


def _ledgers(analysis: Path | None) -> list[Path]:
    return [folder / LEDGER for folder in (analysis, user_state_path("castline")) if folder]


def _is_noted(digest: str, analysis: Path | None) -> bool:
    return any(_holds(ledger, digest) for ledger in _ledgers(analysis))


def _holds(ledger: Path, digest: str) -> bool:
    return os.access(ledger, os.R_OK) and digest.encode() in ledger.read_bytes()


def _note(digest: str, analysis: Path | None) -> None:
    """A ledger that cannot be written only costs a needless backup later."""
    for ledger in _ledgers(analysis):
        with suppress(OSError):
            if not _holds(ledger, digest):
                ledger.parent.mkdir(parents=True, exist_ok=True)
                with ledger.open("a") as file:
                    file.write(f"{digest}\n")
