"""What the lecture's estimators share: a vote among all pairs of classes."""

import warnings
from abc import abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from interplay.engines.core.arrays import Floats
from interplay.engines.core.display import Drawable
from interplay.engines.core.runs import StopReason
from interplay.engines.core.settings import POSITIVE, one_of
from interplay.engines.svm.classifier import StreamingClassifier
from interplay.engines.svm.lecture.snapshots import LectureSnapshot
from interplay.engines.svm.solvers.kernels import Kernel, Rows, fit_kernel

MAX_GRAM_ROWS = 10_000
WATCHED_ROWS = 300
"""Up to this size the solvers take the small steps that a class can follow; past it, the quickest ones."""
_SAMPLE_ROWS = 500


@dataclass(eq=False, repr=False)
class PairwiseSVM(Drawable, StreamingClassifier[LectureSnapshot]):
    """A supervised SVM for two classes, applied to each pair of them. Rows labelled NaN or None are skipped.

    Parameters
    ----------
    kernel : "linear" or "rbf"
    gamma : "auto" or float
        "auto" is 2 / the mean squared distance between rows.
    scale : "auto" or bool
        Standardise the columns. "auto" does if their ranges differ widely and `gamma` is "auto".

    Attributes
    ----------
    classes_
    solutions_ : the last `LectureSnapshot` of each pair of classes
    n_iter_ : the most iterations that any plane took
    coef_, intercept_ : with the linear kernel, w and b in the units of X, a row for each plane of each pair
    sample_ : the planes' values on some training rows of each of the first two classes, for drawing
    """

    kernel: str = "linear"
    _: KW_ONLY
    gamma: float | str = "auto"
    scale: bool | str = "auto"

    drawn_by = "svm"
    rules = {
        "kernel": one_of("linear", "rbf"),
        "gamma": POSITIVE | one_of("auto"),
        "scale": one_of("auto", True, False),
    }

    @abstractmethod
    def _solve(
        self, kernel: Kernel, rows: Rows, n_first: int, pair: tuple[int, int]
    ) -> Iterator[LectureSnapshot]:
        """Solve for prepared rows, of which the first `n_first` are of the first class."""

    def _stream(self, X: ArrayLike, y: ArrayLike) -> Generator[LectureSnapshot, None, None]:
        X, classes, codes, marks = self._check(X, y, np.nan)
        kernel = fit_kernel(X, self.kernel, self.gamma, scale=self.scale)
        rows = kernel.prepare(X)
        members = [np.flatnonzero(codes == code) for code in range(len(classes))]
        pairs, solutions = list(combinations(range(len(classes)), 2)), []
        for done, (first, second) in enumerate(pairs):
            both = np.concatenate([members[first], members[second]])
            for snapshot in self._solve(kernel, rows[both], len(members[first]), (first, second)):
                yield replace(snapshot, progress=(done + snapshot.progress) / len(pairs))
            solutions.append(replace(snapshot, planes=snapshot.planes.compact()))
        self.classes_, self.solutions_, self._marks = classes, solutions, marks
        self.n_iter_ = max(1, *(iterate.iteration for solution in solutions for iterate in solution.iterates))
        self.sample_ = [solutions[0].planes(X[own[:: 1 + len(own) // _SAMPLE_ROWS]]) for own in members[:2]]
        reason = StopReason.FINISHED
        if not all(solution.is_optimal for solution in solutions):
            reason = StopReason.WORK
            warnings.warn("The solver stopped short of the optimum.", ConvergenceWarning, stacklevel=2)
        yield replace(snapshot, step="done", progress=1.0, stop_reason=reason)

    def decision_function(self, X: ArrayLike) -> Floats:
        rows = self._validated(X)
        if len(self.classes_) == 2:
            return self.solutions_[0].decision(rows)
        votes, leads = np.zeros((2, rows.shape[0], len(self.classes_)))
        for solution in self.solutions_:
            values = solution.decision(rows)
            votes[np.arange(len(values)), np.take(solution.pair, values > 0)] += 1
            leads[:, solution.pair] += np.outer(values, [-1, 1])
        return votes + leads / (3 * (1 + np.abs(leads)))  # the leads only break ties

    @property
    def coef_(self) -> Floats:
        planes = [solution.planes for solution in self.solutions_]
        kernel = planes[0].kernel
        if kernel.name != "linear":
            raise AttributeError("Only the linear kernel has coef_ and intercept_.")
        w = np.vstack([plane.rows for plane in planes])
        return w if kernel.scale is None else w / kernel.scale

    @property
    def intercept_(self) -> Floats:
        w, center = self.coef_, self.solutions_[0].planes.kernel.center
        bias = np.concatenate([solution.planes.bias for solution in self.solutions_])
        return bias if center is None else bias - w @ center
