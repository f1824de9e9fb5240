"""Lags follow the calendar, and a target may be classes."""

import numpy as np
import pandas as pd
import pytest

from interplay.engines.core.errors import InputError
from interplay.engines.data import lagged_table, prepare_table

CALENDARS = {
    "days": pd.date_range("2023-01-01", periods=90),
    "working days": pd.bdate_range("2023-01-02", periods=90),
    "month ends": pd.date_range("2001-01-31", periods=90, freq="ME"),
    "quarters": pd.date_range("1990-01-01", periods=90, freq="QS"),
    "quarters of an hour": pd.date_range("2023-01-01", periods=90, freq="15min"),
    "about nine each day": pd.date_range("2023-01-01 09:00", periods=90)
    + pd.to_timedelta(np.arange(90) % 11, "min"),
}


@pytest.mark.parametrize("name", CALENDARS)
def test_lags_follow_the_dates_whatever_their_order_and_gaps(name):
    whole = pd.DataFrame({"when": CALENDARS[name].astype(str), "y": np.arange(90) + 0.5})
    frame = whole.drop(index=[20, 41, 42]).sample(frac=1, random_state=0).reset_index(drop=True)
    frame.loc[frame["y"] == 60.5, "y"] = np.nan
    prepared = prepare_table(frame, "y", "rank", lags=3)
    assert len(prepared.rows) == 90 - 3 - 4
    assert frame["y"][prepared.rows].tolist() == prepared.target.tolist() == sorted(prepared.target)
    for lag in (1, 3):
        is_known = np.isin(prepared.target - lag, frame["y"])
        assert (prepared.features[f"lag{lag}"] == prepared.target - lag)[is_known].all()
    X, y = lagged_table(frame.set_index(pd.to_datetime(frame["when"]))["y"], 2)
    assert (X["lag2"] == y - 2).all()


def test_each_group_has_its_own_lags():
    frame = pd.DataFrame({"year": np.arange(2000, 2020).repeat(2), "shop": ["a", "b"] * 20, "k": 1.5})
    frame["y"] = frame["year"] + 0.5 * (frame["shop"] == "b")
    with pytest.raises(InputError, match="several series"):
        prepare_table(frame, "y", "rank", lags=2, order="year")
    for order in ("year", None):
        prepared = prepare_table(frame, "y", "rank", lags=2, order=order, group="shop", keep=["k"])
        assert prepared.feature_names == ["lag1", "lag2", "k"]
        assert (prepared.features["lag2"] == prepared.target - 2).all()
        assert prepared.groups.tolist() == [0] * 18 + [1] * 18


def test_a_lone_column_is_a_series():
    prepared = prepare_table(pd.DataFrame({"y": np.arange(100.0)}), "y", "rank")
    assert prepared.lags == 14
    assert prepared.rows[0] == prepared.features["lag14"][0] + 14 == 14


def test_a_target_to_rank_may_be_classes_but_not_free_text():
    frame = pd.DataFrame({"x": np.arange(12) / 2, "y": ["yes", "no", "Yes", None, "no", "yes"] * 2})
    prepared = prepare_table(frame, "y", "rank")
    assert list(prepared.target[:5]) == ["yes", "no", "yes", "no", "yes"]
    assert "2 of 12 rows" in " ".join(prepared.notes)
    with pytest.raises(InputError, match="classes that repeat"):
        prepare_table(frame.assign(y=list("abcdefghijkl")), "y", "rank")
