"""Where the annealing starts from, and how the answers of several starts become one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.special import expit, softmax

from interplay.engines.core.arrays import Floats
from interplay.engines.svm.balance import Balance, exactly
from interplay.engines.svm.problem import Problem
from interplay.engines.svm.solvers import GramSolver, Solution

_N_COMPONENTS = 4
_ANY_SHARE = Balance(0.02, 0.5, 0.98)


def as_they_are(problem: Problem[Any], solution: Solution) -> Floats:
    return solution.values


def held_out(problem: Problem[GramSolver], solution: Solution) -> Floats:
    """Roughly the value that each row would have, had it been left out: its own sign no longer holds it."""
    return solution.values - solution.coef * problem.solver.graph.isolation


def smoothed(problem: Problem[GramSolver], solution: Solution) -> Floats:
    return problem.solver.graph.smooth(held_out(problem, solution))


@dataclass(frozen=True, eq=False)
class Start:
    name: str
    values: Floats
    """They rank the rows for the first labelling."""
    share: float
    is_annealed: bool = True
    """A start that has already found clusters skips the small C*, at which they would merge."""
    reread: Callable[[Problem[Any], Solution], Floats] = held_out
    """What the later labellings read from an SVM."""


def _best_share(losses: Floats, window: Balance) -> int:
    """The k of least loss within the window, where entry k − 1 is the loss of taking the k highest values."""
    fewest, most = np.clip(window.counts(len(losses) + 1), 1, len(losses))
    return int(fewest + losses[fewest - 1 : most].argmin())


def _share_at_gap(problem: Problem[GramSolver], values: Floats, window: Balance) -> float:
    """The share that best splits the unlabelled rows' values into two groups (Otsu's rule)."""
    ranked, n = -np.sort(-values[problem.unlabeled]), problem.n_unlabeled
    sums, sizes = np.cumsum(ranked - ranked.mean())[:-1], np.arange(1, n)
    return _best_share(-(sums**2) / (sizes * (n - sizes)), window) / n


def _share_at_cut(problem: Problem[GramSolver], values: Floats, window: Balance) -> float:
    """The share that cuts the neighbour graph least."""
    highest = np.argsort(-values, kind="stable")[: _best_share(problem.solver.graph.sweep(values), window)]
    return problem.unlabeled[highest].sum() / problem.n_unlabeled


def _propagate(problem: Problem[GramSolver]) -> Floats:
    """How much more of the positive class's labels than of any other's diffuses to each row."""
    masks = (problem.codes == code for code in range(problem.codes.max() + 1))
    sources = [mask / mask.sum() for mask in masks]
    own = sources.pop(problem.positive)
    return np.min([problem.solver.graph.spread(own - other) for other in sources], axis=0)


def _component(problem: Problem[GramSolver], rng: np.random.RandomState) -> Floats:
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


def all_starts(problem: Problem[GramSolver], window: Balance, rng: np.random.RandomState) -> Iterator[Start]:
    """The supervised SVM, label propagation and a principal component, at the shares that suit each."""
    supervised = Start("supervised", problem.supervised.values, problem.balance.expected)
    yield supervised
    if problem.n_unlabeled < 2:
        return
    is_open = problem.balance.low < problem.balance.high
    if is_open:
        yield replace(supervised, share=_share_at_gap(problem, supervised.values, window))
    component = _component(problem, rng)
    yield Start("component", component, _share_at_gap(problem, component, window), False, as_they_are)
    spread = _propagate(problem)
    graph = Start("graph", spread, _share_at_cut(problem, spread, window), is_annealed=False, reread=smoothed)
    yield graph
    if is_open:
        yield Start("graph", spread, _share_at_gap(problem, spread, window))
    # People often label as many rows of each class, whatever the shares: then only the graph can tell.
    if not window.is_given and (share := _share_at_cut(problem, spread, _ANY_SHARE)) != graph.share:
        yield replace(graph, share=share)


def features(problem, solution, signs, weight):
    share = np.clip(np.mean(solution.values[problem.unlabeled] > 0), 0.005, 0.995)
    cut = problem.solver.graph.cut(np.where(problem.unlabeled, solution.values, problem.known) > 0)
    margins = (held_out(problem, solution) * problem.known)[~problem.unlabeled]
    return dict(obj=problem.objective(solution, signs, weight), share=share, ncut=cut, ml=margins)


def blend(problem: Problem[GramSolver], answers: Sequence[tuple[Solution, Floats]], weight: float) -> Solution:
    F = [features(problem, *answer, weight) for answer in answers]
    problem.solver.debug = F, answers, problem
    scores = [6*np.log(f["obj"]) + 10*np.log((f["ncut"]+.001)/(f["ncut"]+.1)) + 1.4*np.logaddexp(0,-3*f["ml"]).sum() - 5*np.log(f["share"]*(1-f["share"])) for f in F]
    shares = softmax(-np.array(scores))
    coef, bias, values = (shares @ np.array([getattr(s, part) for s, _ in answers]) for part in ("coef", "bias", "values"))
    return Solution(coef, float(bias), values, coef)
