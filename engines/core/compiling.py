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


_listener = _Listener()
event.register("numba:compile", _listener)


def is_compiling() -> bool:
    return _listener.depth > 0 or time.monotonic() - _listener.last_end < _GAP_SECONDS
