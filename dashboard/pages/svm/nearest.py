"""The marks of the two-variable problem: gradients, active constraints and whether KKT holds."""

import numpy as np

from interplay.dashboard.components.contours import Grid
from interplay.dashboard.components.figures import BLUE, GREEN, GREY, ORANGE, PINK, RED
from interplay.dashboard.components.marks import Mark
from interplay.engines.core.arrays import Floats
from interplay.engines.svm.lecture.kkt import KKTCheck, Region

_CORNERS = np.array([[-2.4, -2.05], [3.0, 2.25]])
_GRID = Grid(_CORNERS.mean(axis=0), np.ptp(_CORNERS, axis=0) / 2)
_ARROW_SCALE = 0.7
_CIRCLE = np.c_[np.cos(turn := np.linspace(0, 2 * np.pi, 73)), np.sin(turn)]
_SUBSCRIPTS = "₁₂₃"


def _arrow(start: Floats, vector: Floats) -> Floats:
    back = 0.16 * vector / max(np.hypot(*vector), 0.16)
    side, tip = 0.45 * np.array([-back[1], back[0]]), start + vector
    return np.array([start, tip, tip - back + side, tip, tip - back - side])


def verdict(check: KKTCheck) -> str:
    if check.holds:
        return "KKT holds: a minimum" if check.is_minimum else "KKT holds, yet this is no minimum"
    if check.residuals.feasibility > 1e-6:
        return f"KKT fails: infeasible by {check.residuals.feasibility:.2g}"
    return f"KKT fails: ‖∇f + Σμ∇g‖ = {check.residuals.stationarity:.2g}"


def multipliers(check: KKTCheck) -> str:
    active = [f"μ{_SUBSCRIPTS[i]} = {check.multipliers[i]:.2f}" for i in np.flatnonzero(check.active)]
    return ", ".join(active) or "No constraint is active"


def corners(check: KKTCheck) -> Floats:
    """Of a box that holds the regions, the point and the target."""
    ends = np.vstack([_CORNERS, 1.05 * check.point, 1.05 * (check.point + check.descent)])
    return np.array([ends.min(axis=0), ends.max(axis=0)])


def nearest_marks(region: Region, check: KKTCheck) -> list[Mark]:
    x, target, values = check.point, check.point + check.descent, region.values(_GRID.points)
    edges = [line for i in range(values.shape[1]) for line in _GRID.lines(values[:, i])]
    active = [line for i in np.flatnonzero(check.active) for line in _GRID.lines(values[:, i])]
    normals = [_arrow(x, _ARROW_SCALE * gradient) for gradient in check.gradients[check.active]]
    return [
        Mark("area", _GRID.area(-values.max(axis=1)), BLUE, alpha=0.13),
        Mark("dotted", [target + np.linalg.norm(check.descent) * _CIRCLE], GREY, 1, "level curve of f"),
        Mark("line", edges, BLUE, 1, "constraint"),
        Mark("line", active + normals, ORANGE, 2.5, "active, with its ∇g"),
        Mark("line", [_arrow(x, _ARROW_SCALE * check.descent)], PINK, 2.5, "−∇f"),
        Mark("diamond", target[None], GREY, 15, "target", edge="white"),
        Mark("dot", x[None], GREEN if check.holds else RED, 15, "point", edge="white"),
    ]


def nearest_words(region: Region, check: KKTCheck) -> list[tuple[float | str, ...]]:
    """Rows of x, y, text and colour."""
    depths = np.where(np.abs(_GRID.points).max(axis=1) < 1.6, region.values(_GRID.points).max(axis=1), np.inf)
    words = [
        (*check.point + check.descent + (0, 0.35), "target", GREY),
        (*_GRID.points[depths.argmin()], "feasible", BLUE),
    ]
    arrows = [(check.gradients[i], f"∇g{_SUBSCRIPTS[i]}", ORANGE, -0.4) for i in np.flatnonzero(check.active)]
    for vector, name, colour, aside in [(check.descent, "−∇f", PINK, 0.4), *arrows]:
        if length := np.linalg.norm(vector):
            beside = np.array([vector[1], -vector[0]]) / length * aside
            words.append((*check.point + 0.8 * _ARROW_SCALE * vector + beside, name, colour))
    return words
