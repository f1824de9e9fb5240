"""The settings of the lecture's page, the runs that they describe, and what the mouse does to them."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import param

from interplay.dashboard.lessons.svm import LESSONS
from interplay.dashboard.live.base import LiveApp
from interplay.dashboard.pages.svm.dragging import Move, Position
from interplay.dashboard.pages.svm.frames import Frame, frames_of
from interplay.dashboard.pages.svm.view import SVMView
from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import StopReason
from interplay.engines.data.writing import table_bytes
from interplay.engines.svm import MarginSVM, NewtonTwinSVM, ProximalSVM, TwinSVM
from interplay.engines.svm.lecture.base import PairwiseSVM
from interplay.engines.svm.lecture.examples import example_points
from interplay.engines.svm.lecture.kkt import REGIONS, snap
from interplay.engines.svm.lecture.kmeans import Clustering, iter_kmeans

MAX_POINTS = 300
_EXTENT = 12
_GRIP = 0.22
_SNAP = 0.13
_LECTURE_RIDGES = {"linear": 1e-6, "rbf": 0.01}  # as near to the lecture's equations as each kernel allows


def _coordinate(default: float) -> param.Number:
    return param.Number(default, bounds=(-_EXTENT, _EXTENT))


def _rounded(position: Position, decimals: int) -> list[float]:
    return np.clip(position, -_EXTENT, _EXTENT).round(decimals).tolist()


class SVMApp(LiveApp):
    """`SVMApp(method="twin", example="crossing")`, or `SVMApp(points=[[x1, x2, 0 or 1], ...])`."""

    method = param.Selector(
        objects={
            "Soft-margin SVM": "soft", "Hard-margin SVM": "hard", "Proximal SVM": "proximal",
            "Twin SVM": "twin", "Newton twin SVM": "newton", "k-means, no labels": "kmeans",
        },
        label="Method", doc="All work on the same points.",
    )  # fmt: skip
    C = param.Number(
        1.0,
        bounds=(1e-4, 1e4),
        softbounds=(0.01, 1000),
        label="Slack price C",
        doc="For twin planes, c₁ = c₂ = C.",
    )
    kernel = param.Selector(
        objects={"Linear": "linear", "Gaussian": "rbf"},
        label="Kernel",
        doc="A Gaussian kernel bends the planes.",
    )
    gamma = param.Number(
        0.5, bounds=(1e-3, 100), softbounds=(0.05, 10), label="Sharpness γ", doc="In exp(−γ‖x − x′‖²)."
    )
    example = param.Selector(
        objects={
            "Overlapping": "overlap", "Apart": "apart", "Crossing lines": "crossing", "Ring": "ring",
            "Stripes": "stripes",
        },
        label="Points", doc="An example to start from.",
    )  # fmt: skip
    tool = param.Selector(
        objects={"Adds class A": "A", "Adds class B": "B", "Removes a point": "remove"},
        label="A click", doc="Dragging always moves a point.",
    )  # fmt: skip
    points = param.List(None, label="Points", doc="Rows of x₁, x₂ and 0 or 1, in place of the example's.")
    restore = param.Event(label="Undo my changes", doc="Return to the example's points.")
    clear = param.Event(label="Remove all points", doc="Start from an empty sheet.")
    region = param.Selector(
        objects={"Convex": "convex", "With a hole": "hole"},
        label="KKT region",
        doc="The small picture's feasible set.",
    )
    probe_x, probe_y = _coordinate(0.4), _coordinate(1.1)
    target_x, target_y = _coordinate(2.4), _coordinate(1.3)

    title = "SVM lecture"
    common = ("method", "C", "kernel", "gamma", "example", "tool", "restore")
    folded = ("region", "clear", "seed")
    view_settings = ("tool", "region", "probe_x", "probe_y", "target_x", "target_y")
    logarithmic = ("C", "gamma")
    lessons = LESSONS
    rehearsals = ({"kernel": "rbf"},)

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.param.watch(self._on_example, ["example", "points"])

    def run(self) -> Iterator[Frame]:
        points = self._points()
        points = points[np.argsort(points[:, 2], kind="stable")]
        first = Frame(step="start", progress=1.0, points=points)
        if len(set(points[:, 2])) < 2:
            yield replace(first, stop_reason=StopReason.FINISHED)
        elif self.method == "kmeans":
            yield from frames_of(first, iter_kmeans(points[:, :2], seed=self.seed))
        else:
            model = self._estimator()
            labels = np.take(["A", "B"], points[:, 2].astype(int))
            yield from frames_of(replace(first, model=model), model.iter_fit(points[:, :2], labels))

    def _estimator(self) -> PairwiseSVM:
        shared: dict[str, Any] = {"kernel": self.kernel, "gamma": self.gamma, "scale": False}
        if self.method in ("soft", "hard"):
            return MarginSVM(C=self.C if self.method == "soft" else math.inf, **shared)
        shared["ridge"] = _LECTURE_RIDGES[self.kernel]
        if self.method == "proximal":
            return ProximalSVM(**shared)
        return (TwinSVM if self.method == "twin" else NewtonTwinSVM)(c1=self.C, c2=self.C, **shared)

    def _points(self) -> Floats:
        if self.points is None:
            return example_points(self.example, self.seed)
        rule = (
            f"Points must be at most {MAX_POINTS} rows of x₁ and x₂ within ±{_EXTENT}, and the class 0 or 1."
        )
        try:
            points = np.array(self.points, dtype=float).reshape(len(self.points), 3)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(rule) from error
        if len(points) > MAX_POINTS or not (np.abs(points) <= _EXTENT).all() or set(points[:, 2]) - {0, 1}:
            raise InputError(rule)
        return points

    def make_view(self) -> SVMView:
        return SVMView(self)

    def result_of(self, frame: Frame) -> Any:
        """The fitted estimator, or the clustering of k-means; None where there is no solution."""
        state = frame.states[-1] if frame.states else None
        return state if isinstance(state, Clustering) else frame.model

    def relevance(self) -> dict[str, bool]:
        return {
            "C": self.method not in ("hard", "proximal", "kmeans"),
            "kernel": self.method != "kmeans",
            "gamma": self.method != "kmeans" and self.kernel != "linear",
            "restore": self.points is not None,
        }

    def downloads(self) -> Mapping[str, tuple[str, Callable[[Frame, str], bytes]]]:
        def write(frame: Frame, name: str) -> bytes:
            table = pd.DataFrame(frame.points, columns=["x1", "x2", "class"])
            return table_bytes(table.assign(**{"class": table["class"].map({0: "A", 1: "B"})}), name)

        return {"Points": ("points.csv", write)}

    def _on_example(self, *events: param.parameterized.Event) -> None:
        """Another example replaces the user's points, unless a link brings both."""
        if all(event.name == "example" for event in events):
            self.points = None

    @param.depends("restore", watch=True)
    def _restore(self) -> None:
        self.points = None

    @param.depends("clear", watch=True)
    def _clear(self) -> None:
        self.points = []

    def _rows(self) -> list[list[float]]:
        return [[x, y, int(label)] for x, y, label in self._points().tolist()]

    def _row_at(self, position: Position) -> int | None:
        distances = np.linalg.norm(self._points()[:, :2] - position, axis=1)
        return int(distances.argmin()) if (distances < _GRIP).any() else None

    def click(self, position: Position) -> None:
        rows, hit = self._rows(), self._row_at(position)
        if self.tool == "remove":
            self.points = [row for i, row in enumerate(rows) if i != hit]
        elif len(rows) < MAX_POINTS:
            self.points = [*rows, [*_rounded(position, 2), "AB".index(self.tool)]]
        else:
            self.refuse(f"The page takes up to {MAX_POINTS} points.")

    def grab_point(self, position: Position) -> Move | None:
        rows, hit = self._rows(), self._row_at(position)

        def move(to: Position) -> None:
            self.points = [[*_rounded(to, 2), row[2]] if i == hit else row for i, row in enumerate(rows)]

        return None if hit is None else move

    def grab_probe(self, position: Position) -> Move:
        """A drag moves the target if it starts there, and else the point under test."""
        to_target, to_probe = (math.dist(position, xy) for xy in (self.target, self.probe))
        return self._move_target if to_target < min(to_probe, 2 * _GRIP) else self.move_probe

    def move_probe(self, position: Position) -> None:
        x, y = _rounded(tuple(snap(REGIONS[self.region], self.target, position, _SNAP)), 8)
        self.param.update(probe_x=x, probe_y=y)

    def _move_target(self, position: Position) -> None:
        x, y = _rounded(position, 2)
        self.param.update(target_x=x, target_y=y)

    @property
    def probe(self) -> Position:
        return self.probe_x, self.probe_y

    @property
    def target(self) -> Position:
        return self.target_x, self.target_y
