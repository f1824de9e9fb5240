"""The label switching of Joachims."""

from collections.abc import Iterator

import numpy as np

from interplay.engines.svm.s3vm.balance import exactly
from interplay.engines.svm.s3vm.base import BaseS3VM
from interplay.engines.svm.s3vm.labelling import hinge
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate
from interplay.engines.svm.solvers.gram import FINE


class S3VMLight(BaseS3VM):
    """S³VM-light (Algorithm 1): switch the one pair of labels that lowers (2.1) most, and train again."""

    def _search(self, problem: BinaryProblem) -> Iterator[S3VMIterate]:
        solution, weights = problem.supervised, self._weights
        signs = problem.label(solution.values, exactly(problem.balance.expected))
        yield S3VMIterate("label", 0.0, weights[0], solution, signs)
        for stage, weight in enumerate(weights):
            while True:
                solution = problem.train(signs, weight, solution.coef)
                yield (state := S3VMIterate("train", stage / len(weights), weight, solution, signs))
                gains = hinge(signs * solution.values) - hinge(-signs * solution.values)
                sides = [np.where(problem.unlabeled & (signs == sign), gains, -np.inf) for sign in (1, -1)]
                if sides[0].max() + sides[1].max() <= 2 * FINE:
                    break
                signs = signs.copy()
                signs[[side.argmax() for side in sides]] *= -1
                yield state._replace(step="label", signs=signs)
