"""Showing apps and results in a notebook cell."""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import panel as pn
from bokeh.io import install_notebook_hook
from bokeh.io.notebook import show_app, show_doc

from interplay.engines.core.display import Drawable

# Panel's loader would keep a Bokeh that lacks Panel, or wait for ever for one that failed to arrive.
_FORGET_BOKEH = """
if (window._bokeh_is_initializing === undefined) {
  Object.assign(window, {Bokeh: undefined, _bokeh_onload_callbacks: undefined, _bokeh_is_loading: 0})
}
"""


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


@cache
def prepare_notebook() -> None:
    """Put Panel's scripts in the cell's output, so that a notebook needs no network."""
    if shell := _shell():
        shell.display_pub.publish({"application/javascript": _FORGET_BOKEH})
        pn.extension(inline=True)
        before_cell_reruns(prepare_notebook.cache_clear)  # which wipes them from the saved notebook


# Once Panel is imported, Bokeh's `output_notebook` asks for a script that no notebook has, and draws nothing.
install_notebook_hook("jupyter", lambda *_options: prepare_notebook(), show_doc, show_app, overwrite=True)


def before_cell_reruns(callback: Callable[[], None]) -> None:
    """Call once, when the cell that is running now is run again."""
    shell = _shell()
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
