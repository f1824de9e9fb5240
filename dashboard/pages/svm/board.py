"""The picture of points and planes."""

import numpy as np

from interplay.dashboard.components.contours import Curve, Grid, add_curves, box_figure, curve_data
from interplay.dashboard.components.figures import BLUE, GREEN, GREY, ORANGE, PINK, RED, empty_source
from interplay.dashboard.live.view import Key
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.lecture.kmeans import Clustering
from interplay.engines.svm.lecture.snapshots import LectureSnapshot

HALF_SIZE = (3.0, 2.5)
CLASS_COLOURS, CLUSTER_COLOURS = (BLUE, ORANGE), (GREEN, PINK)
_CLASS_KEYS = [Key("class A", BLUE), Key("class B", ORANGE, "square")]
_MARGIN_KEYS = [
    Key("margin", GREY, "dashed"),
    Key("slack ξ", RED, "line"),
    Key("support vector, sized by α", GREY, "ring"),
]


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


class Board:
    def __init__(
        self, center: tuple[float, float] = (0, 0), half_size: tuple[float, float] = HALF_SIZE
    ) -> None:
        self.figure, self._grid = box_figure(center, half_size), Grid(center, half_size)
        self._areas = empty_source("xs", "ys", "colour")
        self.figure.multi_polygons(
            "xs", "ys", fill_color="colour", fill_alpha=0.11, line_color=None, source=self._areas
        )
        self._curves = add_curves(self.figure)
        self._points = empty_source("x", "y", "colour", "marker", "size", "ring")
        self.figure.scatter(
            "x", "y", size="ring", color=GREY, fill_alpha=0.18, line_width=1.5, source=self._points
        )
        self.figure.scatter(
            "x",
            "y",
            size="size",
            marker="marker",
            fill_color="colour",
            line_color="white",
            source=self._points,
        )

    def show(self, X: Floats, classes: Ints, state: LectureSnapshot | Clustering | None) -> list[Key]:
        """Draw a state among its training points, and return the legend."""
        points = {
            "colour": np.take(CLASS_COLOURS, classes).tolist(),
            "marker": np.take(["circle", "square"], classes).tolist(),
            "size": np.where(classes, 10.5, 12.0),
            "ring": np.full(len(X), np.nan),
        }
        curves: list[Curve] = []
        decision: Floats = np.zeros(len(self._grid.points))
        colours, keys = CLASS_COLOURS, _CLASS_KEYS
        if isinstance(state, LectureSnapshot):
            values = state.planes(self._grid.points)
            decision = state.decide(values)
            curves, points["ring"] = self._planes(X, classes, state, values.reshape(len(values), -1))
            keys = [*keys, Key("plane", GREY, "line"), *(_MARGIN_KEYS if state.has_margins else ())]
        elif state is not None:
            decision = np.subtract(
                *(((self._grid.points - center) ** 2).sum(axis=1) for center in state.centers)
            )
            colours = CLUSTER_COLOURS
            curves = [
                (np.array([x, state.centers[k]]), colours[k], 0.7, "solid")
                for x, k in zip(X, state.labels, strict=True)
            ]
            X = np.vstack([X, state.centers])
            points = {
                "colour": np.take(colours, [*state.labels, 0, 1]).tolist(),
                "marker": [*points["marker"], "triangle", "triangle"],
                "size": np.append(points["size"], [24, 24]),
                "ring": np.full(len(X), np.nan),
            }
            keys = [Key("cluster 1", GREEN), Key("cluster 2", PINK), Key("centre", GREY, "triangle")]
            keys += [Key("class A", GREY), Key("class B", GREY, "square")]
        self._areas.data = self._grid.areas([-decision, decision]) | {"colour": list(colours)}
        self._curves.data = curve_data(curves)
        self._points.data = points | {"x": X[:, 0].astype(np.float32), "y": X[:, 1].astype(np.float32)}
        return keys

    def _planes(
        self, X: Floats, classes: Ints, state: LectureSnapshot, values: Floats
    ) -> tuple[list[Curve], Floats]:
        """The planes, margins and slacks as curves, and the size of each point's ring."""
        curves: list[Curve] = []
        multipliers, slacks = state.per_row(classes)
        if len(state.iterates) == 1:
            curves += [(line, GREY, 3, "solid") for line in self._grid.lines(values[:, 0])]
            margins = [(self._grid.lines(values[:, 0], 2 * k - 1), CLASS_COLOURS[k]) for k in (0, 1)]
        else:
            curves += [
                (line, CLASS_COLOURS[k], 3, "solid")
                for k in (0, 1)
                for line in self._grid.lines(values[:, k])
            ]
            margins = [
                (self._grid.lines(values[:, 1 - k], -1), CLASS_COLOURS[1 - k])
                for k in (0, 1)
                if state.has_margins
            ]
        for k, (lines, colour) in enumerate(margins):  # the margin that class k should keep
            curves += [(line, colour, 1.5, "dashed") for line in lines]
            short = X[(classes == k) & (slacks > 1e-4)]
            if lines and len(short):
                curves += [
                    (ends, RED, 1.5, "solid") for ends in np.stack([short, _feet(short, lines)], axis=1)
                ]
        sizes = 17 + 17 * np.sqrt(multipliers / (multipliers.max() or 1))
        return curves, np.where(state.support(classes), sizes, np.nan)
