"""Text tables: CSV and its dialects, and columns set apart by spaces."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from statistics import median_high

import clevercsv
import numpy as np
import pandas as pd

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import is_number
from interplay.engines.data.limits import require_size, stop_if_abandoned
from interplay.engines.data.reading.body import tabulate
from interplay.engines.data.reading.layout import HEAD_ROWS, Header, Rows, find_layout
from interplay.engines.data.table import Table
from interplay.engines.data.values.text import ARROW_TEXT, is_blank

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document

_HEAD_CELLS = 50_000
# Comments, or a few lines that an empty one sets apart: they say nothing of the dialect.
# A table may well begin with #, # of rooms, #N/A, #FF0000 or % fat.
_COMMENTS = re.compile(rb"(?:\n*(?:#(?!\S*[,;\t|]| of ).*|(?:%|//|!)[^,;\t|\n]*)\n)+")
_TITLE = re.compile(_COMMENTS.pattern + rb'|\n*(?:[^"\n]+\n){1,8}\n')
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
    data = _uncomment(data, dialect)
    if dialect.separator == " ":  # the words of a later comment would be cells
        data = re.sub(rb"[ \t\n]#(?=\s)[^\n\"]*$", lambda found: found[0][:1], data, flags=re.MULTILINE)
    head = _split_head(data, dialect)
    if dialect.separator == " ":  # a title of many words is one cell
        width = median_high(map(len, filter(None, head)))
        head = [[" ".join(row)] if len(row) > width and not is_number(row[0]) else row for row in head]
    layout = find_layout(head, header)
    rows = [row for row in head[layout.start :] if any(row)]
    width = max(len(layout.names), median_high(map(len, rows or [[]])))
    if len(layout.names) == width - 1 and _has_row_names(rows, width):  # as R writes them
        note = "The header has no name for the first column, which was taken for the rows' names."
        layout = replace(layout, names=["", *layout.names], notes=[*layout.notes, note])
    table = tabulate(_read_body(data, dialect, head, layout.start, width), layout, decimal, dialect.separator)
    if dialect.separator != " ":
        return table
    assert table.cells is not None
    _refuse_short_rows(table.cells)
    return replace(table, notes=[*table.notes, "Spaces were taken to set the columns apart."])


def read_rows(data: bytes, names: list[str], quote: str) -> pd.DataFrame:
    """The cells of text that holds whole rows of data only, as in ARFF."""
    dialect = replace(_guess_dialect(data, quote), is_padded=True)
    cells = _read_body(data, dialect, _split_head(data.lstrip(), dialect), 0, len(names))
    if cells.empty:
        raise InputError("The table has no rows of data.")
    if dialect.separator == " ":
        _refuse_short_rows(cells)
    return cells.set_axis(names, axis=1)


def _sample(data: bytes) -> str:
    """The first rows, made short, since CleverCSV is slow and text in a cell can mislead it."""
    title = _TITLE.match(data)
    start = title.end() if title and 2 * title.end() < len(data) else 0
    text, sample = _QUOTED.sub('"x"', data[start : start + 500_000].decode(errors="ignore")), ""
    for count, line in enumerate(islice(filter(str.strip, text.split("\n")), HEAD_ROWS)):
        if count > 3 and len(sample) > 2000:
            break
        ends = line if len(line) < 2000 else line[:1000] + line[-1000:]
        sample += re.sub(" +", " ", ends.rstrip(" ")) + "\n"  # padding makes no cells
    return sample


def _guess_dialect(data: bytes, usual_quote: str) -> _Dialect:
    found = clevercsv.Detector().detect(sample := _sample(data), delimiters=",;\t| ")
    if found is None:
        raise InputError("Cannot tell what separates the columns. Save the table as CSV or Excel.")
    separator = found.delimiter or ","
    if separator == " " and _is_one_column_of_text(sample):
        return _Dialect(",", usual_quote, None, is_padded=False)
    # CleverCSV also proposes marks such as ~ and /, which would vanish from the cells.
    quote = found.quotechar if found.quotechar in ("'", '"') else usual_quote
    escape = "\\" if found.escapechar == "\\" else None
    return _Dialect(separator, quote, escape, is_padded=separator == " " or f"{separator} {quote}" in sample)


def _is_one_column_of_text(sample: str) -> bool:
    """Words under a header of one word, or lines of words in uneven numbers, are sentences and not cells."""
    lines = [line.split() for line in sample.splitlines()]
    words, counts = [word for line in lines for word in line], [len(line) for line in lines]
    is_uneven = counts[0] == 1 or 2 * counts.count(median_high(counts)) <= len(counts)
    return is_uneven and 4 * sum(map(is_number, words)) < len(words)


def _uncomment(data: bytes, dialect: _Dialect) -> bytes:
    """Of the comments on top, the last with a name for each column is the header, if no other follows."""
    if not (top := _COMMENTS.match(data)):
        return data
    comments = [line.lstrip(b"#%/! \t") + b"\n" for line in top[0].splitlines()]
    body = data[top.end() :]
    rows = [row for row in _split_head(body, dialect) if any(row)]
    lines = [b"\n"] * len(comments)  # so that messages count as the file does
    has_numbers = [any(map(is_number, row)) for row in rows]
    if rows and (has_numbers[0] or not any(has_numbers)):
        fits = [
            i for i, line in enumerate(comments) if _are_names(_split_head(line, dialect)[0], len(rows[0]))
        ]
        for i in fits[-1:]:
            lines[i] = comments[i]
    return b"".join([*lines, body])


def _are_names(cells: Sequence[str], width: int) -> bool:
    return len(cells) == width and not any(is_number(cell) or cell.endswith((":", "=")) for cell in cells)


def _split_head(data: bytes, dialect: _Dialect) -> Rows:
    """The first rows' trimmed cells, one entry for each row that pandas counts."""
    lines: Iterator[str] = map(bytes.decode, io.BytesIO(data))
    if dialect.separator == " ":
        lines = (" ".join(line.split()) for line in lines)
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


