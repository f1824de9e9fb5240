import io

import numpy as np
import pytest
from playwright.sync_api import expect

from interplay.dashboard.pages.packing import PackingApp
from interplay.dashboard.pages.packing.charts import gallery_chart, packing_chart, trials_chart
from interplay.engines.data.reading import read_table
from interplay.engines.data.records import packing_record
from interplay.engines.geometry import analyze_packing, pack_circles


def in_lesson(slug):
    app = PackingApp()
    app.set_up(next(lesson for lesson in app.lessons if lesson.slug == slug))
    return app


def reading_of(app):
    assert app.result is not None
    return app.make_view().paint(app.player.run.history.kept[-1][1])


def test_lesson_rattlers():
    app = in_lesson("rattlers")
    reading = reading_of(app)
    assert "equals" in reading.verdict
    assert reading.figures["Rattlers"] == "2"
    app.tolerance = 0.01
    assert reading_of(app).figures["Rattlers"] == "0"


def test_lesson_timid():
    app, record = in_lesson("timid"), packing_record(45).value
    assert app.result.radius < record - 1e-6
    assert all(100 < trial.n_local_searches < 150 for trial in app.result.detail.finished)
    app.step_size = 0.6
    assert app.result.radius == pytest.approx(record, abs=1e-11)


def test_lesson_experience():
    result = in_lesson("experience").result
    cut = [trial.cut_short for trial in result.detail.finished]
    assert not cut[0]
    assert np.mean(cut) > 0.5
    assert result.detail.gain > 50
    assert result.radius == pytest.approx(packing_record(62).value, abs=1e-11)


def test_lesson_grid():
    app = in_lesson("grid")
    assert app.result.radius > 1 / 14 + 1e-4
    for side in (6, 5):
        app.n = side**2
        assert app.result.radius == pytest.approx(1 / (2 * side), abs=1e-13)


@pytest.mark.parametrize(
    "settings", [{"n": 1}, {"n": 2, "method": "expmbh"}, {"n": 401, "container": "square"}]
)
def test_odd_sizes_paint(settings):
    reading = reading_of(PackingApp(budget=2, show="trial", **settings))
    assert ("no record" if settings["n"] > 400 else "equals") in reading.verdict


def test_own_centres_are_analysed_and_then_improved():
    poor = pack_circles(40, seed=3, max_local_searches=1)
    app = PackingApp(10 * poor.centers.round(6), budget=400)
    assert app.result.radius == pytest.approx(poor.radius, abs=1e-12)
    app.improve = True
    assert app.result.radius > poor.radius + 1e-6
    app.n = 7
    assert app.result.radius == pytest.approx(1 / 3)


def test_charts_draw_the_result_in_its_own_units():
    result = pack_circles(30, "square", max_local_searches=400)
    assert packing_chart(result).Points.I.array(["x", "y"]) == pytest.approx(result.centers)
    radii = [-trial.current.value for trial in result.detail.finished]
    assert trials_chart(result).Points.Trial["y"] == pytest.approx(radii)
    gallery = gallery_chart(result).Points.I
    assert len(gallery) == 30 * len(result.minima[:12])
    assert gallery.array(["x", "y"])[:30] == pytest.approx(result.centers)


def test_controls_change_the_picture_and_downloads_hold_it(visitor):
    visitor.open("packing", n=19, budget=200).wait_for()
    assert visitor.figures()["Radius"] == "0.205604646760"
    before = visitor.picture()
    visitor.slide("Discs N", 0.15).choose("Container", "Unit square").wait_for()
    assert visitor.picture() != before
    saved = analyze_packing(read_table(visitor.download("Centres (CSV)")), "square", polish=False)
    assert f"{saved.radius:.12f}" == visitor.figures()["Radius"]
    assert visitor.download("Picture (SVG)").count(b"<circle") == len(saved.centers)


def test_hovering_dragging_and_picking(visitor):
    visitor.open("packing", n=19, budget=200).wait_for()
    mouse, box = visitor.page.mouse, visitor.page.locator(".picture").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    explained = "[...Bokeh.documents[0].all_models].some(m => m.visible && /^6 contacts: fixed/.test(m.text))"
    visitor.touch(visitor.page.locator(".picture")).page.wait_for_function(explained)
    mouse.move(box["x"] + 9, box["y"] + 9, steps=3)
    visitor.page.wait_for_function(f"!{explained}")
    mouse.move(x, y, steps=3)
    visitor.page.wait_for_function(explained)
    mouse.down()
    mouse.move(x + 120, y + 60, steps=8)
    mouse.up()
    expect(visitor.verdict).to_contain_text("Your packing")
    gallery = visitor.page.locator(".bk-Figure").last.bounding_box()
    mouse.click(gallery["x"] + gallery["width"] / 7, gallery["y"] + gallery["height"] / 6)
    expect(visitor.verdict).to_contain_text("This optimum equals")
    visitor.press("Start afresh")
    expect(visitor.verdict).to_contain_text("The best packing found")


def test_an_upload_is_analysed_or_refused(visitor):
    visitor.open("packing", n=5, budget=20).wait_for()
    table = io.BytesIO()
    np.savetxt(table, 80 * pack_circles(8, max_local_searches=100).centers + 3, fmt="%.4f")
    for content, place, words in (
        (table.getvalue(), visitor.verdict, "Your packing equals"),
        (b"a,b,c\n5,2,3\n1,5,7\n", visitor.alert, "name them x and y"),
    ):
        file = {"name": "centres.txt", "mimeType": "text/plain", "buffer": content}
        visitor.upload(file)
        expect(place).to_contain_text(words)
    assert visitor.figures()["Rattlers"] == "1"
    expect(visitor.page.locator("aside")).to_contain_text("centres.txt")
    visitor.type("Discs N", 9)
    expect(visitor.alert).to_contain_text("centres.txt")
    expect(visitor.page.locator("aside")).not_to_contain_text("centres.txt")
