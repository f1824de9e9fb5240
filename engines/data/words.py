"""Columns of words become categories."""

import pandas as pd

from interplay.engines.data.cells import MISSING, fold, tidy
from interplay.engines.data.columns import as_text


def merge_spellings(column: pd.Series) -> pd.Categorical:
    """Categories, in which words that differ in case, spaces or a full stop take their commonest spelling."""
    if pd.api.types.is_numeric_dtype(column):
        return pd.Categorical(column)
    text = as_text(column)
    commonest: dict[str, str] = {}
    spelling = {
        word: commonest.setdefault(fold(word).removesuffix("."), tidy(word))
        for word in text.value_counts().index
        if word not in MISSING
    }
    return pd.Categorical(text.map(spelling))
