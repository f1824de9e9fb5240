"""Columns of text become columns of numbers. The work is Arrow's, whose conversion is exact."""

from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype, is_string_dtype

from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import GROUP_MARKS, MISSING, MISSING_NUMBER, NUMBER, quoted

Text: TypeAlias = pa.Array | pa.ChunkedArray
Readings = dict[str, np.ndarray]
"""A column's numbers under each decimal mark that fits all its cells."""

ARROW_TEXT = pd.ArrowDtype(pa.large_string())
_MISSING, _MISSING_NUMBER = (
    pc.SetLookupOptions(pa.array(marks, pa.large_string())) for marks in (MISSING, MISSING_NUMBER)
)
# So few cells dismiss most columns at no cost.
_FIRST = 20


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed strings, in which a missing cell is empty."""
    return column.astype("str").fillna("").str.strip()


def as_arrow_text(column: pd.Series) -> Text:
    return pa.array((column if column.dtype == ARROW_TEXT else column.astype("str")).array, pa.large_string())


def is_blank(column: pd.Series) -> np.ndarray:
    if not is_string_dtype(column.infer_objects().dtype):
        return column.isna().to_numpy()
    return ~(np.asarray(pc.binary_length(pc.utf8_ltrim_whitespace(as_arrow_text(column)))) > 0)


def convert_columns(
    cells: pd.DataFrame, decimal: str | None, separator: str = ","
) -> tuple[pd.DataFrame, str]:
    """Turn each text column of numbers into numbers and trim the others. Also returns the decimal mark."""
    columns = dict(cells.items())
    texts = {name: as_arrow_text(column) for name, column in columns.items() if is_string_dtype(column.dtype)}
    readings = {name: _read_numbers(text) for name, text in texts.items()}
    decimal = decimal or _infer_decimal(texts, readings, separator)
    for name, fitting in readings.items():
        if fitting:
            columns[name] = fitting.get(decimal, next(iter(fitting.values())))
        else:
            columns[name] = pd.array(_present(texts[name], _MISSING), "str")
    return pd.DataFrame(columns), decimal


def coerce_numbers(column: pd.Series) -> pd.Series | None:
    """Finite floats and NaN, if most cells are numbers, however typed: (5), 5-, $5 or 5 kg."""
    if is_numeric_dtype(column):
        values = column.to_numpy(float, na_value=np.nan)
    else:
        text = as_text(column)
        text = text.where(~text.isin(MISSING_NUMBER))
        if not text.dropna()[:100].str.match("[^0-9A-Za-z]*[0-9０-９]").any():
            return None
        text = pd.Series(pc.utf8_normalize(as_arrow_text(text), "NFKC"), dtype="str")
        text = text.str.replace(r"^\((.+)\)$", r"-\1", regex=True).str.replace(r"^(.+)-$", r"-\1", regex=True)
        for pattern in (r"^-?([$€£¥] ?)", r"[0-9]( ?[%$€£]| [^\s0-9]+)$"):
            for unit in text.dropna()[:100].str.extract(pattern)[0].mode()[:1]:
                text = text.str.replace(unit, "", n=1)
        numbers = min((_ungroup(as_arrow_text(text), mark) for mark in NUMBER), key=lambda n: n.null_count)
        values = _floats(numbers)
        if np.count_nonzero(~np.isnan(values)) < 0.8 * text.count():
            return None
    return pd.Series(np.where(np.isfinite(values), values, np.nan), index=column.index)


def _present(text: Text, missing: pc.SetLookupOptions) -> Text:
    """The trimmed cells, with null for the missing ones."""
    text = pc.utf8_trim_whitespace(text)
    is_missing = pc.is_in(text, options=missing)
    return pc.if_else(is_missing, None, text) if pc.any(is_missing).as_py() else text


def _read_numbers(text: Text) -> Readings:
    top = text[:_FIRST].to_pylist()
    first = [cell for cell in map(str.strip, filter(None, top)) if cell not in MISSING_NUMBER]
    marks = [mark for mark, number in NUMBER.items() if all(map(number.fullmatch, first))]
    if not marks:
        return {}
    is_whole = all(cell.lstrip("+-").isdecimal() for cell in first)
    if marks == ["."] and first == top:  # the usual column, which needs no cleaning
        with suppress(pa.ArrowInvalid):
            return {".": _floats(text)}
    text = _present(text, _MISSING_NUMBER)
    if is_whole and pc.all(pc.ascii_is_decimal(digits := pc.ascii_ltrim(text, "+-")), min_count=0).as_py():
        if _has_codes(digits) or (values := _parse(text, ".")) is None:
            return {}
        return dict.fromkeys(marks, values if text.null_count else values.astype(int))
    return {mark: values for mark in marks if (values := _parse(text, mark)) is not None}


def _has_codes(digits: Text) -> bool:
    """As a number, 007 would lose its zeros and a long serial its last digits."""
    length = np.asarray(pc.binary_length(digits))
    return bool((length > 15).any() or pc.any(pc.starts_with(digits.filter(length > 1), "0")).as_py())


def _floats(text: Text) -> np.ndarray:
    return np.asarray(text.cast(pa.float64()))


def _parse(text: Text, decimal: str) -> np.ndarray | None:
    """The numbers, unless some cell is none."""
    with suppress(pa.ArrowInvalid):  # most files group no digits, and are spared the regular expressions
        if decimal == ".":
            return _floats(text)
        if not pc.any(pc.match_substring(text, ".")).as_py():
            return _floats(pc.replace_substring(text, ",", "."))
    plain = _ungroup(text, decimal)
    return _floats(plain) if plain.null_count == text.null_count else None


def _ungroup(text: Text, decimal: str) -> Text:
    """Numbers as programs spell them, and null for other cells."""
    text = pc.if_else(pc.match_substring_regex(text, f"^{NUMBER[decimal].pattern}$"), text, None)
    text = pc.replace_substring_regex(text, f"[{GROUP_MARKS[decimal]}]", "")
    return pc.replace_substring(pc.replace_substring(text, ",", "."), "−", "-")


def _infer_decimal(texts: dict[str, Text], readings: dict[str, Readings], separator: str) -> str:
    """The mark for columns such as 1,234 that can be read both ways, judged by those that cannot."""
    certain = {next(iter(fitting)) for fitting in readings.values() if len(fitting) == 1}
    if len(certain) == 1:
        return certain.pop()
    for name, fitting in readings.items():
        if len(fitting) < 2:
            continue
        by_point, by_comma = fitting["."], fitting[","]
        if len(rows := np.flatnonzero((by_point != by_comma) & ~np.isnan(by_point))):
            cell = texts[name][rows[0]].as_py().strip()
            # Semicolons come from countries where a point may group thousands.
            if "," in cell or separator == ";":
                raise InputError(
                    f"In column {quoted([name])}, the mark in {cell} may set off decimals or thousands. "
                    "Set the option “decimal” to a comma or a point."
                )
    return "."
