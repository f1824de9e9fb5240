"""The Lagrangean S³VM: Algorithm 2 of the thesis, and its more accurate default."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.settings import one_of
from interplay.engines.svm.s3vm.algorithm2 import Policy, Start, algorithm2
from interplay.engines.svm.s3vm.balance import Balance, Ratio, exactly
from interplay.engines.svm.s3vm.base import ANNEALING, BaseS3VM
from interplay.engines.svm.s3vm.constants import NARROWINGS
from interplay.engines.svm.s3vm.multistart.consensus import propose
from interplay.engines.svm.s3vm.multistart.graph import GraphSolver
from interplay.engines.svm.s3vm.multistart.policy import MultistartPolicy
from interplay.engines.svm.s3vm.multistart.starts import fits_the_labels, is_too_stiff, joint_start
from interplay.engines.svm.s3vm.problem import BinaryProblem, Proposal, S3VMIterate, one_against_rest
from interplay.engines.svm.s3vm.sampling import sample_rows
from interplay.engines.svm.solvers.gram import GramSolver
from interplay.engines.svm.solvers.kernels import Kernel, Rows

_POLICIES = {"multistart": MultistartPolicy, "single": Policy}
_JOINT_REACH = 5
"""The joint labelling needs no Gram matrix, and takes so many times `max_gram_rows`."""
_JUDGES = 4
"""So many classes tell whether the kernel is too wide."""


@dataclass(eq=False, repr=False, kw_only=True)
class LagrangeanS3VM(BaseS3VM):
    """A semi-supervised SVM that alternates optimal labelling with training, while C* rises.

    Parameters
    ----------
    labelling : "selection" or "cutting_plane"
        How (2.19) is solved. Both are exact; the cutting plane also puts its iterates in the snapshots.
    search : "multistart" or "single"
        "single" is Algorithm 2: one labelling for each C*, from the supervised SVM. "multistart" also
        starts from the clusters in the data, relabels until the signs settle, and blends the answers.
        It labels many classes jointly, and gives way to the supervised SVM where the clusters mislead.

    The other parameters and the attributes are those of `BaseS3VM`.
    """

    annealing: Sequence[float] = (0.1, 1.0)
    labelling: str = "selection"
    search: str = "multistart"

    rules = BaseS3VM.rules | {"labelling": one_of("selection", "cutting_plane"), "search": one_of(*_POLICIES)}

    @classmethod
    def thesis(cls, r: Ratio = 0.5, **overrides: Any) -> Self:
        """Algorithm 2 with the settings of Table 2.1."""
        table = cls(r, C="cv", gamma="1/d", annealing=ANNEALING, labelling="cutting_plane", search="single")
        return replace(table, **overrides)

    def _fit_solver(self, kernel: Kernel, X: Rows, codes: Ints, shares: list[Balance]) -> GraphSolver:
        """The default search narrows an automatic kernel until it can follow the gaps, as in spirals."""
        if (self.search, self.gamma, kernel.name) != ("multistart", "auto", "rbf"):
            return GraphSolver(kernel, X)
        # Judge at width 1, or the narrowing would undo the user's width.
        solver = GraphSolver(replace(kernel, gamma=kernel.gamma * self.width**2), X)
        for factor in () if fits_the_labels(solver, codes) else NARROWINGS:
            if not any(map(is_too_stiff, one_against_rest(solver, codes, self.C, shares)[:_JUDGES])):
                break
            solver = solver.widened(factor)
        return solver if self.width == 1 else solver.widened(self.width)

    def _propose(
        self, solver: GramSolver, table: Rows, codes: Ints, shares: list[Balance], sample: Ints
    ) -> Proposal | None:
        if self.search == "single":
            return None
        rows = np.union1d(sample, sample_rows(codes, _JOINT_REACH * self.max_gram_rows, self.random_state))
        return propose(solver, table, codes, shares, sample, rows)

    @property
    def _policy(self) -> Policy:
        return _POLICIES[self.search](self.labelling, self.random_state)

    def _search(self, problem: BinaryProblem) -> Iterator[S3VMIterate]:
        return self._policy.search(problem, self._weights)

    def _extend(self, problem: BinaryProblem, values: Floats) -> Iterator[S3VMIterate]:
        window = self._policy.window(problem)
        share = exactly(float(np.mean(values[problem.unlabeled] > 0))).within(window).expected
        weights = self._weights[-1:]
        if problem.solver.kernel.center is None:
            # Text has words that the sample never saw. To learn them, anneal as gently as it did.
            weights = [self._weights[0] * self.max_gram_rows / len(values), *self._weights]
        start = (
            replace(joint_start(problem), name="sample")
            if problem.proposal
            else Start("sample", values, share)
        )
        return algorithm2(problem, start, weights, self._policy)
