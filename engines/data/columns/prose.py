"""Free text: telling prose from names and stray notes, and weighing its words by TF-IDF."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from interplay.engines.data.values.text import as_text, is_blank

# A Chinese or Japanese character is a word. Of other words six letters count, which joins their inflections.
_WORD = r"[\u3040-\u30ff\u3400-\u9fff]|\b\w{2,6}"
_MOST_WORDS, _MOST_CHARACTERS, _SAMPLE_CHARACTERS = 20_000, 5_000, 3_000_000
_FEW_TEXTS = 20


def texts_of(column: pd.Series) -> pd.Series:
    """As much of each cell as is read."""
    return as_text(column.astype("str").str[:_MOST_CHARACTERS])


def _sample(column: pd.Series, n_rows: int) -> pd.Series:
    """Filled cells from all over the column, whose text has a bounded length."""
    filled = np.random.default_rng(0).permutation(np.flatnonzero(~is_blank(column)))
    texts = texts_of(column.iloc[filled[:n_rows]])
    return texts[texts.str.len().cumsum() <= _SAMPLE_CHARACTERS]


def is_prose(column: pd.Series, is_wanted: bool) -> bool:
    """Many different cells of several words, unlike categories. Names and rare remarks must be wanted."""
    if column.iloc[:100_000].nunique() <= min(_FEW_TEXTS, column.count() / 2):
        return False
    texts = _sample(column, 300)
    words = [word for text in texts for word in re.findall(_WORD, text) if word.isalpha()]
    if is_wanted:
        return len(words) > 1.2 * len(texts)
    is_rare = np.mean(is_blank(column)) > 0.75
    is_capitalised = sum(not word[0].isupper() for word in words) < len(words) / 5
    return not is_rare and len(words) >= (5 if is_capitalised else 2.5) * len(texts)


def _vectorizer(**settings: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    return TfidfVectorizer(token_pattern=_WORD, sublinear_tf=True, dtype=np.float32, **settings)


def learn_words(column: pd.Series) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """The words that rows share, and their inverse document frequencies. In a few rows, any word counts."""
    texts = _sample(column, 20_000)
    try:
        fitted = _vectorizer(min_df=1 + (len(texts) > 100), max_features=_MOST_WORDS).fit(texts)
    except ValueError:  # there are none
        return (), ()
    return tuple(fitted.get_feature_names_out()), tuple(fitted.idf_.tolist())


def weigh_words(texts: Iterable[str], words: Sequence[str], idf: Sequence[float]) -> sparse.csr_matrix:
    """A row of length 1 for each text, or of zeros if it has none of the words."""
    vectorizer = _vectorizer(vocabulary=words)
    vectorizer.idf_ = np.array(idf, np.float32)
    return vectorizer.transform(texts)
