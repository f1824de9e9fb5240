"""Showing apps and results in a notebook cell."""

from importlib import import_module
from typing import Any

import panel as pn

from interplay.engines.core.display import Drawable


def prepare_notebook() -> None:
    """Load Panel's scripts unless the user has; inline, so that a notebook needs no network."""
    if not pn.extension._loaded:
        pn.extension(inline=True)


def display_result(result: Drawable) -> Any:
    chart = import_module(f"interplay.dashboard.pages.{result.drawn_by}.charts").draw(result)
    if chart is None:
        return {"text/plain": repr(result)}
    prepare_notebook()
    return pn.Column(chart, height=400, sizing_mode="stretch_width", max_width=900)._repr_mimebundle_()
