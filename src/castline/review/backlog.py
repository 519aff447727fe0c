"""Corrections that come while an earlier one is being decided.

On hours of video a decision takes seconds, and the next correction can enter the log only after
it. Until then it is kept in a file of its own, so that it is safe at once.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec

from castline.review.actions import AnyAction
from castline.store.atomic import write_text
from castline.store.layout import BACKLOG

Id = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-z-]{1,64}\Z")]


class Sent(msgspec.Struct):
    """A correction as the page sends it."""

    id: Id
    """One that comes again under the same id, as after a lost answer, is made once."""
    tab: str
    saw: str
    """The revision that the tab showed."""
    source: str
    """The fingerprint of the video that it showed."""
    action: AnyAction
    after: Id | None = None
    """The tab's correction before this one, if that is still on its way."""
    arrived: int = msgspec.field(default_factory=time.time_ns)


class Backlog:
    def __init__(self, analysis: Path) -> None:
        self._folder = analysis

    def keep(self, sent: Sent) -> None:
        write_text(self._folder / BACKLOG.format(sent.id), msgspec.json.encode(sent).decode())

    def remove(self, sent: Sent) -> None:
        with suppress(OSError):
            (self._folder / BACKLOG.format(sent.id)).unlink()

    def left(self) -> list[Sent]:
        """What a server that was killed did not get to, in order."""
        found = []
        for file in self._folder.glob(BACKLOG.format("*")):
            with suppress(OSError, msgspec.DecodeError):
                found.append(msgspec.json.decode(file.read_bytes(), type=Sent))
        return sorted(found, key=lambda sent: sent.arrived)
