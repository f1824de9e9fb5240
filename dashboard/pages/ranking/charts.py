"""The pictures of a ranking, for the page and as plain functions."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from bokeh.core.properties import field, value
from bokeh.models import FactorRange, HoverTool, Range1d, Span
from bokeh.plotting import figure

from interplay.dashboard.components.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    SERIES,
    add_label,
    add_legend,
    empty_source,
    for_a_cell,
    make_figure,
)
from interplay.engines.ranking import COBAS, MSECurves
from interplay.engines.ranking.inversion import step_cost
from interplay.engines.ranking.ranker import Ranker
from interplay.engines.ranking.surrogates import HeldOutFit

MAX_BARS = 20
INTERVAL = RED
_LONGEST_LABEL = 24
_MAX_POINTS = 500
_NO_CURVES = "Curves follow the ranking."
_DASHES = ("solid", "dashed", "dotted", "dashdot")


class BarChart:
    """The best features' scores and intervals, the best at the top."""

    def __init__(self) -> None:
        plot = self.figure = make_figure("Score", x_range=Range1d(0, 1), y_range=FactorRange("1"))
        self._bars = empty_source("y", "feature", "score", "low", "high", "colour")
        self._true, self._picked = empty_source("x", "y"), empty_source("y")
        plot.hbar("y", 1, right=1e3, left=0, source=self._picked, color=GREY, alpha=0.16, line_color=None)
        bars = plot.hbar("y", 0.66, "score", source=self._bars, color="colour", line_color=None)
        plot.segment("low", "y", "high", "y", source=self._bars, color=INTERVAL, line_width=3)
        plot.scatter("x", "y", source=self._true, marker="triangle", size=13, color=GREEN)
        tip = "@feature: @score{0.000} (@low{0.000} to @high{0.000})"
        plot.add_tools(HoverTool(renderers=[bars], tooltips=tip))
        plot.ygrid.visible = False
        plot.yaxis.styles = {
            "--bk-major-label-text-font-size": "var(--plain-type)",
            "--bk-major-label-text-color": "var(--ink)",
        }
        self._names: list[str] = []

    def show(
        self, standings: pd.DataFrame, colours: Sequence[str], true: Collection[str] = (), picked: str = ""
    ) -> None:
        top = standings.head(MAX_BARS)
        self._names = names = top["feature"].tolist()
        y = len(top) - 0.5 - np.arange(len(top))
        scores = top["score"].to_numpy()
        low, high = (np.asarray(top.get(limit, scores)) for limit in ("low", "high"))
        self._bars.data = {
            "y": y, "feature": names, "score": scores, "low": low, "high": high, "colour": colours[: len(y)],
        }  # fmt: skip
        # A scale in quarters stands still while the bars grow.
        end = np.ceil(4 * 1.08 * max(high.max(), 1e-9)) / 4 if "low" in top else 1.05 * scores.max() or 1
        is_true = np.isin(names, list(true))
        self._true.data = {"x": high[is_true] + 0.028 * end, "y": y[is_true]}
        self._picked.data = {"y": y[np.equal(names, picked)]}
        self.figure.x_range.update(start=min(0, 1.05 * scores.min()), end=end)
        labels = [name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…" for name in names]
        # Factors must differ, and two shortened names may not: zero-width spaces tell them apart.
        factors = [label + "\u200b" * labels[:row].count(label) for row, label in enumerate(labels)]
        self.figure.y_range.factors = factors[::-1]

    def feature_at(self, y: Any) -> str | None:
        """The feature at a tap's y, which Bokeh gives in rows from the bottom."""
        row = len(self._names) - 1 - int(np.floor(y))
        return self._names[row] if 0 <= row < len(self._names) else None


class CurvesChart:
    """Test error against the number of features, with one standard error over the splits."""

    def __init__(self) -> None:
        plot = self.figure = make_figure(
            "Features kept", "Test MSE / variance", x_range=(0.7, 10.3), y_range=(0, 1)
        )
        self._lines = empty_source("xs", "ys", "name", "colour", "width", "dash")
        self._bands = empty_source("xs", "ys", "colour", "alpha")
        plot.patches("xs", "ys", source=self._bands, color="colour", alpha="alpha", line_color=None)
        lines = plot.multi_line(
            "xs", "ys", source=self._lines, color="colour", line_width="width", line_dash="dash"
        )
        self._count = Span(dimension="height", line_color=GREY, line_dash="dashed", visible=False)
        self._label = add_label(plot, x=1, y=1, text=_NO_CURVES, text_baseline="top")
        plot.add_layout(self._count)
        add_legend(plot, {"": lines}, from_data=True, nrows=2).items[0].label = field("name")
        plot.xaxis.ticker.min_interval = 1
        self._shown: MSECurves | None = None

    def show(self, curves: MSECurves | None) -> None:
        if curves is self._shown:
            return
        self._shown = curves
        bands = {name: curves.band(name) for name in curves.errors} if curves else {}
        counts = [np.arange(1.0, len(mean) + 1) for mean, _ in bands.values()]
        places = range(len(bands))
        colours = [SERIES[place % len(SERIES)] for place in places]
        self._lines.data = {
            "xs": counts,
            "name": list(bands),
            "ys": [mean for mean, _ in bands.values()],
            "colour": colours,
            "width": [1.6 if place else 3 for place in places],
            "dash": [_DASHES[place % len(_DASHES)] for place in places],
        }
        self._bands.data = {
            "xs": [np.r_[x, x[::-1]] for x in counts],
            "ys": [np.r_[mean - error, (mean + error)[::-1]] for mean, error in bands.values()],
            "colour": colours,
            "alpha": [0.1 if place else 0.25 for place in places],
        }
        self._count.visible = bool(bands)
        count, top, text = 1, self.figure.y_range.end, _NO_CURVES
        if curves and bands:
            count, top = (
                curves.suggested_count,
                1.12 * max((mean + error).max() for mean, error in bands.values()),
            )
            self._count.location, text = count, f"suggested: {count}"
            self.figure.x_range.end, self.figure.y_range.end = len(counts[0]) + 0.3, top
        align, offset = ("right", -4) if count > max(1, 0.6 * self.figure.x_range.end) else ("left", 4)
        self._label.update(x=count, y=top, text=text, text_align=align, x_offset=offset)


class FitChart:
    """The surrogate's predictions against the truth, on rows that it was not trained on."""

    def __init__(self) -> None:
        plot = self.figure = make_figure("Held-out target", "Predicted")
        self._points, self._diagonal = empty_source("x", "y"), empty_source("x")
        perfect = plot.line("x", "x", source=self._diagonal, color=GREY, line_dash="dashed")
        rows = plot.scatter("x", "y", source=self._points, color=BLUE, size=5, alpha=0.55, line_color=None)
        add_legend(plot, {"a row": rows, "perfect fit": perfect})
        self._shown: HeldOutFit | None = None

    def show(self, fit: HeldOutFit | None) -> None:
        if fit is not self._shown:
            self._shown = fit
            x, y = (np.array([fit.actual, fit.predicted]) if fit else np.empty((2, 0)))[:, :_MAX_POINTS]
            self._points.data = {"x": x, "y": y}
            self._diagonal.data = {"x": [x.min(), x.max()] if fit else []}


class StepChart:
    """The cost of a change (3.7), which nears the zero-norm's step as α grows."""

    def __init__(self) -> None:
        plot = self.figure = make_figure("Change t, as a share of the range", "Cost", y_range=(-0.05, 1.08))
        self._moves = np.linspace(0, 1, 120) ** 3
        self._cost = empty_source("t", "cost")
        step = plot.line([0, 0, 1], [0, 1, 1], color=GREY, line_dash="dashed", line_width=1.5)
        smooth = plot.line("t", "cost", source=self._cost, color=ORANGE, line_width=3)
        self._key = add_legend(plot, {"1 − exp(−αt)": smooth, "the step": step}).items[0]
        self._alpha: float | None = None

    def show(self, alpha: float) -> None:
        if alpha != self._alpha:
            self._alpha, self._key.label = alpha, value(f"1 − exp(−{alpha:.3g} t)")
            self._cost.data = {"t": self._moves, "cost": step_cost(self._moves, alpha)}


def selection_colours(standings: pd.DataFrame) -> list[str]:
    return np.where(standings["selected"][:MAX_BARS], BLUE, GREY).tolist()


def ranking_chart(ranker: Ranker) -> figure:
    chart, standings = BarChart(), ranker.to_frame()
    chart.show(standings, selection_colours(standings))
    chart.figure.xaxis.axis_label = "Score (blue: selected)"
    return for_a_cell(chart.figure)


def curves_chart(curves: MSECurves) -> figure:
    chart = CurvesChart()
    chart.show(curves)
    return for_a_cell(chart.figure)


def fit_chart(model: COBAS) -> figure:
    chart = FitChart()
    chart.show(model.held_out_)
    return for_a_cell(chart.figure)


def step_chart(alpha: float) -> figure:
    chart = StepChart()
    chart.show(alpha)
    return for_a_cell(chart.figure)


def draw(result: Ranker | MSECurves) -> figure | None:
    if isinstance(result, MSECurves):
        return curves_chart(result)
    return ranking_chart(result) if hasattr(result, "ranking_") else None
