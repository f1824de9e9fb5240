"""A kill, or a closed terminal, ends a command as Ctrl+C does: it keeps what it has and tidies up."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def _interrupt(number: int, _frame: object) -> NoReturn:
    finish_undisturbed()  # `timeout` and a closing terminal both signal twice
    raise KeyboardInterrupt(number)


def finish_undisturbed() -> None:
    for number in _ENDINGS:
        if signal.getsignal(number) is _interrupt:
            signal.signal(number, signal.SIG_IGN)


@contextmanager
def ending_gently() -> Iterator[None]:
    fatal = [number for number in _ENDINGS if signal.getsignal(number) is signal.SIG_DFL]  # not under nohup
    for number in fatal:
        signal.signal(number, _interrupt)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
