"""Find a table's columns by the words in their names."""

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from interplay.engines.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def column_named(table: "pd.DataFrame", *words: str) -> Hashable | None:
    """The column with the shortest name that has the earliest of the words, as "Diameter (mm)" has one."""
    spelt = {name: re.findall(r"[^\W_]+", str(name).casefold()) for name in table.columns}
    for word in words:
        if found := [name for name in spelt if word in spelt[name]]:
            return min(found, key=lambda name: len(spelt[name]))
    return None


def coordinate_columns(table: "pd.DataFrame") -> "pd.DataFrame":
    """Those named x and y; else the only two, not counting a running number before them."""
    names = [column_named(table, "x"), column_named(table, "y")]
    if None not in names:
        return table[names]
    numbers = table.select_dtypes("number")
    if numbers.shape[1] == 3 and (np.diff(numbers.iloc[:, 0]) == 1).all():
        return numbers.iloc[:, 1:]
    if numbers.shape[1] != 2:
        raise InputError(
            f"The table has {numbers.shape[1]} columns of numbers. Keep two, or name them x and y."
        )
    return numbers