def _read_body(data: bytes, dialect: _Dialect, head: Rows, start: int, width: int) -> pd.DataFrame:
    require_size(n_lines := data.count(b"\n") - start, width)
    first = next((i for i in range(start, len(head)) if any(head[i])), None)
    if first is not None and len(head[first]) > width:  # pandas would take its surplus for an index
        raise _uneven(first + 1, len(head[first]), width)
    body = _parse(data, dialect, start, width)
    if len(body) < n_lines and dialect.quote.encode() in data:
        _refuse_swallowed_rows(body, dialect)
    return body


def _refuse_short_rows(cells: pd.DataFrame) -> None:
    if (is_short := is_blank(cells.iloc[:, -1])).any():
        raise InputError(
            f"Data row {is_short.argmax() + 1} has fewer than {cells.shape[1]} cells, and spaces do not show "
            "which one is missing. Write ? in its place."
        )


def _has_row_names(rows: Rows, width: int) -> bool:
    """Whether the column without a name is the first, and not a last one or a stray separator."""
    first = [row[0] for row in rows]
    are_names = len(set(first)) == len(first) and all(
        cell.isdecimal() or not is_number(cell) for cell in first
    )
    return are_names and any(len(row) == width and row[-1] for row in rows)


def _refuse_swallowed_rows(body: pd.DataFrame, dialect: _Dialect) -> None:
    """Two stray quotes, such as ditto marks, make one cell of all the rows between them."""
    split = partial(str.split, sep=dialect.separator.strip() or None)
    for _, column in body.items():
        for row in np.flatnonzero(column.str.contains("\n", regex=False).fillna(False))[:HEAD_ROWS]:
            lines = [split(line) for line in column.iat[row].split("\n")]
            has_all_cells = sum(len(cells) - 1 for cells in lines) == (len(lines) - 1) * (body.shape[1] - 1)
            n_like_rows = sum(
                len(cells) > 1 and (not cells[0] or any(map(is_number, cells))) for cells in lines
            )
            if has_all_cells and n_like_rows >= len(lines) - 1:
                raise InputError(
                    f"A stray quote in data row {row + 1} makes one cell of {len(lines)} rows. If it is a "
                    "ditto mark, write out what it stands for."
                )


class _Abandonable(io.BytesIO):
    def read1(self, size: int | None = -1) -> bytes:
        stop_if_abandoned()
        return super().read1(size)


def _parse(data: bytes, dialect: _Dialect, start: int, width: int) -> pd.DataFrame:
    """Every cell as it was written."""
    try:
        return pd.read_csv(
            _Abandonable(data), sep=r"\s+" if dialect.separator == " " else dialect.separator,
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
