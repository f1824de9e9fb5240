"""Where the annealing starts from."""

from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.special import softmax

from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.classifier import decide
from interplay.engines.svm.s3vm import constants as fitted
from interplay.engines.svm.s3vm.algorithm2 import Start
from interplay.engines.svm.s3vm.balance import Balance, exactly
from interplay.engines.svm.s3vm.labelling import hinge
from interplay.engines.svm.s3vm.probabilities import held_out_by_ridge
from interplay.engines.svm.s3vm.problem import BinaryProblem
from interplay.engines.svm.solvers.gram import ROUGH, GramSolver, Solution

_N_COMPONENTS = 4
_ANY_SHARE = Balance(0.02, 0.5, 0.98)


def held_out(problem: BinaryProblem, solution: Solution) -> Floats:
    """Roughly the value that each row would have, had it been left out: its own sign no longer holds it."""
    return solution.values - solution.coef * problem.solver.graph.isolation


def smoothed(problem: BinaryProblem, solution: Solution) -> Floats:
    return problem.solver.graph.smooth(held_out(problem, solution))


def _best_count(losses: Floats, window: Balance) -> int:
    """The k of least loss within the window, where entry k − 1 is the loss of taking the k highest values."""
    fewest, most = np.clip(window.counts(len(losses) + 1), 1, len(losses))
    return int(fewest + losses[fewest - 1 : most].argmin())


def _share_at_gap(problem: BinaryProblem, values: Floats, window: Balance) -> float:
    """The share that best splits the unlabelled rows' values into two groups (Otsu's rule)."""
    ranked, n = -np.sort(-values[problem.unlabeled]), problem.n_unlabeled
    sums, sizes = np.cumsum(ranked - ranked.mean())[:-1], np.arange(1, n)
    return _best_count(-(sums**2) / (sizes * (n - sizes)), window) / n


def _propagation(problem: BinaryProblem, window: Balance, leak: float) -> tuple[Start, float]:
    """Labels that have diffused along the neighbour graph, at the share that cuts it least; and that cut."""
    spread = problem.solver.graph.spread(problem.codes, leak)
    values = spread[problem.positive] - np.delete(spread, problem.positive, axis=0).max(axis=0)
    cuts, order = problem.solver.graph.sweep(values), np.argsort(-values, kind="stable")
    # A class may have several clusters, so among cuts that are about as clean the labels decide.
    agreement = np.cumsum(problem.known[order])[:-1] / np.count_nonzero(problem.known)
    count = _best_count(cuts - fitted.AGREEMENT * agreement, window)
    share = problem.unlabeled[order[:count]].sum() / problem.n_unlabeled
    return Start("graph", values, share, is_annealed=False, reread=smoothed), cuts[count - 1]


def fits_the_labels(solver: GramSolver, codes: Ints) -> bool:
    """Whether there are labels enough to show that the kernel is narrow enough."""
    rows, values = held_out_by_ridge(solver.gram, codes)
    chance = len(rows) - np.bincount(codes[rows]).max()
    return chance >= 10 and np.sum(decide(values) != codes[rows]) <= chance / 4


def is_too_stiff(problem: BinaryProblem) -> bool:
    """Whether the graph shows a clean gap between the classes that the kernel is too wide to wind through."""
    if problem.n_unlabeled < 2 or not problem.solver.graph.is_dense:
        return False
    for leak in (fitted.SLOW_LEAK, fitted.LEAK):
        start, cut = _propagation(problem, _ANY_SHARE, leak)
        signs = problem.label(start.values, exactly(start.share))
        losses = hinge(signs * problem.train(signs, 1.0, tolerance=ROUGH).values)
        if losses[problem.unlabeled].mean() > fitted.STIFF_LOSS + fitted.STIFF_LOSS_PER_CUT * cut:
            return True
    return False


def _component(problem: BinaryProblem, rng: np.random.RandomState) -> Floats:
    """The leading kernel principal components, each weighted by how well it explains the labels."""
    gram, labeled = problem.solver.gram, ~problem.unlabeled

    def centred_product(vector: Floats) -> Floats:
        product = gram @ (vector - vector.mean())
        return product - product.mean() + 1e-6 * vector  # the shift keeps identical rows from giving 0

    operator = LinearOperator(gram.shape, centred_product, dtype=gram.dtype)
    guess = rng.standard_normal(len(gram)).astype(gram.dtype)
    components = eigsh(operator, min(_N_COMPONENTS, len(gram) - 1), v0=guess, tol=1e-2)[1].astype(float)
    columns = np.column_stack([problem.known, components])[labeled]
    columns -= columns.mean(axis=0)
    columns /= np.linalg.norm(columns, axis=0) + 1e-12
    correlations = columns[:, 0] @ columns[:, 1:]
    evidence = softmax(-len(columns) / 2 * np.log(1 + 1e-6 - correlations**2))
    return components @ (evidence * correlations)


def joint_start(problem: BinaryProblem) -> Start:
    """The rows that the joint labelling gave this class. No class relabels them on its own."""
    assert problem.proposal
    signs = np.where(problem.proposal.codes == problem.positive, 1.0, -1.0)
    share = float(np.mean(signs[problem.unlabeled] > 0))
    return Start("joint", signs, share, reread=lambda *_: signs, is_annealed=False)


def all_starts(problem: BinaryProblem, window: Balance, rng: np.random.RandomState) -> list[Start]:
    """The supervised SVM, a principal component and label propagation, at the shares that suit each."""
    supervised = Start("supervised", problem.supervised.values, problem.balance.expected, held_out)
    if problem.n_unlabeled < 2:
        return [supervised]
    values = _component(problem, rng)
    component = Start("component", values, _share_at_gap(problem, values, window), is_annealed=False)
    graph, cut = _propagation(problem, window, fitted.LEAK)
    # Long, thin clusters need labels that reach far. And people often label as many rows of each class,
    # whatever the shares, so that only the graph can tell.
    longer_shots = [_propagation(problem, window, fitted.SLOW_LEAK)]
    if not window.is_given:
        longer_shots.append(_propagation(problem, _ANY_SHARE, fitted.LEAK))
    starts, graphs = [supervised], []
    if problem.balance.low < problem.balance.high:
        starts += [
            replace(supervised, share=_share_at_gap(problem, supervised.values, window)),
            replace(supervised, share=min(max(0.5, window.low), window.high)),
        ]
        graphs.append(Start("graph", graph.values, _share_at_gap(problem, graph.values, window), held_out))
    cleaner = [start for start, other in longer_shots if other < fitted.CLEANER_CUT * cut]
    return [*starts, component, *graphs, graph, *cleaner]
