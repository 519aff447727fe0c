"""What is being scored, and which of the truth's recordings it is."""

from pathlib import Path
from typing import Protocol

from castline.result import Result
from castline.store.folder import Folder


class HasResult(Protocol):
    """An `Analysis`, which this layer may not import."""

    @property
    def result(self) -> Result: ...


Subject = HasResult | Result | str | Path


def result_of(subject: Subject) -> Result:
    if isinstance(subject, str | Path):
        return Folder(subject).load_result()[0]
    return subject if isinstance(subject, Result) else subject.result
