"""Results go to standard output; progress and remarks go to standard error."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from interplay.engines.core.runs import Snapshot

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
        for snapshot in snapshots:
            bar.update(snapshot.progress - bar.n)
            yield snapshot


def report(arguments: Namespace, facts: Mapping[str, Any], lines: Iterable[str]) -> None:
    if arguments.json:
        text = json.dumps(facts, default=lambda array: array.tolist())
    else:
        text = "\n".join(map(_printable, lines))
    # On Windows a pipe may lack letters such as ρ.
    print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding), flush=True)
