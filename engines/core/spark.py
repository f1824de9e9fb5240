"""The executor that runs tasks on Spark (thesis Algorithm 4): broadcast what they share, and map."""

import gc
import math
import pickle
import re
import sys
import time
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import count, islice
from typing import Any, Literal, NamedTuple

from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import Flow, Item, Piece, Shared, Task, is_unwanted
from interplay.engines.core.extras import from_extra
from interplay.engines.core.spark_context import active_context, context_for, is_alive

with from_extra("spark"):
    from py4j.protocol import Py4JError, Py4JJavaError
    from pyspark import Broadcast, SparkContext, cloudpickle

_JOBS_IN_FLIGHT = 3
# Short jobs keep progress live, and long ones spread Spark's overhead.
_SHORTEST_JOB_SECONDS, _LONGEST_JOB_SECONDS = 0.5, 2.5
_JOB_BYTES = 2**25
_MAX_GROWTH = 8
_IDLE_SECONDS = 30.0
_WAITS_A_SECOND = 20


class _Outcome(NamedTuple):
    """What came of one item."""

    pickled: bytes
    """Its pieces, and the exception that ended them or None."""
    seconds: float


_unpickle_once = lru_cache(maxsize=1)(pickle.loads)
# Spark collects garbage after every task, and would spend 0.1 s each time on the imported libraries.
_freeze_once = cache(gc.freeze)


def _work(sketch: Broadcast, item: Any) -> _Outcome:
    """Runs on a worker. An exception goes home as a value, so that it keeps its type and is not retried."""
    task = _unpickle_once(sketch.value)
    pieces, failure, began = [], None, time.perf_counter()
    try:
        pieces.extend(task(item))
    except Exception as error:
        failure = error
    _freeze_once()
    return _Outcome(cloudpickle.dumps((pieces, failure)), time.perf_counter() - began)


@dataclass(frozen=True)
class Spark:
    """Sends the items in short jobs, a few at a time. A task's pieces arrive when its job has ended."""

    context: SparkContext
    patience: float
    """The seconds for which it waits while no worker runs anything."""
    _shares: dict[Any, int] = field(default_factory=dict)
    """For each kind of task, how many items a core gets in a job."""

    def stream(self, task: Task[Shared, Item, Piece], shared: Shared, items: Iterable[Item]) -> Flow[Piece]:
        try:
            yield from self._stream(task, shared, items)
        except Exception:  # each call to a stopped Spark fails in its own way
            if is_alive(self.context):
                raise
            ended = f"The Spark session on {self.context.master} has ended. Start the run again."
            raise InputError(ended) from None

    def _stream(self, task: Task[Shared, Item, Piece], shared: Shared, items: Iterable[Item]) -> Flow[Piece]:
        sketch = self.context.broadcast(cloudpickle.dumps(partial(task, shared)))
        group, waiting, began = f"interplay-{uuid.uuid4()}", iter(items), time.monotonic()
        jobs: deque[Future[list[_Outcome]]] = deque()
        pool = ThreadPoolExecutor(_JOBS_IN_FLIGHT)
        try:
            while True:
                n_cores, share = self.context.defaultParallelism, self._shares.get(task, 1)
                while len(jobs) < _JOBS_IN_FLIGHT and (batch := list(islice(waiting, n_cores * share))):
                    jobs.append(pool.submit(self._run, group, sketch, batch, min(n_cores, len(batch))))
                if not jobs:
                    return
                outcomes = self._await(jobs[0])
                jobs.popleft()
                self._shares[task] = _next_share(outcomes, n_cores, time.monotonic() - began)
                yield from _pieces(outcomes)
        finally:
            if not sys.is_finalizing():  # by then Java is out of reach, and ends by itself
                with suppress(Py4JError, ConnectionError):  # a stopped Spark has nothing left to cancel
                    # Again and again, since a job that was just being submitted misses the call.
                    while wait(jobs, timeout=0.05).not_done and is_alive(self.context):
                        self.context.cancelJobGroup(group)
                    sketch.destroy()
                pool.shutdown(wait=False)

    def _run(self, group: str, sketch: Broadcast, batch: list[Any], n_parts: int) -> list[_Outcome]:
        self.context.setJobGroup(group, "Interplay", interruptOnCancel=True)
        return self.context.parallelize(batch, n_parts).map(partial(_work, sketch)).collect()

    def _await(self, job: Future[list[_Outcome]]) -> list[_Outcome]:
        tracker, last_busy = self.context.statusTracker(), time.monotonic()
        for n_waits in count(1):
            if is_unwanted.get()():
                raise CancelledError
            if wait([job], timeout=1 / _WAITS_A_SECOND).done:
                break
            if n_waits % _WAITS_A_SECOND:
                continue
            if not is_alive(self.context):  # a job that arrives as Spark stops is never answered
                raise CancelledError
            stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
            if any(stage and stage.numActiveTasks for stage in stages):
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > self.patience:
                raise InputError(
                    f"{self.context.master} has had no free worker for {self.patience:.0f} seconds. "
                    "Start a worker, or end the application that holds them."
                )
        try:
            return job.result()
        except Py4JJavaError as error:
            raise InputError(_explain(error.java_exception.getMessage())) from error


def _next_share(outcomes: Sequence[_Outcome], n_cores: int, elapsed: float) -> int:
    """Scale the last job to the memory that a job may take, and to a fifth of the time so far."""
    job_seconds = min(max(elapsed / 5, _SHORTEST_JOB_SECONDS), _LONGEST_JOB_SECONDS)
    seconds, size = sum(each.seconds for each in outcomes), sum(len(each.pickled) for each in outcomes)
    growth = min(job_seconds * n_cores / max(seconds, 1e-9), _JOB_BYTES / size, _MAX_GROWTH)
    return math.ceil(len(outcomes) * growth / n_cores)


def _pieces(outcomes: Sequence[_Outcome]) -> Iterator[Any]:
    for outcome in outcomes:
        pieces, failure = pickle.loads(outcome.pickled)
        yield from pieces
        if failure is not None:
            raise failure


def _explain(report: str) -> str:
    """The cause in Spark's report: the last line that is not indented, before any Java stack trace."""
    cause = re.findall(r"^\S.*", report.partition("\n\tat ")[0], re.MULTILINE)[-1]
    if "No module named" in cause or "Cannot run program" in cause:
        return (
            f"Spark's workers cannot run the task ({cause}). Install Interplay on each of them, "
            "and set PYSPARK_PYTHON here to the Python that has it there."
        )
    return f"Spark gave up: {cause}"


def connect(spark: Literal[True] | str) -> Spark:
    """True is the active session, whose workers may be slow to come. A master's URL must have some."""
    if spark is True:
        return Spark(active_context(), math.inf)
    return Spark(context_for(spark), _IDLE_SECONDS)
