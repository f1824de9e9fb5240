"""A table's columns of text become columns of numbers, where each cell is a bare number."""

import pandas as pd
import pyarrow.compute as pc
from pandas.api.types import infer_dtype, is_string_dtype

from interplay.engines.data.cells import MISSING, MISSING_NUMBER
from interplay.engines.data.limits import stop_if_abandoned
from interplay.engines.data.table import frame_of
from interplay.engines.data.values.numbers import find_decimal, has_one_length, read_loose, read_plain
from interplay.engines.data.values.text import Text, as_arrow_text, present
from interplay.engines.data.values.words import missing_words

_TELLING_ROWS = 1000


def convert_columns(
    cells: pd.DataFrame, decimal: str | None, separator: str = ",", is_typed: bool = False
) -> pd.DataFrame:
    """Turn text columns of numbers into numbers, and trim the others.

    `is_typed` says that the file could have stored numbers as numbers. The frame's `attrs` keep what the
    file tells of its decimal mark, for the cells that are read later, such as 1.250 €.
    """
    columns, texts, numbers = dict(cells.items()), {}, {}
    for name, column in columns.items():
        stop_if_abandoned()
        if column.dtype == object:
            column = columns[name] = _infer_type(column)
        if is_string_dtype(column.dtype) and column.dtype != object:
            text = texts[name] = as_arrow_text(column)
            if not (is_typed and has_one_length(text)) and (plain := read_plain(name, text)):
                numbers[name] = plain
    words = [name for name in texts if name not in numbers]
    decimal = decimal or find_decimal(numbers.values())
    decimal = decimal or find_decimal(read_loose(columns[name][:_TELLING_ROWS]) for name in words)
    gaps = {
        name: missing_words(pc.unique(texts[name][:_TELLING_ROWS]).drop_null().to_pylist()) for name in words
    }
    # A file that writes NA among its numbers means a gap by it everywhere.
    if any(marks != MISSING for marks in gaps.values()) and any(_holds_na(texts[name]) for name in numbers):
        gaps = dict.fromkeys(words, MISSING)
    columns |= {name: pd.array(present(texts[name], gaps[name]), "str") for name in words}
    columns |= {name: plain.values(decimal, separator) for name, plain in numbers.items()}
    frame = frame_of(columns)
    frame.attrs = {"decimal": decimal, "separator": separator}
    return frame


def _infer_type(column: pd.Series) -> pd.Series:
    """Numbers with words for their gaps are numbers. Whole numbers too long for a float become text."""
    numbers = column.mask(column.isin(MISSING_NUMBER))
    if infer_dtype(numbers) not in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        typed = column.infer_objects()
        return typed.mask(typed.isin(MISSING)) if typed.dtype == object else typed
    if infer_dtype(numbers, skipna=False) == "integer":
        return numbers.infer_objects()
    is_exact = not (infer_dtype(numbers) == "integer" and (numbers.dropna().abs() >= 2**53).any())
    return numbers.astype(float) if is_exact else numbers.astype("str")


def _holds_na(text: Text) -> bool:
    return pc.any(pc.equal(text, "NA")).as_py()
