"""Tables as files, in which no cell is a formula."""

import csv
import io
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import ANY_NUMBER, CODE, as_text, fold, quoted
from interplay.engines.data.table import Table

TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_BLOCK_ROWS = 20_000
_MOST_DENSE_CELLS = 10_000_000


def table_format(name: str | PurePath) -> str:
    """The format that a file name asks for."""
    suffix = PurePath(name).suffix.lower() or ".csv"
    if suffix not in TABLE_FORMATS:
        raise InputError(f"Cannot write a table as {suffix}. Use one of {quoted(TABLE_FORMATS)}.")
    return suffix


def table_bytes(
    table: Table | pd.DataFrame,
    name: str | PurePath = "table.csv",
    added: Mapping[str, Any] | pd.DataFrame | None = None,
    rows: Ints | None = None,
) -> bytes:
    """The table, in the format of the file `name`, with the `added` columns on its right.

    The added values belong to the positions `rows`, by default to all. Sparse columns are left out where
    they would make more than ten million cells.
    """
    table = table if isinstance(table, Table) else Table(table)
    suffix = table_format(name)
    frame = _own_cells(table, typed=suffix in (".xlsx", ".parquet"))
    taken = set(map(fold, frame.columns))
    for title, values in ({} if added is None else added).items():
        while fold(title) in taken:
            title += " (new)"
        column = pd.Series(np.asarray(values), index=rows, name=title).reindex(frame.index)
        frame = pd.concat([frame, column.infer_objects()], axis=1)
    if suffix == ".xlsx":
        return _workbook_bytes(frame)
    if suffix == ".parquet":
        mixed = frame.columns[frame.dtypes == "object"]
        return frame.astype(dict.fromkeys(mixed, "str")).to_parquet(index=False)
    return _text_bytes(frame, table, "\t" if suffix == ".tsv" else table.separator)


def _own_cells(table: Table, typed: bool) -> pd.DataFrame:
    """The cells as the user wrote them; in a typed format, numbers are numbers."""
    frame = table.frame.reset_index(drop=True)
    cells = table.read_cells() if table.read_cells else frame
    if typed:
        respelled = (frame.dtypes != cells.dtypes) & frame.dtypes.map(pd.api.types.is_numeric_dtype)
        for name in frame.columns[respelled]:  # the reader looks for codes in the first lines only
            respelled[name] = not as_text(cells[name]).str.fullmatch(CODE).any()
        cells = pd.concat([cells.loc[:, ~respelled], frame.loc[:, respelled]], axis=1)[cells.columns]
    is_sparse = np.array([isinstance(dtype, pd.SparseDtype) for dtype in cells.dtypes])
    if is_sparse.any():
        dense = cells.loc[:, ~is_sparse]
        if cells.size <= _MOST_DENSE_CELLS:
            dense = pd.concat([dense, cells.loc[:, is_sparse].sparse.to_dense()], axis=1)[cells.columns]
        cells = dense
    return cells.rename(columns=str)


def _workbook_bytes(frame: pd.DataFrame) -> bytes:
    if len(frame) >= 2**20 or frame.shape[1] > 2**14:
        raise InputError("The table is too large for an Excel sheet. Write it as CSV or Parquet.")
    zoned = frame.select_dtypes("datetimetz").columns  # Excel has no time zones
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as workbook:
        # Left to itself, XlsxWriter makes formulas and links of some strings.
        sheet = workbook.book.add_worksheet("Sheet1")
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None)
        frame.astype(dict.fromkeys(zoned, "str")).to_excel(workbook, index=False)
    return file.getvalue()


def _text_bytes(frame: pd.DataFrame, table: Table, separator: str) -> bytes:
    numeric = set(table.frame.select_dtypes("number"))  # these hold no formula, even as they were written
    texts = {
        name: _defuse(frame[name]) for name in frame.select_dtypes(exclude="number") if name not in numeric
    }
    if table.decimal == "," and separator != ",":
        texts |= {
            name: frame[name].astype("str").str.replace(".", ",") for name in frame.select_dtypes("float")
        }
    frame = frame.assign(**texts)
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator)  # several times faster than pandas on columns of text
    writer.writerow(_defuse(pd.Series([*table.header, *frame.columns[len(table.header) :]])))
    for start in range(0, len(frame), _BLOCK_ROWS):
        block = frame[start : start + _BLOCK_ROWS]
        writer.writerows(np.where(block.isna(), "", block.astype(object)).tolist())
    text = file.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark to see UTF-8


def _defuse(column: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    text = column.astype("str")
    risky = text.str.match(r"\s*[-+=@]") & ~text.str.fullmatch(rf"\s*(?:{ANY_NUMBER}|[-+]+)\s*")
    return text.where(~risky, "'" + text)
