import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from interplay.engines.core.errors import InputError
from interplay.engines.data import prepare_table
from interplay.engines.data.preparing import guess_target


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
    assert prepared.feature_names == ["colour = blue", "colour = red", "colour = ?", "weight"]
    assert prepared.features.sum().tolist() == [8, 24, 8, 69 * 40]
    assert list(prepared.target[:4]) == ["sick", "sick", "well", "sick"]
    assert pd.isna(prepared.target[4:]).all()
    notes = " ".join(prepared.notes)
    for phrase in ("ids: “PatientID”", "dates: “seen”", "categories: “name”", "median: “weight”", "4 of 40"):
        assert phrase in notes


def test_to_rank_rows_without_a_target_go_and_categories_stay_whole(patients):
    prepared = prepare_table(patients, 6, "rank", ignore=["label"], keep=["patientid"])
    assert prepared.feature_names == ["PatientID", "colour", "dose"]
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
        ("x", "rank", {}, "must hold numbers"),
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
