"""Tables as files, in which no cell is a formula."""

import io
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from interplay.engines.core.arrays import Ints
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import ANY_NUMBER, fold, quoted
from interplay.engines.data.limits import MAX_CELLS
from interplay.engines.data.table import Table

TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def table_format(name: str | PurePath) -> str:
    """The format that a file name asks for."""
    suffix = PurePath(name).suffix.lower() or ".csv"
    if suffix not in TABLE_FORMATS:
        raise InputError(f"Cannot write a table as {suffix}. Use one of {quoted(TABLE_FORMATS)}.")
    return suffix


def table_bytes(
    table: Table | pd.DataFrame,
    name: str | PurePath = "table.csv",
    added: Mapping[str, Any] | None = None,
    rows: Ints | None = None,
) -> bytes:
    """The table, in the format of the file `name`, with the `added` columns on its right.

    The added values belong to the positions `rows`, by default to all. Sparse columns are left out where
    they would exceed the limit on cells.
    """
    table = table if isinstance(table, Table) else Table(table)
    suffix = table_format(name)
    frame = _own_cells(table, typed=suffix in (".xlsx", ".parquet"))
    for title, values in (added or {}).items():
        while fold(title) in map(fold, frame.columns):
            title += " (new)"
        column = pd.Series(np.asarray(values), index=rows, name=title).reindex(frame.index)
        frame = pd.concat([frame, column.infer_objects()], axis=1)
    file = io.BytesIO()
    if suffix == ".parquet":
        frame.astype(dict.fromkeys(frame.columns[frame.dtypes == "object"], "str")).to_parquet(
            file, index=False
        )
    elif suffix == ".xlsx":
        _write_workbook(frame, file)
    else:
        _write_text(frame, file, "\t" if suffix == ".tsv" else table.separator, table.decimal)
    return file.getvalue()


def _own_cells(table: Table, typed: bool) -> pd.DataFrame:
    """The cells as the user wrote them; in a typed format, numbers are numbers."""
    frame = table.frame.reset_index(drop=True)
    cells = table.read_cells() if table.read_cells else frame
    if typed:
        respelled = (frame.dtypes != cells.dtypes) & frame.dtypes.map(pd.api.types.is_numeric_dtype)
        cells = cells.assign(**frame.loc[:, respelled]) if respelled.any() else cells
    is_sparse = np.array([isinstance(dtype, pd.SparseDtype) for dtype in cells.dtypes])
    if is_sparse.any():
        dense = cells.loc[:, ~is_sparse]
        if cells.size <= MAX_CELLS // 10:
            dense = pd.concat([dense, cells.loc[:, is_sparse].sparse.to_dense()], axis=1)[cells.columns]
        cells = dense
    return cells.rename(columns=str)


def _write_workbook(frame: pd.DataFrame, file: io.BytesIO) -> None:
    if len(frame) >= 2**20 or frame.shape[1] > 2**14:
        raise InputError("The table is too large for an Excel sheet. Write it as CSV or Parquet.")
    zoned = frame.select_dtypes("datetimetz").columns  # Excel has no time zones
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    with pd.ExcelWriter(file, engine="xlsxwriter", engine_kwargs={"options": options}) as workbook:
        # XlsxWriter takes "{=...}" for an array formula whatever the options say.
        sheet = workbook.book.add_worksheet("Sheet1")
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None)
        frame.astype(dict.fromkeys(zoned, "str")).to_excel(workbook, index=False)


def _write_text(frame: pd.DataFrame, file: io.BytesIO, separator: str, decimal: str) -> None:
    words = frame.select_dtypes(exclude=["number", "bool", "datetime"])
    frame = frame.assign(**{name: _defuse(column) for name, column in words.items()})
    names = _defuse(pd.Series(frame.columns))
    text = frame.to_csv(
        index=False, header=list(names), sep=separator, decimal=decimal, lineterminator="\r\n"
    )
    # Excel needs the byte-order mark to recognise UTF-8.
    file.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _defuse(column: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    text = column.astype("str")
    risky = text.str.match(r"\s*[-+=@]") & ~text.str.fullmatch(rf"\s*(?:{ANY_NUMBER}|[-+]+)\s*")
    return text.where(~risky, "'" + text)
