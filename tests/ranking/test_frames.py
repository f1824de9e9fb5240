"""Data frames as people have them: any dtype, any names and any index."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.dummy import DummyRegressor

from interplay.engines.core.errors import InputError
from interplay.engines.ranking import COBAS, Pearson, RReliefF, mse_curves

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.integers(10_000, size=(150, 6)) / 8, columns=list("abcdef"))
Y = 3 * FRAME["a"] + FRAME["b"]
DAYS = pd.Timestamp("1990") + pd.to_timedelta(8 * FRAME["a"], "D")
DISGUISES = {
    "object": FRAME["a"].astype(object),
    "Decimal": FRAME["a"].map(Decimal),
    "text": FRAME["a"].astype(str),
    "nullable": FRAME["a"].astype("Float64"),
    "Arrow decimal": FRAME["a"].map(Decimal).astype(pd.ArrowDtype(pa.decimal128(9, 3))),
    "date": DAYS.dt.date,
    "Arrow date": DAYS.dt.date.astype("date32[pyarrow]"),
    "period": DAYS.dt.to_period("D"),
}


@pytest.mark.parametrize("name", DISGUISES)
def test_numbers_and_dates_count_as_such_in_any_dtype(name):
    def results(X):
        curves = mse_curves(X, Y, {"Pearson": Pearson()}, n_splits=2, max_features=2)
        rankers = COBAS(n_pairs=50), RReliefF()
        return [*curves.band("Pearson")[0], *(ranker.fit(X, Y).scores_[0] for ranker in rankers)]

    plain = FRAME.assign(a=DAYS) if name in ("date", "Arrow date", "period") else FRAME
    np.testing.assert_allclose(results(FRAME.assign(a=DISGUISES[name])), results(plain), rtol=0.05)


@pytest.mark.parametrize("name", ["Decimal", "Arrow date"])
def test_a_regressor_gets_cells_of_the_kind_that_the_table_holds(name):
    numbers = dict(zip(DISGUISES[name], FRAME["a"], strict=True))

    class LookUp(DummyRegressor):
        def predict(self, X):
            return 3 * np.array([numbers[cell] for cell in X["a"]]) + X["b"]

    model = COBAS(surrogate=LookUp(), n_pairs=10).fit(FRAME[["b"]].assign(a=DISGUISES[name]), Y)
    assert model.ranking_.tolist() == [2, 1]


def test_an_infinite_decimal_is_refused():
    with pytest.raises(InputError, match=r"Infinite values .* 'a'"):
        Pearson().fit(FRAME.assign(a=[Decimal("Infinity"), *DISGUISES["Decimal"][1:]]), Y)


def test_a_number_that_names_a_column_is_a_name():
    X = FRAME.set_axis(range(1, 7), axis=1)
    model = COBAS(2, always_keep=[5], n_pairs=50).set_output(transform="pandas").fit(X, Y)
    assert model.transform(X).to_dict("list") == {"1": list(X[1]), "5": list(X[5])}
    assert model.to_frame()["feature"][0] == "1"
    assert model.inversions(1)["change"].str.startswith("1: ").all()


def test_an_index_that_reads_like_another_name_is_pointed_out():
    with pytest.warns(UserWarning, match='5 is the index of the column "6"'):
        Pearson(always_keep=[5]).fit(FRAME.set_axis(list("123456"), axis=1), Y)
    with pytest.raises(InputError, match="mask"):
        Pearson(always_keep=FRAME.columns == "e").fit(FRAME, Y)


def test_inversions_name_rows_by_the_frames_index():
    X = FRAME.sample(frac=1, random_state=0)
    inversions = COBAS(n_pairs=50).fit(X, Y[X.index]).inversions("a")
    np.testing.assert_allclose(X.loc[inversions["index"], "a"], inversions["before"])
    np.testing.assert_allclose(X["a"].iloc[inversions["row"]], inversions["before"])
    with pytest.warns(UserWarning, match="different orders"):
        Pearson().fit(X, Y)


def test_a_column_of_hundreds_of_categories_is_found():
    rng = np.random.default_rng(0)
    city, street = rng.integers(400, size=(2, 3000))
    X = pd.DataFrame({"size": rng.normal(size=3000), "street": street.astype(str), "city": city.astype(str)})
    model = COBAS(n_pairs=100).fit(X, 3 * rng.normal(size=400)[city] + X["size"])
    assert model.ranking_.tolist() == [2, 3, 1]
    assert model.support_.tolist() == [True, False, True]
