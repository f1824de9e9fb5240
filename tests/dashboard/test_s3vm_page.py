"""The S³VM page in a browser."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.datasets import load_breast_cancer

from interplay.engines.data.classification import hide_labels


def test_every_slider_and_a_click_change_the_picture(visitor):
    visitor.open("s3vm", n_rows=120).wait_for()
    moves = {
        "Class share r": 0.15,
        "Weight C*/C": 0.0,
        "Penalty C": 0.2,
        "Kernel width": 0.4,
        "Labels ℓ": 0.5,
        "Noise": 0.4,
    }
    for label, share in moves.items():
        before = visitor.picture()
        assert visitor.slide(label, share).wait_for().picture() != before, label
    visitor.page.get_by_label("Estimate r").click()  # a given share would still move the labels
    figures = visitor.wait_for().figures()
    assert figures["Error"] == figures["Supervised error"]
    visitor.page.locator(".picture").click(position={"x": 12, "y": 12})
    expect(visitor.page.locator(".figures")).to_contain_text("of 121")

    pictures = visitor.page.locator(".picture .bk-Figure:visible")
    for rival, count in [("Algorithm 2", 2), ("Nothing", 1)]:
        visitor.choose("Beside it", rival).wait_for()
        expect(pictures).to_have_count(count)


def test_an_uploaded_breast_cancer_table_with_20_labels_is_classified(visitor, tmp_path):
    table, y = load_breast_cancer(return_X_y=True, as_frame=True)
    truth = np.array(["malignant", "benign"])[y]
    table.assign(diagnosis=hide_labels(truth, 20)).to_csv(tmp_path / "cancer.csv", index=False)
    visitor.open("s3vm", n_rows=20).wait_for()
    visitor.upload(tmp_path / "cancer.csv")
    visitor.press("Use this table")
    expect(visitor.verdict).to_have_text("Classified 549 rows from 20 labels")
    visitor.wait_for()
    result = pd.read_csv(io.BytesIO(visitor.download("Table with predictions (CSV)")))
    assert (result["predicted"] == truth).mean() > 0.9
    page, asked = visitor.page, visitor.page.locator(".asking p")
    rows = []
    for answer in ("k", "2", "1"):  # skip, malignant, benign
        rows.append(int((title := asked.text_content()).split(":")[0].removeprefix("Row ")) - 1)
        page.keyboard.press(answer)
        assert asked.text_content() != title
    page.keyboard.press("u")
    expect(asked).to_contain_text(f"Row {rows[2] + 1}")
    page.keyboard.press("n")
    page.keyboard.type("<b>unsure\n")
    expect(visitor.verdict).to_have_text("Classified 547 rows from 22 labels")
    visitor.wait_for()
    labels = pd.read_csv(io.BytesIO(visitor.download("Table with my labels (CSV)")))["diagnosis"]
    assert list(labels[rows].fillna("")) == ["", "malignant", "<b>unsure"]

    (tmp_path / "saved.model").write_bytes(visitor.download("Model"))
    table[table.columns[::-1]][:100].to_csv(tmp_path / "later.csv", index=False)
    expect(visitor.upload(tmp_path / "saved.model").alert).to_contain_text("Opened “saved.model”")
    visitor.upload(tmp_path / "later.csv").press("Classify it with the model")
    expect(visitor.alert).to_contain_text("Classified 100 rows")
    later = pd.read_csv(io.BytesIO(visitor.download("New file with predictions (CSV)")))
    assert (later["predicted"] == truth[:100]).mean() > 0.8
