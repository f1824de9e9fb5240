import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

from interplay.engines.core.errors import InputError
from interplay.engines.data import TableEncoder, prepare_table, read_table

DAYS = pd.date_range("2021-01-01", periods=600)


@pytest.fixture
def first():
    rng = np.random.default_rng(0)
    return pd.DataFrame({
        "id": np.arange(600),
        "mass": [f"{value:.1f} kg" for value in rng.uniform(50, 90, 600)],
        "zip": rng.choice(["01067", "10115", None], 600),
        "colour": rng.choice(["red", "blue"], 600),
        "day": DAYS.strftime("%d/%m/%Y"),
        "member": rng.random(600) < 0.5,
    })  # fmt: skip


def test_later_rows_get_the_features_that_they_had_in_the_first_table(first):
    prepared = prepare_table(first.assign(y=["a", "b"] * 300), "y", "classify")
    for rows in ([1], [40, 2, 3], list(range(600))):
        saved = first.iloc[rows, :0:-1].rename(columns=str.upper).to_csv(index=False).encode()
        later = prepared.encoder.transform(read_table(saved, header=True))
        assert_frame_equal(later, prepared.features.iloc[rows].reset_index(drop=True), check_dtype=False)


def test_new_words_gaps_and_codes_in_a_later_table(first):
    encoder = TableEncoder().fit(first)
    later = pd.DataFrame({"mass": [-999], "zip": [10115.0], "colour": "green", "day": None, "member": "TRUE"})
    row = encoder.transform(later).iloc[0]
    assert row["mass"] == first["mass"].str[:-3].astype(float).median()
    assert row["day: trend"] == (DAYS[300] - pd.Timestamp("1970")).days
    assert row[["zip = 10115", "colour = red", "colour = blue", "member"]].tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame.drop(columns=["mass", "id"]), "lacks “mass”\\."),
        (lambda frame: frame.assign(mass="5 g"), "is in g, but was in kg"),
        (lambda frame: frame.assign(mass=frame["colour"]), "should hold numbers"),
        (lambda frame: frame.assign(day=3.5), "should hold dates"),
    ],
)
def test_a_later_table_that_does_not_fit_is_refused(first, change, cause):
    with pytest.raises(InputError, match=cause):
        TableEncoder().fit(first).transform(change(first))


@pytest.mark.parametrize(
    "written",
    [
        *(
            DAYS.strftime(form)
            for form in ("%Y-%m-%d", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d")
        ),
        DAYS.tz_localize("Europe/Rome").map(pd.Timestamp.isoformat),
        DAYS.tz_localize("Asia/Tokyo"),
        DAYS.date,
        DAYS.strftime("%Y%m%d").astype(int),
        np.arange(600) + 44197,
        DAYS.as_unit("s").astype("int64"),
    ],
)
def test_dates_however_they_are_written(written):
    encoder = TableEncoder()
    read = encoder.fit_read(pd.DataFrame({"date": written}))
    assert (read["date"] == DAYS).all()
    parts = encoder.parts(read)
    assert list(parts) == ["date: trend", "date: season", "date: weekday"]
    assert (parts["date: season"][40], parts["date: weekday"][0]) == (41, "Friday")


def test_day_and_month_are_not_guessed():
    frame = pd.DataFrame({"monthly": ["01/02/2024", "01/03/2024"], "doubtful": ["03/02/2024", "04/05/2024"]})
    encoder = TableEncoder()
    assert list(encoder.fit_read(frame)["monthly"].month) == [2, 3]
    assert encoder.left_out_ == ["doubtful"]


def test_a_later_sparse_table_may_lack_its_empty_columns():
    matrix = sparse.random(6, 200, 0.1, format="csr", rng=np.random.default_rng(0))
    frame = pd.DataFrame.sparse.from_spmatrix(matrix).add_prefix("x")
    later = TableEncoder().fit(frame).transform(frame.iloc[:, 149::-1])
    np.testing.assert_array_equal(later.toarray(), matrix.toarray() * (np.arange(200) < 150))
