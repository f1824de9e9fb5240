"""What the text in a cell means: a number, a word or nothing."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_string_dtype

from interplay.engines.core.errors import InputError

SPREADSHEET_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
MISSING = frozenset(("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *SPREADSHEET_ERRORS))
# Among words these may well be a category.
MISSING_NUMBER = MISSING | {"-", "--", "–", ".", "na", "NAN", "None", "none"}

PLAIN_NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[iI]nf(?:inity)?)"
# As a number, 007 would lose its zeros and a long serial its last digits.
CODE = r"0[0-9]+|[0-9]{16,}"
_GROUP_MARKS = {".": ",' \u00a0\u202f", ",": ".' \u00a0\u202f"}
NUMBER = {
    mark: rf"[-+−]?(?:(?:[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    r"|[iI]nf(?:inity)?)(?:[eE][-+]?[0-9]+)?"
    for mark, groups in _GROUP_MARKS.items()
}
ANY_NUMBER = "(?:" + "|".join(NUMBER.values()) + ")"


def tidy(text: object) -> str:
    """The text without stray spaces, and with its accents composed."""
    return " ".join(unicodedata.normalize("NFC", str(text)).split())


def fold(text: object) -> str:
    """What two spellings of a name or label share when they differ in letter case or spaces only."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def quoted(names: Iterable[object], most: int = 6) -> str:
    """A short list for a message."""
    shown = [f"“{str(name)[:60]}”" for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed strings, in which a missing cell is empty."""
    return column.astype("str").fillna("").str.strip()


def parse_numbers(text: pd.Series, decimal: str) -> pd.Series:
    """The numbers among trimmed strings, and NaN for the rest."""
    digits = text.where(text.str.fullmatch(NUMBER[decimal]))
    digits = digits.str.replace(f"[{_GROUP_MARKS[decimal]}]", "", regex=True)
    digits = digits.str.replace(",", ".").str.replace("−", "-").str.removeprefix("+")
    whole = digits.str.fullmatch(r"-?[0-9]{1,18}").all()
    return digits.astype("int64[pyarrow]" if whole else "float64[pyarrow]").astype(int if whole else float)


def convert_columns(frame: pd.DataFrame, decimal: str | None) -> tuple[pd.DataFrame, str]:
    """Turn each text column of numbers into numbers and trim the others. Also returns the decimal mark."""
    texts = {name: as_text(frame[name]) for name, dtype in frame.dtypes.items() if is_string_dtype(dtype)}
    present = {name: text[~text.isin(MISSING_NUMBER)] for name, text in texts.items()}
    # The first cells dismiss most columns of words at no cost.
    marks = {
        name: [mark for mark, number in NUMBER.items() if cells.str.fullmatch(number).all()]
        for name, cells in present.items()
        if cells[:20].str.fullmatch(ANY_NUMBER).all() and not cells.str.fullmatch(CODE).any()
    }
    if decimal is None:
        has_fractions = any((frame[name] % 1 > 0).any() for name in frame.select_dtypes("float"))
        decimal = _infer_decimal(present, marks, has_fractions)
    converted = {}
    for name, text in texts.items():
        if fitting := marks.get(name):
            converted[name] = parse_numbers(text, decimal if decimal in fitting else fitting[0])
        else:
            converted[name] = text.where(~text.isin(MISSING), np.nan)
    if converted:
        frame = pd.DataFrame({name: converted.get(name, column) for name, column in frame.items()})
    return frame, decimal


def coerce_numbers(column: pd.Series) -> pd.Series | None:
    """Finite floats and NaN, if most cells are numbers, however typed: (5), 5-, $5 or 5 kg."""
    if not is_numeric_dtype(column):
        text = as_text(column)
        text = text.where(~text.isin(MISSING_NUMBER))
        if not text.dropna()[:100].str.contains("[0-9０-９]").any():
            return None
        text = text.str.normalize("NFKC")
        for unit in (r"^([$€£¥]) ?", r"[0-9]( ?[%$€£]| [^\s0-9]+)$"):
            for found in text.dropna()[:100].str.extract(unit)[0].mode()[:1]:
                text = text.str.removeprefix(found).str.removesuffix(found).str.strip()
        text = text.str.replace(r"^\((.+)\)$", r"-\1", regex=True).str.replace(r"^(.+)-$", r"-\1", regex=True)
        column = max((parse_numbers(text, mark) for mark in NUMBER), key=pd.Series.count)
        if column.count() < 0.8 * text.count():
            return None
    values = column.to_numpy(float, na_value=np.nan)
    return pd.Series(np.where(np.isfinite(values), values, np.nan), index=column.index)


def _infer_decimal(columns: dict[str, pd.Series], marks: dict[str, list[str]], has_fractions: bool) -> str:
    """The mark for columns such as 1,234 that can be read both ways, judged by those that cannot."""
    certain = {fitting[0] for fitting in marks.values() if len(fitting) == 1}
    if has_fractions:
        certain.add(".")
    if len(certain) == 1:
        return certain.pop()
    for name, fitting in marks.items():
        if len(fitting) == 2 and len(doubtful := columns[name][columns[name].str.contains(",")]):
            raise InputError(
                f"In column {quoted([name])}, the comma of {doubtful.iloc[0]} may mark decimals or "
                "thousands. Say whether the decimal mark is a comma or a point."
            )
    return "."
