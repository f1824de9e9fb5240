"""The settings of the lecture's page, and what the pointer does to them."""

import math

import numpy as np
import param

from interplay.dashboard.components.handiwork import HandiworkApp
from interplay.dashboard.components.pointer import Move, Position
from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.svm.lecture.examples import example_points
from interplay.engines.svm.lecture.kkt import REGIONS, snap

MAX_POINTS = 300
_EXTENT = 12
_GRIP = 2  # times the pointer's reach: points are few, and easy to miss
_SNAP = 0.13


def _coordinate(default: float) -> param.Number:
    return param.Number(default, bounds=(-_EXTENT, _EXTENT))


def _rounded(position: Position, decimals: int) -> list[float]:
    return np.clip(position, -_EXTENT, _EXTENT).round(decimals).tolist()


class SVMSettings(HandiworkApp):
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
        doc="Of “KKT in two variables”.",
    )
    probe_x, probe_y = _coordinate(0.4), _coordinate(1.1)
    target_x, target_y = _coordinate(2.4), _coordinate(1.3)

    common = ("method", "C", "kernel", "gamma", "example", "tool", "restore", "bring_back")
    folded = ("region", "clear", "seed")
    view_settings = ("tool", "region", "probe_x", "probe_y", "target_x", "target_y")
    logarithmic = ("C", "gamma")
    handiwork, backdrop = ("points",), ("example",)

    def relevance(self) -> dict[str, bool]:
        return {
            **super().relevance(),
            "C": self.method not in ("hard", "proximal", "kmeans"),
            "kernel": self.method != "kmeans",
            "gamma": self.method != "kmeans" and self.kernel != "linear",
            "restore": self.points is not None,
        }

    def checked_points(self) -> Floats:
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

    @param.depends("restore", watch=True)
    def _restore(self) -> None:
        self.points = None

    @param.depends("region", "probe_x", "probe_y", "target_x", "target_y", watch=True)
    def _show_small_problem(self) -> None:
        self.show_tabs(["KKT in two variables"])

    @param.depends("clear", watch=True)
    def _clear(self) -> None:
        self.points = []

    def _rows(self) -> list[list[float]]:
        return [[x, y, int(label)] for x, y, label in self.checked_points().tolist()]

    def _row_at(self, position: Position, reach: float) -> int | None:
        distances = np.linalg.norm(self.checked_points()[:, :2] - position, axis=1)
        return int(distances.argmin()) if (distances < _GRIP * reach).any() else None

    def click(self, position: Position, reach: float) -> None:
        rows, hit = self._rows(), self._row_at(position, reach)
        if self.tool == "remove":
            self.points = [row for i, row in enumerate(rows) if i != hit]
        elif len(rows) < MAX_POINTS:
            self.points = [*rows, [*_rounded(position, 2), "AB".index(self.tool)]]
        else:
            self.refuse(f"The page takes up to {MAX_POINTS} points.")

    def grab_point(self, position: Position, reach: float) -> Move | None:
        rows, hit = self._rows(), self._row_at(position, reach)

        def move(to: Position) -> None:
            self.points = [[*_rounded(to, 2), row[2]] if i == hit else row for i, row in enumerate(rows)]

        return None if hit is None else move

    def grab_probe(self, position: Position, reach: float) -> Move:
        """A drag moves the target if it starts there, and else the point under test."""
        to_target, to_probe = (math.dist(position, xy) for xy in (self.target, self.probe))
        return self._move_target if to_target < min(to_probe, _GRIP * reach) else self.move_probe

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
