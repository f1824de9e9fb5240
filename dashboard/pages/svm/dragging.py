"""Dragging things in a figure, with the server told all the way and not only at the drop."""

import time
from collections.abc import Callable
from typing import Any

from bokeh.events import Pan, PanEnd, PanStart
from bokeh.plotting import figure

Position = tuple[float, float]
Move = Callable[[Position], None]

_DRAG_SECONDS = 0.06


def follow_drags(plot: figure, grab: Callable[[Position], Move | None]) -> None:
    """`grab` says how to move what lies under the pointer, if anything does."""
    move: Move | None = None
    last = 0.0

    def on_pan(event: Any) -> None:
        nonlocal move, last
        if isinstance(event, PanStart):
            move = grab((event.x, event.y))
        # A mouse reports far more often than a page can repaint.
        elif move and (isinstance(event, PanEnd) or time.monotonic() - last > _DRAG_SECONDS):
            last = time.monotonic()
            move((event.x, event.y))

    for kind in (PanStart, Pan, PanEnd):
        plot.on_event(kind, on_pan)
