"""Text tables: CSV and its dialects, and columns set apart by spaces."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median_high

import clevercsv
import pandas as pd

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import is_number
from interplay.engines.data.columns import ARROW_TEXT, is_blank
from interplay.engines.data.layout import HEAD_ROWS, Header, Layout, Rows, find_layout
from interplay.engines.data.limits import require_size
from interplay.engines.data.table import Table, tabulate

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document

_HEAD_CELLS = 50_000
# Comments, or a few lines that an empty one sets apart: they say nothing of the dialect.
_TITLE = re.compile(rb'\n*(?:(?:#.*\n){1,100}|(?:[^"\n]+\n){1,8}\n)')
_QUOTED = re.compile(r'"(?<![^\n,;\t| ]")(?:[^"\\]++|""|\\[^"])*+(?:"(?![^\n,;\t| ])|\Z)')


@dataclass(frozen=True)
class _Dialect:
    separator: str
    """A space stands for any run of spaces and tabs."""
    quote: str
    escape: str | None
    is_padded: bool
    """Whether spaces come before quotes. They then belong to no cell."""


def read_delimited(data: bytes, header: Header, decimal: str | None) -> Table:
    """Read UTF-8 text with Unix line ends."""
    dialect = _guess_dialect(data, '"')
    head = _split_head(data, dialect)
    if dialect.separator == " ":  # a title of many words is one cell
        width = median_high(map(len, filter(None, head)))
        head = [[" ".join(row)] if len(row) > width and not is_number(row[0]) else row for row in head]
    return _read_body(data, dialect, head, find_layout(head, header), decimal)


def read_rows(data: bytes, names: list[str], quote: str, decimal: str | None) -> Table:
    """Read text that holds data only, as in ARFF."""
    dialect = replace(_guess_dialect(data, quote), is_padded=True)
    return _read_body(data, dialect, _split_head(data.lstrip(), dialect), Layout(names, 0, []), decimal)


def _sample(data: bytes) -> str:
    """The first rows, made short, since CleverCSV is slow and text in a cell can mislead it."""
    title = _TITLE.match(data)
    start = title.end() if title and 2 * title.end() < len(data) else 0
    text, sample = _QUOTED.sub('"x"', data[start : start + 500_000].decode(errors="ignore")), ""
    for count, line in enumerate(islice(filter(str.strip, text.split("\n")), HEAD_ROWS)):
        if count > 3 and len(sample) > 5000:
            break
        ends = line if len(line) < 5000 else line[:2500] + line[-2500:]
        sample += re.sub(" +", " ", ends.rstrip(" ")) + "\n"  # padding makes no cells
    return sample


def _guess_dialect(data: bytes, usual_quote: str) -> _Dialect:
    found = clevercsv.Detector().detect(sample := _sample(data), delimiters=",;\t| ")
    if found is None:
        raise InputError("Cannot tell what separates the columns. Save the table as CSV or Excel.")
    separator = found.delimiter or ","
    # CleverCSV also proposes marks such as ~ and /, which would vanish from the cells.
    quote = found.quotechar if found.quotechar in ("'", '"') else usual_quote
    escape = "\\" if found.escapechar == "\\" else None
    return _Dialect(separator, quote, escape, is_padded=separator == " " or f"{separator} {quote}" in sample)


def _split_head(data: bytes, dialect: _Dialect) -> Rows:
    """The first rows' trimmed cells, one entry for each row that pandas counts."""
    lines: Iterator[str] = map(bytes.decode, io.BytesIO(data))
    if dialect.separator == " ":  # NumPy writes its header as a comment
        lines = (" ".join(line.removeprefix("# ").split()) for line in lines)
    reader = csv.reader(
        lines, delimiter=dialect.separator, quotechar=dialect.quote, escapechar=dialect.escape,
        skipinitialspace=dialect.is_padded,
    )  # fmt: skip
    head: list[list[str]] = []
    for row in islice(reader, HEAD_ROWS):
        head.append([cell.strip() for cell in row])
        if len(head) > 20 and len(head) * len(row) > _HEAD_CELLS:
            break
    return head


def _read_body(data: bytes, dialect: _Dialect, head: Rows, layout: Layout, decimal: str | None) -> Table:
    rows = [row for row in head[layout.start :] if any(row)]
    width = max(len(layout.names), median_high(map(len, rows or [[]])))
    require_size(data.count(b"\n") - layout.start, width)
    if rows and len(rows[0]) > width:  # pandas would take the surplus of a first row for an index
        raise _uneven(head.index(rows[0], layout.start) + 1, len(rows[0]), width)
    if dialect.separator == " " and len(layout.names) == width - 1:  # R names all but its row names
        layout = replace(layout, names=["", *layout.names])
    table = tabulate(_parse(data, dialect, layout.start, width), layout, decimal, dialect.separator)
    if dialect.separator != " ":
        return table
    assert table.cells is not None
    if (is_short := is_blank(table.cells.iloc[:, -1])).any():
        raise InputError(
            f"Data row {is_short.argmax() + 1} has fewer than {width} cells, and spaces do not show which "
            "one is missing. Write ? in its place."
        )
    return replace(table, notes=[*table.notes, "Spaces were taken to set the columns apart."])


def _parse(data: bytes, dialect: _Dialect, start: int, width: int) -> pd.DataFrame:
    """Every cell as it was written."""
    try:
        return pd.read_csv(
            io.BytesIO(data), sep=r"\s+" if dialect.separator == " " else dialect.separator,
            quotechar=dialect.quote, escapechar=dialect.escape, skipinitialspace=dialect.is_padded,
            header=None, names=range(width), skiprows=start, dtype=ARROW_TEXT, na_filter=False,
            low_memory=width < 1000,  # pandas would build every column again for each few rows
        )  # fmt: skip
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise _uneven(int(found[1]), int(found[2]), width) from error
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise InputError(f"A quote opens in line {int(found[1]) + 1} and never closes.") from error
        raise


def _uneven(line: int, n_cells: int, width: int) -> InputError:
    return InputError(f"Line {line} has {n_cells} cells, but the table has {width} columns.")
