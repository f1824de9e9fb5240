"""The charts of the lecture, for the page and as plain functions."""

from collections.abc import Sequence

import numpy as np
from bokeh.plotting import figure
from numpy.typing import ArrayLike

from interplay.dashboard.components.figures import (
    BLUE,
    GREEN,
    ORANGE,
    PINK,
    add_legend,
    empty_source,
    for_a_cell,
    make_figure,
)
from interplay.dashboard.pages.svm.board import Board
from interplay.dashboard.pages.svm.dragging import Position
from interplay.dashboard.pages.svm.frames import State
from interplay.dashboard.pages.svm.nearest import NearestPoint
from interplay.engines.core.errors import InputError
from interplay.engines.svm.lecture.base import PairwiseSVM
from interplay.engines.svm.lecture.kkt import REGIONS
from interplay.engines.svm.lecture.kmeans import Clustering


class ValuesChart:
    """The primal and dual values, step by step; of twin planes, their sums."""

    def __init__(self) -> None:
        self.figure = make_figure("Snapshot", "Value")
        self._source = empty_source("step", "primal", "dual")
        lines = {
            name: self.figure.line(
                "step", name, color=colour, line_width=2.5, line_dash=dash, source=self._source
            )
            for name, colour, dash in (("primal", PINK, "solid"), ("dual", GREEN, "dashed"))
        }
        add_legend(self.figure, lines)

    def show(self, states: Sequence[State]) -> None:
        values = np.reshape(
            [(s.inertia, np.nan) if isinstance(s, Clustering) else (s.primal, s.dual) for s in states],
            (-1, 2),
        )
        # No primal value is negative, so a dual value below 0 says nothing and would dwarf the rest.
        self._source.data = {
            "step": np.arange(len(values)),
            "primal": values[:, 0],
            "dual": values[:, 1].clip(0),
        }


def values_chart(snapshots: Sequence[State]) -> figure:
    """How the primal and dual values meet, from `list(model.iter_fit(X, y))`."""
    chart = ValuesChart()
    chart.show(snapshots)
    return for_a_cell(chart.figure)


def planes_chart(model: PairwiseSVM, X: ArrayLike, y: ArrayLike) -> figure:
    """The planes, margins and support vectors among the two-class, two-column table that was fitted."""
    points = np.asarray(X, dtype=float)
    if points.shape[1] != 2 or len(model.classes_) != 2:
        raise InputError("Planes can be drawn for two classes in two columns only.")
    low, high = points.min(axis=0), points.max(axis=0)
    board = Board(tuple((low + high) / 2), (0.58 * (high - low).max(),) * 2)
    board.show(points, (np.asarray(y) == model.classes_[1]).astype(int), model.solutions_[0])
    return for_a_cell(board.figure)


def kkt_chart(point: Position, target: Position, region: str = "convex") -> figure:
    """Whether a point meets the KKT conditions for being the region's nearest to the target."""
    picture = NearestPoint()
    picture.show(REGIONS[region], target, point)
    return for_a_cell(picture.figure)


def draw(model: PairwiseSVM) -> figure | None:
    """Training rows of any dimension by their values on the planes, for the first two classes."""
    if not hasattr(model, "sample_"):
        return None
    names = [str(name) for name in model.classes_[:2]]
    is_twin = model.sample_[0].ndim == 2
    plot = (
        make_figure(*(f"w·x + b of the plane of {name}" for name in names))
        if is_twin
        else make_figure("w·x + b", "Row")
    )
    dots = {}
    for name, values, colour, marker in zip(
        names, model.sample_, (BLUE, ORANGE), ("circle", "square"), strict=True
    ):
        x, y = values.T if is_twin else (values, np.arange(len(values)))
        dots[name] = plot.scatter(x, y, color=colour, marker=marker, size=7, fill_alpha=0.5)
    add_legend(plot, dots, from_data=True)
    return plot
