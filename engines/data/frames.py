"""What the estimators need to know of a data frame's labels and types."""

import warnings
from typing import Any

import pandas as pd


def is_numbered(labels: pd.Index) -> bool:
    """Whether the labels are only pandas' count from 0."""
    return labels.equals(pd.RangeIndex(len(labels)))


def with_text_names(X: Any) -> Any:
    """scikit-learn takes names that are not text, such as years, for none, and then goes by position."""
    if not isinstance(X, pd.DataFrame) or X.columns.inferred_type == "string" or is_numbered(X.columns):
        return X
    return X.set_axis([str(name) for name in X.columns], axis=1)


def warn_if_misaligned(X: Any, y: Any) -> None:
    """Rows are paired by position, as in scikit-learn, which is wrong if only one of the two was shuffled."""
    if not isinstance(X, pd.DataFrame) or not isinstance(y, pd.Series | pd.DataFrame):
        return
    if not X.index.equals(y.index) and X.index.isin(y.index).all():
        warnings.warn(
            "X and y have the same index in different orders, and their rows are paired by position. "
            "Give y.loc[X.index] to pair them by index, or y.to_numpy() if the positions are right.",
            stacklevel=2,
        )
