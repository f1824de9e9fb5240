"""Weka's format. SciPy's reader takes neither strings nor sparse rows, nor rows set apart by spaces."""

import re

import pandas as pd
from scipy import sparse

from interplay.engines.core.errors import InputError
from interplay.engines.data.columns import convert_columns
from interplay.engines.data.delimited import read_rows
from interplay.engines.data.layout import unique_names
from interplay.engines.data.limits import require_size
from interplay.engines.data.table import Table, matrix_frame

_WORD = r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,{}]+)"""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+{_WORD}(?:\s*\{{\s*{_WORD})?", re.IGNORECASE | re.MULTILINE)
_ENTRY = re.compile(rf"([0-9]+)\s+{_WORD}")


def read_arff(data: bytes, decimal: str | None) -> Table:
    parts = re.split(rb"(?im)^[ \t]*@data\b", data, maxsplit=1)
    attributes = _ATTRIBUTE.findall(parts[0].decode())
    if len(parts) < 2 or not attributes:
        raise InputError("This ARFF file lacks its @attribute lines or its @data line.")
    names = [_unquote(name) for name, _ in attributes]
    body = re.sub(rb"\n[ \t]*%.*", b"\n", parts[1])
    if re.match(rb"\s*\{", body):
        omitted = [_unquote(first_category) or "0" for _, first_category in attributes]
        return Table(_read_sparse_rows(body.decode(), unique_names(names), omitted))
    # The empty lines make messages count as the file does.
    return read_rows(b"\n" * parts[0].count(b"\n") + body, names, "'", decimal)


def _unquote(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if word.startswith(("'", '"')) else word


def _read_sparse_rows(body: str, names: list[str], omitted: list[str]) -> pd.DataFrame:
    """Rows such as {0 1.5, 7 red}. `omitted` is what each column holds where a row does not mention it."""
    lines = [line for line in body.split("\n") if line.strip()]
    require_size(len(lines), len(names), dense=False)
    if not all(line.lstrip().startswith("{") for line in lines):
        raise InputError("This ARFF file mixes sparse rows with others.")
    entries = pd.DataFrame(
        [(row, int(column), word) for row, line in enumerate(lines) for column, word in _ENTRY.findall(line)],
        columns=["row", "column", "word"],
    )
    if entries["column"].max() >= len(names):
        raise InputError(
            f"A row names attribute {entries['column'].max()}, but the last is {len(names) - 1}."
        )
    values = pd.to_numeric(entries["word"], errors="coerce")
    matrix = sparse.csc_matrix((values, (entries["row"], entries["column"])), (len(lines), len(names)), float)
    frame = matrix_frame(matrix, names)
    worded = {*entries["column"][values.isna()], *(j for j, word in enumerate(omitted) if word != "0")}
    require_size(len(lines), len(worded))
    words = entries.set_index("row").groupby("column")["word"]
    for j in worded:
        given = words.get_group(j).map(_unquote) if j in words.groups else pd.Series(dtype="str")
        cells = given.reindex(frame.index, fill_value=omitted[j]).to_frame(names[j])
        frame[names[j]] = convert_columns(cells, ".")[0][names[j]]
    return frame
