"""The names of castline's own files, and how an analysis is told from any other folder."""

import os
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from castline.errors import InputError

MARKER, LOCK, LEDGER = ".castline-analysis", ".castline.lock", ".castline-outputs"
MANIFEST, WORDS, RECEIPT, PROFILES = "analysis.json", "words.json", "batch.json", "profiles.npz"
INDEX, LINKS = ".castline-index.sqlite", ".castline-links.json"
BACKLOG = ".castline-backlog-{}.json"
"""A correction from the review page that waits its turn to enter the log, by its id."""
SYSTEM_FILES = {".DS_Store", "desktop.ini", "Thumbs.db"}
"""What Finder and Explorer leave in a folder that its user takes for empty."""

_ARRAYS = re.compile(r"(?P<kind>evidence|cast|faces)-([0-9a-f]{12}|profiles)\.npz|profiles\.npz")
_OWN_ARRAYS = {"frame_times.npy", "hints.cue.npy", "revision.json.npy"}


def is_analysis(path: Path) -> bool:
    """Whether a folder is an analysis, finished or not. Format 1 had no marker."""
    if (path / MARKER).exists() or (path / LOCK).exists():
        return True
    unfinished = any(path.glob("unfinished-evidence-" + "[0-9a-f]" * 12))
    return unfinished or any(is_own_arrays(file, ["evidence"]) for file in path.glob("*.npz"))


def is_own_arrays(path: Path, kinds: Collection[str]) -> bool:
    """Whether castline wrote this file. A user's may have a like name, but not these arrays."""
    if (found := _ARRAYS.fullmatch(path.name)) and (found["kind"] or "profiles") in kinds:
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as arrays:
            return not _OWN_ARRAYS.isdisjoint(arrays.namelist())
    return False


def is_stored(path: Path) -> bool:
    """Whether castline keeps a file of its own at this path, or one day may."""
    path = path.resolve()
    name = path.name.lower()
    in_analysis = name in (MANIFEST, RECEIPT) or name.endswith((WORDS, ".npz", ".jsonl"))
    return name.startswith(".castline") or (in_analysis and is_analysis(path.parent))


def walk(root: Path, hidden: bool = False) -> Iterator[tuple[Path, list[str]]]:
    """Each folder under `root` once, with its files' names. Symbolic links are followed.

    Every command that takes an archive goes this way, so all reach the same analyses. A folder that
    cannot be read has no files.
    """
    seen, waiting = set(), [root]
    while waiting:
        folder, names = waiting.pop(), []
        with suppress(OSError):
            status = folder.stat()
            # Some network drives on Windows give every folder the number 0.
            identity = (status.st_dev, status.st_ino) if status.st_ino else folder.resolve()
            if identity in seen:
                continue
            seen.add(identity)
            with os.scandir(folder) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name, reverse=True):
                    if not entry.is_dir():
                        names.append(entry.name)
                    elif hidden or not entry.name.startswith("."):
                        waiting.append(folder / entry.name)
        yield folder, names[::-1]


def find_analyses(root: Path, hidden: bool = False) -> list[Path]:
    """The finished analyses under a folder, or the folder itself if it is one."""
    return [
        folder
        for folder, names in walk(root, hidden)
        if MANIFEST in names and (MARKER in names or is_analysis(folder))
    ]


def check_writable(path: Path) -> None:
    """Make a folder for analyses, or say why not."""
    with suppress(OSError):
        path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise InputError(
            f"{path} cannot be written to. Check its rights and free space, or choose another "
            "place with -o."
        )


def moved_with(path: Path, was: Path, now: Path) -> list[Path]:
    """Where a file is if it moved along with a video; nothing if they were on different drives."""
    if path.anchor != was.anchor:
        return []
    return [Path(os.path.normpath(now.parent / os.path.relpath(path, was.parent)))]
