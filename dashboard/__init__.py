"""The pages of Interplay. Each app displays in a notebook cell, and its `.result` is the fit."""

from typing import Any

from interplay.dashboard.catalog import PAGES

__all__ = [page.class_name for page in PAGES.values()]


def __getattr__(name: str) -> Any:
    """Import only the page that is asked for."""
    for page in PAGES.values():
        if page.class_name == name:
            return page.load()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
