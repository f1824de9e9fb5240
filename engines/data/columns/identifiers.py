"""Columns whose digits measure nothing: ids, postcodes and dates."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from interplay.engines.core.arrays import Floats
from interplay.engines.data.cells import MISSING_NUMBER
from interplay.engines.data.values.numbers import has_codes, is_all_digits
from interplay.engines.data.values.text import as_arrow_text, as_text, present

_ID_NAME = re.compile(r"(^| )(id|uuid)( |$)|^(index|idx|row|no|nr|#|unnamed 0)$")
_CODE_NAME = re.compile(r"(^| )(zip|zipcode|post(al)? ?code|plz|postleitzahl|code postal)( |$)")
_DATE_NAME = re.compile(
    r"(^| )(date|datetime|timestamp|fecha|dob)( |$)|datum$| (at|on)$|^(day|time|created)$"
)
_DATE = r"(?:[0-9]{4}-[0-9]{2}|[0-9]{1,4}[-/. ](?:[0-9]{1,2}|[A-Za-z]{3,9})[-/. ][0-9]{1,4})(?:[ T].*)?"
# From about 1930 to 2090: as a spreadsheet counts days, as 20240131, and in Unix seconds and milliseconds.
_DAYS, _OTHER_COUNTS = (1e4, 7e4), ((1.93e7, 2.09e7), (3e8, 4e9), (3e11, 4e12))
_FEWEST_IN_A_RUN = 20


def has_telling_name(name: Hashable) -> bool:
    words = _words(name)
    return bool(_ID_NAME.search(words) or _CODE_NAME.search(words) or _DATE_NAME.search(words))


def is_named_id(column: pd.Series) -> bool:
    return bool(_ID_NAME.search(_words(column.name))) and column.nunique() > min(50, len(column) // 2)


def is_code(column: pd.Series) -> bool:
    """Whether these numbers are named as postcodes, or spelled as no quantity is: 007, or 16 digits."""
    if _CODE_NAME.search(_words(column.name)):
        return True
    if is_numeric_dtype(column):
        return False
    cells = present(as_arrow_text(column), MISSING_NUMBER)
    return is_all_digits(cells) and has_codes(cells)


def is_id(column: pd.Series, values: Floats) -> bool:
    """Whole numbers that are named like an id, or never repeat where measurements would."""
    if (values % 1).any():
        return False
    if is_named_id(column):
        return True
    n, low, high, steps = len(column), values.min(), values.max(), np.diff(np.sort(values))
    is_ages_or_years = (low > 1 and high < 200) or (low > 1800 and high < 2100)
    if n < _FEWEST_IN_A_RUN or len(values) < n or not steps.all() or is_ages_or_years:
        return False
    n_chance_repeats = n * (n - 1) / 2 / (high - low)
    is_running = steps.min() == 1 and n_chance_repeats > 7
    return bool(is_running or (column.name == "column 1" and np.median(values) >= 10_000))


def is_counted_date(name: Hashable, values: Floats) -> bool:
    if not _DATE_NAME.search(words := _words(name)):
        return False
    ranges = _OTHER_COUNTS if words == "time" else (_DAYS, *_OTHER_COUNTS)  # a time may be a duration
    return any(low < values.min() and values.max() < high for low, high in ranges)


def is_written_date(column: pd.Series) -> bool:
    return column.dtype.kind in "mM" or as_text(column.dropna()[:1000]).str.fullmatch(_DATE).mean() > 0.8


def _words(name: Hashable) -> str:
    """PatientID and patient_id both become "patient id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))
