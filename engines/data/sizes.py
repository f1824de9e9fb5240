"""The sizes of discs, from a list of radii or from a table with counts and names."""

from typing import Any, NamedTuple

import numpy as np

from interplay.engines.core.arrays import Bools, Floats
from interplay.engines.core.errors import InputError
from interplay.engines.data.headings import column_named

MAX_DISCS = 10_000
_DIAMETER = ("od", "outer", "diameter", "diameters", "diam", "dia", "ø", "d", "size")
_RADIUS = ("radius", "radii", "r")
_COUNT = ("count", "counts", "quantity", "qty", "pieces", "pcs", "amount", "n", "number")


class Sizes(NamedTuple):
    radii: Floats
    """One for each disc."""
    names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def as_sizes(given: Any) -> Sizes:
    """Radii, or a table with a column of diameters or radii, and perhaps one of counts and one of names."""
    if isinstance(given, Sizes):
        return given
    if hasattr(given, "columns"):
        return _from_table(given)
    try:
        radii = np.array(given, dtype=float)
    except (TypeError, ValueError):
        radii = np.empty(())
    if radii.ndim != 1:
        raise InputError(f"The discs must be a whole number, a list of radii or a table, not {given!r:.60}.")
    _require_count(len(radii))
    _require_rows(np.isfinite(radii) & (radii > 0), "radius", "a number above 0")
    return Sizes(radii)


def size_column(table: Any) -> Any:
    """The name of the column of radii or diameters, if there is one."""
    return column_named(table, _RADIUS[0], *_DIAMETER, *_RADIUS)


def _from_table(table: Any) -> Sizes:
    import pandas as pd  # slow to import

    if (size := size_column(table)) is None:
        raise InputError("The table of sizes needs a column named diameter or radius.")
    sizes = pd.to_numeric(table[size], errors="coerce").to_numpy(float, na_value=np.nan)
    _require_rows(np.isfinite(sizes) & (sizes > 0), str(size), "a number above 0")
    others, counts = table.drop(columns=size), np.ones(len(table))
    notes: tuple[str, ...] = ()
    # "Part number" names a part.
    countable = [name for name in others if "number" not in str(name).casefold().split()[1:]]
    if (count := column_named(others[countable], *_COUNT)) is not None:
        counts = pd.to_numeric(others.pop(count), errors="coerce").to_numpy(float, na_value=np.nan)
        _require_rows((counts >= 0) & (counts == counts.round()), str(count), "a whole number")
    elif column_named(table, "x") is None and len(others.select_dtypes("number").columns):
        notes = ("No column is named count or quantity, so each row is one disc.",)
    _require_count(counts.sum())
    rows = np.repeat(np.arange(len(table)), counts.astype(int))
    words = others.select_dtypes(exclude=["number", "bool"]).columns
    name = column_named(others, "name", "label", "part") or next(iter(words), None)
    names = () if name is None else tuple(others[name].astype("str").fillna("").iloc[rows])
    is_radius = column_named(table[[size]], *_RADIUS) is not None
    return Sizes(sizes[rows] / (1 if is_radius else 2), names, notes)


def _require_count(n: float) -> None:
    if not 1 <= n <= MAX_DISCS:
        raise InputError(f"There must be 1 to {MAX_DISCS:,} discs, not {n:,.0f}.")


def _require_rows(is_right: Bools, name: str, wanted: str) -> None:
    if not is_right.all():
        raise InputError(f"The {name} in row {is_right.argmin() + 1} must be {wanted}.")
