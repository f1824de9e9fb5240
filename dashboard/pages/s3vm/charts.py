"""The charts of a semi-supervised fit, for the page and as plain functions."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import DataRange1d, Label, NumeralTickFormatter
from bokeh.plotting import figure
from numpy.typing import ArrayLike
from sklearn.base import clone

from interplay.dashboard.components.contours import add_curves, curve_data
from interplay.dashboard.components.figures import (
    GREEN,
    add_label,
    add_legend,
    add_right_axis,
    add_texts,
    empty_source,
    for_a_cell,
    make_figure,
)
from interplay.dashboard.pages.s3vm.board import Dataset, lay_out
from interplay.dashboard.pages.s3vm.pictures import BOUNDARY, SUPERVISED, Filmstrip, Picture, colour_of
from interplay.dashboard.pages.s3vm.scene import RATIOS, Scene, Step, iter_ratings, iter_scenes
from interplay.engines.core.runs import drain
from interplay.engines.svm.s3vm.base import BaseS3VM
from interplay.engines.svm.s3vm.labelling import dual_function
from interplay.engines.svm.s3vm.problem import S3VMIterate

_NO_CURVE = (
    "This curve needs two classes,\ntwo labels of each to test on,\nand a method other than branch and bound."
)


def _note(plot: figure) -> Label:
    """Words in place of a chart that has nothing to show."""
    return add_label(plot, x=12, y=60, x_units="screen", y_units="screen")


class StepsChart:
    def __init__(self) -> None:
        plot = self.figure = make_figure("SVMs trained", "Objective P")
        self._source = empty_source("step", "objective", "flipped")
        plot.extra_y_ranges["flips"] = DataRange1d(start=0, min_interval=1)
        add_right_axis(plot, "flips")
        bars = plot.vbar(
            "step", 0.7, "flipped", source=self._source, y_range_name="flips", color=GREEN, alpha=0.45,
            line_color=None,
        )  # fmt: skip
        line = plot.line("step", "objective", source=self._source, color=BOUNDARY, line_width=2)
        plot.scatter("step", "objective", source=self._source, color=BOUNDARY, size=5)
        plot.extra_y_ranges["flips"].renderers = [bars]
        plot.y_range.update(renderers=[line], start=0)
        for axis in (plot.xaxis[0], plot.right[0]):
            axis.ticker.min_interval = 1
        add_legend(plot, {"objective": line, "flipped labels (right)": bars})

    def show(self, steps: Sequence[Step]) -> None:
        objectives, flipped = np.array(steps, dtype=np.float32).T.copy()
        self._source.data = {"step": np.arange(len(steps)) + 1, "objective": objectives, "flipped": flipped}


class DualChart:
    """L(λ) of the latest labelling, under its cutting planes."""

    def __init__(self) -> None:
        plot = self.figure = make_figure("Multiplier λ", "Dual L(λ)")
        self._dual = empty_source("x", "y")
        self._cuts = add_curves(plot)
        dual = plot.line("x", "y", source=self._dual, color=BOUNDARY, line_width=2.5)
        self._iterates = add_texts(plot, y_offset=8, anchor="top")
        iterates = plot.scatter("x", "y", source=self._iterates, color=GREEN, size=7)
        plot.x_range.update(renderers=[dual], range_padding=0)
        plot.y_range.update(renderers=[dual], range_padding=0.35)
        self._note = _note(plot)
        add_legend(plot, {"L(λ)": dual, "iterates, each with its cut": iterates})

    def show(self, iterate: S3VMIterate | None) -> None:
        self._note.text = "" if iterate else "The Lagrangean methods draw here\nwhen they label the rows."
        if iterate is None or iterate.ranked_values is None:
            self._dual.data, self._iterates.data = {"x": [], "y": []}, {"x": [], "y": [], "text": []}
            self._cuts.data = curve_data([])
            return
        multipliers, values, slopes = np.array(iterate.cuts).T.copy()
        x = np.linspace(multipliers.min() - 0.4, multipliers.max() + 0.4, 80)
        self._dual.data = {"x": x, "y": dual_function(iterate.ranked_values, iterate.n_positive, x)}
        numbers = [str(k + 1) if k < 3 else "" for k in range(len(values))]
        self._iterates.data = {"x": multipliers, "y": values, "text": numbers}
        ends = x[[0, -1]]
        lines = values[:, None] + slopes[:, None] * (ends - multipliers[:, None])
        self._cuts.data = curve_data([(np.c_[ends, line], GREEN, 0.8, "solid") for line in lines])


class RatioChart:
    """The error against r, beside the supervised SVM's."""

    def __init__(self) -> None:
        plot = self.figure = make_figure("Class share r", "Error", x_range=(0, 1))
        self._curve, self._level, self._used = (empty_source("x", "y") for _ in range(3))
        curve = plot.line("x", "y", source=self._curve, color=BOUNDARY, line_width=2)
        plot.scatter("x", "y", source=self._curve, color=BOUNDARY, size=5)
        level = plot.line("x", "y", source=self._level, color=SUPERVISED, line_width=2, line_dash="dashed")
        used = plot.line("x", "y", source=self._used, color=GREEN, line_width=2)
        plot.y_range.update(start=0, min_interval=0.02)
        plot.yaxis.formatter = NumeralTickFormatter(format="0.[0]%")
        self._note = _note(plot)
        add_legend(plot, {"S³VM": curve, "supervised": level, "r in use": used})

    def show(self, scene: Scene) -> None:
        ratings, classes = scene.ratings, scene.board.dataset.classes
        errors, level = ratings.by_ratio, [ratings.supervised] * 2 if ratings.by_ratio else []
        self._curve.data = {"x": RATIOS[: len(errors)], "y": np.array(errors)}
        self._level.data = {"x": [0, 1][: len(level)], "y": level}
        used = [scene.estimator.shares_[classes[1]]] * 2 if scene.predictions is not None and errors else []
        self._used.data = {"x": used, "y": [0, max(errors)] if used else []}
        self.figure.xaxis.axis_label = f"Share r of “{str(classes[1])[:24]}”"
        self.figure.legend.visible = bool(errors)
        self._note.text = "" if errors else _NO_CURVE if scene.stop_reason else "This curve follows the fit."


