"""Text tables: CSV and its dialects, columns set apart by spaces, and ARFF."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from statistics import median_high
from typing import Any

import clevercsv
import pandas as pd

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import CODE, MISSING, PLAIN_NUMBER, as_text
from interplay.engines.data.layout import HEAD_ROWS, Header, Layout, Rows, find_layout
from interplay.engines.data.limits import require_size
from interplay.engines.data.table import Table, tabulate

_SAMPLE_CHARACTERS = 30_000
_PLAIN = re.compile(PLAIN_NUMBER)
# 1.234 is a thousand in a file with decimal commas, which only the whole table can show.
_UNSURE = re.compile(rf"{CODE}|[-+]?[1-9][0-9]{{0,2}}\.[0-9]{{3}}")
_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class _Dialect:
    separator: str
    """A space stands for any run of spaces and tabs."""
    quote: str
    escape: str | None


def read_delimited(data: bytes, header: Header, decimal: str | None) -> Table:
    """Read UTF-8 text with Unix line ends."""
    dialect = _guess_dialect(data)
    head = _split_head(data, dialect)
    return _read_body(data, dialect, head, find_layout(head, header), decimal)


def read_arff(data: bytes, decimal: str | None) -> Table:
    parts = re.split(rb"(?im)^[ \t]*@data\b", data, maxsplit=1)
    names = ["".join(spellings) for spellings in _ATTRIBUTE.findall(parts[0].decode())]
    if len(parts) < 2 or not names:
        raise InputError("This ARFF file lacks its @attribute lines or its @data line.")
    body = re.sub(rb"\n[ \t]*%.*", b"\n", parts[1])
    if body.lstrip().startswith(b"{"):
        raise InputError("This ARFF file has sparse rows. Save it as LIBSVM text or as dense ARFF.")
    body = b"\n" * parts[0].count(b"\n") + body  # so that messages count the file's lines
    dialect = _guess_dialect(body)
    return _read_body(body, dialect, _split_head(body.lstrip(), dialect), Layout(names, 0, []), decimal)


def _lines(data: bytes) -> Iterator[str]:
    return (line.decode() for line in io.BytesIO(data))


def _guess_dialect(data: bytes) -> _Dialect:
    sample = ""
    for count, line in enumerate(islice(filter(str.strip, _lines(data)), HEAD_ROWS)):
        if count > 3 and len(sample) > _SAMPLE_CHARACTERS:
            break
        sample += re.sub(" +", " ", line[: 10 * _SAMPLE_CHARACTERS])  # padding is no run of empty cells
    found = clevercsv.Detector().detect(sample, delimiters=",;\t| ")
    if found is None:
        raise InputError("Cannot tell what separates the columns. Save the table as CSV or Excel.")
    return _Dialect(found.delimiter or ",", found.quotechar or '"', found.escapechar or None)


def _split_head(data: bytes, dialect: _Dialect) -> Rows:
    """The first rows' trimmed cells, one entry for each row that pandas counts."""
    lines = _lines(data)
    if dialect.separator == " ":  # NumPy writes its header as a comment
        lines = (" ".join(line.removeprefix("# ").split()) for line in lines)
    reader = csv.reader(
        lines, delimiter=dialect.separator, quotechar=dialect.quote, escapechar=dialect.escape,
        skipinitialspace=True,
    )  # fmt: skip
    return [[cell.strip() for cell in row] for row in islice(reader, HEAD_ROWS)]


def _read_body(data: bytes, dialect: _Dialect, head: Rows, layout: Layout, decimal: str | None) -> Table:
    rows = [row for row in head[layout.start :] if any(row)]
    width = max(len(layout.names), median_high(map(len, rows or [[]])))
    require_size(data.count(b"\n") - layout.start, width)
    if rows and len(rows[0]) > width:  # pandas would take the surplus of a first row for an index
        raise _uneven(head.index(rows[0], layout.start) + 1, len(rows[0]), width)
    if dialect.separator == " " and len(layout.names) == width - 1:  # R names all but its row names
        layout = replace(layout, names=["", *layout.names])
    columns = [[row[j] for row in rows if j < len(row) and row[j] not in MISSING] for j in range(width)]
    commas = decimal == "," or any("," in cell for row in rows for cell in row)
    plain = [j for j, cells in enumerate(columns) if _is_plain(cells, commas)]
    if dialect.separator == " " and width - 1 in plain:  # as text, it shows which rows are short
        plain.pop()
    parse = partial(_parse, data, dialect, layout.start, width)
    # Plain columns go straight to numbers, which is five times faster than by way of strings.
    body = parse(
        dtype=dict.fromkeys(set(range(width)) - set(plain), "str"), na_values=dict.fromkeys(plain, MISSING)
    )
    if dialect.separator == " " and len(short := body.index[as_text(body[width - 1]) == ""]):
        raise InputError(
            f"Data row {short[0] + 1} has fewer than {width} cells, and spaces do not show which one is "
            "missing. Write ? in its place."
        )
    table = tabulate(body, partial(parse, dtype=object, na_filter=False), layout, decimal)
    return replace(table, separator=";" if dialect.separator == ";" or table.decimal == "," else ",")


def _is_plain(cells: list[str], commas: bool) -> bool:
    return all(map(_PLAIN.fullmatch, cells)) and not any(
        _UNSURE.fullmatch(cell) and (commas or "." not in cell) for cell in cells
    )


def _parse(data: bytes, dialect: _Dialect, start: int, width: int, **conversion: Any) -> pd.DataFrame:
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(data), sep=r"\s+" if dialect.separator == " " else dialect.separator,
                quotechar=dialect.quote, escapechar=dialect.escape, skipinitialspace=True, header=None,
                names=range(width), skiprows=start, keep_default_na=False, **conversion,
            )  # fmt: skip
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise _uneven(int(found[1]), int(found[2]), width) from error
        raise


def _uneven(line: int, n_cells: int, width: int) -> InputError:
    return InputError(f"Line {line} has {n_cells} cells, but the table has {width} columns.")
