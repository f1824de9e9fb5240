import time

from numba import njit

from interplay.engines.geometry.search.budget import Stopwatch


def test_the_stopwatch_leaves_out_pauses_and_compiling():
    stopwatch = Stopwatch()
    with stopwatch:
        time.sleep(0.01)
    paused_at = stopwatch.seconds
    time.sleep(0.01)
    assert stopwatch.seconds == paused_at >= 0.01

    began = time.perf_counter()
    with stopwatch:
        njit(lambda x: x + 1)(1)
    assert stopwatch.seconds - paused_at < (time.perf_counter() - began) / 2
