"""MBH and ExpMBH on a rugged staircase of whole numbers, where every claim can be checked by hand."""

import numpy as np
import pytest

from interplay.engines.core.errors import InputError
from interplay.engines.core.executors import Serial, Threads
from interplay.engines.geometry.search.mbh import MBH, ExpMBH
from interplay.engines.geometry.search.problem import Minimum


class ThreeFunnels:
    """Every whole number is a local minimum; the funnels end at 0 (the best), 30 and 60."""

    resolution = 1e-9
    searches_per_report = 7

    def sample(self, rng):
        return rng.uniform(-10, 70, 1)

    def perturb(self, point, rng, size):
        return point + rng.uniform(-1, 1) * (size or 2.0)

    def descend(self, point):
        x = round(point[0])
        return Minimum(min(abs(x), 1 + abs(x - 30), 2 + abs(x - 60)), np.array([float(x)]))

    def fingerprint(self, point):
        return point


def run(method, executor=None, start=None):
    reports = list(method.search(ThreeFunnels(), start, np.random.default_rng(0), executor or Serial()))
    state = next(report.detail for report in reversed(reports) if report.detail)
    return [minimum.point[0] for report in reports for minimum in report.minima], state


def test_each_trial_ends_at_the_bottom_of_a_funnel():
    visited, state = run(MBH(max_no_improves=40, max_trials=20))
    assert {trial.current.point[0] for trial in state.finished} == {0, 30, 60}
    assert len(state.finished) == 20
    assert sum(trial.n_local_searches for trial in state.finished) == len(visited)
    assert state.gain == 0


def test_a_trial_stops_after_its_failures_or_its_iterations():
    assert len(run(MBH(max_no_improves=10, max_trials=1), start=np.zeros(1))[0]) == 1 + 11
    assert len(run(MBH(max_iterations=4, max_trials=1))[0]) == 1 + 4


def test_experience_spares_exactly_the_searches_that_it_claims():
    plain, plain_state = run(MBH(max_no_improves=40, max_trials=20))
    experienced, state = run(ExpMBH(max_no_improves=40, max_trials=20))
    assert state.experience == {(0,), (30,), (60,)}
    assert sum(not trial.cut_short for trial in state.finished) == 3
    assert [t.current.value for t in state.finished] == [t.current.value for t in plain_state.finished]
    assert state.gain == pytest.approx(100 * (1 - len(experienced) / len(plain)))


def test_experience_can_be_handed_to_a_later_search():
    _, first = run(ExpMBH(max_trials=20))
    _, second = run(ExpMBH(max_trials=5, experience=first.experience))
    assert all(trial.cut_short for trial in second.finished)


def test_a_long_search_keeps_its_counts_but_not_all_its_trials():
    visited, state = run(ExpMBH(max_no_improves=2, max_trials=1200))
    assert (state.n_trials, state.n_local_searches, len(state.finished)) == (1200, len(visited), 1000)


def test_workers_do_not_change_what_experience_cuts():
    method = ExpMBH(max_no_improves=40, max_trials=30)
    assert run(method, Threads(3))[0] == run(method)[0]


@pytest.mark.parametrize("setting", [{"step_size": 0}, {"max_no_improves": -1}, {"max_trials": 0.5}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        ExpMBH(**setting)
