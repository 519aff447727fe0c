"""The corrections of one recording: a log of JSON lines that only grows.

The first line gives the format. Each later line is a correction, "undo" or "redo". A last line
with no line break is one that a kill cut short. It was never confirmed, so it is dropped.
"""

import json
import logging
import os
from functools import reduce
from pathlib import Path

import msgspec

from castline.corrections.entries import Entry, History
from castline.errors import InputError, NewerFormatError
from castline.store.atomic import write_text
from castline.store.migration import FORMAT, migrate_correction
from castline.store.records import to_json

log = logging.getLogger("castline")

PATTERN = "corrections-*.jsonl"
HEADER = json.dumps({"format": FORMAT}) + "\n"


class Log:
    """Whoever writes holds the analysis folder's lock."""

    def __init__(self, folder: Path, recording: str) -> None:
        self.recording, self.path = recording, folder / PATTERN.replace("*", recording)

    def read(self, confirmed: int = 0) -> History:
        """`confirmed` is how many entries the log is known to have had."""
        history = reduce(History.after, self.entries(), History())
        if history.entries < confirmed:
            loss = f"{self.path} has {history.entries} of its {confirmed} entries"
            if self.path.exists() and not self.path.read_bytes().endswith(b"\n"):
                cut = "its last line" if history.entries else "it"
                raise InputError(
                    f"{loss}: it is damaged. Restore it from a copy, or delete {cut} to go on "
                    "without those corrections."
                )
            log.warning("%s. The corrections that were deleted no longer apply.", loss)
        return history

    def entries(self) -> list[Entry]:
        if not self.path.exists():
            return []
        entries: list[Entry] = []
        for number, line in enumerate(self.path.read_bytes().split(b"\n")[:-1], 1):
            try:
                stored = json.loads(line)
                if number == 1 and (version := stored["format"]) > FORMAT:
                    raise NewerFormatError(self.path)
                if number > 1:
                    is_old = version < FORMAT and isinstance(stored, dict)
                    stored = migrate_correction(stored) if is_old else stored
                    entries.append(msgspec.convert(stored, Entry))
            except (msgspec.ValidationError, ValueError, KeyError, TypeError) as error:
                raise InputError(
                    f"Line {number} of {self.path} is damaged. Mend it, or delete it and the "
                    "lines after it."
                ) from error
        return entries

    def append(self, *entries: Entry) -> None:
        """Returns once the entries are on disk."""
        held = self.path.read_bytes() if self.path.exists() else b""
        if not held.startswith(HEADER.encode()):
            self.rewrite([*self.entries(), *entries])
            return
        whole = held.rfind(b"\n") + 1
        with self.path.open("rb+") as file:
            file.truncate(whole)
            file.seek(whole)
            file.write("".join(f"{to_json(entry)}\n" for entry in entries).encode())
            file.flush()
            os.fsync(file.fileno())

    def rewrite(self, entries: list[Entry]) -> None:
        write_text(self.path, HEADER + "".join(f"{to_json(entry)}\n" for entry in entries))

    def others(self) -> list["Log"]:
        """The logs of other recordings that were once analysed into this folder."""
        paths = [path for path in sorted(self.path.parent.glob(PATTERN)) if path != self.path]
        return [Log(path.parent, path.stem.partition("-")[2]) for path in paths]
