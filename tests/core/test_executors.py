import itertools
import threading

import pytest

from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import make_executor


def count_up(offset, length):
    yield from range(offset, offset + length)


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_pieces_come_in_task_order(n_jobs):
    lengths = [3000, 0, 2, 500, 1] * 5
    pieces = make_executor(n_jobs).stream(count_up, 7, lengths)
    assert list(pieces) == [7 + i for length in lengths for i in range(length)]


def test_closing_an_endless_stream_ends_its_threads():
    before = set(threading.enumerate())
    pieces = make_executor(2).stream(count_up, 0, itertools.repeat(10**12))
    assert next(pieces) == 0
    pieces.close()
    assert set(threading.enumerate()) <= before


def test_a_tasks_error_reaches_the_caller():
    with pytest.raises(TypeError):
        list(make_executor(2).stream(count_up, 0, [1, "two"]))


def test_zero_jobs_is_refused():
    with pytest.raises(InputError, match="n_jobs"):
        make_executor(0)
