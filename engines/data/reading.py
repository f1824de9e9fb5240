"""The one reader of users' tables. A file's content, not its name, tells its format."""

import gzip
import io
import os
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import chardet
import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import as_text, convert_columns, fold, quoted
from interplay.engines.data.delimited import read_arff, read_delimited
from interplay.engines.data.layout import HEAD_ROWS, Header, find_layout, unique_names
from interplay.engines.data.limits import MAX_UNPACKED_BYTES, require_size, require_unpacked_size
from interplay.engines.data.table import Table, tabulate

Source = str | os.PathLike[str] | bytes | IO[Any]

# A table has too few words to tell other code pages apart: with them, "Größe" is taken for Chinese.
_GUESSED_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ARFF = re.compile(rb"(?:\s|%[^\n]*)*+@relation\b", re.IGNORECASE)
_LIBSVM = re.compile(
    rb"(?:\s|#[^\n]*|[-+]?[0-9.]+[ \t]*\n)*+(?:[-+.0-9eE]+[ \t]+)?(?:qid:[0-9]+ )?"
    rb"(?:[0-9]+:[-+.0-9eE]+[ \t]*)++(?:#|\n|\Z)"
)
_WIDE = 100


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
        data = _read_bytes(source)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _read_workbook(data, sheet, header, decimal)
        if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
            return _read_parquet(data, decimal)
        return _read_text(data, header, decimal, encoding)
    except InputError:
        raise
    except Exception as error:  # each parser has its own ways to reject a damaged file
        raise InputError(f"Cannot read the file as a table: {str(error).strip()[:300]}") from error


def _read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser().read_bytes()
    data = source if isinstance(source, bytes) else source.read()
    if isinstance(data, str):
        return data.encode()
    if data.startswith(b"\x1f\x8b"):
        data = gzip.open(io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)  # noqa: SIM115
        require_unpacked_size(len(data))
    return data


def _read_text(data: bytes, header: Header, decimal: str | None, encoding: str | None) -> Table:
    if not data.strip():
        raise InputError("The file holds no table: it is empty.")
    codec = (
        encoding
        or chardet.detect(data, max_bytes=len(data), include_encodings=_GUESSED_ENCODINGS)["encoding"]
    )
    if codec is None:
        raise InputError("The file is not text, Excel or Parquet.")
    try:
        data = (
            io.TextIOWrapper(io.BytesIO(data), codec).read().removeprefix("\ufeff").replace("\0", "").encode()
        )
    except UnicodeError as error:
        raise InputError(f"The file is not {codec} text. Name its encoding, or save it as UTF-8.") from error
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
    n_rows, n_columns = matrix.shape
    sparse = n_columns > _WIDE and 2 * matrix.nnz < n_rows * n_columns
    require_size(n_rows, n_columns, dense=not sparse)
    names = [f"x{number}" for number in range(1, n_columns + 1)]
    if sparse:
        cells = pd.DataFrame.sparse.from_spmatrix(matrix, columns=names)
    else:
        cells = pd.DataFrame(matrix.toarray(), columns=names)
    if np.all(np.abs(labels) < 2**53) and not np.any(labels % 1):
        labels = labels.astype(int)
    cells = pd.concat([pd.Series(labels, name="label"), cells], axis=1)
    if set(np.unique(labels[~np.isnan(labels)])) != {-1, 0, 1}:
        return Table(cells)
    frame = cells.assign(label=np.where(labels == 0, np.nan, labels))
    return Table(frame, ["As in SVMlight, the label 0 marks a row as unlabelled."], read_cells=lambda: cells)


def _read_parquet(data: bytes, decimal: str | None) -> Table:
    file = pq.ParquetFile(io.BytesIO(data))
    require_size(file.metadata.num_rows, file.metadata.num_columns)
    require_unpacked_size(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
    cells = file.read().to_pandas(ignore_metadata=True).drop(columns="__index_level_0__", errors="ignore")
    cells.columns = unique_names(cells.columns)
    return Table(convert_columns(cells, decimal)[0], read_cells=lambda: cells)


def _read_workbook(data: bytes, sheet: str | int | None, header: Header, decimal: str | None) -> Table:
    if data.startswith(b"PK"):
        require_unpacked_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    with pd.ExcelFile(io.BytesIO(data), engine="calamine") as workbook:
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
    body = grid[layout.start :]
    table = tabulate(body.where(body != ""), lambda: body, layout, decimal)
    notes = [f"Read the sheet {quoted([name])}, one of {len(sheets)}."] if len(candidates) > 1 else []
    return replace(table, notes=[*notes, *table.notes], sheets=sheets, sheet=name)