def _fit(estimator: BaseS3VM, X: ArrayLike, y: ArrayLike) -> Scene:
    dataset = Dataset(X, y, estimator.unlabeled)
    board = lay_out(dataset, len(dataset.codes), 0, [], [])
    return drain(iter_scenes(board, clone(estimator).set_params(unlabeled=np.nan)))


def boundary_chart(estimator: BaseS3VM, X: ArrayLike, y: ArrayLike) -> figure:
    """Fit a copy of the estimator, and draw its decision surface with the supervised boundary dashed."""
    scene, chart = _fit(estimator, X, y), Picture()
    chart.show(scene.board, scene.stage, scene.film[0])
    return for_a_cell(chart.figure, 400)


def filmstrip_chart(estimator: BaseS3VM, X: ArrayLike, y: ArrayLike) -> figure:
    """Fit a copy of the estimator, and draw the stages of its annealing."""
    scene, chart = _fit(estimator, X, y), Filmstrip()
    chart.show(scene.board, scene.film)
    return for_a_cell(chart.figure, 170)


def steps_chart(estimator: BaseS3VM, X: ArrayLike, y: ArrayLike) -> figure:
    """Fit a copy of the estimator, and draw the objective and the flipped labels of each step."""
    chart = StepsChart()
    chart.show(_fit(estimator, X, y).steps)
    return for_a_cell(chart.figure, 300)


def dual_chart(iterate: S3VMIterate) -> figure:
    """The dual and the cuts of one of a snapshot's `iterates`, from `labelling="cutting_plane"`."""
    chart = DualChart()
    chart.show(iterate if iterate.cuts else None)
    return for_a_cell(chart.figure, 300)


def ratio_chart(estimator: BaseS3VM, X: ArrayLike, y: ArrayLike) -> figure:
    """The estimator's cross-validated error against r."""
    chart = RatioChart()
    chart.show(drain(iter_ratings(_fit(estimator, X, y))))
    return for_a_cell(chart.figure, 300)


def draw(result: BaseS3VM) -> figure | None:
    """The decision values of the training rows, by class: a good fit leaves the margin nearly empty."""
    if not hasattr(result, "decision_values_"):
        return None
    values = result.decision_values_
    values = values if values.ndim == 1 else values.max(axis=1)
    plot, edges = make_figure("Decision value", "Rows"), np.histogram_bin_edges(values, 40)
    bars = {}
    for code, name in enumerate(result.classes_):
        counts, _ = np.histogram(values[result.transduction_ == name], edges)
        bars[str(name)] = plot.quad(edges[:-1], edges[1:], counts, 0, color=colour_of(code), alpha=0.6)
    add_legend(plot, bars)
    return plot
