"""How the answers of several starts become one decision function.

The objective alone prefers the widest gap, even one that cuts through both classes. So an answer is also
judged by how cleanly it cuts the neighbour graph and how well it predicts the labelled rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from interplay.engines.svm.classifier import decide
from interplay.engines.svm.s3vm import constants as fitted
from interplay.engines.svm.s3vm.multistart.doubt import gather
from interplay.engines.svm.s3vm.multistart.starts import held_out
from interplay.engines.svm.s3vm.probabilities import Verdict
from interplay.engines.svm.s3vm.problem import BinaryProblem, S3VMIterate
from interplay.engines.svm.solvers.gram import Solution


class Faults(NamedTuple):
    """What speaks against an answer, each on a logarithmic scale."""

    objective: float
    unevenness: float
    """It offsets the low objective that comes from splitting off a few rows."""
    cut: float
    """Far below 0 for a cut through a gap; it levels off where the graph shows no clusters."""
    misfit: float
    """The log loss on the labelled rows, each held out."""


def _faults(problem: BinaryProblem, answer: S3VMIterate) -> Faults:
    solution, unlabeled = answer.solution, problem.unlabeled
    share = np.clip(np.mean(solution.values[unlabeled] > 0), 0.005, 0.995)
    cut = problem.solver.graph.cut(np.where(unlabeled, solution.values, problem.known) > 0)
    margins = (problem.known * held_out(problem, solution))[~unlabeled]
    return Faults(
        objective=np.log(max(problem.objective(solution, answer.signs, answer.weight), 1e-300)),
        unevenness=-np.log(share * (1 - share)),
        cut=np.log((cut + fitted.CLEAN_CUT) / (cut + fitted.POOR_CUT)),
        misfit=np.logaddexp(0, -fitted.MARGIN_ODDS * margins).sum(),
    )


def blend(problem: BinaryProblem, answers: Sequence[S3VMIterate]) -> tuple[Solution, Verdict]:
    """A mean of the answers, weighted by their merit, and how far it is in doubt."""
    faults = np.array([_faults(problem, answer) for answer in answers])
    svm = mean_of([answer.solution for answer in answers], softmax(-faults @ Faults(**fitted.PENALTIES)))
    graph = problem.solver.graph
    cut = graph.cut(np.where(problem.unlabeled, svm.values, problem.known) > 0)
    evidence = gather(problem.solver, problem.codes, graph, cut, decide(held_out(problem, svm)))
    return svm, evidence.judge(fitted.DOUBT, fitted.SLOPE)


def at_best(problem: BinaryProblem) -> Verdict:
    """The verdict on an answer that cuts no edge and predicts every label. If that fails, none can pass."""
    evidence = gather(problem.solver, problem.codes, problem.solver.graph, 0.0, problem.codes)
    return evidence.judge(fitted.DOUBT, fitted.SLOPE)


def mean_of(solutions: Sequence[Solution], weights: ArrayLike) -> Solution:
    shares = np.where(np.less(weights, 1e-3), 0, weights)  # or all support vectors would stay in the model
    shares /= shares.sum()
    coef = shares @ [solution.coef for solution in solutions]
    values = shares @ [solution.values for solution in solutions]
    return Solution(coef, float(shares @ [solution.bias for solution in solutions]), values)
