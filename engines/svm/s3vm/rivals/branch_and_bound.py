"""The certified optimum of a small S³VM."""

from collections.abc import Iterator

import numpy as np

from interplay.engines.core.errors import InputError
from interplay.engines.svm.s3vm.base import BaseS3VM
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate

MAX_CERTIFIED_ROWS = 60
_EXACT = 1e-7


class BranchAndBoundS3VM(BaseS3VM):
    """The global optimum of (2.1) under the balance constraint, for at most 60 unlabelled rows.

    A node fixes some signs. The SVM on those rows bounds all its completions from below (Figure 2.3),
    so when the search ends, `objective_` is certified to a relative 1e-6. The time can grow as 2ᵘ.
    """

    def _search(self, problem: BinaryProblem) -> Iterator[S3VMIterate]:
        if problem.n_unlabeled > MAX_CERTIFIED_ROWS:
            raise InputError(
                f"Branch and bound takes at most {MAX_CERTIFIED_ROWS} unlabelled rows, "
                f"and there are {problem.n_unlabeled:,}. Use fewer rows or another method."
            )
        weight, n_unlabeled = self.unlabeled_weight, problem.n_unlabeled
        fewest, most = problem.balance.counts(n_unlabeled) if problem.balance.is_given else (0, n_unlabeled)
        best, lowest = S3VMIterate("bound", 0.0, weight, problem.supervised, problem.known), np.inf
        nodes, explored, n_visited = [(problem.known, 1.0)], 0.0, 0
        while nodes:
            signs, share_of_tree = nodes.pop()
            free = np.flatnonzero(signs == 0)
            n_positive = np.count_nonzero(signs[problem.unlabeled] > 0)
            if n_positive == most or n_positive + len(free) == fewest:  # the balance decides the rest
                signs, free = np.where(signs == 0, -1.0 if n_positive == most else 1.0, signs), free[:0]
            solution = problem.train(signs, weight, tolerance=_EXACT)
            bound = np.abs(solution.coef).sum() - solution.squared_norm / 2  # the dual, at any tolerance
            if bound < lowest and len(free):
                # The surest row first: its likely sign leads to a good leaf, and the other is soon pruned.
                row = free[np.abs(solution.values[free]).argmax()]
                for sign in (-1, 1) if solution.values[row] > 0 else (1, -1):
                    nodes.append((np.where(np.arange(len(signs)) == row, sign, signs), share_of_tree / 2))
                continue
            explored, n_visited = explored + share_of_tree, n_visited + 1
            if bound < lowest:
                lowest = bound
                yield (best := S3VMIterate("train", explored, weight, solution, signs))
            elif n_visited % 100 == 0:
                yield best._replace(step="bound", progress=explored)
