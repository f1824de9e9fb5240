"""Columns of text as Arrow's arrays, whose functions work on a whole column at once."""

from functools import cache
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_string_dtype

Text: TypeAlias = pa.Array | pa.ChunkedArray

ARROW_TEXT = pd.ArrowDtype(pa.large_string())


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed strings, in which a missing cell is empty."""
    return column.astype("str").fillna("").str.strip()


def as_arrow_text(column: pd.Series) -> Text:
    return pa.array((column if column.dtype == ARROW_TEXT else column.astype("str")).array, pa.large_string())


def is_blank(column: pd.Series) -> np.ndarray:
    if not is_string_dtype(column.infer_objects().dtype):
        return column.isna().to_numpy()
    return ~(np.asarray(pc.binary_length(pc.utf8_ltrim_whitespace(as_arrow_text(column)))) > 0)


def matches(text: Text, pattern: str) -> np.ndarray:
    """The cells in which the regular expression is found."""
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False))


def present(text: Text, missing: frozenset[str]) -> Text:
    """The trimmed cells, with null for the missing ones."""
    trimmed = pc.utf8_trim_whitespace(text)
    text = text if trimmed.equals(text) else trimmed  # most cells need no second copy
    is_missing = pc.is_in(text, options=_lookup(missing))
    return pc.if_else(is_missing, None, text) if pc.any(is_missing).as_py() else text


@cache
def _lookup(words: frozenset[str]) -> pc.SetLookupOptions:
    return pc.SetLookupOptions(pa.array(words, pa.large_string()))
