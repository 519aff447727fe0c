"""The corrections of one video: a log of JSON lines that only grows.

The first line gives the format. Each later line is a correction, "undo" or "redo". A last line
with no line break is one that a kill cut short. It was never confirmed, so it is dropped.
"""

import json
import logging
import os
from dataclasses import asdict
from functools import reduce
from pathlib import Path
from typing import Any

from castline.corrections.entries import (
    Anchor,
    Claim,
    Correction,
    Entry,
    FaceClaim,
    History,
    Spot,
    Wording,
)
from castline.errors import InputError, NewerFormatError
from castline.store.atomic import write_text

log = logging.getLogger("castline")

FORMAT = 1
PATTERN = "corrections-*.jsonl"


class Log:
    """Whoever writes holds the analysis folder's lock."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self.path = folder / PATTERN.replace("*", fingerprint[:12])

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
                if number > 1:
                    entries.append(stored if stored in ("undo", "redo") else _correction(stored))
                elif stored["format"] > FORMAT:
                    raise NewerFormatError(self.path)
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(
                    f"Line {number} of {self.path} is damaged. Mend it, or delete it and the "
                    "lines after it."
                ) from error
        return entries

    def append(self, entry: Entry) -> None:
        """Returns once the entry is on disk."""
        whole = self.path.read_bytes().rfind(b"\n") + 1 if self.path.exists() else 0
        if not whole:
            self.rewrite([entry])
            return
        with self.path.open("rb+") as file:
            file.truncate(whole)
            file.seek(whole)
            file.write(_line(entry).encode())
            file.flush()
            os.fsync(file.fileno())

    def rewrite(self, entries: list[Entry]) -> None:
        write_text(self.path, json.dumps({"format": FORMAT}) + "\n" + "".join(map(_line, entries)))

    def others(self) -> list["Log"]:
        """The logs of other files that were once analysed into this folder."""
        paths = [path for path in sorted(self.path.parent.glob(PATTERN)) if path != self.path]
        return [Log(path.parent, path.stem.partition("-")[2]) for path in paths]


def _line(entry: Entry) -> str:
    return json.dumps(entry if isinstance(entry, str) else asdict(entry)) + "\n"


def _correction(stored: dict[str, Any]) -> Correction:
    def rows(lists: list[list[Any]]) -> Any:
        return tuple(map(tuple, lists))

    return Correction(
        stored["summary"],
        tuple(
            Anchor(a["name"], rows(a["speech"]), a["face"] and Spot(**a["face"]))
            for a in stored["anchors"]
        ),
        tuple(stored["holds"]),
        rows(stored["renames"]),
        tuple(Claim(**claim | {"shared": rows(claim["shared"])}) for claim in stored["claims"]),
        tuple(FaceClaim(Spot(**face["spot"]), face["name"]) for face in stored["faces"]),
        tuple(Wording(**wording) for wording in stored["wordings"]),
    )
