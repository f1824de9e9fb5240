"""From the cells below a header to a table."""

import pandas as pd

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import quoted
from interplay.engines.data.limits import require_size
from interplay.engines.data.reading.conversion import convert_columns
from interplay.engines.data.reading.layout import Layout, unique_names
from interplay.engines.data.reading.summaries import find_data_rows, find_totals
from interplay.engines.data.table import Table
from interplay.engines.data.values.text import is_blank


def tabulate(
    body: pd.DataFrame, layout: Layout, decimal: str | None, separator: str = ",", is_typed: bool = False
) -> Table:
    """Make a table of the cells below a header."""
    require_size(*body.shape)
    rows, notes = find_data_rows(body, layout.names)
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
