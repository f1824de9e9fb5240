"""The charts of a cluster and of a search."""

from collections.abc import Sequence

import holoviews as hv
import numpy as np
from numpy.typing import ArrayLike

from interplay.dashboard.components.chart import overlay
from interplay.dashboard.components.figures import BLUE, GREEN, GREY, ORANGE
from interplay.dashboard.pages.clusters.molecule import Molecule
from interplay.engines.data.records import Record, cluster_record
from interplay.engines.geometry import Cluster, ClusterResult
from interplay.engines.geometry.clusters.calculator import CalculatorProblem
from interplay.engines.geometry.clusters.potentials import PairPotential
from interplay.engines.geometry.search.selection import Sample

_MOST_DOTS = 600
_SEED = {"size": 7, "line_width": 1.6, "alpha": 0.9, "hover_tooltips": "energy @energy{0.000}"}


def record_of(n: int, potential: PairPotential) -> Record | None:
    return cluster_record(n, potential.rho or None)


def structure_chart(cluster: Cluster | ClusterResult, colour: str = "contacts", cut: float = 0.0) -> Molecule:
    """In 3D, coloured by "contacts", "energy", "core" or "structure", with the share `cut` taken off."""
    molecule = Molecule(cut=cut, sizing_mode="stretch_width", height=400, max_width=900)
    molecule.show_cluster(cluster if isinstance(cluster, Cluster) else cluster.cluster, colour)
    molecule.own_legend = [[key.label, key.colour] for key in molecule.legend]
    return molecule


def trace_chart(result: ClusterResult | None, reached: Sequence[float] = ()) -> hv.Overlay:
    """The best energy so far against the record, over the energy that each relaxation `reached`."""
    count, best, level, options = 0, np.empty((0, 2)), [], {}
    if result:
        count, problem = result.n_local_searches, result.problem
        best = np.array([*result.improvements, (count, result.energy)])
        record = None if isinstance(problem, CalculatorProblem) else record_of(problem.n, problem.model)
        level = [(end, problem.model.epsilon * record.value) for end in (0, count)] if record else []
    dots = np.c_[1 + np.arange(min(count, len(reached))), reached[:count]][:: 1 + count // _MOST_DOTS]
    dots = dots[np.isfinite(dots[:, 1])]
    if len(dots):  # the highest would flatten the rest
        bottom = min([best[-1, 1], *(height for _, height in level)])
        span = max(np.quantile(dots[:, 1], 0.85) - bottom, 0.002 * abs(bottom), 1e-9)
        options["ylim"] = (bottom - 0.08 * span, bottom + 1.08 * span)
    layers = [
        hv.Points(dots, label="each minimum").opts(size=3.5, color=GREY, alpha=0.6, line_color=None),
        hv.Curve(best, label="best").opts(color=BLUE, line_width=2.5, interpolation="steps-post"),
        hv.Curve(level, label="record").opts(color=GREEN, line_dash="dashed", line_width=2),
    ]
    if result:  # lest mere rounding fill the height
        layers[-1] = layers[-1].redim.soft_range(y=tuple(sorted(result.energy * np.array([0.999, 1.001]))))
    return overlay(layers, "Relaxations", "Energy", padding=(0.02, 0.08), **options)


def map_chart(sample: Sample, marked: int | None = None) -> hv.Overlay:
    """The `detail` of a search by MLSL, on the two principal axes of its fingerprints.

    A sample with no `points` is one of isomers.
    """
    energies, ends = sample.values.T
    rows, selected, of_seeds = np.c_[sample.plane, energies], sample.selected, bool(sample.points)

    def layer(which: ArrayLike, label: str = "") -> hv.Points:
        return hv.Points(rows[which], vdims="energy", label=label)

    layers = [
        layer(np.arange(len(rows)) == marked).opts(size=24, color=GREY, alpha=0.45),
        layer(selected & of_seeds, "selected").opts(color=BLUE, **_SEED),
        layer(~selected, "pruned").opts(color=ORANGE, marker="x", **_SEED),
        layer(selected & (not of_seeds), "isomer").opts(color=BLUE, **_SEED),
        layer(ends <= np.nanmin(ends) + 1e-6, "ends lowest").opts(
            size=17, color=GREEN, fill_alpha=0, line_width=2
        ),
    ]
    return overlay(layers, "Fingerprint, first principal axis", "Second axis")


def map_place(sample: Sample, x: float, y: float) -> int | None:
    """The seed that lies within a finger's width of a point of the map."""
    spans = [span or 1 for span in np.ptp(sample.plane, axis=0)]
    distances = np.hypot(*((sample.plane - (x, y)) / spans).T)
    return int(distances.argmin()) if distances.min() < 0.1 else None


draw = structure_chart
