"""What stands around the digits in a cell: signs, currencies and units. Babel knows the currencies."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import pandas as pd

_MINUS = "-−–"
_UNIT = re.compile(r"(?:(?:[^\x00-\x7f]|/?[A-Za-z]|[$%'\"*+])\S{0,11}(?: [^\W\d]{1,4})?)?")
_DEBIT, _CREDIT = (re.compile(rf"(?i)(?<![a-z]){side}\.?$") for side in ("dr", "cr"))
# A bare number among these may be on another scale, or of the other sign.
_NEVER_IMPLIED = re.compile(
    r".*(?:%|‰|pct|percent|cr)|\W*(?:k|M|b|bn|mn|mio|mrd|tsd|million|billion)\W*|\W+m"
)


def read_signs_and_units(frames: Sequence[str], has_marks: bool) -> list[tuple[float, str | None]]:
    """Of a column's cells with 0 for their digits, such as "$(0)". The unit is None if that frames no number.

    Only a currency may stand before the digits or, if they have decimal marks, a short word such as "kr".
    """
    if any(map(_DEBIT.search, frames)):
        frames = [_DEBIT.sub("-", _CREDIT.sub("", frame)) for frame in frames]
    return [_read_frame(frame, has_marks) for frame in frames]


def _read_frame(frame: str, has_marks: bool) -> tuple[float, str | None]:
    before, after = frame.split("0", 1)
    prefix, unit = before.strip(f"<>≤≥~≈= +({_MINUS}"), after.rstrip(f" ){_MINUS}").lstrip(" )")
    is_word = has_marks and len(prefix) <= 3 and prefix[:1].isalpha() and before.endswith((" ", ".", " -"))
    if (
        not _UNIT.fullmatch(unit)
        or unit.startswith(tuple(_MINUS))
        or (prefix and not (is_word or is_money(prefix)))
    ):
        return math.nan, None
    is_negative = not {"(", *_MINUS}.isdisjoint(before + after.replace(unit, ""))
    return -1.0 if is_negative else 1.0, _usual_spelling(prefix) + _usual_spelling(unit)


def stray_units(counts: pd.Series, name: str) -> tuple[str, list[str]]:
    """From the number of cells in each unit, most first: the column's unit, and the units that do not fit it.

    A unit goes without saying if it is a currency, is on most cells, or stands in the column's name.
    """
    unit = next((unit for unit in counts.index if unit), "")
    is_named = unit in map(_usual_spelling, re.split(r"[\s_()\[\]]+", name))
    is_implied = (is_money(unit) or counts.index[0] == unit or is_named) and not _NEVER_IMPLIED.fullmatch(
        unit
    )
    fitting = (unit, "") if is_implied else (counts.index[0],)
    return fitting[0], [other for other in counts.index if other not in fitting]


def is_money(unit: str) -> bool:
    has_symbol = any(unicodedata.category(letter) == "Sc" for letter in unit)
    return (has_symbol and len(unit) <= 4) or (len(unit) == 3 and unit.isupper() and unit in _currencies())


def _usual_spelling(unit: str) -> str:
    """Alike for KG and kgs, or EUR and €, but not for mW and MW."""
    if is_money(unit):
        return _currencies().get(unit, unit) if unit.isalpha() else unit
    unit = (unit[:1] + unit[1:].lower() if unit.startswith(("m", "M")) else unit.lower()).rstrip(".")
    return unit.removesuffix("s") if len(unit) > 2 else unit


@cache
def _currencies() -> dict[str, str]:
    """The symbols, by ISO code."""
    from babel.numbers import get_currency_symbol, list_currencies  # slow to import

    return {code: get_currency_symbol(code, "en") for code in list_currencies()}
