"""Showing apps and results in a notebook cell."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import panel as pn

from interplay.engines.core.display import Drawable


def prepare_notebook() -> None:
    """Load Panel's scripts unless the user has; inline, so that a notebook needs no network."""
    if not pn.extension._loaded:
        pn.extension(inline=True)


def before_cell_reruns(callback: Callable[[], None]) -> None:
    """Call once, when the cell that is running now is run again."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    cell_id = getattr(shell, "parent_header", {}).get("metadata", {}).get("cellId")

    def check(cell: Any) -> None:
        if cell.cell_id == cell_id:
            shell.events.unregister("pre_run_cell", check)
            callback()

    if cell_id:
        shell.events.register("pre_run_cell", check)


def display_chart(chart: Any) -> Any:
    prepare_notebook()
    return pn.panel(chart)._repr_mimebundle_()


def display_result(result: Drawable) -> Any:
    chart = import_module(f"interplay.dashboard.pages.{result.drawn_by}.charts").draw(result)
    if chart is None:
        return {"text/plain": repr(result)}
    return display_chart(chart)
