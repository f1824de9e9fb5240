"""How large a table may be."""

from interplay.engines.core.errors import InputError

MAX_UPLOAD_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 100_000_000


def require_size(n_rows: int, n_columns: int, dense: bool = True) -> None:
    n_cells = n_rows * n_columns if dense else 0
    for count, limit, what in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_cells, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"The table has {count:,} {what}; the limit is {limit:,}.")


def require_unpacked_size(n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB.")
