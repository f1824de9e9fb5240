"""The pictures of a cluster and of a search, for the page and as plain functions."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import ColumnDataSource, HoverTool, Range1d, TapTool
from bokeh.plotting import figure

from interplay.dashboard.components.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    add_legend,
    empty_source,
    for_a_cell,
    make_figure,
)
from interplay.dashboard.pages.clusters.molecule import Molecule
from interplay.engines.data.records import Record, cluster_record
from interplay.engines.geometry import Cluster, ClusterResult
from interplay.engines.geometry.clusters.calculator import CalculatorProblem
from interplay.engines.geometry.clusters.potentials import PairPotential
from interplay.engines.geometry.search.selection import Sample

_MOST_DOTS = 600
_MARKS = (("circle", BLUE), ("x", ORANGE))  # selected and pruned


def record_of(n: int, potential: PairPotential) -> Record | None:
    return cluster_record(n, potential.rho or None)


class TraceChart:
    """The best energy so far, over the minimum that each relaxation reached, against the record."""

    def __init__(self) -> None:
        plot = self.figure = make_figure(
            "Relaxations", "Energy", x_range=Range1d(0, 1), y_range=Range1d(0, 1)
        )
        self._reached, self._best, self._record = (ColumnDataSource({"x": [], "y": []}) for _ in range(3))
        reached = plot.scatter(
            "x", "y", source=self._reached, size=3.5, color=GREY, alpha=0.6, line_color=None
        )
        best = plot.line("x", "y", source=self._best, color=BLUE, line_width=2.5)
        record = plot.line("x", "y", source=self._record, color=GREEN, line_dash="dashed", line_width=2)
        self._legend = add_legend(plot, {"each minimum": reached, "best": best, "record": record})
        plot.xaxis.ticker.desired_num_ticks = plot.yaxis.ticker.desired_num_ticks = 4

    def show(self, result: ClusterResult | None, reached: Sequence[float] = ()) -> None:
        if result is None:
            for source in (self._reached, self._best, self._record):
                source.data = {"x": [], "y": []}
            return
        count, problem = result.n_local_searches, result.problem
        stride = 1 + count // _MOST_DOTS
        values = np.array(reached[:count:stride], np.float32)
        finite = np.flatnonzero(np.isfinite(values))
        self._reached.data = {"x": (1 + stride * finite).astype(np.int32), "y": values[finite]}
        x, y = np.repeat(result.improvements, 2, axis=0).T
        self._best.data = {"x": np.append(x[1:], count), "y": y}
        record = None if isinstance(problem, CalculatorProblem) else record_of(problem.n, problem.model)
        levels = [problem.model.epsilon * record.value] * 2 if record else []
        self._record.data = {"x": [0, 2 * count][: len(levels)], "y": levels}
        self._legend.items[0].visible, self._legend.items[2].visible = bool(finite.size), bool(record)
        bottom = min([result.energy, *levels])
        top = float(np.quantile(values[finite], 0.85)) if finite.size else y[0]
        span = max(top - bottom, 0.002 * abs(bottom), 1e-9)
        self.figure.x_range.end = 1.02 * count
        self.figure.y_range.update(start=bottom - 0.08 * span, end=bottom + 1.08 * span)


class MapChart:
    """A sample on the two principal axes of its fingerprints. One with no `points` is of isomers."""

    def __init__(self) -> None:
        plot = self.figure = make_figure("Fingerprint, first principal axis", "Second axis")
        self.seeds = empty_source("x", "y", "energy", "marker", "colour")
        self._winners = ColumnDataSource({"x": [], "y": []})
        style = {"size": 7, "line_width": 1.6, "alpha": 0.9}
        seeds = plot.scatter("x", "y", marker="marker", color="colour", source=self.seeds, **style)
        seeds.update(nonselection_glyph=None, selection_glyph=seeds.glyph.clone(size=13, line_width=3))
        winners = plot.scatter(
            "x", "y", source=self._winners, size=17, fill_color=None, line_color=GREEN, line_width=2
        )
        # A legend draws a glyph only if it has a point.
        selected, pruned = (
            plot.scatter([np.nan], [np.nan], marker=marker, color=colour, **style)
            for marker, colour in _MARKS
        )
        self._legend = add_legend(
            plot,
            {"selected": selected, "pruned": pruned, "isomer": selected, "ends lowest": winners},
            from_data=True,
        )
        plot.add_tools(
            TapTool(renderers=[seeds], mode="replace", visible=False),
            HoverTool(renderers=[seeds], tooltips="energy @energy{0.000}", visible=False, limit=1),
        )
        plot.xaxis.ticker.desired_num_ticks = plot.yaxis.ticker.desired_num_ticks = 4
        self._shown: Sample | None = None

    def show(self, sample: Sample) -> None:
        if sample is self._shown:
            return
        self._shown, of_seeds = sample, bool(sample.points)
        for item, visible in zip(self._legend.items, (of_seeds, of_seeds, not of_seeds), strict=False):
            item.visible = visible
        x, y = sample.plane.astype(np.float32).T
        markers, colours = np.where(sample.selected[:, None], *_MARKS).T.tolist()
        energies, ends = sample.values.T
        self.seeds.data = {
            "x": x,
            "y": y,
            "energy": energies.astype(np.float32),
            "marker": markers,
            "colour": colours,
        }
        lowest = ends <= np.nanmin(ends) + 1e-6
        self._winners.data = {"x": x[lowest], "y": y[lowest]}


def structure_chart(cluster: Cluster | ClusterResult, colour: str = "contacts", cut: float = 0.0) -> Molecule:
    """In 3D, coloured by "contacts", "energy", "core" or "structure", with the share `cut` taken off."""
    molecule = Molecule(cut=cut, sizing_mode="stretch_width", height=400, max_width=900)
    molecule.show_cluster(cluster if isinstance(cluster, Cluster) else cluster.cluster, colour)
    molecule.own_legend = [[key.label, key.colour] for key in molecule.legend]
    return molecule


def trace_chart(result: ClusterResult) -> figure:
    chart = TraceChart()
    chart.show(result)
    return for_a_cell(chart.figure)


def map_chart(sample: Sample) -> figure:
    """Of the `detail` of a search by MLSL."""
    chart = MapChart()
    chart.show(sample)
    return for_a_cell(chart.figure)


draw = structure_chart
