"""What holds for every page."""

import io
from urllib.parse import parse_qsl

import pandas as pd
import param
import pytest
from playwright.sync_api import expect

from interplay.dashboard.catalog import PAGES
from interplay.dashboard.live import settings


@pytest.mark.parametrize("key", PAGES)
def test_lessons_render_and_their_links_restore_them(key):
    app_class = PAGES[key].load()
    assert len(app_class.lessons) >= 3
    for lesson in app_class.lessons:
        app, restored = app_class(), app_class()
        app.set_up(lesson)
        settings.assign(restored, dict(parse_qsl(settings.query(app, app.setting_names()))))
        assert all(getattr(restored, name) == getattr(app, name) for name in app.setting_names())
        assert all("<svg" in equation for equation in lesson.card["equations"])
        assert set(lesson.controls) <= {*app.common, *app.folded}


@pytest.mark.parametrize("key", PAGES)
def test_every_number_has_a_limit_and_every_control_has_help(key):
    app = PAGES[key].load()()
    for name in app.setting_names():
        if isinstance(app.param[name], param.Number):
            assert None not in app.param[name].bounds, name
    for name in (*app.common, *app.folded):
        assert app.param[name].doc, name


@pytest.mark.parametrize(
    ("key", "small", "labels"),
    [
        ("s3vm", {"n_rows": 20}, ["Table with predictions"]),
        ("ranking", {"n_rows": 40, "n_pairs": 10, "curves": False}, ["Ranking", "Reduced table"]),
        ("packing", {"n": 5, "budget": 5}, ["Centres"]),
        ("svm", {}, ["Points"]),
    ],
)
def test_every_table_is_offered_as_excel_too(key, small, labels):
    app = PAGES[key].load()(**small)
    *_, last = app.run()

    def content(label):
        name, write = app.files()[label]
        return io.BytesIO(write(last, name))

    for label in labels:
        sheet = pd.read_excel(content(f"{label} (Excel)"), engine="openpyxl")
        pd.testing.assert_frame_equal(sheet, pd.read_csv(content(f"{label} (CSV)")), check_dtype=False)


@pytest.mark.parametrize("key", PAGES)
def test_a_page_fits_a_projector_and_its_run_replays_offline(visitor, key, tmp_path):
    visitor.open(key).wait_for()
    assert visitor.page.locator(".transport").bounding_box()["y"] < 768 - 40
    verdict, figures = visitor.verdict.text_content(), visitor.figures()
    (tmp_path / "replay.html").write_bytes(visitor.download("Replay"))

    visitor.page.goto((tmp_path / "replay.html").as_uri())
    visitor.press("Stop")
    expect(visitor.verdict).to_have_text(verdict)
    assert visitor.figures() == figures
    visitor.slide("Snapshot", 0)
    expect(visitor.state).to_contain_text("1 of")
    assert (visitor.verdict.text_content(), visitor.figures()) != (verdict, figures)


def test_home_leads_to_every_page(visitor):
    visitor.open("home")
    for key, entry in PAGES.items():
        card = visitor.page.get_by_role("link", name=entry.question)
        expect(card).to_have_attribute("href", f"?page={key}")
        assert card.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
