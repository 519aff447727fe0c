"""A cast on disk: a folder for each person, holding photos, recordings and clips."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from castline.errors import InputError
from castline.store.atomic import flush, scratch_for
from castline.tables.labels import tidy_name

# What file managers and editors leave beside people's files.
CLUTTER_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}
CLUTTER_ENDINGS = {".txt", ".md", ".json", ".xmp", ".aae"}
MAX_FOLDER_BYTES = 255
UNFIT_FOR_FOLDER = re.compile(r"^\.|[/\\\x00-\x1f]|^[A-Za-z]:")


def is_clutter(path: Path) -> bool:
    name = path.name.lower()
    if name.startswith(".") or name in CLUTTER_NAMES:
        return True
    return path.is_file() and path.suffix.lower() in CLUTTER_ENDINGS


def cast_files(folders: Iterable[str | Path]) -> dict[str, list[Path]]:
    """Each person's files. Names that differ only in letter case or spacing are one person."""
    people: dict[str, list[Path]] = {}
    spelling: dict[str, str] = {}
    for folder in map(Path, folders):
        if is_empty(folder):
            raise InputError(
                f"The cast folder {folder} holds nobody. Give each person a folder in it, "
                f"such as {folder / 'Ada Lovelace'}, with photos, recordings or clips."
            )
        for member in _members(folder):
            name, paths = tidy_name(member.name), files_in(member)
            people.setdefault(spelling.setdefault(name.casefold(), name), []).extend(paths)
    return people


def is_empty(cast: Path) -> bool:
    return not any(map(files_in, _members(cast)))


def folders_of(cast: Path, name: str) -> list[Path]:
    """The folders that are this person's, however they are spelt."""
    key = tidy_name(name).casefold()
    return [member for member in _members(cast) if tidy_name(member.name).casefold() == key]


def folder_for(cast: Path, name: str) -> Path:
    """Where a person's new samples go. It may not exist yet."""
    name = tidy_name(name)
    if cast.exists() and (present := folders_of(cast, name)):
        return present[0]
    if not name or UNFIT_FOR_FOLDER.search(name) or name.lower() in CLUTTER_NAMES:
        raise InputError(
            f'"{name}" cannot be a folder\'s name. Give one with no slash and no dot in front.'
        )
    if len(os.fsencode(name)) > MAX_FOLDER_BYTES:
        raise InputError(f'"{name}" is too long for a folder\'s name. Give a shorter one.')
    return cast / name


def add_samples(cast: Path, name: str, files: Iterable[Path]) -> list[Path]:
    """Copy files into a person's folder. Nothing there is replaced, and nothing is kept twice."""
    folder, added = folder_for(cast, name), []
    try:
        for file in files:
            kept = files_in(folder) if folder.is_dir() else []
            if not any(filecmp.cmp(file, other, False) for other in kept):
                added.append(_copy_into(folder, file))
    except OSError:
        with suppress(OSError):
            folder.rmdir()  # An empty one would be a person with no samples.
        raise
    return added


def _copy_into(folder: Path, file: Path) -> Path:
    stem = file.stem.lstrip(".")
    paths = (folder / f"{s}{file.suffix}" for s in chain([stem], (f"{stem}-{n}" for n in count(2))))
    # The name is chosen after the copy, during which another run may have taken one.
    with scratch_for(folder / file.name) as scratch:
        shutil.copyfile(file, scratch)
        flush(scratch)
        return scratch.rename(next(path for path in paths if not path.exists()))


def rename_person(cast: Path, old: str, new: str) -> None:
    """Give a member's samples another name. They join any that the name already has."""
    for folder in folders_of(cast, old):
        if (target := folder_for(cast, new)) == folder or not target.exists():
            folder.rename(cast / tidy_name(new))
        else:
            add_samples(cast, new, files_in(folder))
            (Path.unlink if folder.is_symlink() else shutil.rmtree)(folder)


def remove_person(cast: Path, name: str) -> bool:
    """Whether they were there. A folder that is a link is unlinked, and its target left alone."""
    folders = folders_of(cast, name)
    for folder in folders:
        try:
            (Path.unlink if folder.is_symlink() else shutil.rmtree)(folder)
        except OSError as error:
            raise InputError(f"{folder} cannot be deleted. Check its rights.") from error
    return bool(folders)


def _members(cast: Path) -> list[Path]:
    if not cast.is_dir():
        raise InputError(f"There is no cast folder {cast}. Check the path.")
    return [path for path in sorted(cast.iterdir()) if path.is_dir() and not is_clutter(path)]


def files_in(folder: Path) -> list[Path]:
    paths = [path for path in sorted(folder.iterdir()) if not is_clutter(path)]
    return [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]
