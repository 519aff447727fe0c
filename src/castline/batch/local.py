"""Running jobs in processes on this machine. Each has one at a time, so a crash has one cause."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from threading import Thread

from castline.batch.job import CORES, TRIES, Job, Report
from castline.cores import machine_cores


def run_locally(
    jobs: Sequence[Job], workers: int | None, cores: int | None
) -> Generator[Report, None, None]:
    """Each job's report, as it finishes. `cores` is for all the workers together."""
    cores = cores or machine_cores()
    count = min(workers or max(cores // CORES, 1), len(jobs))
    waiting = deque((job, 1) for job in jobs)
    idle: list[_Worker] = []
    busy: dict[object, tuple[_Worker, Job, int]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker = idle.pop() if idle else _Worker(max(cores // count, 1))
                job, tries = waiting.popleft()
                busy[worker.pipe] = (worker, job, tries)
                with suppress(ConnectionError):  # A dead worker is noticed below.
                    worker.pipe.send(job)
            for pipe in wait([worker.pipe for worker, _, _ in busy.values()]):
                worker, job, tries = busy.pop(pipe)
                try:
                    report = worker.pipe.recv()
                    idle.append(worker)
                except (EOFError, ConnectionError):
                    worker.stop()
                    if tries < TRIES:
                        waiting.append((job, tries + 1))
                        continue
                    report = job.crashed()
                yield report
    finally:
        for worker in (*idle, *(worker for worker, _, _ in busy.values())):
            worker.stop()


class _Worker:
    def __init__(self, cores: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, cores), daemon=True)
        with _ignoring_ctrl_c():
            self._process.start()
        theirs.close()

    def stop(self) -> None:
        """An analysis survives being stopped at any point, and resumes."""
        self._process.kill()
        self._process.join()
        self.pipe.close()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A worker started in this block ignores Ctrl-C, because the batch stops its workers itself."""
    with ExitStack() as after:
        with suppress(ValueError):  # Only the main thread may set a handler.
            earlier = signal.signal(signal.SIGINT, signal.SIG_IGN)
            after.callback(signal.signal, signal.SIGINT, earlier)
        yield


def _serve(pipe: Connection, cores: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Windows it is not inherited.
    Thread(target=end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(pipe.recv().run(cores))


def end_with_parent() -> None:
    """Exit when the parent does, or this worker would keep its analysis locked."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
