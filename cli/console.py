"""Results go to standard output; progress and remarks go to standard error."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

from interplay.cli.signals import until_signalled
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import Snapshot
from interplay.engines.data.files import write_file

S = TypeVar("S", bound=Snapshot)


def _printable(text: str) -> str:
    """A cell's control characters must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def remark(text: str) -> None:
    print(_printable(text), file=sys.stderr)


def with_progress(snapshots: Iterable[S]) -> Iterator[S]:
    from tqdm import tqdm  # slow to import

    layout = "{percentage:3.0f}% {bar} {elapsed}"
    with tqdm(total=1.0, bar_format=layout, leave=False, disable=None) as bar:
        for snapshot in until_signalled(snapshots):
            bar.update(snapshot.progress - bar.n)
            yield snapshot


def _print(text: str) -> None:
    try:
        # On Windows a pipe may lack letters such as ρ.
        print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding), flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at the exit
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"Cannot print the result: {error.strerror}.") from error


def report(
    arguments: Namespace, facts: Mapping[str, Any], lines: Iterable[str], content: Callable[[], bytes]
) -> None:
    """Write the content of --out, and print the result: all of it, if the file cannot be written."""
    as_json = partial(json.dumps, facts, default=lambda array: array.tolist())
    if arguments.out:
        try:
            write_file(arguments.out, content(), *filter(None, [arguments.file]))
        except (InputError, OSError) as error:
            _print(as_json())
            raise InputError(f"{str(error).rstrip('.')}. The result is printed as JSON instead.") from error
    _print(as_json() if arguments.json else "\n".join(map(_printable, lines)))
