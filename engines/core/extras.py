"""What the optional parts need: packages from an extra, and programs beside this Python."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from interplay.engines.core.errors import InputError


@contextmanager
def from_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into a message that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise InputError(
            f'{package} is not installed. In Interplay\'s folder, run: pip install ".[{extra}]"'
        ) from error


def expose_programs() -> None:
    """Let this environment's `ipopt` and `java` be found where it was never activated, as in many kernels."""
    folder = str(Path(sys.executable).parent)
    if folder not in os.get_exec_path():
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), folder])
