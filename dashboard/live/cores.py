"""Shares the processor between the runs of all sessions."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from joblib import cpu_count

# A turn this long is compiling or inside a library, and must not make the others wait for it.
_LONG_TURN_SECONDS = 0.25


class Cores:
    """Lets one run a core take its turn, the run that has had the least time first.

    So a slider's fresh run overtakes a long search within one snapshot.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._changed = threading.Condition()
        self._waiting: dict[object, float] = {}
        self._began: dict[object, float] = {}

    def _may_begin(self, ticket: object) -> bool:
        now = time.monotonic()
        n_busy = sum(now - began < _LONG_TURN_SECONDS for began in self._began.values())
        queue = sorted(self._waiting, key=self._waiting.__getitem__)
        return queue.index(ticket) < self._count - n_busy

    @contextmanager
    def turn(self, seconds_had: float) -> Iterator[None]:
        ticket = object()
        with self._changed:
            self._waiting[ticket] = seconds_had
            while not self._may_begin(ticket):
                self._changed.wait(_LONG_TURN_SECONDS)
            del self._waiting[ticket]
            self._began[ticket] = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                del self._began[ticket]
                self._changed.notify_all()


CORES = Cores(cpu_count())
