"""What is being scored, and which of the truth's recordings it is."""

from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from castline.errors import InputError
from castline.result import Result
from castline.store.folder import Folder
from castline.tables.labels import MAX_LABEL_CHARACTERS, plain


class HasResult(Protocol):
    """An `Analysis`, which this layer may not import."""

    @property
    def result(self) -> Result: ...


Subject = HasResult | Result | str | Path


def result_of(subject: Subject) -> Result:
    if isinstance(subject, str | Path):
        return Folder(subject).load_result()[0]
    return subject if isinstance(subject, Result) else subject.result


def find_recording(name: str, recordings: Collection[str]) -> str | None:
    """The recording of that name, with or without a file's ending on either side."""
    if name in recordings:
        return name
    found = [
        recording
        for recording in recordings
        if plain(name) in (plain(recording), plain(Path(recording).stem))
        or plain(Path(name).stem) == plain(recording)
    ]
    return found[0] if len(found) == 1 else None


def choose_recording(
    recordings: Collection[str], asked: str | None, video: str, path: str | Path
) -> str:
    """The recording that the user asked for, or else the video's, or else the only one."""
    found = find_recording(asked or video, recordings)
    if found is None and asked is None and len(recordings) == 1:
        return next(iter(recordings))
    if found is None:
        cause = f"no recording {asked or video}" if asked or video else "several recordings"
        raise InputError(f"{path} has {cause}. Choose one with --recording: {listed(recordings)}.")
    return found


def listed(names: Collection[str]) -> str:
    shown = (" ".join(name.split())[:MAX_LABEL_CHARACTERS] for name in sorted(names)[:5])
    return ", ".join(shown) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
