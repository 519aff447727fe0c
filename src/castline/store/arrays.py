"""Dataclasses of arrays and plain values, as `.npz` files with no pickles."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

import numpy as np

from castline.errors import InputError, NewerFormatError
from castline.store.atomic import replacing

FORMAT = 2
_FORMAT_1_WORDS = {"sightings": "observations", "pieces": "segments", "print": "embedding"}

Record = TypeVar("Record")


class DamagedError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is missing or damaged. Run `castline analyze` again to rebuild it."
        )


def save_arrays(path: Path, record: object) -> None:
    with replacing(path) as scratch:
        np.savez(scratch, allow_pickle=False, format=FORMAT, **_flatten(record, ""))


def load_arrays(path: Path, kind: type[Record]) -> Record:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
            if file.get("format", FORMAT) > FORMAT:
                raise NewerFormatError(path)
            record: Record = _build(kind, _migrated(file), "")
    except (NewerFormatError, PermissionError, MemoryError):
        raise
    except Exception as error:  # zipfile and NumPy meet damage with a dozen kinds of error.
        raise DamagedError(path) from error
    return record


def _migrated(file: Any) -> dict[str, Any]:
    return {".".join(_FORMAT_1_WORDS.get(w, w) for w in key.split(".")): file[key] for key in file}


def _flatten(record: Any, prefix: str) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for field in fields(record):
        value, name = getattr(record, field.name), prefix + field.name
        if is_dataclass(value):
            arrays |= _flatten(value, f"{name}.")
        elif isinstance(value, np.ndarray):
            arrays[name] = value
        else:
            arrays[f"{name}.json"] = np.array(json.dumps(value))
    return arrays


def _build(kind: Any, file: Any, prefix: str) -> Any:
    values = {}
    for field, hint in get_type_hints(kind).items():
        name = prefix + field
        if is_dataclass(hint):
            values[field] = _build(hint, file, f"{name}.")
        elif name in file:
            values[field] = file[name]
        else:
            plain = json.loads(file[f"{name}.json"].item())
            values[field] = tuple(plain) if get_origin(hint) is tuple else plain
    return kind(**values)
