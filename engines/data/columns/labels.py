"""Which rows are unlabelled. Tables, estimators and pages all follow this one rule."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from interplay.engines.core.arrays import Bools
from interplay.engines.core.errors import InputError
from interplay.engines.data.cells import MISSING, MISSING_NUMBER, fold, quoted, tidy
from interplay.engines.data.columns.gaps import CODES
from interplay.engines.data.values.words import merge_spellings, missing_words

# These mean "no label" in one table, and North America or no symptoms in another.
_DOUBTFUL_WORDS = frozenset(("NA", "None", "none", "NULL", "null"))
_BLANKS = MISSING - _DOUBTFUL_WORDS


def find_marks(labels: NDArray[Any], unlabeled: object = None) -> list[Any]:
    """The labels that mean "no label", besides the blanks of `is_unlabeled`, which always do.

    They are those that `unlabeled` names, which is none if it is blank. With None they are inferred.
    """
    codes, distinct = pd.factorize(labels)
    counted = zip(distinct.tolist(), np.bincount(codes[codes >= 0]).tolist(), strict=True)
    counts = {label: count for label, count in counted if not _is_blank(label)}
    if unlabeled is not None:
        alike = [label for label in counts if _key(label) == _key(unlabeled)]
        return [unlabeled] if unlabeled in alike or not alike else alike
    if (marks := _missing_codes(counts)) or sum(counts.values()) < len(labels) or len(counts) < 3:
        return marks
    return [label for label in counts if _is_doubtful(label) and _stands_for_gaps(label, counts)]


def is_unlabeled(labels: NDArray[Any], marks: Collection[Any]) -> Bools:
    """The rows that hold one of the marks or a blank: NaN, None, or text such as "", "?" and "nan"."""
    if labels.dtype.kind in "fiu" and not len(marks):
        return np.isnan(labels)
    codes, distinct = pd.factorize(labels)
    is_mark = [label in marks or _is_blank(label) for label in distinct.tolist()]
    return np.array([*is_mark, True])[codes]  # NaN and None have the code −1


def read_labels(column: pd.Series, unlabeled: object) -> tuple[np.ndarray, list[str]]:
    """A table's labels as objects, with NaN where a row has none, and notes on how they were read."""
    labels = np.where(column.isin(_DOUBTFUL_WORDS), column, merge_spellings(column).astype(object))
    spelled = [label for label in pd.unique(labels) if not _is_blank(label)]
    marks = [mark for mark in find_marks(labels, unlabeled) if not _is_blank(mark)]
    if unknown := [mark for mark in marks if mark not in spelled and tidy(mark) not in MISSING]:
        raise InputError(f"No row has the label {quoted(unknown)}, only {quoted(map(_whole, spelled))}.")
    labeled = pd.Categorical(np.where(is_unlabeled(labels, marks), np.nan, labels))
    if not (classes := [_whole(label) for label in labeled.categories]):
        raise InputError(f"The column {quoted([column.name])} holds no labels.")
    notes = [f"The label {quoted([_whole(mark)])} marks a row as unlabelled." for mark in marks]
    if column[pd.notna(labels)].nunique() > len(spelled):
        notes.append("Labels that differ only in letter case, spaces or a full stop count as one.")
    notes.append(f"{labeled.notna().sum():,} of {len(labels):,} rows are labelled, as {quoted(classes)}.")
    return np.array([*classes, np.nan], dtype=object)[labeled.codes], notes


def _is_blank(label: Any) -> bool:
    return label.strip() in _BLANKS if isinstance(label, str) else bool(pd.isna(label))


def _whole(label: object) -> object:
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _key(label: object) -> float | str:
    """What the spellings of a label share, such as -1, "-1" and "−1.0"."""
    key = fold(label)
    try:
        return float(key.replace("−", "-"))
    except ValueError:
        return key


def _missing_codes(labels: Collection[Any]) -> list[Any]:
    """Codes such as −999 that lie far from the classes, and words such as "None" among numbers."""
    words = [label for label in labels if label in MISSING_NUMBER]
    keys = {label: _key(label) for label in labels if label not in words}
    codes = {label: key for label, key in keys.items() if key in CODES}
    classes = {key for label, key in keys.items() if label not in codes}
    if len(classes) < 2 or not (codes or words):
        return []
    if any(isinstance(key, str) for key in classes):
        return [label for label, key in codes.items() if float(key) < 0]
    scale = np.sort(list(classes))
    far = 5 * np.diff(scale).max()
    return words + [label for label, key in codes.items() if np.abs(scale - key).min() > far]


def _is_doubtful(label: object) -> bool:
    return label in _DOUBTFUL_WORDS or _key(label) == -1


def _stands_for_gaps(label: Any, counts: dict[Any, int]) -> bool:
    """Whether a doubtful label is a mark, where no row is blank. It is, unless it fits among the classes."""
    others, share = [other for other in counts if other != label], counts[label] / sum(counts.values())
    keys = {_key(other) for other in others}
    if label in _DOUBTFUL_WORDS:
        fits = label not in missing_words(map(str, others))
    elif keys == {0, 1} and share <= 0.5:
        raise InputError(
            "The labels −1, 0 and 1 are ambiguous: −1 or 0 may mark the unlabelled rows. Name the mark "
            '(in Python, unlabeled=-1 or unlabeled=0), or give the empty mark "" for three classes.'
        )
    else:
        fits = any(isinstance(key, float) and key < 0 for key in keys)
    if fits and 0.5 < share < 0.75:
        raise InputError(
            f"The label {quoted([_whole(label)])} is ambiguous: it may be a class, or mark the unlabelled "
            f'rows. Name it as the mark (in Python, unlabeled={_whole(label)!r}), or give the empty mark "" '
            "to keep it as a class."
        )
    return not fits or share > 0.5
