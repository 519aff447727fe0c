"""The queue of long work. It is kept on disk, so that it goes on after a restart."""

import json
import logging
import secrets
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import msgspec
from filelock import FileLock

from castline.errors import InputError, explain
from castline.review.library import Library
from castline.review.tasks import Analyse, AnyTask, Link
from castline.review.worker import Ending, Step, Worker
from castline.store.atomic import write_text

log = logging.getLogger("castline")

FOLDER, QUEUE = ".castline-jobs", "queue.json"
DIED = "The work ended without a result. Check that the file plays, and that memory is free."

State = Literal["waiting", "running", "done", "failed", "cancelled"]


class Job(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]+$")]
    task: AnyTask
    title: str
    state: State = "waiting"
    step: Step | None = None
    ending: Ending = Ending()

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def analyses(self) -> bool:
        return isinstance(self.task, Analyse | Link)


class Jobs:
    """One analysis and one export run at a time, so that no export waits for a whole archive."""

    def __init__(self, library: Library) -> None:
        self._library, self._lock = library, threading.RLock()
        self._jobs: dict[str, Job] = {}
        self._workers: dict[str, Worker] = {}
        self._folder: Path | None = None
        self._closed = self._unlinked = False

    def resume(self) -> None:
        """Take up the jobs that an earlier run left."""
        if not (self._library.scope / FOLDER).is_dir():
            return
        with self._lock, suppress(OSError, msgspec.DecodeError):
            for job in msgspec.json.decode((self._home() / QUEUE).read_bytes(), type=list[Job]):
                job.state, job.step = "waiting" if job.is_open else job.state, None
                self._jobs[job.id] = job
            self._advance()

    def all(self) -> list[Job]:
        with self._lock:
            return [*self._jobs.values()]

    def add(self, tasks: Sequence[AnyTask]) -> list[Job]:
        """A task that is already queued is not queued again."""
        jobs = [Job(secrets.token_hex(6), task, task.title(self._library)) for task in tasks]
        with self._lock:
            by_subject = {_subject(job): job for job in self._jobs.values()}
            for job in jobs:
                earlier = by_subject.get(_subject(job))
                if earlier is None or not earlier.is_open:
                    if earlier and job.analyses:
                        del self._jobs[earlier.id]
                    by_subject[_subject(job)] = self._jobs[job.id] = job
            self._advance()
        return [by_subject[_subject(job)] for job in jobs]

    def cancel(self, ids: Sequence[str]) -> None:
        with self._lock:
            for job in self._known(ids):
                job.state = "cancelled" if job.is_open else job.state
                if job.id in self._workers:
                    self._workers[job.id].stop()
            self._advance()

    def retry(self, ids: Sequence[str]) -> None:
        with self._lock:
            for job in self._known(ids):
                if job.state in ("failed", "cancelled"):
                    job.state, job.step, job.ending = "waiting", None, Ending()
            self._advance()

    def dismiss(self, ids: Sequence[str]) -> None:
        """Take finished jobs off the list, and delete the files that they made."""
        with self._lock:
            for job in self._known(ids):
                if not job.is_open:
                    del self._jobs[job.id]
                    shutil.rmtree(self._home() / job.id, ignore_errors=True)
            self._advance()

    def file(self, id: str) -> Path:
        for job in self._known([id]):
            file = self._home() / job.id / Path(job.ending.file or "").name
            if file.is_file() and file.resolve().is_relative_to(self._home().resolve()):
                return file
        raise InputError("That file is gone. Make it again.")

    def close(self) -> None:
        """Stop the work, and leave the queue on disk as it is."""
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.stop()
            if self._folder:
                self._claim.release()

    def _known(self, ids: Sequence[str]) -> list[Job]:
        return [self._jobs[id] for id in dict.fromkeys(ids) if id in self._jobs]

    def _home(self) -> Path:
        """A temporary folder stands in where the library is read-only, or another server's."""
        if self._folder is None:
            folder = self._library.scope / FOLDER
            self._claim = FileLock(folder / "lock", thread_local=False)
            try:
                if folder.is_symlink():
                    raise PermissionError
                self._library.prepare()
                folder.mkdir(0o700, exist_ok=True)
                self._claim.acquire(blocking=False)
            except OSError:
                self._scratch = TemporaryDirectory(prefix="castline-")
                folder = Path(self._scratch.name)
            self._folder = folder
        return self._folder

    def _advance(self) -> None:
        """Start what can start, and write the queue down."""
        if self._closed:
            return
        busy = {job.analyses for job in self._known([*self._workers])}
        for job in self._jobs.values():
            if job.state == "waiting" and job.analyses not in busy:
                busy.add(job.analyses)
                shutil.rmtree(folder := self._home() / job.id, ignore_errors=True)
                job.state = "running"
                self._workers[job.id] = Worker(job.task, self._library, folder)
                threading.Thread(target=self._follow, args=[job], daemon=True).start()
        try:
            write_text(self._home() / QUEUE, json.dumps(msgspec.to_builtins(self.all())))
        except OSError as error:
            log.warning("The jobs will not resume after a restart. %s", explain(error))

    def _follow(self, job: Job) -> None:
        ending = Ending(problem=DIED)
        for report in self._workers[job.id].reports():
            if isinstance(report, Step):
                job.step = report
            else:
                ending = report
        with self._lock:
            del self._workers[job.id]
            if job.state == "running" and not self._closed:
                job.state, job.ending = "failed" if ending.problem else "done", ending
                self._unlinked |= isinstance(job.task, Analyse) and job.state == "done"
                self._link_when_idle()
            self._advance()

    def _link_when_idle(self) -> None:
        if self._unlinked and not any(job.is_open and job.analyses for job in self.all()):
            self._unlinked = False
            if len(self._library.analysed()) > 1:
                self.add([Link()])


def _subject(job: Job) -> str:
    return job.task.video if isinstance(job.task, Analyse) else repr(job.task)
