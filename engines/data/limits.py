"""How large a table may be, and how long it is read."""

from contextvars import ContextVar
from threading import Event

from interplay.engines.core.errors import InputError

MAX_UPLOAD_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 100_000_000

abandoned: ContextVar[Event] = ContextVar("abandoned")
"""Whoever reads a table for a user puts an event here, and sets it when that user leaves."""


def require_size(n_rows: int, n_columns: int, dense: bool = True, subject: str = "The table") -> None:
    n_cells = n_rows * n_columns if dense else 0
    for count, limit, what in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_cells, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"{subject} has {count:,} {what}; the limit is {limit:,}.")


def require_unpacked_size(n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB.")


def stop_if_abandoned() -> None:
    """A long read asks this now and then."""
    if (event := abandoned.get(None)) and event.is_set():
        raise InputError("The file was not read to its end, since nobody waits for it.")
