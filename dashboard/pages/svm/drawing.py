"""What the page's two pictures share: a sheet of true shape on which things can be dragged."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bokeh.events import Pan, PanEnd, PanStart
from bokeh.models import ColumnDataSource, DataRange1d
from bokeh.plotting import figure
from contourpy import contour_generator

from interplay.dashboard.components.figures import make_figure
from interplay.engines.core.arrays import Floats

Position = tuple[float, float]
Move = Callable[[Position], None]

_DRAG_SECONDS = 0.06


class Sheet:
    """A figure that shows at least the given box, and a grid that covers whatever else its card shows."""

    def __init__(self, center: Sequence[float], half_size: Sequence[float]) -> None:
        low, high = np.subtract(center, half_size), np.add(center, half_size)
        self.figure = make_figure(match_aspect=True)
        box = self.figure.scatter([low[0], high[0]], [low[1], high[1]], size=0, alpha=0)
        self.figure.x_range, self.figure.y_range = (
            DataRange1d(renderers=[box], range_padding=0) for _ in "xy"
        )
        # Fine in the box, and coarse far outside it.
        steps = np.concatenate([[-4, -3, -2.5], np.linspace(-2, -1.25, 9), np.linspace(-1.2, 0, 37)])
        steps = np.concatenate([steps, -steps[-2::-1]])
        self._x, self._y = np.meshgrid(
            *(mid + half * steps for mid, half in zip(center, half_size, strict=True))
        )
        self.grid = np.c_[self._x.ravel(), self._y.ravel()]

    def _contours(self, values: Floats) -> Any:
        grid = values.reshape(self._x.shape)
        return contour_generator(self._x, self._y, grid, line_type="Separate", fill_type="OuterOffset")

    def lines(self, values: Floats, level: float = 0.0) -> list[Floats]:
        """The curves on which the grid's values equal the level."""
        return self._contours(values).lines(level)

    def areas(self, fields: Sequence[Floats]) -> dict[str, Any]:
        """For `multi_polygons`: where each field is positive."""
        shapes = [zip(*self._contours(field).filled(0, np.inf), strict=True) for field in fields]
        rings = [[np.split(points.round(3), ends[1:-1]) for points, ends in shape] for shape in shapes]
        return {
            name: [[[ring[:, axis].tolist() for ring in polygon] for polygon in shape] for shape in rings]
            for axis, name in enumerate(("xs", "ys"))
        }


def empty_source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({name: [] for name in columns})


def curve_data(curves: Sequence[tuple[Floats, str, float, str]]) -> dict[str, Any]:
    """For `multi_line`: each curve's points, colour, width and dash."""
    points, *styles = zip(*curves, strict=True) if curves else [()] * 4
    data = {
        name: [line[:, axis].astype(np.float32) for line in points] for axis, name in enumerate(("xs", "ys"))
    }
    return data | dict(zip(("colour", "width", "dash"), map(list, styles), strict=True))


def add_curves(plot: figure) -> ColumnDataSource:
    source = ColumnDataSource(curve_data([]))
    plot.multi_line("xs", "ys", line_color="colour", line_width="width", line_dash="dash", source=source)
    return source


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
