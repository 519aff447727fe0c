"""Ending a worker that has stopped making progress, so that its batch goes on."""

import faulthandler
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from castline.progress import Progress

# Far above the longest steps that report nothing: loading Whisper, and deciding a day of video.
STALL_SECONDS = 600.0
MAX_STALL_SECONDS = 7 * 24 * 3600


@contextmanager
def watchdog(seconds: float) -> Iterator[Progress]:
    """A progress hook. The process exits if no progress is reported for `seconds`.

    faulthandler's timer runs outside the interpreter, so it also ends a decoder that hangs while
    it holds the interpreter's lock.
    """
    reached: dict[str, float] = {}

    def reset(step: str, done: float, total: float | None) -> None:
        if reached.get(step) != done:
            reached[step] = done
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)

    with Path(os.devnull).open("wb") as nowhere:
        reset("", 0, None)
        try:
            yield reset
        finally:
            faulthandler.cancel_dump_traceback_later()
