"""A frame in words and tables."""

from typing import Any, NamedTuple

import numpy as np

from interplay.dashboard.pages.svm.frames import Frame
from interplay.engines.svm.lecture.kmeans import Clustering
from interplay.engines.svm.lecture.snapshots import Iterate, LectureSnapshot

_CONDITIONS = ("Stationarity ∇L = 0", "Feasibility g ≤ 0", "Multipliers α ≥ 0", "Slackness αg = 0")
_VERDICTS = {
    "start": "The starting point",
    "update": "Raising the dual value, two multipliers at a time",
    "interior": "Plane {plane}: interior-point step {iteration}",
    "shrink": "Plane {plane}: Armijo rejects the step length {length:g}",
    "move": "Plane {plane}: Newton step {iteration}, of length {length:g}",
    "eigenvector": "Each plane is an eigenvector",
    "inseparable": "No hard margin: no plane separates these classes",
    "done": "Optimal: the primal and dual values meet",
}
_KMEANS_VERDICTS = {
    "assign": "Each point joins its nearer centre",
    "average": "Each centre moves to the mean of its points",
    "done": "Two clusters, found without the labels",
}
_MOST_STEPS = 40
_MET = 1e-4
"""A residual below this gets a tick, and only a table of ticks is called optimal."""


class Report(NamedTuple):
    verdict: str
    figures: dict[str, str]
    conditions: dict[str, Any]
    steps: dict[str, Any]
    solution: dict[str, Any]
    """Like `conditions` and `steps`, the settings of a `TextTable`."""


def _table(columns: list[str], rows: list[list[str]], note: str = "") -> dict[str, Any]:
    return {"columns": columns, "rows": rows, "note": note}


def _residual(value: float) -> str:
    return "0 ✓" if value < 1e-12 else f"{value:.0e} ✓" if value < _MET else f"{value:.3g}"


def _step_row(plane: str, iterate: Iterate) -> list[str]:
    length = f"{iterate.step_length:.3g}" if iterate.step_length else ""
    rejected = " ✗" if iterate.step == "shrink" else ""
    return [
        f"{plane} {iterate.iteration}",
        length + rejected,
        f"{iterate.primal:.5g}",
        _residual(max(iterate.residuals)),
    ]


def _figures(frame: Frame, state: LectureSnapshot) -> dict[str, str]:
    if frame.step == "inseparable":
        return {"Primal": "infeasible", "Dual": "unbounded"}
    classes = frame.points[:, 2].astype(int)
    n_right = np.count_nonzero((state.decision(frame.points[:, :2]) > 0) == classes)
    figures = {
        "Primal": f"{state.primal:.4g}",
        "Dual": f"{state.dual:.4g}",
        "Correct": f"{n_right} of {len(classes)}",
    }
    if state.has_margins:
        figures["Support vectors"] = str(state.support(classes).sum())
    if len(state.norms) == 1:
        figures["Margin 2/‖w‖"] = f"{2 / state.norms[0]:.3g}" if state.norms[0] > 1e-6 else "–"
    return figures


def _solution(frame: Frame, state: LectureSnapshot) -> dict[str, Any]:
    """w and b in words, and a row for each support vector."""
    if frame.step == "inseparable":
        return _table([], [], "No w and b meet every constraint.")
    b, *ends = state.planes(np.eye(3, 2, -1)).reshape(3, -1)  # at the origin and the unit vectors
    if state.planes.kernel.name == "linear":
        planes = [
            f"w = ({w1:.3g}, {w2:.3g}), b = {b0:.3g}" for b0, w1, w2 in zip(b, *(ends - b), strict=True)
        ]
    else:
        planes = [
            f"‖w‖ = {w:.3g}, b = {b0:.3g}" for w, b0 in zip(state.norms, state.planes.bias, strict=True)
        ]
    note = "Plane A: {}. Plane B: {}.".format(*planes) if len(planes) == 2 else planes[0]
    sides = frame.points[:, 2].astype(int)
    table = np.c_[frame.points, *state.per_row(sides)][state.support(sides)]
    rows = [
        [f"{'AB'[int(side)]} ({x:g}, {y:g})", f"{alpha:.3g}", f"{slack:.2f}"]
        for x, y, side, alpha, slack in sorted(table, key=lambda row: -row[3])
    ]
    return _table(["Support vector", "α", "Slack ξ"] if rows else [], rows, note)


def _of_planes(frame: Frame, states: list[LectureSnapshot]) -> Report:
    state = states[-1]
    planes, moved = ["A", "B"] if len(state.iterates) == 2 else [""], state.iterates[state.moved]
    verdict = _VERDICTS[frame.step].format(
        plane=planes[state.moved], iteration=moved.iteration, length=moved.step_length
    )
    note = "The last iterate. The dual value would grow without bound." if frame.step == "inseparable" else ""
    worst = max(max(iterate.residuals) for iterate in state.iterates)
    if frame.step == "done" and not state.is_optimal:
        verdict = "Stopped short of the optimum"
    elif frame.step == "done" and worst >= _MET:
        verdict = f"Not quite at the optimum: a KKT residual of {worst:.2g} remains"
        note = (
            f"Multipliers up to {max(i.multipliers.max() for i in state.iterates):.2g} magnify the rounding."
        )
    columns = [[f"{i.primal:.5g}", f"{i.dual:.5g}", *map(_residual, i.residuals)] for i in state.iterates]
    rows = [list(row) for row in zip(("Primal value", "Dual value", *_CONDITIONS), *columns, strict=True)]
    steps = [
        _step_row(planes[past.moved], past.iterates[past.moved]) for past in reversed(states[-_MOST_STEPS:])
    ]
    return Report(
        verdict,
        _figures(frame, state),
        _table(["", *(f"Plane {plane}" for plane in planes)], rows, note),
        _table(["Step", "Length", "Primal", "Residual"], steps),
        _solution(frame, state),
    )


def _of_clusters(frame: Frame, states: list[Clustering]) -> Report:
    n_points, n_same = len(frame.points), np.count_nonzero(states[-1].labels == frame.points[:, 2])
    matches = f"{max(n_same, n_points - n_same)} of {n_points}"
    return Report(
        _KMEANS_VERDICTS[frame.step],
        {"Squared distances": f"{states[-1].inertia:.4g}", "Match the classes": matches},
        _table([], [], "k-means has no constraints and no dual, and ends in a local minimum."),
        _table(
            ["Step", "Squared distances"], [[past.step, f"{past.inertia:.5g}"] for past in reversed(states)]
        ),
        _table([], [], "k-means has centres, and no w, b or α."),
    )


def report(frame: Frame) -> Report:
    if planes := [state for state in frame.states if isinstance(state, LectureSnapshot)]:
        return _of_planes(frame, planes)
    if clusterings := [state for state in frame.states if isinstance(state, Clustering)]:
        return _of_clusters(frame, clusterings)
    nothing = _table([], [], "Nothing to solve yet.")
    return Report("Add a point of each class", {"Points": str(len(frame.points))}, nothing, nothing, nothing)
