"""Prepares a server once: compiles, or loads, every page's kernels before a visitor needs them."""

import sys
import threading
from functools import cache

from threadpoolctl import threadpool_limits

from interplay.dashboard.catalog import PAGES
from interplay.engines.core.runs import drain


def rehearse() -> None:
    for entry in PAGES.values():
        app_class = entry.load()
        for settings in app_class.rehearsals:
            drain(app_class(**settings).run())


@cache
def start_warm_up() -> threading.Thread:
    import scipy.linalg  # noqa: F401  (the limit reaches only libraries that are loaded)

    # Runs share the cores by turns; threads inside BLAS would only compete with them.
    threadpool_limits(1)
    # The event loop gives up the GIL at each read and write, and then waits this long to get it back.
    sys.setswitchinterval(0.0005)
    thread = threading.Thread(target=rehearse, name="interplay-warm-up", daemon=True)
    thread.start()
    return thread
