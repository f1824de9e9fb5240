"""Columns of numbers and of categories as one matrix, with a column of 0 and 1 for each category."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from interplay.engines.data.limits import require_size
from interplay.engines.data.table import frame_of

_MOST_DENSE_ZEROS = 5_000_000


def spread_names(columns: Mapping[str, Any]) -> list[str]:
    names: list[str] = []
    for name, values in columns.items():
        names += [f"{name} = {word}" for word in values.categories] if _has_words(values) else [name]
    return names


def spread(columns: Mapping[str, Any], n_rows: int) -> Any:
    """A data frame or, where the categories' zeros would outweigh the table, a CSR matrix."""
    names = spread_names(columns)
    is_dense = len(names) <= 2 * len(columns) or n_rows * (len(names) - len(columns)) <= _MOST_DENSE_ZEROS
    require_size(n_rows, len(names), is_dense, "With a column for each category, the table")
    if not names:
        return pd.DataFrame(index=range(n_rows))
    if not is_dense:
        return spread_sparse(columns, n_rows)
    return frame_of(dict(enumerate(_spread_dense(columns)))).set_axis(names, axis=1)


def spread_sparse(columns: Mapping[str, Any], n_rows: int) -> sparse.csr_matrix:
    """Each column puts one value in each row."""
    places, entries = np.zeros((n_rows, len(columns)), np.int32), np.empty((n_rows, len(columns)))
    width = 0
    for j, values in enumerate(columns.values()):
        if _has_words(values):
            places[:, j] = np.maximum(values.codes, 0)
        entries[:, j] = values.codes >= 0 if _has_words(values) else values
        places[:, j] += width
        width += len(values.categories) if _has_words(values) else 1
    starts = np.arange(n_rows + 1) * len(columns)
    return sparse.csr_matrix((entries.ravel(), places.ravel(), starts), (n_rows, width))


def _spread_dense(columns: Mapping[str, Any]) -> Iterator[np.ndarray]:
    for values in columns.values():
        if _has_words(values):
            yield from ((values.codes == code).view(np.int8) for code in range(len(values.categories)))
        else:
            yield values


def _has_words(values: Any) -> bool:
    return isinstance(values, pd.Categorical)
