"""Running one task in another process, which reports as it goes and can be stopped."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from castline.errors import CastlineError, explain
from castline.review.library import Library
from castline.review.messages import for_the_page
from castline.review.tasks import Task

REPORT_SECONDS = 0.2


@dataclass(frozen=True)
class Step:
    """How far a task is."""

    name: str
    share: float | None
    """None where the whole is not known."""


@dataclass(frozen=True)
class Ending:
    file: str | None = None
    problem: str | None = None
    notices: tuple[str, ...] = ()


class Worker:
    def __init__(self, task: Task, library: Library, folder: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe(duplex=False)
        self._process = context.Process(
            target=_work, args=(theirs, task, library, folder), daemon=True
        )
        self._process.start()
        theirs.close()

    def reports(self) -> Iterator[Step | Ending]:
        """They end with the process. One that was stopped or died gives no Ending."""
        with self._pipe, suppress(EOFError, OSError):
            while True:
                yield self._pipe.recv()
        self._process.join()

    def stop(self) -> None:
        """An analysis survives being stopped at any point, and resumes."""
        self._process.kill()


def _work(pipe: Connection, task: Task, library: Library, folder: Path) -> None:
    from castline.batch.job import notices
    from castline.batch.local import end_with_parent

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl+C the server stops its workers itself.
    threading.Thread(target=end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # Corrections and playback come first.
    lock, last = threading.Lock(), ("", 0.0)

    def progress(step: str, done: float, total: float | None) -> None:
        nonlocal last
        with lock:
            if step != last[0] or time.monotonic() - last[1] > REPORT_SECONDS:
                last = (step, time.monotonic())
                pipe.send(Step(step, min(float(done / total), 1) if total else None))

    file = problem = None
    with notices() as said:
        try:
            file = task.run(library, folder, progress)
        except (CastlineError, OSError) as error:
            problem = for_the_page(explain(error), library.root)
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
    told = tuple(for_the_page(notice, library.root) for notice in dict.fromkeys(said))
    with lock:
        pipe.send(Ending(file.name if file else None, problem, told))
