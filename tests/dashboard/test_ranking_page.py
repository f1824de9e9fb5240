"""The ranking page: its lessons' claims, its tables, and a visit."""

import io
import re

import holoviews as hv
import numpy as np
import pandas as pd
import pytest

from interplay.dashboard.lessons.ranking import LESSONS
from interplay.dashboard.pages.ranking import RankingApp
from interplay.dashboard.pages.ranking.charts import draw, fit_chart
from interplay.engines.core.errors import InputError
from interplay.engines.data.regression import diabetes, henon_series, make_function
from interplay.engines.ranking import COBAS, Pearson, RReliefF


def lesson(slug):
    app = RankingApp()
    app.set_up(next(lesson for lesson in LESSONS if lesson.slug == slug))
    return app


def last_scene(app):
    assert app.result is not None
    return app.player.run.history.kept[-1][1]


def test_lesson_inversion():
    scene = last_scene(lesson("inversion"))
    assert sorted(scene.model.ranking_[:5]) == [1, 2, 3, 4, 5]
    assert len(scene.model.inversions("x3"))
    assert Pearson().fit(scene.dataset.X, scene.dataset.y).ranking_[2] > 5
    assert scene.curves.band("Pearson")[0][4] > 2 * scene.curves.band("COBAS")[0][4]


def test_lesson_dominant():
    app = lesson("dominant")
    x1, x2, x3 = app.result.scores_[:3]
    assert x1 > 0.95
    assert 0 < x2 < 0.1
    assert x3 < 0.01
    app.knock_out = True
    assert app.result.scores_[:3] / app.result.scores_[0] == pytest.approx([1, 0.1, 0.03], rel=0.15)


def test_lesson_useless():
    app = lesson("useless")
    assert app.result.held_out_r2_ < 0.1
    assert app.result.scores_[0] < 0.03
    assert app.result.ranking_[0] > 1
    app.sigma = 0.1
    assert app.result.ranking_[0] == 1


def test_lesson_echoes():
    scene = last_scene(lesson("echoes"))
    assert scene.model.ranking_[:2].tolist() == [1, 2]
    assert scene.model.scores_[2:].max() < 0.01
    assert scene.curves.suggested_count == 2
    assert scene.curves.band("Pearson")[0][0] > 3 * scene.curves.band("COBAS")[0][0]


def test_a_frame_with_gaps_is_ranked_and_the_page_says_what_it_did():
    X, y = make_function("f4", 600, 5)
    frame = X.assign(price=y)
    frame.loc[:2, "price"] = frame.loc[5:9, "x1"] = np.nan
    app = RankingApp(frame, target="price", keep=2)
    scene = last_scene(app)
    caption = app.make_view().paint(scene).caption
    assert all(words in caption for words in ("3 of 600 rows", "median", "a sample of 500 rows"))
    reduced = pd.read_csv(io.BytesIO(app.downloads()["Reduced table"][1](scene, "reduced.csv")))
    kept = [*sorted(app.result.to_frame()["feature"][:2]), "price"]
    pd.testing.assert_frame_equal(reduced, frame[kept])


def test_a_column_of_your_own_can_be_ranked_as_a_series():
    frame = pd.DataFrame({"load": henon_series(200), "other": np.arange(200) % 7})
    model = RankingApp(frame, target="load", n_lags=6, curves=False).result
    assert model.get_feature_names_out().tolist() == ["lag1", "lag2"]


def test_your_table_must_be_there():
    with pytest.raises(InputError, match="Upload a table"):
        _ = RankingApp(data="own").result


def test_long_names_that_shorten_alike_keep_their_own_bars():
    X, y = make_function("f4", 60, 5)
    X.columns = [f"{'a very long name ' * 2}{i}{' of a column' * 2}" for i in range(5)]
    app = RankingApp(X.assign(y=y), target="y", n_pairs=20, curves=False)
    view = app.make_view()
    view.paint(last_scene(app))
    for figure in (view.picture, hv.render(draw(app.result))):
        assert sorted(re.sub(r"\D", "", name) for name in figure.y_range.factors) == list("01234")


def test_fitted_rankers_draw_themselves():
    X, y = diabetes()
    assert draw(COBAS()) is None
    rival = RReliefF().fit(X, y)
    assert hv.render(draw(rival)).y_range.factors[::-1] == rival.to_frame()["feature"].tolist()
    model = COBAS().fit(X, y)
    assert np.array_equal(fit_chart(model).Points.A_row["y"], model.held_out_.predicted)
    assert draw(model).Segments.Selected["x1"][0] == model.scores_.max()


def test_every_slider_changes_the_picture(visitor):
    visitor.open("ranking", curves=False, n_rows=150, n_features=6).wait_for()
    assert visitor.figures()["Index (3.15)"] == "100"
    sliders = {
        "Pairs M": 0.4,
        "Steepness α": 0.1,
        "Tolerance ε": 0.95,
        "Rows n": 0.3,
        "Features d": 0.1,
        "Noise": 0.1,
    }
    for label, share in sliders.items():
        before = visitor.picture()
        assert visitor.slide(label, share).wait_for().picture() != before, label
    before = visitor.choose("Surrogate F", "RBF network (thesis)").wait_for().picture()
    assert visitor.slide("Width σ", 0.98).wait_for().picture() != before
    assert visitor.verdict.text_content().startswith("No signal")


def test_an_uploaded_table_is_ranked_explained_and_downloaded(visitor, tmp_path):
    X, y = diabetes()
    X.rename(columns={"bmi": "<b>bmi</b>"}).assign(target=y).to_csv(tmp_path / "diabetes.csv", index=False)
    page = visitor.open("ranking", curves=False).wait_for().page
    visitor.upload(tmp_path / "diabetes.csv")
    visitor.press("Use this table")
    page.get_by_text("Inversions that used <b>bmi</b>.").wait_for()
    assert "of 10 features" in visitor.wait_for().verdict.text_content()

    box = page.locator(".picture").bounding_box()
    page.mouse.click(box["x"] + 0.4 * box["width"], box["y"] + 0.145 * box["height"])
    page.get_by_text("Inversions that used log triglycerides.").wait_for()

    ranking = pd.read_csv(io.BytesIO(visitor.download("Ranking (CSV)")))
    assert ranking["feature"][:2].tolist() == ["<b>bmi</b>", "log triglycerides"]
    reduced = pd.read_csv(io.BytesIO(visitor.download("Reduced table (CSV)")))
    assert set(reduced) == {*ranking["feature"][ranking["selected"]], "target"}
    assert len(reduced) == len(X)
