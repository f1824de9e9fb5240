"""One rule for unlabelled rows, whether the labels come in a table or straight to an estimator."""

import numpy as np
import pandas as pd
import pytest

from interplay.engines.core.errors import InputError
from interplay.engines.data import prepare_table
from interplay.engines.svm import LagrangeanS3VM


def rows_for(labels):
    return np.random.default_rng(0).normal(size=(len(labels), 2))


def by_table(labels, mark):
    frame = pd.DataFrame(rows_for(labels)).assign(y=labels)
    return set(pd.Series(prepare_table(frame, "y", "classify", unlabeled=mark).target).dropna())


def by_estimator(labels, mark):
    return set(LagrangeanS3VM(unlabeled_weight=0, unlabeled=mark).fit(rows_for(labels), labels).classes_)


@pytest.mark.parametrize("read", [by_table, by_estimator])
@pytest.mark.parametrize(
    ("labels", "mark", "classes"),
    [
        ([-2, -1, 0, 1, 2], None, {-2, -1, 0, 1, 2}),
        ([-2, -1, 0, 1, 2, -999], None, {-2, -1, 0, 1, 2}),
        ([0, 1, -1, -1, -1], None, {0, 1}),
        ([1, 2, 3, -1], None, {1, 2, 3}),
        ([1, 2, -999, -9999, np.nan], None, {1, 2}),
        ([1, 2, 9999], None, {1, 2}),
        ([1, 2, 3, 99], None, {1, 2, 3}),
        (["AA", "Aa", "aa", None], None, {"AA", "Aa", "aa"}),
        ([1, 2, -999], "", {1, 2, -999}),
        ([500, 750, 999], None, {500, 750, 999}),
        ([-200, -100, 0, 100], None, {-200, -100, 0, 100}),
        (["a", "b", "-1"], None, {"a", "b"}),
        (["a", "b", "-999", "", "nan", "?"], None, {"a", "b"}),
        (["a", "b", "-1.0"], -1, {"a", "b"}),
        (["0", "1", "None"], None, {"0", "1"}),
        (["sick", "well", "NA"], None, {"sick", "well"}),
        (["sick", "well", "NA"], "", {"sick", "well", "NA"}),
        (["EU", "AS", "NA"], None, {"EU", "AS", "NA"}),
        (["Europe", "Asia", "NA", None], None, {"Europe", "Asia", "NA"}),
        (["Mild", "Severe", "None"], None, {"Mild", "Severe", "None"}),
        (["Mild", "Severe", *["None"] * 8], None, {"Mild", "Severe"}),
    ],
)
def test_which_labels_are_classes(read, labels, mark, classes):
    assert read(labels * 2, mark) == classes


@pytest.mark.parametrize("read", [by_table, by_estimator])
@pytest.mark.parametrize(
    "labels", [[-1, 0, 1], ["-1", "0", "1"], [-2, 2, -1, -1, -1], ["a", "b", *["None"] * 3]]
)
def test_a_label_that_may_be_either_is_asked_about(read, labels):
    with pytest.raises(InputError, match="ambiguous"):
        read(labels * 2, None)
