import calendar

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from interplay.engines.core.errors import InputError
from interplay.engines.data import limits, prepare_table
from interplay.engines.data.columns.preparing import guess_target


@pytest.fixture
def patients():
    rng = np.random.default_rng(0)
    return pd.DataFrame({
        "PatientID": rng.permutation(40) + 100,
        "name": [f"Person {i}" for i in range(40)],
        "seen": pd.date_range("2020-01-01", periods=40).strftime("%d.%m.%Y"),
        "Label": ["sick", "Sick ", "well", "sick."] + [None] * 36,
        "colour": ["red", "RED", "blue", None, "red"] * 8,
        "weight": [np.nan, *range(50, 89)],
        "dose": rng.random(40),
    })  # fmt: skip


def test_to_classify_every_row_stays_and_categories_spread(patients):
    prepared = prepare_table(patients, " label", "classify", ignore=["DOSE"])
    assert prepared.feature_names == [
        *("seen: trend", *(f"seen: weekday = {day}" for day in calendar.day_name)),
        *("colour = blue", "colour = red", "colour = ?", "weight"),
    ]
    assert prepared.features.sum().tolist()[-4:] == [8, 24, 8, 69 * 40]
    assert list(prepared.target[:4]) == ["sick", "sick", "well", "sick"]
    assert pd.isna(prepared.target[4:]).all()
    notes = " ".join(prepared.notes)
    for phrase in (
        "ids: “PatientID”",
        "weekday: “seen”",
        "categories: “name”",
        "median: “weight”",
        "4 of 40",
    ):
        assert phrase in notes


def test_to_rank_rows_without_a_target_go_and_categories_stay_whole(patients):
    prepared = prepare_table(patients, 6, "rank", ignore=["label"], keep=["patientid"])
    assert prepared.feature_names == ["PatientID", "seen", "colour", "dose"]
    assert prepared.features["colour"].dtype == "category"
    np.testing.assert_array_equal(prepared.features["dose"], patients["dose"][prepared.rows])
    np.testing.assert_array_equal(prepared.target, range(50, 89))


def test_numbers_as_people_type_them():
    frame = pd.DataFrame(
        {"y": range(5), "a": ["1 kg", "(2)", "3-", "４ kg", "5.5 kg"], "b": ["($1,000.5)"] * 5}
    )
    assert prepare_table(frame, "y", "rank").features.to_dict("list") == {
        "a": [1, -2, -3, 4, 5.5],
        "b": [-1000.5] * 5,
    }


@pytest.mark.parametrize(
    ("labels", "mark", "expected"),
    [
        ([-1, 1, 1], None, [-1, 1, 1]),
        ([-1, 1, 2], None, [None, 1, 2]),
        ([-1, 0, 1], "0", [-1, None, 1]),
        ([-1, 0, 1], -1.0, [None, 0, 1]),
        ([-1, 0, 1], "", [-1, 0, 1]),
        ([-1, 1, 2, np.nan], None, [-1, 1, 2, None]),
        (["a", "Unknown", "b", "?"], "unknown", ["a", None, "b", None]),
    ],
)
def test_which_rows_are_unlabelled(labels, mark, expected):
    target = prepare_table(pd.DataFrame({"x": 0.5, "y": labels}), "y", "classify", unlabeled=mark).target
    assert [None if pd.isna(label) else label for label in target] == expected


@pytest.mark.parametrize(
    ("target", "task", "options", "cause"),
    [
        ("y", "classify", {}, "ambiguous"),
        ("y", "classify", {"unlabeled": 7}, "No row has the label “7”"),
        ("z", "rank", {}, "no column “z”. The columns are “x”"),
        ("x", "rank", {"lags": 3}, "too short for 3 lags"),
        ("y", "rank", {"ignore": ["x"]}, "No column is left"),
    ],
)
def test_a_refusal_names_its_cause(target, task, options, cause):
    with pytest.raises(InputError, match=cause):
        prepare_table(pd.DataFrame({"x": list("aba"), "y": [-1, 0, 1]}), target, task, **options)


