"""Keeps BLAS on one thread while a run works."""

from collections.abc import Generator
from contextlib import closing
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_thread_pools = cache(ThreadpoolController)


def on_one_blas_thread(stream: Generator[T, None, None]) -> Generator[T, None, None]:
    """On small matrices NumPy's and SciPy's thread pools only fight, and can cost fiftyfold."""
    with closing(stream):
        while True:
            with _thread_pools().limit(limits=1, user_api="blas"):
                item = next(stream, None)
            if item is None:
                return
            yield item
