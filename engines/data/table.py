"""A table as it was read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import pandas as pd

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import quoted
from interplay.engines.data.columns import convert_columns
from interplay.engines.data.layout import Layout, unique_names
from interplay.engines.data.limits import require_size
from interplay.engines.data.summaries import find_data_rows, find_totals
from interplay.engines.data.text import is_blank

_WIDE = 100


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
    cells: pd.DataFrame | None = None
    """The cells as they were written, if the frame's may differ."""
    decimal: str = "."
    separator: str = ","

    def select(self, names: Collection[str]) -> "Table":
        """The table with only these columns, in its own order."""
        kept = self.frame.columns.astype(str).isin(names)
        cells = None if self.cells is None else self.cells.loc[:, kept]
        return replace(
            self, frame=self.frame.loc[:, kept], header=[*compress(self.header, kept)], cells=cells
        )


def tabulate(
    body: pd.DataFrame, layout: Layout, decimal: str | None, separator: str = ",", is_typed: bool = False
) -> Table:
    """Make a table of the cells below a header."""
    require_size(*body.shape)
    rows, notes = find_data_rows(body)
    if not len(rows):
        raise InputError("The table has no rows of data.")
    written = [*layout.names, *[""] * body.shape[1]][: body.shape[1]]
    # Empty columns around the table are no part of it.
    first, last = (
        next(j for j in order if written[j] or not is_blank(body.iloc[:, j])[rows].all())
        for order in (range(len(written)), reversed(range(len(written))))
    )
    written = written[first : last + 1]
    header = written if layout.names else []
    names = unique_names([header[0] or "Unnamed: 0", *header[1:]] if header else written)
    if (len(rows), len(names)) != body.shape:
        body = body.iloc[rows, first : last + 1].reset_index(drop=True)
    cells = body.set_axis(names, axis=1)
    frame = convert_columns(cells, decimal, separator, is_typed)
    if len(totals := find_totals(frame)):
        written_out = (" ".join(cells.iloc[row, :5].dropna().astype("str")).strip() for row in totals)
        notes.append(f"Skipped as totals of other rows: {quoted(written_out, 3)}.")
        cells = cells.drop(totals).reset_index(drop=True)
        frame = convert_columns(cells, decimal, separator, is_typed)
    decimal = frame.attrs["decimal"] or "."
    if decimal == ",":
        notes.append("Commas were read as decimal marks.")
    separator = ";" if separator == ";" or decimal == "," else ","
    return Table(
        frame, layout.notes + notes, header=header, cells=cells, decimal=decimal, separator=separator
    )


def matrix_frame(matrix: Any, names: Sequence[str]) -> pd.DataFrame:
    """A frame of a sparse matrix, which stays sparse if it is wide and mostly zero."""
    n_rows, n_columns = matrix.shape
    if n_columns > _WIDE and 2 * matrix.nnz < n_rows * n_columns:
        frame = pd.DataFrame.sparse.from_spmatrix(matrix, columns=names)
        is_zero_filled = frame.iloc[:, 0].dtype.fill_value == 0  # pandas 3.0 fills with NaN
        return frame if is_zero_filled else frame.fillna(0).astype(pd.SparseDtype(float, 0))
    require_size(n_rows, n_columns)
    return pd.DataFrame(matrix.toarray(), columns=names)
