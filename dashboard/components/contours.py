"""Level curves and regions of a function on the plane, as data for Bokeh."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, DataRange1d
from bokeh.plotting import figure
from contourpy import contour_generator

from interplay.dashboard.components.figures import make_figure
from interplay.engines.core.arrays import Floats

Curve = tuple[Floats, str, float, str]


def box_figure(center: Sequence[float], half_size: Sequence[float], **options: Any) -> figure:
    """A figure of true shape that shows at least the given box."""
    low, high = np.subtract(center, half_size), np.add(center, half_size)
    plot = make_figure(match_aspect=True, **options)
    box = plot.scatter([low[0], high[0]], [low[1], high[1]], size=0, alpha=0)
    plot.x_range, plot.y_range = (DataRange1d(renderers=[box], range_padding=0) for _ in "xy")
    return plot


class Grid:
    """Points that are fine in a box, and coarse in whatever else its card may show."""

    def __init__(self, center: Sequence[float], half_size: Sequence[float], n_fine: int = 37) -> None:
        steps = np.concatenate([[-4, -3, -2.5], np.linspace(-2, -1.25, 9), np.linspace(-1.2, 0, n_fine)])
        steps = np.concatenate([steps, -steps[-2::-1]])
        self._x, self._y = np.meshgrid(
            *(mid + half * steps for mid, half in zip(center, half_size, strict=True))
        )
        self.points = np.c_[self._x.ravel(), self._y.ravel()]

    def _contours(self, values: Floats) -> Any:
        grid = values.reshape(self._x.shape)
        return contour_generator(self._x, self._y, grid, line_type="Separate", fill_type="OuterOffset")

    def lines(self, values: Floats, level: float = 0.0) -> list[Floats]:
        """The curves on which the grid's values equal the level. NaN leaves a point out."""
        return self._contours(values).lines(level)

    def areas(self, fields: Sequence[Floats], shift: Sequence[float] = (0, 0)) -> dict[str, Any]:
        """For `multi_polygons`: where each field is positive."""
        shapes = [zip(*self._contours(field).filled(0, np.inf), strict=True) for field in fields]
        rings = [
            [np.split((points + shift).round(3), ends[1:-1]) for points, ends in shape] for shape in shapes
        ]
        return {
            name: [[[ring[:, axis].tolist() for ring in polygon] for polygon in shape] for shape in rings]
            for axis, name in enumerate(("xs", "ys"))
        }


def curve_data(curves: Sequence[Curve]) -> dict[str, Any]:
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
