import pytest

from interplay.engines.data.records import cluster_record, packing_record, standing


@pytest.mark.parametrize(
    ("record", "value", "shortfall", "words"),
    [
        (cluster_record(4), -6 + 1e-9, 0, "equals the Cambridge database's record"),
        (cluster_record(4), -5.5, 0.5, "is 0.5 ε above"),
        (cluster_record(4), -7, -1, "is 1 ε below"),
        (packing_record(2), 0.5 - 1e-13, 0, "equals Packomania's record"),
        (packing_record(2), 0.4, 0.1, "is 20% below"),
        (packing_record(2), 0.55, -0.05, "is 10% above"),
    ],
)
def test_a_result_is_judged_in_the_direction_of_its_problem(record, value, shortfall, words):
    assert record.shortfall(value) == pytest.approx(shortfall, abs=0, rel=1e-9)
    assert standing(value, record).startswith(words)
