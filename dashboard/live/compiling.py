"""Knows whether Numba is compiling, so that a page never waits in silence."""

import time

from numba.core import event

# Between two kernels Numba is idle for a moment; the notice must not blink.
_GAP_SECONDS = 0.5


class _Listener(event.Listener):
    depth = 0
    last_end = -_GAP_SECONDS

    def on_start(self, _event: event.Event) -> None:
        self.depth += 1

    def on_end(self, _event: event.Event) -> None:
        self.depth -= 1
        self.last_end = time.monotonic()


_listener = _Listener()
event.register("numba:compile", _listener)

NOTICE = "Compiling the engines. This happens on the first start only, and takes about a minute."


def is_compiling() -> bool:
    return _listener.depth > 0 or time.monotonic() - _listener.last_end < _GAP_SECONDS
