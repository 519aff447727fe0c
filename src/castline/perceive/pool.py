"""Sharing one pass among cores: whole jobs first, then the networks' work of those still going."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Later = Callable[[], Answer]
"""Gives an answer, waiting for it if need be."""

# A core with no job has this many batches lined up, so that it never runs dry.
BATCHES_A_CORE = 3


class InferencePool:
    """With one core, all work is done by whoever asks for it."""

    def __init__(self, cores: int = 1, batch: int = 1) -> None:
        self.batch = batch
        """How many items a network takes at once."""
        self.cores, self._pool = cores, ThreadPoolExecutor(cores)
        self._jobs: set[Callable[[], None]] = set()
        self._batches: set[Future[Any]] = set()

    def begin(self, jobs: Sequence[Callable[[], None]]) -> list[Future[None]]:
        # All are counted before any starts, or a batch could wait for a core that never comes.
        self._jobs = set(jobs)
        return [self._pool.submit(self._do, job) for job in jobs]

    def start(self, work: Callable[[], Answer]) -> Later[Answer]:
        spare = self.cores - max(len(self._jobs), 1)
        if len(self._batches) >= spare * BATCHES_A_CORE:
            answer = work()
            return lambda: answer
        self._batches.add(batch := self._pool.submit(work))
        batch.add_done_callback(self._batches.remove)
        return batch.result

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _do(self, job: Callable[[], None]) -> None:
        job()
        self._jobs.remove(job)


ALONE = InferencePool()


@dataclass
class _Batch(Generic[Item, Answer]):
    items: list[Item] = field(default_factory=list)
    answers: Later[list[Answer]] | None = None


class Batcher(Generic[Item, Answer]):
    """Gathers one job's items for a network. Asking for an answer runs a batch that is short."""

    def __init__(
        self, network: Callable[[list[Item]], Iterable[Answer]], pool: InferencePool, batch: int = 1
    ) -> None:
        self._network, self._pool, self._batch = network, pool, max(batch, pool.batch)
        self.ahead = self._batch * (BATCHES_A_CORE if pool.cores > 1 else 1) - 1
        """How many more items a stage should ask for before it waits for an answer."""
        self._open: _Batch[Item, Answer] = _Batch()

    def __call__(self, item: Item, needed: bool = True) -> Later[Answer]:
        """An item that may not be `needed` is run only if its answer is asked for."""
        if not needed:
            return cache(lambda: self(item)())
        batch, place = self._open, len(self._open.items)
        batch.items.append(item)
        if len(batch.items) >= self._batch:
            self._run()
        return partial(self._answer, batch, place)

    def _answer(self, batch: _Batch[Item, Answer], place: int) -> Answer:
        return (batch.answers or self._run())()[place]

    def _run(self) -> Later[list[Answer]]:
        batch, self._open = self._open, _Batch()
        items, batch.items = batch.items, []
        batch.answers = self._pool.start(lambda: list(self._network(items)))
        return batch.answers
