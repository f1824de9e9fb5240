"""A table as it was read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import as_text, convert_columns
from interplay.engines.data.layout import Layout, find_data_rows, unique_names
from interplay.engines.data.limits import require_size


@dataclass(frozen=True, eq=False)
class Table:
    """The values to compute with, and what it takes to give users their own file back."""

    frame: pd.DataFrame
    notes: Sequence[str] = ()
    """What the reader skipped or assumed, in plain sentences."""
    sheets: Sequence[str] = ()
    sheet: str | None = None
    header: Sequence[str] = ()
    """The names as they were written, if the frame's may differ."""
    decimal: str = "."
    separator: str = ","
    read_cells: Callable[[], pd.DataFrame] | None = None
    """Reads the frame's cells again as they were written, which only an export needs."""


def tabulate(
    body: pd.DataFrame, read_body: Callable[[], pd.DataFrame], layout: Layout, decimal: str | None
) -> Table:
    """Make a table of the rows below a header. `read_body` gives the same rows with no cell converted."""
    require_size(*body.shape)
    blank = body.isna().to_numpy(copy=True)
    for j, dtype in enumerate(body.dtypes):
        if pd.api.types.is_string_dtype(dtype):
            blank[:, j] = as_text(body.iloc[:, j]) == ""
    rows, notes = find_data_rows(body, blank)
    if not len(rows):
        raise InputError("The table has no rows of data.")
    written = np.array([*layout.names, *[""] * body.shape[1]][: body.shape[1]], dtype=object)
    columns = np.flatnonzero((written != "") | ~blank[rows].all(axis=0))
    header = list(written[columns]) if layout.names else []
    names = unique_names([header[0] or "Unnamed: 0", *header[1:]] if header else [""] * len(columns))

    def crop(grid: pd.DataFrame) -> pd.DataFrame:
        return grid.iloc[rows, columns].set_axis(names, axis=1).reset_index(drop=True)

    frame, decimal = convert_columns(crop(body).infer_objects(), decimal)
    if len(rows) < len(body):  # the gaps in the skipped rows made floats of whole numbers
        floats = frame.select_dtypes("float")
        is_whole = ((floats % 1 == 0) & (floats.abs() < 2**53)).all()
        frame = frame.astype(dict.fromkeys(floats.columns[is_whole], int))
    if decimal == ",":
        notes.append("Commas were read as decimal marks.")
    return Table(
        frame, layout.notes + notes, header=header, decimal=decimal, read_cells=lambda: crop(read_body())
    )
