"""The continuous S³VM of Gieseke et al."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from interplay.engines.core.arrays import Floats
from interplay.engines.svm.s3vm.balance import exactly
from interplay.engines.svm.s3vm.base import BaseS3VM
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate
from interplay.engines.svm.solvers.gram import Solution

_HINGE_SHARPNESS = 20
"""γ of (2.10)."""
_HAT_SHARPNESS = 3
"""t of (2.9)."""


class QNS3VM(BaseS3VM):
    """QN-S³VM: L-BFGS on the smooth objective (2.13), under the relaxed balance constraint (2.11)."""

    def _search(self, problem: BinaryProblem) -> Iterator[S3VMIterate]:
        gram, unlabeled = problem.solver.gram, problem.unlabeled
        balance = exactly(problem.balance.expected)
        mean_row = unlabeled / problem.n_unlabeled
        mean_kernel = gram[unlabeled].mean(axis=0, dtype=float)

        def solution_of(c: Floats) -> Solution:
            """With the origin at the unlabelled rows' mean and b = 2r − 1, (2.11) holds for any c."""
            coef = c - c.sum() * mean_row
            bias = 2 * balance.expected - 1 - mean_kernel @ coef
            return Solution(coef, bias, gram @ coef.astype(gram.dtype) + bias)

        def objective(c: Floats, weight: float) -> tuple[float, Floats]:
            solution = solution_of(c)
            values, shortfall = solution.values, _HINGE_SHARPNESS * (1 - problem.known * solution.values)
            hat = weight * np.exp(-_HAT_SHARPNESS * values**2)
            losses = np.where(unlabeled, hat, np.logaddexp(0, shortfall) / _HINGE_SHARPNESS)
            hinge_slopes = -problem.known * expit(shortfall)
            slopes = np.where(unlabeled, -2 * _HAT_SHARPNESS * values * hat, hinge_slopes)
            gradient = solution_of(problem.C * slopes + c).values - (2 * balance.expected - 1)
            return problem.C * losses.sum() + solution.squared_norm / 2, gradient

        c = problem.supervised.coef
        # No labelling step guides this method, so its first problems are kept nearly convex.
        weights = [self._weights[0] / 1000, self._weights[0] / 100, self._weights[0] / 10, *self._weights]
        for stage, weight in enumerate(weights, start=1):
            c = minimize(objective, c, weight, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
            svm = solution_of(c)
            yield S3VMIterate("train", stage / len(weights), weight, svm, problem.label(svm.values, balance))
