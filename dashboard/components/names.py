"""Users' long names and cells, where there is little room."""

from collections.abc import Iterable

import pandas as pd


def cell_text(cell: object, width: int) -> str:
    if pd.isna(cell) is True:
        return ""
    text = f"{cell:.7g}" if isinstance(cell, float) else str(cell)
    return text if len(text) <= width else text[:width] + "…"


def _n_shared(name: str, other: str) -> int:
    return next((place for place in range(len(name)) if name[: place + 1] != other[: place + 1]), len(name))


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """Each name in about `width` characters, with the part that tells it from the others."""
    distinct, short, head = dict.fromkeys(names), dict[str, str](), width // 3
    for name in distinct:
        shared = max((_n_shared(name, other) for other in distinct if other != name), default=0)
        start = min(shared - head // 2, len(name) - width + head + 1)
        text = name if len(name) <= width or shared < width - head else f"{name[:head]}…{name[start:]}"
        text = text if len(text) <= width else f"{text[: width - 1]}…"
        short[name] = f"{text} ({len(short) + 1})" if text in short.values() else text
    return short
