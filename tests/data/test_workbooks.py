import io

import openpyxl
import pytest
from openpyxl.styles import Font

from interplay.engines.core.errors import InputError
from interplay.engines.data import open_table, prepare_table, read_table

ROWS = [[i + 0.5, i % 3] for i in range(8)]


def book(*rows, merged=()):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cells in merged:
        workbook.active.merge_cells(cells)
    return workbook


def saved(workbook):
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def test_a_merged_cell_fills_all_that_it_covers_but_a_title_stays_a_title():
    top = [["Trial of May"], ["group", "Old", None, "New"], [None, "mean", "sd", "mean", "sd"]]
    rows = [[group, *row, *row] for group, row in zip(["A", None, None, "B", None], ROWS, strict=False)]
    merged = ["A1:E1", "A2:A3", "B2:C2", "D2:E2", "A4:A6", "A7:A8", "A9:E9"]
    frame = read_table(saved(book(*top, *rows, ["Source: a trial"], merged=merged)))
    assert list(frame) == ["group", "Old mean", "Old sd", "New mean", "New sd"]
    assert list(frame["group"]) == list("AAABB")


def test_a_hidden_sheet_is_read_only_by_name():
    workbook = book(["old", "b"], *ROWS)
    shown = workbook.create_sheet("Data")
    for row in [["new", "b"], *ROWS[:3]]:
        shown.append(row)
    workbook["Sheet"].sheet_state = "hidden"
    assert list(read_table(saved(workbook))) == ["new", "b"]
    assert list(read_table(saved(workbook), sheet="Sheet")) == ["old", "b"]


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "XFD900"])
def test_a_far_stray_cell_is_named_but_a_format_there_does_no_harm(cell):
    workbook = book(["a", "b"], *ROWS)
    workbook.active[cell].font = Font(bold=True)
    workbook.create_sheet()[cell] = "x"
    assert read_table(saved(workbook)).shape == (8, 2)
    workbook.active[cell] = "x"
    with pytest.raises(InputError, match=cell):
        read_table(saved(workbook))


@pytest.mark.parametrize("value", ["check this", 5])
def test_a_near_stray_cell_is_skipped(value):
    workbook = book(["a", "b"], *ROWS)
    workbook.active["H300"] = value
    table = open_table(saved(workbook))
    assert table.frame.to_numpy().tolist() == ROWS
    assert str(value) in table.notes[0]


def test_stored_numbers_are_not_read_by_the_decimal_mark_of_the_text_beside_them():
    frame = read_table(
        saved(book(["a", "y"], [1.125, 1], ["2,5", 2], ["1.250", 3], ["n/a", 4], [4.5, 5], [1, 6]))
    )
    assert list(prepare_table(frame, "y", "rank").features["a"]) == [1.125, 2.5, 1250, 2.5, 4.5, 1]


def test_postcodes_stored_as_text_are_categories_and_other_text_is_numbers():
    rows = [[code, str(40_000 + 137 * i), i + 0.5] for i, code in enumerate(["10115", "80331", "50667"] * 4)]
    features = prepare_table(read_table(saved(book(["area", "pay", "y"], *rows))), "y", "rank").features
    assert list(features["area"].cat.categories) == ["10115", "50667", "80331"]
    assert features["pay"][1] == 40_137
