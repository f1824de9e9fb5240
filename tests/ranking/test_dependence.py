"""Rows that are not independent: series, groups and near-copies."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from interplay.engines.core.errors import InputError
from interplay.engines.data import prepare_table
from interplay.engines.ranking import COBAS, Pearson, mse_curves

pytestmark = pytest.mark.filterwarnings("ignore::interplay.engines.ranking.NoSignalWarning")


def walks(rng):
    return pd.DataFrame(rng.normal(size=(200, 6)).cumsum(axis=0), columns=list("abcdey"))


def shuffled_dated_walks(rng):
    return walks(rng).assign(day=pd.date_range("2020", periods=200)).sample(frac=1, random_state=rng)


def walks_of_four_shops(rng):
    days, shops = pd.date_range("2020", periods=50).repeat(4), list("wxyz") * 50
    steps = pd.DataFrame(rng.normal(size=(200, 6)), columns=list("abcdey"))
    return steps.groupby(shops).cumsum().assign(day=days, shop=shops)


def replicates(rng):
    cells = rng.normal(size=(40, 6)).repeat(5, axis=0) + 0.05 * rng.normal(size=(200, 6))
    return pd.DataFrame(rng.permutation(cells), columns=list("abcdey"))


@pytest.mark.parametrize("make", [walks, shuffled_dated_walks, walks_of_four_shops, replicates])
def test_shared_noise_is_no_signal_but_a_cause_in_it_is_found(make):
    for seed in range(3):
        X = make(np.random.default_rng(seed))
        noise = X.pop("y")
        model = COBAS(n_pairs=20).fit(X, noise)
        assert not model.has_signal_
        assert not model.to_frame()["selected"].any()
    frame = model.fit(X, noise + 2 * X["c"]).to_frame()
    assert frame["feature"][frame["selected"]].tolist() == ["c"]


@pytest.mark.parametrize("memory", [0.6, 0.9, 1])
def test_the_memory_of_a_series_is_signal_for_its_lags(memory):
    rng = np.random.default_rng(0)
    y = np.where(rng.random(400) < 0.1, np.nan, lfilter([1], [1, -memory], rng.normal(size=400)))
    prepared = prepare_table(pd.DataFrame({"y": y}), "y", "rank", lags=4)
    model = COBAS(n_pairs=20).fit(prepared.features, prepared.target, order=prepared.order)
    assert model.has_signal_
    assert model.ranking_[0] == 1


def test_sorted_tables_and_grids_are_not_taken_for_series():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    X[:, 1] += 2 * X[:, 0]
    y = np.sin(2 * X[:, 0]) + X[:, 0]
    grid = np.indices((25, 25)).reshape(2, -1).T / 25
    tables = [(X[order], y[order]) for order in (y.argsort(), X[:, 0].argsort())]
    for table in [*tables, (grid, np.sin(3 * grid).prod(axis=1))]:
        model = COBAS(n_pairs=20).fit(*table)
        assert model.notes_ == []
        assert model.held_out_r2_ > 0.9


def test_groups_are_held_out_whole_and_their_column_explains_nothing():
    rng = np.random.default_rng(0)
    clinic = np.arange(400) % 20
    X = pd.DataFrame({"clinic": clinic, "beds": rng.permutation(20)[clinic], "dose": rng.normal(size=400)})
    effect = rng.normal(size=20)[clinic] + 0.2 * rng.normal(size=400)
    assert not COBAS(n_pairs=20).fit(X, effect, groups=clinic).has_signal_
    model = COBAS(n_pairs=20).fit(X, effect + X["dose"], groups="clinic")
    assert model.ranking_.tolist() == [3, 2, 1]
    assert model.support_.tolist() == [False, False, True]
    assert X["clinic"].tolist() == clinic.tolist()
    with pytest.raises(InputError, match="groups must name a column"):
        model.fit(X, effect, groups=clinic[1:])
    with pytest.raises(InputError, match="several groups"):
        model.fit(X, effect, groups=clinic * 0)


def test_the_held_out_fit_never_sees_the_held_out_targets():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.random(200), "town": pd.Categorical(rng.integers(30, size=200))})
    y = (X["x"] + X["town"].cat.codes % 3).to_numpy()
    spoilt = np.where(np.arange(200) >= 196, 1e4, y)
    fits = [COBAS(n_pairs=10).fit(X, each, order=np.arange(200)).held_out_ for each in (y, spoilt)]
    assert np.array_equal(fits[0].predicted, fits[1].predicted)
    assert np.array_equal(fits[1].actual, spoilt[100:])


def test_curves_test_on_later_rows_unasked():
    X = shuffled_dated_walks(np.random.default_rng(0))
    latest = []

    class Spy(Pearson):
        def fit(self, X, *others):
            latest.append(X["day"].max() - pd.Timestamp("2020") + pd.Timedelta(days=1))
            return super().fit(X, *others)

    mse_curves(X.drop(columns="y"), X["y"], {"spy": Spy()}, n_splits=2, max_features=1)
    assert [span.days for span in latest] == [140, 170]
