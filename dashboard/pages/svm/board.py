"""The marks of the picture of points and planes."""

import numpy as np

from interplay.dashboard.components.contours import Grid
from interplay.dashboard.components.figures import BLUE, GREEN, GREY, ORANGE, PINK, RED
from interplay.dashboard.components.marks import Mark
from interplay.dashboard.pages.svm.frames import State
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.lecture.kmeans import Clustering
from interplay.engines.svm.lecture.snapshots import LectureSnapshot

CLASS_COLOURS, CLUSTER_COLOURS = (BLUE, ORANGE), (GREEN, PINK)


def _feet(points: Floats, lines: list[Floats]) -> Floats:
    """The point of the polylines that is nearest to each point."""
    starts, spans = (
        np.vstack([line[:-1] for line in lines]),
        np.vstack([np.diff(line, axis=0) for line in lines]),
    )
    offsets = points[:, None] - starts
    shares = ((offsets * spans).sum(axis=2) / ((spans**2).sum(axis=1) + 1e-30)).clip(0, 1)
    misses = offsets - shares[..., None] * spans
    return points - misses[np.arange(len(points)), (misses**2).sum(axis=2).argmin(axis=1)]


def _points(X: Floats, side: int, colour: str, label: str = "") -> Mark:
    return Mark(("dot", "square")[side], X, colour, (12, 10.5)[side], label, edge="white")


def _sides(grid: Grid, decision: Floats, colours: tuple[str, str]) -> list[Mark]:
    return [Mark("area", grid.area((2 * k - 1) * decision), colours[k], alpha=0.11) for k in (0, 1)]


def _of_planes(grid: Grid, X: Floats, sides: Ints, names: list[str], state: LectureSnapshot) -> list[Mark]:
    values = state.planes(grid.points)
    marks = _sides(grid, state.decide(values), CLASS_COLOURS)
    if values.ndim == 1:
        marks.append(Mark("line", grid.lines(values), GREY, 3, "plane"))
        margins = [(grid.lines(values, 2 * k - 1), CLASS_COLOURS[k]) for k in (0, 1)]
    else:
        for own, colour, name in zip(values.T, CLASS_COLOURS, names, strict=True):
            marks.append(Mark("line", grid.lines(own), colour, 3, f"plane of {name}"))
        margins = [(grid.lines(values[:, 1 - k], -1), CLASS_COLOURS[1 - k]) for k in (0, 1)]
    # Rows that were not fitted have no multipliers.
    if not state.has_margins or len(X) != sum(len(iterate.multipliers) for iterate in state.iterates):
        return marks
    (multipliers, slacks), support = state.per_row(sides), state.support(sides)
    unit = 1.0 if state.planes.kernel.scale is None else state.planes.kernel.scale
    for k, (lines, colour) in enumerate(margins):  # the margin that class k should keep
        short = X[(sides == k) & (slacks > 1e-4)]
        feet = _feet(short / unit, [line / unit for line in lines]) * unit if lines else short
        gaps = list(np.stack([short, feet], axis=1))
        marks += [Mark("dashed", lines, colour, 1.5, "margin"), Mark("line", gaps, RED, 1.5, "slack ξ")]
    sizes = 17 + 17 * np.sqrt(multipliers[support] / multipliers.max())
    return [*marks, Mark("ring", X[support], GREY, sizes, "support vector, sized by α", 0.18, GREY)]


def _of_clusters(grid: Grid, X: Floats, sides: Ints, state: Clustering) -> list[Mark]:
    decision = np.subtract(*(((grid.points - center) ** 2).sum(axis=1) for center in state.centers))
    marks = _sides(grid, decision, CLUSTER_COLOURS)
    for k, (center, colour) in enumerate(zip(state.centers, CLUSTER_COLOURS, strict=True)):
        own = state.labels == k
        marks.append(Mark("line", [np.array([x, center]) for x in X[own]], colour, 0.7, f"cluster {k + 1}"))
        marks += [_points(X[own & (sides == side)], side, colour) for side in (0, 1)]
        marks.append(Mark("triangle", center[None], colour, 24, "centre", edge="white"))
    return marks


def board_marks(grid: Grid, X: Floats, sides: Ints, names: list[str], state: State | None) -> list[Mark]:
    """A state among its training points, whose classes `sides` gives as 0 or 1."""
    if isinstance(state, Clustering):
        return [*_of_clusters(grid, X, sides, state), *(_points(X[:0], k, GREY, names[k]) for k in (0, 1))]
    points = [_points(X[sides == k], k, CLASS_COLOURS[k], names[k]) for k in (0, 1)]
    return [*points, *(_of_planes(grid, X, sides, names, state) if state else ())]
