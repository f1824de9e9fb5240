"""The Lagrangean S³VM: Algorithm 2 of the thesis, and its more accurate default."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import StrOptions

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.s3vm.balance import Balance, Ratio, exactly
from interplay.engines.svm.s3vm.base import ANNEALING, BaseS3VM
from interplay.engines.svm.s3vm.labelling import cutting_plane, select
from interplay.engines.svm.s3vm.multistart.blending import blend
from interplay.engines.svm.s3vm.multistart.graph import GraphSolver
from interplay.engines.svm.s3vm.multistart.starts import Start, all_starts, as_they_are, is_too_stiff
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate
from interplay.engines.svm.solvers.gram import FINE, ROUGH
from interplay.engines.svm.solvers.kernels import Kernel, Rows
from interplay.engines.svm.solvers.large_tables import FeatureSolver

_ROUNDS = 3
"""The most labellings at one C*, in the default search."""
_NARROWINGS = (1 / 4, 1 / 2)
"""Factors on a width that is too great, in turn. A kernel that barely fits would lose in the blend."""


class LagrangeanS3VM(BaseS3VM):
    """A semi-supervised SVM that alternates optimal labelling with training, while C* rises.

    Parameters
    ----------
    labelling : "selection" or "cutting_plane"
        How (2.19) is solved. Both are exact; the cutting plane also puts its iterates in the snapshots.
    search : "multistart" or "single"
        "single" is Algorithm 2: one labelling for each C*, from the supervised SVM. "multistart" also
        starts from the clusters in the data, relabels until the signs settle, and blends the answers.

    The other parameters and the attributes are those of `BaseS3VM`.
    """

    _parameter_constraints = BaseS3VM._parameter_constraints | {
        "labelling": [StrOptions({"selection", "cutting_plane"})],
        "search": [StrOptions({"multistart", "single"})],
    }

    def __init__(
        self, r: Ratio = "auto", *, unlabeled_weight: float = 1.0, C: float | str = 4.0, kernel: str = "auto",
        gamma: float | str = "auto", width: float = 1.0, scale: bool | str = "auto",
        annealing: Sequence[float] = (0.1, 1.0), labelling: str = "selection", search: str = "multistart",
        max_gram_rows: int = 4000, unlabeled: object = None, random_state: Any = 0,
    ) -> None:  # fmt: skip
        super().__init__(
            r, unlabeled_weight=unlabeled_weight, C=C, kernel=kernel, gamma=gamma, width=width, scale=scale,
            annealing=annealing, max_gram_rows=max_gram_rows, unlabeled=unlabeled, random_state=random_state,
        )  # fmt: skip
        self.labelling = labelling
        self.search = search

    @classmethod
    def thesis(cls, r: Ratio = 0.5, **overrides: Any) -> Self:
        """Algorithm 2 with the settings of Table 2.1."""
        table: dict[str, Any] = {
            "C": "cv",
            "gamma": "1/d",
            "annealing": ANNEALING,
            "labelling": "cutting_plane",
            "search": "single",
        }
        return cls(r, **table | overrides)

    def _fit_solver(self, kernel: Kernel, X: Rows, codes: Ints, shares: list[Balance]) -> GraphSolver:
        """The default search narrows an automatic kernel until it can follow the gaps, as in spirals."""
        if (self.search, self.gamma, kernel.name) != ("multistart", "auto", "rbf"):
            return GraphSolver(kernel, X)
        # Judge at width 1, or the narrowing would undo the user's width.
        solver = GraphSolver(replace(kernel, gamma=kernel.gamma * self.width**2), X)
        for factor in _NARROWINGS:
            if not any(map(is_too_stiff, self._pose(solver, codes, shares))):
                break
            solver = solver.widened(factor)
        return solver if self.width == 1 else solver.widened(self.width)

    def _anneal(
        self, problem: BinaryProblem[Any], start: Start, weights: Sequence[float], window: Balance
    ) -> Iterator[S3VMIterate]:
        """Lines 3–7 of Algorithm 2. The default search repeats them at each C*, and lets the share drift."""
        is_single, values, balance = self.search == "single", start.values, exactly(start.share)
        n_rounds = 1 if is_single else _ROUNDS
        later = balance if is_single else balance.widened(problem.n_unlabeled).within(window)
        state = S3VMIterate("supervised", 0.0, 0.0, problem.supervised, problem.known, start.name)
        for stage, weight in enumerate(weights):
            coef = state.solution.coef * weight / state.weight if stage else None
            for repeat in range(n_rounds):
                labelled = self._label(problem, state, values, balance, weight)
                if repeat and np.array_equal(labelled.signs, state.signs):
                    break
                yield labelled
                is_answer = is_single and weight == weights[-1]
                solution = problem.train(labelled.signs, weight, coef, FINE if is_answer else ROUGH)
                progress = (stage + (repeat + 1) / n_rounds) / len(weights)
                yield (state := labelled._replace(step="train", progress=progress, solution=solution))
                values, balance, coef = start.reread(problem, solution), later, solution.coef

    def _label(
        self, problem: BinaryProblem[Any], state: S3VMIterate, values: Floats, balance: Balance, weight: float
    ) -> S3VMIterate:
        ranked, count = values[problem.unlabeled], problem.best_count(values, balance)
        signs, cuts = (
            (select(ranked, count), ()) if self.labelling == "selection" else cutting_plane(ranked, count)
        )
        return state._replace(
            step="label",
            weight=weight,
            signs=problem.complete(signs),
            cuts=cuts,
            ranked_values=ranked,
            n_positive=count,
        )

    def _window(self, problem: BinaryProblem[Any]) -> Balance:
        """The shares that the search may pass through. The transduction returns to r itself."""
        balance = problem.balance
        if self.search == "single":
            return exactly(balance.expected)
        return balance.widened(problem.n_unlabeled) if balance.low == balance.high else balance

    def _search(self, problem: BinaryProblem[Any]) -> Iterator[S3VMIterate]:
        window = self._window(problem)
        if self.search == "single":
            start = Start("supervised", problem.supervised.values, window.expected, reread=as_they_are)
            yield from self._anneal(problem, start, self._weights, window)
            return
        starts = all_starts(problem, window, check_random_state(self.random_state))
        answers: list[S3VMIterate] = []
        for start in starts:
            for state in self._anneal(
                problem, start, self._weights[0 if start.is_annealed else -1 :], window
            ):
                yield state._replace(progress=(len(answers) + state.progress) / (len(starts) + 1))
            answers.append(state)
        solution = blend(problem, answers)
        yield S3VMIterate(
            "blend", 1.0, self.unlabeled_weight, solution, problem.label(solution.values, window), "blend"
        )

    def _extend(self, problem: BinaryProblem[FeatureSolver], values: Floats) -> Iterator[S3VMIterate]:
        window = self._window(problem)
        share = exactly(float(np.mean(values[problem.unlabeled] > 0))).within(window).expected
        weights = self._weights[-1:]
        if problem.solver.kernel.center is None:
            # Text has words that the sample never saw. To learn them, anneal as gently as it did.
            weights = [self._weights[0] * self.max_gram_rows / len(values), *self._weights]
        return self._anneal(problem, Start("sample", values, share, reread=as_they_are), weights, window)
