"""Knows when a kernel is compiling, so that no one waits for it in silence."""

import logging
import math
import time

from numba.core import event

NOTICE = "Compiling Interplay's kernels. This happens on first use only, and can take a minute."
# Between two kernels Numba is idle for a moment; a page's notice must not blink.
_GAP_SECONDS = 0.5


class _Listener(event.Listener):
    depth = 0
    last_end = -math.inf

    def on_start(self, compilation: event.Event) -> None:
        if self._is_ours(compilation):
            if self.depth == 0 and self.last_end == -math.inf:
                logging.getLogger("interplay").warning(NOTICE)
            self.depth += 1

    def on_end(self, compilation: event.Event) -> None:
        if self._is_ours(compilation):
            self.depth -= 1
            self.last_end = time.monotonic()

    @staticmethod
    def _is_ours(compilation: event.Event) -> bool:
        return str(compilation.data["dispatcher"].py_func.__module__).startswith("interplay.")


class _Pauses(event.Listener):
    """Times the lock that Numba holds to compile a kernel, and to read one from its cache."""

    depth = 0
    began = seconds = 0.0

    def on_start(self, _lock: event.Event) -> None:
        if self.depth == 0:
            self.began = time.perf_counter()
        self.depth += 1

    def on_end(self, _lock: event.Event) -> None:
        if self.depth == 1:
            self.seconds += time.perf_counter() - self.began
        self.depth -= 1


_listener, _pauses = _Listener(), _Pauses()
event.register("numba:compile", _listener)
event.register("numba:compiler_lock", _pauses)


def is_compiling() -> bool:
    return _listener.depth > 0 or time.monotonic() - _listener.last_end < _GAP_SECONDS


def working_clock() -> float:
    """Seconds that stand still while a kernel is compiled or loaded, so that this eats no time budget."""
    return (_pauses.began if _pauses.depth else time.perf_counter()) - _pauses.seconds
