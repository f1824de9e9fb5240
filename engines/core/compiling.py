"""Knows when a kernel is compiling, so that no one waits for it in silence."""

import logging
import math
import time

from numba.core import event

NOTICE = "Compiling Interplay's kernels. This happens on first use only, and can take a minute."
# Between two kernels Numba is idle for a moment; a page's notice must not blink.
_GAP_SECONDS = 0.5


class _Spans(event.Listener):
    """Times an event of Numba's, which may nest."""

    depth = 0
    began = seconds = 0.0
    last_end = -math.inf

    def on_start(self, _event: event.Event) -> None:
        if self.depth == 0:
            self.began = time.perf_counter()
        self.depth += 1

    def on_end(self, _event: event.Event) -> None:
        if self.depth == 1:
            self.last_end = time.perf_counter()
            self.seconds += self.last_end - self.began
        self.depth -= 1


class _Compilations(_Spans):
    def notify(self, compilation: event.Event) -> None:
        if str(compilation.data["dispatcher"].py_func.__module__).startswith("interplay."):
            if not self.began:
                logging.getLogger("interplay").warning(NOTICE)
            super().notify(compilation)


_compilations, _pauses = _Compilations(), _Spans()
event.register("numba:compile", _compilations)
event.register("numba:compiler_lock", _pauses)  # held to compile a kernel, and to read one from its cache


def is_compiling() -> bool:
    return _compilations.depth > 0 or time.perf_counter() - _compilations.last_end < _GAP_SECONDS


def working_clock() -> float:
    """Seconds that stand still while a kernel is compiled or loaded, so that this eats no time budget."""
    return (_pauses.began if _pauses.depth else time.perf_counter()) - _pauses.seconds
