"""The picture of the two-variable problem: gradients, active constraints and whether KKT holds."""

import numpy as np
from bokeh.models import Title

from interplay.dashboard.components.contours import Curve, Grid, add_curves, box_figure, curve_data
from interplay.dashboard.components.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    TEXT,
    add_texts,
    empty_source,
)
from interplay.dashboard.pages.svm.dragging import Position
from interplay.engines.core.arrays import Floats
from interplay.engines.svm.lecture.kkt import KKTCheck, Region, check_kkt

_BOX = (0.3, 0.1), (2.7, 2.15)
_ARROW_SCALE = 0.7
_CIRCLE = np.c_[np.cos(turn := np.linspace(0, 2 * np.pi, 73)), np.sin(turn)]
_SUBSCRIPTS = "₁₂₃"


def _arrow(start: Floats, vector: Floats) -> Floats:
    back = 0.16 * vector / max(np.hypot(*vector), 0.16)
    side, tip = 0.45 * np.array([-back[1], back[0]]), start + vector
    return np.array([start, tip, tip - back + side, tip, tip - back - side])


def _farthest_inside(grid: Floats, values: Floats) -> Floats:
    """A place for the region's label."""
    return grid[np.where(np.abs(grid).max(axis=1) < 1.6, values.max(axis=1), np.inf).argmin()]


def verdict(check: KKTCheck) -> str:
    if check.holds:
        return "KKT holds: a minimum" if check.is_minimum else "KKT holds, yet this is no minimum"
    if check.residuals.feasibility > 1e-6:
        return f"KKT fails: infeasible by {check.residuals.feasibility:.2g}"
    return f"KKT fails: ‖∇f + Σμ∇g‖ = {check.residuals.stationarity:.2g}"


class NearestPoint:
    def __init__(self) -> None:
        self.figure, self._grid = box_figure(*_BOX), Grid(*_BOX)
        self._area = empty_source("xs", "ys")
        self.figure.multi_polygons(
            "xs", "ys", fill_color=BLUE, fill_alpha=0.13, line_color=None, source=self._area
        )
        self._curves = add_curves(self.figure)
        self._marks = empty_source("x", "y", "colour", "marker")
        self.figure.scatter(
            "x", "y", size=15, marker="marker", fill_color="colour", line_color="white", source=self._marks
        )
        self._words = add_texts(self.figure, "colour", anchor="center", text_color="colour")
        self._verdict = Title(text=" ", offset=8, standoff=2)
        self._detail = Title(text=" ", text_font_style="normal", offset=8, standoff=2, **TEXT)
        self.figure.add_layout(self._verdict, "above")
        self.figure.add_layout(self._detail, "below")
        self._shown: object = None

    def show(self, region: Region, target: Position, point: Position) -> None:
        if self._shown == (region, target, point):
            return
        self._shown = (region, target, point)
        check, values = check_kkt(region, target, point), region.values(self._grid.points)
        x, colour = check.point, GREEN if check.holds else RED
        curves: list[Curve] = [(target + np.linalg.norm(check.descent) * _CIRCLE, GREY, 1, "dotted")]
        words = [
            (np.add(target, (0, 0.35)), "target", GREY),
            (_farthest_inside(self._grid.points, values), "feasible", BLUE),
        ]
        for i, is_active in enumerate(check.active):
            ink, width = (ORANGE, 2.5) if is_active else (BLUE, 1)
            curves += [(line, ink, width, "solid") for line in self._grid.lines(values[:, i])]
        arrows = [(check.gradients[i], f"∇g{_SUBSCRIPTS[i]}", ORANGE) for i in np.flatnonzero(check.active)]
        for side, (vector, name, ink) in enumerate([(check.descent, "−∇f", PINK), *arrows]):
            if length := np.linalg.norm(vector):
                aside = np.array([vector[1], -vector[0]]) / length * (-0.4 if side else 0.4)
                curves.append((_arrow(x, _ARROW_SCALE * vector), ink, 2.5, "solid"))
                words.append((x + 0.8 * _ARROW_SCALE * vector + aside, name, ink))
        self._area.data = self._grid.areas([-values.max(axis=1)])
        self._curves.data = curve_data(curves)
        self._marks.data = {
            "x": [target[0], x[0]],
            "y": [target[1], x[1]],
            "colour": [GREY, colour],
            "marker": ["diamond", "circle"],
        }
        places, texts, inks = zip(*words, strict=True)
        self._words.data = {
            "x": [p[0] for p in places],
            "y": [p[1] for p in places],
            "text": texts,
            "colour": inks,
        }
        self._verdict.update(text=verdict(check), text_color=colour)
        active = [f"μ{_SUBSCRIPTS[i]} = {check.multipliers[i]:.2f}" for i in np.flatnonzero(check.active)]
        self._detail.text = "Drag the point or the target. Active: " + (", ".join(active) or "none")
