"""The other S³VMs that the thesis spells out: label switching, quasi-Newton, and branch and bound."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from interplay.engines.core.arrays import Floats
from interplay.engines.core.errors import InputError
from interplay.engines.svm.balance import exactly
from interplay.engines.svm.base import BaseS3VM
from interplay.engines.svm.labelling import hinge
from interplay.engines.svm.problem import Iterate, Problem
from interplay.engines.svm.solvers import FINE, GramSolver, Solution

MAX_CERTIFIED_ROWS = 60
_EXACT = 1e-7
_HINGE_SHARPNESS = 20
"""γ of (2.10)."""
_HAT_SHARPNESS = 3
"""t of (2.9)."""


class S3VMLight(BaseS3VM):
    """S³VM-light (Algorithm 1): switch the one pair of labels that lowers (2.1) most, and train again."""

    def _search(self, problem: Problem[GramSolver]) -> Iterator[Iterate]:
        solution, weights = problem.supervised, self._weights
        signs = problem.label(solution.values, exactly(problem.balance.expected))
        yield Iterate("label", 0.0, weights[0], solution, signs)
        for stage, weight in enumerate(weights):
            while True:
                solution = problem.train(signs, weight, solution.coef)
                yield (state := Iterate("train", stage / len(weights), weight, solution, signs))
                gains = hinge(signs * solution.values) - hinge(-signs * solution.values)
                sides = [np.where(problem.unlabeled & (signs == sign), gains, -np.inf) for sign in (1, -1)]
                if sides[0].max() + sides[1].max() <= 2 * FINE:
                    break
                signs = signs.copy()
                signs[[side.argmax() for side in sides]] *= -1
                yield state._replace(step="label", signs=signs)


class QNS3VM(BaseS3VM):
    """QN-S³VM: L-BFGS on the smooth objective (2.13), under the relaxed balance constraint (2.11)."""

    def _search(self, problem: Problem[GramSolver]) -> Iterator[Iterate]:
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
            slopes = np.where(
                unlabeled, -2 * _HAT_SHARPNESS * values * hat, -problem.known * expit(shortfall)
            )
            gradient = solution_of(problem.C * slopes + c).values - (2 * balance.expected - 1)
            return problem.C * losses.sum() + solution.squared_norm / 2, gradient

        c = problem.supervised.coef
        # No labelling step guides this method, so its first problems are kept nearly convex.
        weights = [self._weights[0] / 1000, self._weights[0] / 100, self._weights[0] / 10, *self._weights]
        for stage, weight in enumerate(weights, start=1):
            c = minimize(
                objective, c, args=(weight,), jac=True, method="L-BFGS-B", options={"maxiter": 100}
            ).x
            solution = solution_of(c)
            yield Iterate(
                "train", stage / len(weights), weight, solution, problem.label(solution.values, balance)
            )


class BranchAndBoundS3VM(BaseS3VM):
    """The global optimum of (2.1) under the balance constraint, for at most 60 unlabelled rows.

    A node fixes some signs. The SVM on those rows bounds all its completions from below (Figure 2.3),
    so when the search ends, `objective_` is certified to a relative 1e-6. The time can grow as 2ᵘ.
    """

    def _search(self, problem: Problem[GramSolver]) -> Iterator[Iterate]:
        if problem.n_unlabeled > MAX_CERTIFIED_ROWS:
            raise InputError(
                f"Branch and bound takes at most {MAX_CERTIFIED_ROWS} unlabelled rows, "
                f"and there are {problem.n_unlabeled:,}. Use fewer rows or another method."
            )
        weight, n_unlabeled = self.unlabeled_weight, problem.n_unlabeled
        fewest, most = problem.balance.counts(n_unlabeled) if problem.balance.is_given else (0, n_unlabeled)
        best, lowest = Iterate("bound", 0.0, weight, problem.supervised, problem.known), np.inf
        nodes, explored, n_visited = [(problem.known, 1.0)], 0.0, 0
        while nodes:
            signs, share_of_tree = nodes.pop()
            free = np.flatnonzero(signs == 0)
            n_positive = np.count_nonzero(signs[problem.unlabeled] > 0)
            if n_positive == most or n_positive + len(free) == fewest:  # the balance decides the rest
                signs, free = np.where(signs == 0, -1.0 if n_positive == most else 1.0, signs), free[:0]
            solution = problem.train(signs, weight, tolerance=_EXACT)
            bound = (
                np.abs(solution.coef).sum() - solution.squared_norm / 2
            )  # the dual, valid at any tolerance
            if bound < lowest and len(free):
                # The surest row first: its likely sign leads to a good leaf, and the other is soon pruned.
                row = free[np.abs(solution.values[free]).argmax()]
                for sign in (-1, 1) if solution.values[row] > 0 else (1, -1):
                    nodes.append((np.where(np.arange(len(signs)) == row, sign, signs), share_of_tree / 2))
                continue
            explored, n_visited = explored + share_of_tree, n_visited + 1
            if bound < lowest:
                lowest = bound
                yield (best := Iterate("train", explored, weight, solution, signs))
            elif n_visited % 100 == 0:
                yield best._replace(step="bound", progress=explored)
