import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from interplay.dashboard.components.table_review import TableReview
from interplay.dashboard.components.upload import Upload


def test_the_server_holds_no_more_than_the_limit_and_takes_the_next_file():
    loaded, refusals = [], []
    upload = Upload(lambda *file: loaded.append(file), refusals.append, max_bytes=25)

    def send(size, *chunks):
        for place, chunk in enumerate(chunks):
            upload.receive({"name": "a", "size": size, "start": place * len(chunks[0]), "chunk": chunk})

    send(26, b"x")
    send(20, b"x" * 15, b"x" * 15)  # more than it announced
    send(9, b"half")  # and never the rest
    assert (loaded, len(refusals)) == ([], 2)
    assert all("limit" in refusal for refusal in refusals)
    send(4, b"ab", b"cd")
    assert (loaded, refusals[-1]) == ([(b"abcd", "a")], "")


def test_columns_go_out_and_come_back():
    frame = pd.DataFrame({"id": np.arange(60), "a": np.arange(60) % 7, "b": np.arange(60) % 5, "y": 1.5})
    review = TableReview("rank", "a.csv", frame.to_csv(index=False).encode())
    review.read()
    assert review.prepared.feature_names == ["a", "b"]
    for column, expected in [("id", ["id", "a", "b"]), ("a", ["id", "b"]), ("id", ["b"])]:
        review.toggle(column)
        assert review.prepared.feature_names == expected
    review.choose("target", "a")
    assert (review.prepared.target_name, review.prepared.feature_names) == ("a", ["b", "y"])


def test_a_group_and_an_order_can_be_chosen_and_make_a_series_of_each_group():
    frame = pd.DataFrame({"shop": ["a", "b"] * 20, "day": pd.date_range("2020-01-01", periods=20).repeat(2)})
    review = TableReview(
        "rank", "a.csv", frame.assign(y=np.arange(40) ** 2 % 37).to_csv(index=False).encode()
    )
    review.read()
    assert (review.prepared.groups, review.prepared.lags) == (None, 0)
    review.choose("order", "=day")
    review.choose("group", "=shop")
    assert review.prepared.lags == 8
    assert review.prepared.groups.tolist() == [0] * 12 + [1] * 12
    assert review.prepared.order.tolist() == frame["day"][review.prepared.rows].tolist()


def test_a_user_answers_what_is_ambiguous_and_names_stay_text(visitor):
    page = visitor.open("s3vm", n_rows=20).wait_for().page
    dialog = page.get_by_role("dialog")

    def upload(text):
        file = {"name": "<i>a</i>.csv", "mimeType": "text/csv", "buffer": text.encode()}
        visitor.upload(file)

    upload("")
    expect(visitor.alert).to_contain_text("empty")
    name = "<img src=x onerror=console.error(1)>"
    upload(f"{name};size;label\n1,250;3;1\n2,500;4;-1\n7,125;5;0\n1,750;9;1\n")
    expect(dialog.get_by_role("alert")).to_contain_text("decimals or thousands")
    visitor.choose("Decimal mark", "Comma")
    expect(dialog.get_by_role("alert")).to_contain_text("−1, 0 and 1")
    expect(page.get_by_role("button", name="Use this table")).to_be_disabled()
    expect(dialog.locator("th").nth(1)).to_have_text(name)
    visitor.choose("Unlabelled rows", "Marked 0")
    expect(page.get_by_text("3 of 4 rows are labelled")).to_be_visible()
    dialog.get_by_role("checkbox", name="size").click()
    expect(page.locator("th.unused")).to_have_text("size")
    visitor.press("Use this table")
    expect(visitor.verdict).to_contain_text("from 3 labels")
    expect(page.get_by_text("<i>a</i>.csv: 4 rows, 1 feature")).to_be_visible()

    # A file of several chunks that the user then declines leaves the first table in use.
    upload("x,label\n" + "0.123456789,a\n0.987654321,b\n" * 160_000)
    expect(dialog).to_contain_text("320,000 rows")
    visitor.press("Cancel").press("Columns and notes")
    expect(dialog).to_contain_text("4 rows, 3 columns")

    # Cancel forgets edits too, on a phone as well.
    page.set_viewport_size({"width": 390, "height": 500})
    dialog.get_by_role("checkbox", name="size").click()
    expect(page.locator("th.unused")).to_have_count(0)
    expect(dialog.get_by_role("button", name="Cancel")).to_be_in_viewport(ratio=1)
    visitor.press("Cancel").press("Columns and notes")
    expect(page.locator("th.unused")).to_have_text("size")

    page.reload()
    expect(visitor.alert).to_have_text(re.compile("^“<i>a</i>.csv” is gone"))


def test_a_file_is_named_while_it_is_in_use_and_when_it_is_dropped(visitor):
    visitor.open("packing", n=3, budget=5).wait_for()
    visitor.upload({"name": "mine.csv", "mimeType": "text/csv", "buffer": b"x,y\n0,0\n2,0\n0,2\n2,2\n"})
    expect(visitor.page.get_by_text("In use: mine.csv")).to_be_visible()
    visitor.type("Discs N", 5).wait_for().type("Discs N", 6).wait_for()
    expect(visitor.alert).to_contain_text("“mine.csv” is no longer in use")
    expect(visitor.page.get_by_text("In use: mine.csv")).to_be_hidden()
    visitor.alert.click()
    expect(visitor.alert).to_be_hidden()
