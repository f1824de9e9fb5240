"""Keeps BLAS on one thread while a run works."""

from collections.abc import Generator
from contextlib import AbstractContextManager, closing
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_thread_pools = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """On small matrices NumPy's and SciPy's thread pools only fight, and can cost fiftyfold."""
    return _thread_pools().limit(limits=1, user_api="blas")


def on_one_blas_thread(stream: Generator[T, None, None]) -> Generator[T, None, None]:
    """The limit holds while the stream works, and not while its reader does."""
    with closing(stream):
        while True:
            with one_blas_thread():
                item = next(stream, None)
            if item is None:
                return
            yield item
