"""Ctrl+C, a kill and a closed terminal all end a command at its next snapshot, with what it has.

An exception raised at once could land inside Numba's wrapper of a kernel, which then crashes.
"""

import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_ENDINGS = [signal.SIGINT, signal.SIGTERM, *([] if sys.platform == "win32" else [signal.SIGHUP])]
_received: list[int] = []
_is_under_way = False


def _receive(number: int, _frame: object) -> None:
    _received.append(number)
    # A second Ctrl+C is impatience, while `timeout` and a closing terminal always signal twice.
    if _received.count(signal.SIGINT) > 1 or (len(_received) == 1 and not _is_under_way):
        raise KeyboardInterrupt(number)


@contextmanager
def ending_gently() -> Iterator[None]:
    global _is_under_way
    heeded = [number for number in _ENDINGS if signal.getsignal(number) is not signal.SIG_IGN]  # see nohup
    earlier = {number: signal.signal(number, _receive) for number in heeded}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
        _received.clear()
        _is_under_way = False


def until_signalled(snapshots: Iterable[T]) -> Iterator[T]:
    """From the first snapshot on, a signal waits: for the next one, or for the result to be written."""
    from interplay.engines.core.executors import is_unwanted  # slow to import

    global _is_under_way
    is_unwanted.set(lambda: bool(_received))
    try:
        for snapshot in snapshots:
            _is_under_way = True
            yield snapshot
            if _received:
                break
    except Exception:  # the same signal may have ended Spark or a solver
        if not _received:
            raise
    if _received:
        raise KeyboardInterrupt(_received[0])
