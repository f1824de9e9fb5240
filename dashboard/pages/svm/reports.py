"""A frame in words and tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from interplay.dashboard.pages.svm.frames import Frame
from interplay.engines.svm.lecture.kmeans import Clustering
from interplay.engines.svm.lecture.snapshots import Iterate, LectureSnapshot

_CONDITIONS = ("Stationarity ∇L = 0", "Feasibility g ≤ 0", "Multipliers α ≥ 0", "Slackness αg = 0")
_VERDICTS = {
    "start": "The starting point",
    "update": "Raising the dual value, two multipliers at a time",
    "interior": "Plane {plane}: interior-point step {at.iteration}",
    "shrink": "Plane {plane}: Armijo rejects the step length {at.step_length:g}",
    "move": "Plane {plane}: Newton step {at.iteration}, of length {at.step_length:g}",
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


class Sheet(NamedTuple):
    """The settings of a `TextTable`."""

    note: str = ""
    columns: list[str] = []
    rows: list[list[str]] = []


class Report(NamedTuple):
    verdict: str
    figures: dict[str, str]
    conditions: Sheet
    steps: Sheet
    solution: Sheet


def _residual(value: float) -> str:
    return "0 ✓" if value < 1e-12 else f"{value:.0e} ✓" if value < _MET else f"{value:.3g}"


def _step_row(plane: str, iterate: Iterate) -> list[str]:
    length = f"{iterate.step_length:.3g}" if iterate.step_length else ""
    length += " ✗" if iterate.step == "shrink" else ""
    return [
        f"{plane} {iterate.iteration}",
        length,
        f"{iterate.primal:.5g}",
        _residual(max(iterate.residuals)),
    ]


def _figures(frame: Frame, state: LectureSnapshot) -> dict[str, str]:
    n_right = np.count_nonzero((state.decision(frame.X) > 0) == frame.sides)
    figures = {"Primal": f"{state.primal:.4g}", "Dual": f"{state.dual:.4g}"}
    figures["Correct"] = f"{n_right} of {len(frame.X)}"
    if state.has_margins:
        figures["Support vectors"] = str(state.support(frame.sides).sum())
    if len(state.norms) == 1:
        figures["Margin 2/‖w‖"] = f"{2 / state.norms[0]:.3g}" if state.norms[0] > 1e-6 else "–"
    return figures


def _solution(frame: Frame, state: LectureSnapshot) -> Sheet:
    """w and b in words, and a row for each support vector."""
    if state.planes.kernel.name == "linear":
        b, *ends = state.planes(np.eye(3, 2, -1)).reshape(3, -1)  # at the origin and the unit vectors
        planes = list(map("w = ({:.3g}, {:.3g}), b = {:.3g}".format, *(ends - b), b))
    else:
        planes = list(map("‖w‖ = {:.3g}, b = {:.3g}".format, state.norms, state.planes.bias))
    note = "Plane A: {}. Plane B: {}.".format(*planes) if len(planes) == 2 else planes[0]
    table = np.c_[frame.X, frame.sides, *state.per_row(frame.sides)][state.support(frame.sides)]
    rows = [
        [f"{'AB'[int(side)]} ({x:g}, {y:g})", f"{alpha:.3g}", f"{slack:.2f}"]
        for x, y, side, alpha, slack in sorted(table, key=lambda row: -row[3])
    ]
    return Sheet(note, ["Support vector", "α", "Slack ξ"] if rows else [], rows)


def _of_planes(frame: Frame, states: Sequence[Any]) -> Report:
    state = states[-1]
    planes, moved = ["A", "B"] if len(state.iterates) == 2 else [""], state.iterates[state.moved]
    columns = [[f"{i.primal:.5g}", f"{i.dual:.5g}", *map(_residual, i.residuals)] for i in state.iterates]
    rows = [list(row) for row in zip(("Primal value", "Dual value", *_CONDITIONS), *columns, strict=True)]
    conditions = Sheet("", ["", *(f"Plane {plane}" for plane in planes)], rows)
    latest = [_step_row(planes[past.moved], past.iterates[past.moved]) for past in states[::-1][:_MOST_STEPS]]
    steps = Sheet("", ["Step", "Length", "Primal", "Residual"], latest)
    verdict = _VERDICTS[frame.step].format(plane=planes[state.moved], at=moved)
    if frame.step == "inseparable":
        conditions = conditions._replace(note="The last iterate. The dual value would grow without bound.")
        figures = {"Primal": "infeasible", "Dual": "unbounded"}
        return Report(verdict, figures, conditions, steps, Sheet("No w and b meet every constraint."))
    worst = max(max(iterate.residuals) for iterate in state.iterates)
    if frame.step == "done" and not state.is_optimal:
        verdict = "Stopped short of the optimum"
    elif frame.step == "done" and worst >= _MET:
        verdict = f"Not quite at the optimum: a KKT residual of {worst:.2g} remains"
        conditions = conditions._replace(note="Multipliers this large magnify the errors of rounding.")
    return Report(verdict, _figures(frame, state), conditions, steps, _solution(frame, state))


def _of_clusters(frame: Frame, states: Sequence[Any]) -> Report:
    n_points, n_same = len(frame.X), np.count_nonzero(states[-1].labels == frame.sides)
    matches = f"{max(n_same, n_points - n_same)} of {n_points}"
    return Report(
        _KMEANS_VERDICTS[frame.step],
        {"Squared distances": f"{states[-1].inertia:.4g}", "Match the classes": matches},
        Sheet("k-means has no constraints and no dual, and ends in a local minimum."),
        Sheet(
            "", ["Step", "Squared distances"], [[past.step, f"{past.inertia:.5g}"] for past in states[::-1]]
        ),
        Sheet("k-means has centres, and no w, b or α."),
    )


def report(frame: Frame) -> Report:
    if frame.states:
        return (_of_clusters if isinstance(frame.states[0], Clustering) else _of_planes)(frame, frame.states)
    nothing = Sheet("Nothing to solve yet.")
    return Report("Add a point of each class", {"Points": str(len(frame.X))}, nothing, nothing, nothing)
