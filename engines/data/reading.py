"""The one reader of users' tables. A file's content, not its name, tells its format."""

import io
import re
import warnings
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd

from interplay.engines.core.errors import InputError
from interplay.engines.data.arff import read_arff
from interplay.engines.data.cells import fold, quoted
from interplay.engines.data.columns import as_text, convert_columns
from interplay.engines.data.delimited import read_delimited
from interplay.engines.data.layout import HEAD_ROWS, Header, find_layout, unique_names
from interplay.engines.data.limits import require_size, require_unpacked_size
from interplay.engines.data.sources import Source, decode, guess_encoding, read_bytes
from interplay.engines.data.table import Table, matrix_frame, tabulate

_ARFF = re.compile(rb"(?:\s|%[^\n]*)*+@relation\b", re.IGNORECASE)
_LIBSVM = re.compile(
    rb"(?:\s|#[^\n]*|[-+]?[0-9.]+[ \t]*\n)*+(?:[-+.0-9eE]+[ \t]+)?(?:qid:[0-9]+ )?"
    rb"(?:[0-9]+:[-+.0-9eE]+[ \t]*)++(?:#|\n|\Z)"
)


def read_table(
    source: Source,
    sheet: str | int | None = None,
    header: Header = "auto",
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read CSV and its dialects, a whitespace table, Excel, Parquet, ARFF or LIBSVM text.

    source: a path, an open file or bytes.
    sheet: a name, or a position from 0. By default, the first sheet that holds a table.
    header: True or False, or the header's position among the non-empty rows, from 0.
    decimal: "." or ",", needed only where a file can be read both ways.
    encoding: needed for anything but Unicode and Windows-1252.
    """
    return open_table(source, sheet, header, decimal, encoding).frame


def open_table(
    source: Source,
    sheet: str | int | None = None,
    header: Header = "auto",
    decimal: str | None = None,
    encoding: str | None = None,
) -> Table:
    """`read_table`, with the reader's notes and what an export needs."""
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", not {decimal!r}.')
    try:
        data = read_bytes(source)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _read_workbook(data, sheet, header, decimal)
        if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
            return _read_parquet(data, decimal)
        return _read_text(data, header, decimal, encoding)
    except InputError:
        raise
    except Exception as error:  # each parser has its own ways to reject a damaged file
        raise InputError(f"Cannot read the file as a table: {str(error).strip()[:300]}") from error


def _read_text(data: bytes, header: Header, decimal: str | None, encoding: str | None) -> Table:
    codec = encoding or guess_encoding(data)
    data = decode(data, codec).encode()
    if not data or data.isspace():
        raise InputError("The file holds no table: it is empty.")
    if _ARFF.match(data):
        table = read_arff(data, decimal)
    elif _LIBSVM.match(data):
        table = _read_libsvm(data)
    else:
        table = read_delimited(data, header, decimal)
    if encoding is None and "1252" in codec and not data.isascii():
        note = "The text was read as Windows-1252. If letters look wrong, name the file's encoding."
        return replace(table, notes=[*table.notes, note])
    return table


def _read_libsvm(data: bytes) -> Table:
    from sklearn.datasets import load_svmlight_file  # slow to import

    labelled = re.sub(rb"\n[ \t]*(?=[0-9]+:)", b"\nnan ", b"\n" + data)
    matrix, labels = load_svmlight_file(io.BytesIO(labelled))
    require_size(len(labels), matrix.shape[1], dense=False)
    cells = matrix_frame(matrix, [f"x{number + 1}" for number in range(matrix.shape[1])])
    if np.all(np.abs(labels) < 2**53) and not np.any(labels % 1):
        labels = labels.astype(int)
    cells = pd.concat([pd.Series(labels, name="label"), cells], axis=1)
    if set(np.unique(labels[~np.isnan(labels)])) != {-1, 0, 1}:
        return Table(cells)
    frame = cells.assign(label=np.where(labels == 0, np.nan, labels))
    return Table(frame, ["As in SVMlight, the label 0 marks a row as unlabelled."], cells=cells)


def _read_parquet(data: bytes, decimal: str | None) -> Table:
    import pyarrow.parquet as pq  # slow to import

    file = pq.ParquetFile(io.BytesIO(data))
    require_size(file.metadata.num_rows, file.metadata.num_columns)
    require_unpacked_size(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
    cells = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    # pandas stores its unnamed index last. Row numbers are no data, but names and dates are.
    if "__index_level_0__" in cells and (index := cells.pop("__index_level_0__")).dtype.kind != "i":
        cells.insert(0, "Unnamed: 0", index, allow_duplicates=True)
    cells.columns = unique_names(cells.columns)
    return Table(convert_columns(cells, decimal)[0], cells=cells)


def _read_workbook(data: bytes, sheet: str | int | None, header: Header, decimal: str | None) -> Table:
    if data.startswith(b"PK"):
        require_unpacked_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    # Calamine announces a new default for merged cells, which pandas does not read.
    with (
        warnings.catch_warnings(action="ignore", category=DeprecationWarning),
        pd.ExcelFile(io.BytesIO(data), engine="calamine") as workbook,
    ):
        sheets = workbook.sheet_names
        candidates = [
            name for i, name in enumerate(sheets) if sheet in (None, i) or fold(sheet) == fold(name)
        ]
        if not candidates:
            raise InputError(f"There is no sheet {quoted([sheet])}. The sheets are {quoted(sheets)}.")
        for name in [*candidates, candidates[0]]:
            grid = pd.read_excel(workbook, name, header=None, dtype=object, na_filter=False)
            if len(candidates) == 1 or (len(grid) > 5 and grid.shape[1] > 1):
                break
    layout = find_layout(grid[:HEAD_ROWS].apply(as_text).to_numpy().tolist(), header)
    body = grid[layout.start :].reset_index(drop=True)
    table = tabulate(body.where(body != ""), layout, decimal)
    notes = [f"Read the sheet {quoted([name])}, one of {len(sheets)}."] if len(candidates) > 1 else []
    return replace(table, notes=[*notes, *table.notes], sheets=sheets, sheet=name)
