"""Where independent tasks run. Results come in the order of the tasks, whatever the number of workers."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from interplay.engines.core.settings import NONE, Rule, require

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Piece = TypeVar("Piece")
Task = Callable[[Shared, Item], Iterable[Piece]]
Flow = Generator[Piece, None, None]

is_unwanted: ContextVar[Callable[[], bool]] = ContextVar("is_unwanted", default=lambda: False)
"""A thread that drains a run may set this. Once it says yes, a wait for Spark ends in `CancelledError`."""

_END = object()
_CORES = Rule("a number of cores, -1 for all of them,", lambda x: isinstance(x, Integral) and x != 0)


class Executor(Protocol):
    def stream(self, task: Task[Shared, Item, Piece], shared: Shared, items: Iterable[Item]) -> Flow[Piece]:
        """Yield every piece of `task(shared, item)`, item after item. Closing the stream cancels the rest.

        A task is a finite generator that can be pickled and leaves `shared` unchanged. `items` may be
        endless. It is read ahead, so an item must not depend on the pieces of the same stream.
        """


class Serial:
    def stream(self, task: Task[Shared, Item, Piece], shared: Shared, items: Iterable[Item]) -> Flow[Piece]:
        for item in items:
            yield from task(shared, item)


@dataclass(frozen=True)
class Threads:
    n_workers: int

    def stream(self, task: Task[Shared, Item, Piece], shared: Shared, items: Iterable[Item]) -> Flow[Piece]:
        cancelled = threading.Event()
        waiting = iter(items)
        started: deque[tuple[SimpleQueue[Any], Future[None]]] = deque()

        def work(item: Item, pieces: SimpleQueue[Any]) -> None:
            try:
                for piece in task(shared, item):
                    if cancelled.is_set():
                        return
                    pieces.put(piece)
            finally:
                pieces.put(_END)

        pool = ThreadPoolExecutor(self.n_workers)
        try:
            while True:
                # Spare tasks keep the workers busy while the oldest one is still running.
                for item in islice(waiting, 4 * self.n_workers - len(started)):
                    pieces: SimpleQueue[Any] = SimpleQueue()
                    started.append((pieces, pool.submit(work, item, pieces)))
                if not started:
                    return
                pieces, future = started.popleft()
                while (piece := pieces.get()) is not _END:
                    yield piece
                future.result()
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)


def make_executor(n_jobs: int | None = 1, spark: bool | str | None = None) -> Executor:
    """Threads for `n_jobs` (−1 is every core), or Spark: True for the active session, or a master's URL."""
    if spark:
        from interplay.engines.core.spark import connect  # PySpark is an extra, and slow to import

        return connect(spark)
    require("n_jobs", n_jobs, _CORES | NONE)
    if n_jobs == 1:
        return Serial()
    from joblib import effective_n_jobs  # slow to import

    n_workers = effective_n_jobs(n_jobs)
    return Serial() if n_workers == 1 else Threads(n_workers)
