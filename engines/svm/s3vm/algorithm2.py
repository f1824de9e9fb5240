"""Algorithm 2 of the thesis. A `Policy` holds each choice in which our default departs from it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from interplay.engines.core.arrays import Floats
from interplay.engines.svm.s3vm.balance import Balance, exactly
from interplay.engines.svm.s3vm.labelling import cutting_plane, select
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate
from interplay.engines.svm.solvers.gram import FINE, ROUGH, Solution


def algorithm2(
    problem: BinaryProblem, start: "Start", weights: Sequence[float], policy: "Policy"
) -> Iterator[S3VMIterate]:
    """From the supervised SVM, label and train in turn, while C*/C rises through `weights`."""
    state = S3VMIterate("supervised", 0.0, 0.0, problem.supervised, problem.known, start.name)
    values, balance = start.values, exactly(start.share)
    for stage, weight in enumerate(weights):
        tolerance = policy.last_tolerance if weight == weights[-1] else ROUGH
        for repeat in range(policy.n_rounds):
            labelled = policy.label(problem, state, values, balance)  # the best labels for this SVM (2.19)
            if repeat and np.array_equal(labelled.signs, state.signs):
                break
            yield labelled._replace(weight=weight)
            svm = problem.train(labelled.signs, weight, state.coef_at(weight), tolerance)  # and back (2.1)
            progress = (stage + (repeat + 1) / policy.n_rounds) / len(weights)
            state = labelled._replace(step="train", progress=progress, weight=weight, solution=svm)
            yield state
            values, balance = start.reread(problem, svm), policy.drift(problem, start.share)


@dataclass(frozen=True, eq=False)
class Start:
    """In the thesis, the supervised SVM's values and the share r."""

    name: str
    values: Floats
    """They rank the rows for the first labelling."""
    share: float
    reread: Callable[[BinaryProblem, Solution], Floats] = lambda problem, svm: svm.values
    """What the later labellings read from an SVM."""
    is_annealed: bool = True
    """A start that has already found clusters skips the small C*, at which they would merge."""


@dataclass(frozen=True)
class Policy:
    """The thesis's: one start, one labelling for each C*, and exactly the share r."""

    labelling: str
    random_state: Any
    n_rounds = 1
    last_tolerance = FINE

    def search(self, problem: BinaryProblem, weights: Sequence[float]) -> Iterator[S3VMIterate]:
        start = Start("supervised", problem.supervised.values, problem.balance.expected)
        return algorithm2(problem, start, weights, self)

    def window(self, problem: BinaryProblem) -> Balance:
        """The shares that the search may pass through. The transduction returns to r itself."""
        return exactly(problem.balance.expected)

    def drift(self, problem: BinaryProblem, share: float) -> Balance:
        """The balance of the labellings after the first, which had this share."""
        return exactly(share)

    def label(
        self, problem: BinaryProblem, state: S3VMIterate, values: Floats, balance: Balance
    ) -> S3VMIterate:
        ranked, count = values[problem.unlabeled], problem.best_count(values, balance)
        by_selection = self.labelling == "selection"
        signs, cuts = (select(ranked, count), ()) if by_selection else cutting_plane(ranked, count)
        signs = problem.complete(signs)
        return state._replace(step="label", signs=signs, cuts=cuts, ranked_values=ranked, n_positive=count)
