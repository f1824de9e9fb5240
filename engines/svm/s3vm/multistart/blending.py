"""How the answers of several starts become one decision function.

The objective alone prefers the widest gap, even one that cuts through both classes. So an answer is also
judged by how cleanly it cuts the neighbour graph and how well it predicts the labelled rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from interplay.engines.svm.s3vm.multistart import constants as fitted
from interplay.engines.svm.s3vm.multistart.graph import Graph
from interplay.engines.svm.s3vm.multistart.starts import held_out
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


def _doubt(graph: Graph, cut: float) -> float:
    """Near 1 if the answers found no gap, although the rows are dense enough for the graph to show one.

    In text and other high-dimensional data every row is far from the next, so a poor cut says little.
    """
    return expit(fitted.DOUBT + fitted.DOUBT_PER_CUT * cut + fitted.DOUBT_PER_SPARSENESS * graph.sparseness)


def blend(problem: BinaryProblem, answers: Sequence[S3VMIterate]) -> Solution:
    """A weighted mean of the answers and, as far as they are in doubt, of the supervised SVM."""
    faults = np.array([_faults(problem, answer) for answer in answers])
    trust = softmax(-faults @ Faults(**fitted.PENALTIES))
    doubt = _doubt(problem.solver.graph, Faults(*trust @ faults).cut)
    shares = np.append((1 - doubt) * trust, doubt)
    shares[shares < 1e-3] = 0  # or every answer's support vectors would stay in the model
    shares /= shares.sum()
    solutions = [*(answer.solution for answer in answers), problem.supervised]
    coef = shares @ [solution.coef for solution in solutions]
    values = shares @ [solution.values for solution in solutions]
    return Solution(coef, float(shares @ [solution.bias for solution in solutions]), values)
