"""What the text in a cell means: a number, a word or nothing."""

import re
import unicodedata
from collections.abc import Iterable

SPREADSHEET_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
MISSING = frozenset(("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *SPREADSHEET_ERRORS))
# Among words these may well be a category.
MISSING_NUMBER = MISSING | {"-", "--", "–", ".", "na", "NAN", "None", "none"}

GROUP_MARKS = {".": ",'’ \u00a0\u202f", ",": ".'’ \u00a0\u202f"}
"""By decimal mark, what may group thousands."""
EXPONENT = r"(?:[eE][-+]?[0-9]+|[dD][-+][0-9]+)?"
_LAKHS = {".": r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}|", ",": ""}  # as India groups digits
NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:(?:[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+|{_LAKHS[mark]}[0-9]+)"
        rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+|[iI]nf(?:inity)?){EXPONENT}"
    )
    for mark, groups in GROUP_MARKS.items()
}
ANY_NUMBER = re.compile("|".join(number.pattern for number in NUMBER.values()))


def is_number(cell: str) -> bool:
    """Also as an amount, such as $(5) or 5%."""
    return ANY_NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).strip("$€£¥₹%() ")) is not None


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
