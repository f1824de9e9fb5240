"""Words as categories: which spellings are one word, and which words are none."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from interplay.engines.data.cells import MISSING, fold, tidy

_GENOTYPE = re.compile(r"(?:(\w)\W?\1\W?)+")


def missing_words(words: Iterable[str]) -> frozenset[str]:
    """The marks of a gap among these distinct words. Among codes such as EU and APAC, NA is one more."""
    is_code = [word.isupper() and len(word) > 1 for word in words if word not in MISSING]
    return MISSING - {"NA"} if 2 * sum(is_code) > len(is_code) else MISSING


def merge_spellings(column: pd.Series) -> pd.Categorical:
    """Categories, in which words that differ in case, spaces or a full stop take their commonest spelling."""
    if pd.api.types.is_numeric_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Categorical(column).remove_unused_categories()
    codes, written = pd.factorize(column.astype("str"))
    tidied = pd.Index(map(tidy, written), dtype="str")
    counts = (
        pd.Series(np.bincount(codes[codes >= 0], minlength=len(written))).groupby(tidied, sort=False).sum()
    )
    counts = counts[~counts.index.isin(missing_words(counts.index))].sort_values(
        ascending=False, kind="stable"
    )
    alike: dict[str, dict[str, int]] = defaultdict(dict)
    for word, count in counts.items():
        alike[fold(word).removesuffix(".")][word] = count
    varied = [word for word, spellings in alike.items() if len(spellings) > 1]
    apart = {word for word in varied if _case_matters(word, [*alike[word].values()], len(varied), len(alike))}
    usual = {
        spelling: spelling if word in apart else next(iter(spellings))
        for word, spellings in alike.items()
        for spelling in spellings
    }
    return pd.Categorical(tidied.map(usual), ordered=False).take(codes, allow_fill=True)


def _case_matters(word: str, counts: list[int], n_varied: int, n_words: int) -> bool:
    """It does in genotypes such as Aa, and in a short code such as Co beside CO that looks like no slip."""
    is_slip = n_varied > 1 or (n_words > 1 and counts[1] < max(3, counts[0] / 3))
    return bool(_GENOTYPE.fullmatch(word)) or (len(word) <= 2 and not is_slip)
