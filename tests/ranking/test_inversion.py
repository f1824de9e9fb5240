"""The numerics under COBAS, against direct formulas and SciPy."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.svm import SVR

from interplay.engines.ranking.algorithm3 import invert
from interplay.engines.ranking.inversion import Inverter, Pairs, draw_starts, step_cost
from interplay.engines.ranking.solvers.native import NativeSolver
from interplay.engines.ranking.surrogates.additive import Additive
from interplay.engines.ranking.surrogates.gaussian_process import evidence, fit_gaussian_process
from interplay.engines.ranking.surrogates.radial import RadialSurrogate
from interplay.engines.ranking.surrogates.thesis import fit_rbfn, fit_svr
from interplay.engines.ranking.voting import Rounds


@pytest.fixture(scope="module")
def table():
    X = np.random.default_rng(0).random((120, 4))
    y = np.sin(4 * X[:, 0]) + 2 * X[:, 1] * X[:, 2]
    return X, (y - y.mean()) / y.std()


def test_the_network_is_equation_3_13(table):
    X, y = table
    network = fit_rbfn(X, y, sigma=0.1)
    direct = (cdist(X, network.centers, "sqeuclidean") + 0.01) ** -0.5 @ network.weights + network.bias
    assert network.predict(X) == pytest.approx(direct)
    assert np.mean((direct - y) ** 2) < 0.1


def test_the_svr_surrogate_predicts_as_scikit_learn_does(table):
    X, y = table
    surrogate = fit_svr(X, y)
    assert surrogate.predict(X) == pytest.approx(
        SVR(C=10, gamma=surrogate.scales[0] ** 2).fit(X, y).predict(X)
    )


def test_the_evidence_is_a_gaussian_likelihood_with_an_exact_gradient(table):
    X, y = table

    def direct(logs):
        scales, ridge = np.exp(logs[:-1]), np.exp(logs[-1])
        cross = np.exp(-cdist(X * scales, X[:20] * scales, "sqeuclidean"))
        shape = cross @ np.linalg.solve(cross[:20], cross.T) / ridge + np.eye(len(y))
        noise = y @ np.linalg.solve(shape, y) / len(y)
        return scales.sum() - multivariate_normal(cov=noise * shape).logpdf(y)

    logs = np.log([1.5, 1.0, 2.0, 0.7, 0.05])
    value, gradient, _ = evidence(np.exp(logs), X, y, 20)
    assert value + len(y) * (1 + np.log(2 * np.pi)) / 2 == pytest.approx(direct(logs), abs=1e-2)
    assert gradient == pytest.approx(approx_fprime(logs, direct, 1e-6), rel=1e-2, abs=1e-2)


def slsqp_cost(surrogate, origin, target, start):
    """(3.8) with its penalty as a constraint, and x = origin + up − down."""
    d = len(origin)
    reached = {"type": "eq", "fun": lambda v: surrogate.predict((origin + v[:d] - v[d:])[None])[0] - target}
    found = minimize(
        lambda v: step_cost(v[:d] + v[d:], 5.0).sum(),
        np.maximum(np.r_[start - origin, origin - start], 0),
        bounds=[(0, room) for room in np.r_[1 - origin, origin]],
        constraints=reached,
        method="SLSQP",
    )
    return found.fun if found.success else np.inf


def with_a_trend(X, y):
    return replace(fit_svr(X, y), trend=np.random.default_rng(0).normal(size=(4, 4)))


def test_forward_selection_recovers_a_sum_of_polynomials():
    X = np.random.default_rng(0).random((300, 500))
    y = 2 * X[:, 7] - 8 * X[:, 300] + 8 * X[:, 300] ** 2 + 0.001 * np.random.default_rng(1).normal(size=300)
    trend = Additive(X, y).trend(X, y)
    coefficients = np.zeros((500, 4))
    coefficients[trend.columns] = trend.coefficients
    assert coefficients[[7, 300]].ravel() == pytest.approx([2, 0, 0, 0, -8, 8, 0, 0], abs=0.05)
    assert len(trend.columns) <= 4


@pytest.mark.parametrize("train", [fit_gaussian_process, with_a_trend, partial(fit_rbfn, sigma=0.1)])
def test_the_native_solver_is_as_good_as_slsqp(table, train):
    X, y = table
    rng, surrogate = np.random.default_rng(1), train(X, y)
    pairs = Pairs(np.arange(15), X[:15], surrogate.predict(X[15:30]), np.zeros((15, 4)), np.ones((15, 4)))
    starts = draw_starts(pairs, 4, rng)
    ends = NativeSolver().solve(surrogate, pairs, starts, 5.0)
    miss = np.abs(surrogate.predict(ends.reshape(-1, 4)).reshape(15, 4) - pairs.targets[:, None])
    ours = np.where(miss < 1e-4, step_cost(pairs.moves(ends), 5.0).sum(axis=2), np.inf).min(axis=1)
    theirs = [min(slsqp_cost(surrogate, X[i], pairs.targets[i], x) for x in starts[i]) for i in range(15)]
    assert ours.mean() <= 1.03 * np.mean(theirs) < np.inf


def test_held_features_stay_and_free_ones_keep_their_bounds(table):
    X, y = table
    surrogate, free = fit_gaussian_process(X, y), np.array([0, 0.1, 0.2, 0])
    pairs = Pairs(np.arange(30), X[:30], y[30:60], X[:30] - free, X[:30] + free)
    ends = NativeSolver().solve(surrogate, pairs, draw_starts(pairs, 3, np.random.default_rng(0)), 5.0)
    assert (np.abs(ends - X[:30, None]) <= free + 1e-12).all()
    assert pairs.moves(ends).max() == pytest.approx(0.5)


def test_only_distinct_sparsest_quasi_feasible_minima_vote():
    bump = RadialSurrogate(np.arange(2), np.zeros((1, 2)), np.ones(2), np.ones(1))
    ends = np.array([[[0.5, 0], [0.5, 1e-6], [0, 0.5], [0.3, 0.4], [0.9, 0]], [[0.9, 0]] * 5])

    class Given:
        def solve(self, *_):
            return ends

    pairs = Pairs(np.arange(2), np.zeros((2, 2)), np.exp([-0.25, -0.25]), np.zeros((2, 2)), np.ones((2, 2)))
    (solved,) = invert(Inverter(bump, Given(), 5.0, 1e-4), (pairs, ends))
    assert solved.changed.sum(axis=1).tolist() == [[1, 1], [0, 0]]
    assert solved.feasible.tolist() == [True, False]


def test_a_pair_of_the_thesis_aims_at_another_row_s_label(table):
    X, y = table
    (round_,) = Rounds(fit_svr(X, y), X, y, 1000, np.random.default_rng(0))
    assert np.isin(round_.pairs.targets, y).all()
    assert (round_.pairs.targets != y[round_.pairs.rows]).all()
