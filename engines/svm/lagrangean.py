"""The Lagrangean S³VM: Algorithm 2 of the thesis, and its more accurate default."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions

from interplay.engines.core.arrays import Floats
from interplay.engines.svm.balance import Balance, Ratio, exactly
from interplay.engines.svm.base import ANNEALING, BaseS3VM
from interplay.engines.svm.labelling import cutting_plane, select
from interplay.engines.svm.problem import Iterate, Problem
from interplay.engines.svm.solvers import FINE, ROUGH, FeatureSolver, GramSolver
from interplay.engines.svm.starts import Start, all_starts, as_they_are, blend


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
        table = {"C": "cv", "gamma": "1/d", "annealing": ANNEALING, "labelling": "cutting_plane", "search": "single"}
        return cls(r, **table | overrides)

    def _anneal(self, problem: Problem[Any], start: Start, later: Balance, n_rounds: int) -> Iterator[Iterate]:
        """Lines 3–7 of Algorithm 2. The first labelling takes the start's share, the others one within `later`."""
        weights = self._weights if start.is_annealed else self._weights[-1:]
        state = Iterate("start", 0.0, 0.0, problem.supervised, problem.known, start.name)
        values, balance = start.values, exactly(start.share)
        for stage, weight in enumerate(weights):
            coef = state.solution.coef * weight / state.weight if stage else None
            for repeat in range(n_rounds):
                labelled = self._label(problem, state, values, balance)
                if repeat and np.array_equal(labelled.signs, state.signs):
                    break
                yield replace(labelled, weight=weight)
                is_answer = n_rounds == 1 and weight == weights[-1]
                solution = problem.train(labelled.signs, weight, coef, FINE if is_answer else ROUGH)
                progress = (stage + (repeat + 1) / n_rounds) / len(weights)
                yield (state := replace(labelled, step="train", progress=progress, weight=weight, solution=solution))
                values, balance, coef = start.reread(problem, solution), later, solution.coef

    def _label(self, problem: Problem[Any], state: Iterate, values: Floats, balance: Balance) -> Iterate:
        ranked, count = values[problem.unlabeled], problem.best_count(values, balance)
        signs, cuts = (select(ranked, count), ()) if self.labelling == "selection" else cutting_plane(ranked, count)
        return replace(state, step="label", signs=problem.complete(signs), cuts=cuts, ranked_values=ranked)

    def _search(self, problem: Problem[GramSolver]) -> Iterator[Iterate]:
        balance, n_unlabeled = problem.balance, problem.n_unlabeled
        if self.search == "single":
            start = Start("supervised", problem.supervised.values, balance.expected, reread=as_they_are)
            yield from self._anneal(problem, start, exactly(balance.expected), 1)
            return
        window = balance.widened(n_unlabeled) if balance.low == balance.high else balance
        answers = []
        for start in all_starts(problem, window, check_random_state(self.random_state)):
            later = exactly(start.share).widened(n_unlabeled)
            for state in self._anneal(problem, start, later.within(window) if window.is_given else later, ROUNDS):
                yield replace(state, progress=0.5)
            answers.append((state.solution, state.signs))
        solution = blend(problem, answers, self.unlabeled_weight)
        yield Iterate("blend", 1.0, self.unlabeled_weight, solution, problem.label(solution.values, window), "blend")
ROUNDS=3
