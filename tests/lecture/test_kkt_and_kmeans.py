import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.cluster import KMeans

from interplay.engines.svm.lecture.kkt import REGIONS, check_kkt, snap
from interplay.engines.svm.lecture.kmeans import iter_kmeans

CONVEX = REGIONS["convex"]


@pytest.mark.parametrize(
    ("target", "n_active"), [((0.1, 0.2), 0), ((2.1, 1.3), 1), ((-2, 1), 1), ((0.3, -2), 1), ((-2, -2), 2)]
)
def test_kkt_holds_where_slsqp_ends_and_a_hand_can_get_there(target, n_active):
    truth = minimize(
        lambda x: np.sum((x - target) ** 2) / 2, (0, 0), method="SLSQP", options={"ftol": 1e-14},
        constraints={"type": "ineq", "fun": lambda x: -CONVEX.values(x)},
    ).x  # fmt: skip
    nearby = truth + np.array([0.04, -0.05])
    check = check_kkt(CONVEX, target, snap(CONVEX, target, nearby, 0.13))
    np.testing.assert_allclose(check.point, truth, atol=1e-5)
    assert check.is_minimum
    assert check.active.sum() == n_active
    assert not check_kkt(CONVEX, target, nearby).holds


def test_a_negative_multiplier_or_an_infeasible_point_fails():
    assert not check_kkt(CONVEX, (0, 0), (0, -0.9)).holds
    assert check_kkt(CONVEX, (0, -2), (0, -2)).residuals.feasibility == pytest.approx(1.1)


def test_the_far_rim_of_a_hole_is_a_kkt_point_but_no_minimum():
    far, near = (check_kkt(REGIONS["hole"], (0.5, 0), (side, 0)) for side in (-1, 1))
    assert (far.holds, far.is_minimum, near.is_minimum) == (True, False, True)


def test_kmeans_ends_where_scikit_learns_does_from_the_same_start():
    X = np.random.default_rng(0).normal(size=(80, 2))
    first, *_, last = iter_kmeans(X, 3)
    truth = KMeans(3, init=first.centers, tol=0).fit(X)
    np.testing.assert_allclose(last.centers, truth.cluster_centers_)
    assert last.inertia == pytest.approx(truth.inertia_)
