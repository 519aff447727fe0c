"""Dataclasses on disk, as JSON documents or as `.npz` files with no pickles.

Each file states its format, and is validated against the dataclass as it is read. A field that has
a default may be absent.
"""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import msgspec
import numpy as np

from castline.errors import DamagedError, NewerFormatError
from castline.store.atomic import replacing, write_text
from castline.store.migration import FORMAT, Fields, migrate_arrays

Record = TypeVar("Record")


def to_json(value: object) -> str:
    # Unlike msgspec's encoder, `json` takes the name of a file that is not valid text.
    return json.dumps(msgspec.to_builtins(value))


def save_document(path: Path, record: object) -> None:
    write_text(path, json.dumps({"format": FORMAT} | msgspec.to_builtins(record)))


def load_document(
    path: Path, kind: type[Record], migrate: Callable[[Fields], Fields] = dict
) -> Record:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise NewerFormatError(path)
        return msgspec.convert(migrate(stored) if stored["format"] < FORMAT else stored, kind)
    except (FileNotFoundError, msgspec.ValidationError, ValueError, KeyError, TypeError) as error:
        raise DamagedError(path) from error


def save_arrays(path: Path, record: object, private: bool = True) -> None:
    """Most array files hold embeddings, so by default only their owner can read them."""
    with replacing(path, private) as scratch:
        np.savez(scratch, allow_pickle=False, format=FORMAT, **_flatten(record, ""))


def load_arrays(path: Path, kind: type[Record]) -> Record:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
            if (version := file.get("format", 1)) > FORMAT:
                raise NewerFormatError(path)
            arrays = migrate_arrays(file) if version < FORMAT else file
            record: Record = _build(kind, arrays, "")
    except (NewerFormatError, PermissionError, MemoryError):
        raise
    except Exception as error:  # zipfile and NumPy meet damage with a dozen kinds of error.
        raise DamagedError(path) from error
    return record


def _flatten(record: Any, prefix: str) -> Fields:
    arrays: Fields = {}
    for field in fields(record):
        value, name = getattr(record, field.name), prefix + field.name
        if is_dataclass(value):
            arrays |= _flatten(value, f"{name}.")
        elif isinstance(value, np.ndarray):
            arrays[name] = value
        else:
            arrays[f"{name}.json"] = np.array(to_json(value))
    return arrays


def _build(kind: Any, arrays: Any, prefix: str) -> Any:
    values = {}
    for field, hint in get_type_hints(kind).items():
        name = prefix + field
        if name in arrays:
            values[field] = arrays[name]
        elif f"{name}.json" in arrays:
            values[field] = msgspec.convert(json.loads(arrays[f"{name}.json"].item()), hint)
        elif any(key.startswith(f"{name}.") for key in arrays):
            values[field] = _build(hint, arrays, f"{name}.")
    return kind(**values)
