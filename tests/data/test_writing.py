import csv
import io
import os
import tempfile
from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from interplay.engines.core.errors import InputError
from interplay.engines.data import open_table, read_table, table_bytes, write_file, writing

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "\t=1", "{=1}"]


def test_csv_gives_back_each_cell_as_it_was_written():
    table = open_table(b"id;x;land;score\n007;1,50;NA;1\n\n008;?;  Peru ;2\n009;-2,5;Peru;3\n")
    written = table_bytes(table, added={"score": [0.5, 1.5]}, rows=np.array([0, 2]))
    assert written.decode().splitlines() == [
        "id;x;land;score;score (new)",
        "007;1,50;NA;1;0,5",
        "008;?;  Peru ;2;",
        "009;-2,5;Peru;3;1,5",
    ]


@pytest.mark.parametrize("name", ["a.tsv", "a.XLSX", "a.parquet"])
def test_every_format_reads_back(name):
    table = open_table("id,größe,word\n007,1.5,a b\n008,,c\n".encode())
    written = table_bytes(table, name, {"predicted": np.array(["x", "y"], dtype=object)})
    pd.testing.assert_frame_equal(read_table(written), table.frame.assign(predicted=["x", "y"]))


def test_a_code_far_down_keeps_its_zeros_in_a_workbook():
    table = open_table(("id,x\n" + "".join(f"{i:03},1.5\n" for i in range(300, 6, -1))).encode())
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(table, "a.xlsx"))).active
    assert [cell.value for cell in sheet[sheet.max_row]] == ["007", 1.5]


def test_csv_is_what_the_standard_library_writes():
    rows = [["a,b", "c"], ['say "no"', "1,234.5"], ["two\nlines", "2.5"], ["", "?"]]
    csv.writer(file := io.StringIO()).writerows(rows)
    data = file.getvalue().encode()
    assert table_bytes(open_table(data)) == data


def test_a_selection_keeps_its_spelling():
    assert table_bytes(open_table(b"a;b;a\n1,50;2;03\n2,5;3;04\n").select(["a (3)", "a"])).split() == [
        b"a;a", b"1,50;03", b"2,5;04"
    ]  # fmt: skip


def test_sparse_columns_too_many_to_spell_out_become_one(monkeypatch):
    monkeypatch.setattr(writing, "_MOST_DENSE_CELLS", 300)
    matrix = sparse.csr_matrix(([0.5, 2, 3], ([0, 0, 2], [1, 100, 7])), (3, 101))
    frame = pd.DataFrame.sparse.from_spmatrix(matrix).add_prefix("x").assign(label="a")
    assert table_bytes(frame).splitlines()[1:] == [b"a,x1:0.5 x100:2.0", b"a,", b"a,x7:3.0"]


def test_a_workbook_loses_no_digit_and_no_letter():
    sheet = openpyxl.load_workbook(
        io.BytesIO(table_bytes(pd.DataFrame({"n": [2**60 + 1, 5]}), "a.xlsx"))
    ).active
    assert [cell.value for cell in sheet["A"]] == ["n", str(2**60 + 1), 5]
    with pytest.raises(InputError, match="too long"):
        table_bytes(pd.DataFrame({"text": ["a" * 40_000]}), "a.xlsx")


def test_no_cell_becomes_a_formula():
    frame = pd.DataFrame({"=name": FORMULAS, "number": -1.5, "as text": "-3"})
    rows = list(csv.reader(io.StringIO(table_bytes(frame).decode())))
    assert [row[0] for row in rows] == ["'=name", *("'" + text for text in FORMULAS[:-1]), "{=1}"]
    assert rows[1][1:] == ["-1.5", "-3"]
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(frame, "a.xlsx"))).active
    assert [(cell.data_type, cell.value) for cell in sheet["A"]] == [
        ("s", text) for text in ["=name", *FORMULAS]
    ]
    assert sheet["B2"].value == -1.5


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_input_is_not_overwritten_under_another_name(tmp_path, link):
    source = tmp_path / "in.csv"
    source.write_text("mine")
    link(source, tmp_path / "out.csv")
    with pytest.raises(InputError, match="input"):
        write_file(tmp_path / "out.csv", b"new", source)
    assert source.read_text() == "mine"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    target = tmp_path / "out.csv"
    write_file(target, b"old")

    def fill_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_disk)
    with pytest.raises(InputError, match="No space"):
        write_file(target, b"new")
    assert (list(tmp_path.iterdir()), target.read_bytes()) == ([target], b"old")


def test_a_workbook_keeps_long_durations_and_early_dates():
    cells = [timedelta(hours=36), time(7, 30), date(2020, 2, 29), datetime(1850, 7, 4), timedelta(hours=-1)]
    data = table_bytes(pd.DataFrame({"a": cells, "n": range(5)}), "a.xlsx")
    written = [cell.value for cell in openpyxl.load_workbook(io.BytesIO(data)).active["A"]]
    assert written[1:] == [*cells[:2], datetime(2020, 2, 29), "1850-07-04 00:00:00", "-1 day, 23:00:00"]
    assert table_bytes(open_table(table_bytes(open_table(data), "b.xlsx"))) == table_bytes(open_table(data))


def test_a_workbook_leaves_no_rows_on_disk_when_it_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(InputError, match="too long"):
        table_bytes(pd.DataFrame({"text": ["private", "a" * 40_000]}), "a.xlsx")
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(InputError, match="temporary files"):
        table_bytes(pd.DataFrame({"n": [1]}), "a.xlsx")
