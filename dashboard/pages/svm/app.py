"""The lecture's page: the runs that its settings describe."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from interplay.dashboard.lessons.svm import LESSONS
from interplay.dashboard.live.base import Writer
from interplay.dashboard.pages.svm.frames import Frame, frames_of
from interplay.dashboard.pages.svm.settings import SVMSettings
from interplay.dashboard.pages.svm.view import SVMView
from interplay.engines.core.runs import StopReason
from interplay.engines.data.writing import table_bytes
from interplay.engines.svm import MarginSVM, NewtonTwinSVM, ProximalSVM, TwinSVM
from interplay.engines.svm.lecture.base import PairwiseSVM
from interplay.engines.svm.lecture.kmeans import Clustering, iter_kmeans

_NAMES = np.array(["A", "B"])
_LECTURE_RIDGES = {"linear": 1e-6, "rbf": 0.01}  # as near to the lecture's equations as each kernel allows


class SVMApp(SVMSettings):
    """`SVMApp(method="twin", example="crossing")`, or `SVMApp(points=[[x1, x2, 0 or 1], ...])`."""

    title = "SVM lecture"
    lessons = LESSONS
    rehearsals = ({"kernel": "rbf"},)

    def run(self) -> Iterator[Frame]:
        points = self.checked_points()
        points = points[np.argsort(points[:, 2], kind="stable")]  # as the solvers order them
        first = Frame(step="start", progress=1.0, X=points[:, :2], sides=points[:, 2].astype(int))
        if len(set(first.sides)) < 2:
            yield replace(first, stop_reason=StopReason.FINISHED)
        elif self.method == "kmeans":
            yield from frames_of(first, iter_kmeans(first.X, seed=self.seed))
        else:
            model = self._estimator()
            yield from frames_of(replace(first, model=model), model.iter_fit(first.X, _NAMES[first.sides]))

    def _estimator(self) -> PairwiseSVM:
        shared: dict[str, Any] = {"kernel": self.kernel, "gamma": self.gamma, "scale": False}
        if self.method in ("soft", "hard"):
            return MarginSVM(C=self.C if self.method == "soft" else math.inf, **shared)
        shared["ridge"] = _LECTURE_RIDGES[self.kernel]
        if self.method == "proximal":
            return ProximalSVM(**shared)
        return (TwinSVM if self.method == "twin" else NewtonTwinSVM)(c1=self.C, c2=self.C, **shared)

    def make_view(self) -> SVMView:
        return SVMView(self)

    def result_of(self, frame: Frame) -> Any:
        """The fitted estimator, or the clustering of k-means; None where there is no solution."""
        state = frame.states[-1] if frame.states else None
        return state if isinstance(state, Clustering) else frame.model

    def downloads(self) -> Mapping[str, tuple[str, Writer]]:
        def write(frame: Frame, name: str) -> bytes:
            x1, x2 = frame.X.T
            return table_bytes(pd.DataFrame({"x1": x1, "x2": x2, "class": _NAMES[frame.sides]}), name)

        return {"Points": ("points.csv", write)}
