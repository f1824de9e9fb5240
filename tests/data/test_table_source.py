import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from interplay.dashboard.components.table_source import TableSource
from interplay.dashboard.components.upload import FileInput
from tests.browser import Visitor, free_port, serving


def send(upload, chunks):
    upload._handle_msg({"status": "initializing"})
    for number, data in enumerate(chunks, 1):
        upload._handle_msg({
            "status": "upload_event", "name": "a.csv", "mime_type": "", "chunk": number,
            "total_chunks": len(chunks), "data": data,
        })  # fmt: skip
        yield sum(len(chunk) for file in upload._file_buffer.values() for chunk in file["chunks"].values())
    upload._handle_msg({"status": "finished"})


def test_the_server_holds_no_more_than_the_limit_and_takes_the_next_file():
    upload = FileInput(max_file_size=25)
    assert list(send(upload, [b"x" * 10] * 5)) == [10, 20, 0, 0, 0]
    assert upload.value is None
    assert "limit" in upload.refusal
    list(send(upload, [b"ab", b"cd"]))
    assert (upload.value, upload.refusal) == (b"abcd", "")


def test_a_notebooks_frame_is_accepted_without_a_dialog():
    source = TableSource("rank")
    source.load(pd.DataFrame({"Price": [1.5, 2.5, None], 7: [0.1, 0.2, 0.3]}))
    assert (source.prepared.target_name, source.prepared.feature_names) == ("Price", ["7"])
    assert list(source.prepared.rows) == [0, 1]


@pytest.fixture(scope="module")
def table_server(browser):
    page, port = Path(__file__).with_name("table_page.py"), free_port()
    with serving(
        [
            sys.executable,
            "-m",
            "panel",
            "serve",
            str(page),
            "--address",
            "127.0.0.1",
            "--allow-websocket-origin",
            f"127.0.0.1:{port}",
        ],
        port,
    ) as address:
        yield f"{address}/table_page"


def test_a_user_answers_what_is_ambiguous_and_names_stay_text(browser, table_server):
    visitor = Visitor(browser, table_server).open("table")
    page = visitor.page

    def upload(text):
        file = {"name": "<i>a</i>.csv", "mimeType": "text/csv", "buffer": text.encode()}
        page.locator("input[type=file]").set_input_files(file)

    def choose(label, option):
        page.get_by_role("combobox", name=label).click()
        page.locator(".MuiMenuItem-root").get_by_text(option, exact=True).click()

    upload("")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    name = "<img src=x onerror=console.error(1)>"
    upload(f"{name};size;label\n1,250;3;1\n2,500;4;-1\n7,125;5;0\n1,750;9;1\n")
    expect(page.get_by_role("alert")).to_contain_text("decimals or thousands")
    choose("Decimal mark", "Comma")
    expect(page.get_by_role("alert")).to_contain_text("-1, 0 and 1")
    expect(page.get_by_role("button", name="Use this table")).to_be_disabled()
    expect(page.locator("th").nth(1)).to_have_text(name)
    choose("Unlabelled rows", "Marked 0")
    expect(page.get_by_text("3 of 4 rows are labelled")).to_be_visible()
    choose("Leave out", "size")
    expect(page.locator("th.unused")).to_have_text("size")
    page.mouse.click(5, 5)  # closes the menu
    visitor.press("Use this table")
    expect(page.locator(".accepted pre")).to_have_text(f"['{name}'] [1, -1, nan, 1]")
    page.close()
    assert visitor.problems == []