def test_sparse_stays_sparse():
    matrix = sparse.random(4, 300, 0.05, format="csr", rng=np.random.default_rng(0))
    frame = pd.DataFrame.sparse.from_spmatrix(matrix).assign(y=[1, np.nan, 2, 3], kind=list("abab"))
    prepared = prepare_table(frame, "y", "rank")
    assert prepared.feature_names[-3:] == ["299", "kind = a", "kind = b"]
    expected = np.c_[matrix[[0, 2, 3]].toarray(), [1, 1, 0], [0, 0, 1]]
    np.testing.assert_array_equal(prepared.features.toarray(), expected)


def test_the_proposed_target(patients):
    unnamed = patients.rename(columns={"Label": "state"})
    assert (guess_target(unnamed, "classify"), guess_target(unnamed, "rank")) == ("state", "dose")


def feature_names(column, name="a", **options):
    frame = pd.DataFrame({name: column, "b": 0.5, "y": np.arange(len(column)) + 0.5})
    return list(prepare_table(frame, "y", "rank", **options).features.select_dtypes(exclude="datetime"))


@pytest.mark.parametrize(
    ("name", "column", "is_feature"),
    [
        ("patient", np.arange(1001, 1301), False),
        ("patient", np.random.default_rng(0).permutation(900)[:300] + 5000, False),
        ("year", np.arange(1950, 2020), True),
        ("kelvin", np.arange(100, 900, 10), True),
        ("pay", np.random.default_rng(0).permutation(90_000)[:300], True),
        ("date", np.arange(45_000, 45_120, 3), False),
        ("OrderDate", [20240131, 20240215] * 5, False),
        ("created_at", [1.7e9, 1.71e9] * 5, False),
        ("pay", np.arange(45_000, 45_120, 3), True),
        ("time", np.arange(45_000, 45_120, 3), True),
        ("notes", ["cold", "wet", "late"] + [None] * 57, False),
        ("city", [f"City {i % 300}" for i in range(900)], True),
    ],
)
def test_what_measures_nothing_is_no_plain_feature_until_it_is_kept(name, column, is_feature):
    assert (name in feature_names(column, name)) == is_feature
    assert name in feature_names(column, name, keep=[name])


@pytest.mark.parametrize(
    ("name", "words", "categories"),
    [
        ("a", ["AA", "Aa", "aa", "Bb", "bb"], ["AA", "Aa", "Bb", "aa", "bb"]),
        ("a", ["AaBb", "AABb", "aabb"], ["AABb", "AaBb", "aabb"]),
        ("a", ["Co", "CO", "Ni"], ["CO", "Co", "Ni"]),
        ("a", ["yes", "yes", "Yes", "no", "no", "NO"], ["no", "yes"]),
        ("a", ["m", "m", "M", "f", "f", "F"], ["f", "m"]),
        ("a", ["EU", "NA", "APAC"], ["APAC", "EU", "NA"]),
        ("a", ["01067", "10115"], ["01067", "10115"]),
        ("ZipCode", [10115, 80331], [10115, 80331]),
    ],
)
def test_which_spellings_are_one_category(name, words, categories):
    frame = pd.DataFrame({name: words * 4}).assign(y=0.5)
    assert list(prepare_table(frame, "y", "rank").features[name].cat.categories) == categories


def test_many_categories_take_little_memory_and_count_against_the_limit(monkeypatch):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(50, size=(30_000, 4))).map("c{}".format).assign(x=rng.random(30_000))
    frame["y"] = rng.choice(["a", "b"], 30_000)
    prepared = prepare_table(frame, "y", "classify")
    assert prepared.features.nnz == 5 * 30_000
    expected = pd.get_dummies(frame.drop(columns="y"), prefix_sep=" = ")[prepared.feature_names]
    np.testing.assert_array_equal(prepared.features[:100].toarray(), expected[:100].to_numpy(float))
    monkeypatch.setattr(limits, "MAX_CELLS", 100_000)
    with pytest.raises(InputError, match="each category, the table has 201,000 cells"):
        prepare_table(frame[:1000], "y", "classify")
