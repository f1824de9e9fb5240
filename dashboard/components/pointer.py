"""Taps and drags in a figure, by mouse or finger. The server hears of a drag all along its way."""

from collections.abc import Callable
from typing import Any

from bokeh.models import ColumnDataSource, CustomJS
from bokeh.plotting import figure

from interplay.dashboard.assets import read_assets

Position = tuple[float, float]
Move = Callable[[Position], None]

_SCRIPT = read_assets("pointer.js")


def follow_pointer(
    plot: figure,
    tap: Callable[[Position, float], None],
    grab: Callable[[Position, float], Move | None] | None = None,
) -> None:
    """Both get a position, and the pointer's reach in its units. `grab` says how to move what is there."""
    mailbox, gesture, move = ColumnDataSource(), None, None

    def receive(_name: str, _old: Any, tags: list[Any]) -> None:
        nonlocal gesture, move
        number, start, reach, end = tags
        if not end:
            tap(tuple(start), reach)
        elif grab and number != gesture:
            gesture, move = number, grab(tuple(start), reach)
        if end and move:
            move(tuple(end))

    mailbox.on_change("tags", receive)
    script = CustomJS(args={"mailbox": mailbox}, code=_SCRIPT, module=False)
    for event in ("tap", "panstart", "pan", "panend") if grab else ("tap",):
        plot.js_on_event(event, script)
    if grab:
        plot.styles = {"touch-action": "none"}  # or a finger would scroll the page
