"""The S³VM page without a browser."""

import io
from copy import copy
from urllib.parse import parse_qsl

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, make_blobs

from interplay.dashboard.lessons.s3vm import LESSONS
from interplay.dashboard.live import settings
from interplay.dashboard.pages.s3vm import S3VMApp, charts
from interplay.dashboard.pages.s3vm.ratings import RATIOS
from interplay.dashboard.pages.s3vm.settings import METHODS
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import drain
from interplay.engines.data.classification import CLASSIFICATION_SETS, hide_labels
from interplay.engines.svm import LagrangeanS3VM


def lesson(slug, **changes):
    app = S3VMApp()
    app.set_up(next(lesson for lesson in LESSONS if lesson.slug == slug))
    app.param.update(changes)
    return drain(app.run())


def read(app):
    """Paint a run's first and last scenes, and one between."""
    scenes, view = list(app.run()), app.make_view()
    return scenes[-1], [view.paint(scenes[k]) for k in (0, len(scenes) // 3, -1)][-1]


def test_lesson_annealing():
    errors = [stage.error for stage in lesson("annealing").film]
    assert errors == sorted(errors, reverse=True)
    assert errors[0] > 0.2
    assert errors[-1] == 0
    assert lesson("annealing", unlabeled_weight=0).stage.error == errors[0]


def test_lesson_wrong_r():
    scene = lesson("wrong-r")
    assert np.mean(scene.board.truth) == 0.25
    assert scene.stage.error > scene.film[0].error + 0.25
    assert RATIOS[np.argmin(scene.ratings.by_ratio)] in (0.2, 0.3)
    assert lesson("wrong-r", r=0.25).stage.error < 0.01


def test_lesson_dual():
    cuts = lesson("dual").labelling.cuts
    assert len(cuts) >= 4
    assert cuts[-1].slope == 0
    assert cuts[-1].value == pytest.approx(max(cut.value for cut in cuts))


def test_lesson_local_minimum():
    scene = lesson("local-minimum")
    assert scene.stage.error == 0
    assert scene.rival.stage.error > 0.2
    assert scene.objective < scene.rival.objective


@pytest.mark.parametrize("data", CLASSIFICATION_SETS)
def test_every_built_in_set_is_learnt(data):
    scene, reading = read(S3VMApp(data=data, n_labels=15, n_rows=150))
    assert scene.stage.error < 0.12
    assert ("projection" in reading.caption) == (scene.board.X.shape[1] > 2)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs_beside_another(method):
    scene, _ = read(S3VMApp(data="Uneven blobs", n_rows=20, r=0.25, method=method, rival="exact"))
    assert scene.stage.error < 0.15
    assert method == "svm" or scene.objective >= scene.rival.objective * (1 - 1e-4)


def test_clicks_add_label_and_unlabel():
    app = S3VMApp(n_rows=40, method="thesis")

    def click(point):
        app.click(next(app.run()).board, point, 0.045)
        return next(app.run()).board

    assert [click((1.4, 0.9)).y[40] for _ in range(4)] == [None, "A", "B", None]
    board = next(app.run()).board
    row = np.flatnonzero(board.codes < 0)[0]
    assert [click(board.points[row]).codes[row] for _ in range(2)] == [board.truth[row], -1]
    assert board.dataset.plane.to_rows(board.points) == pytest.approx(board.X, abs=1e-5)
    app.seed = 1
    assert app.added == app.edits == []


def test_the_last_label_of_a_class_stays():
    app = S3VMApp(n_labels=2)
    board = next(app.run()).board
    app.relabel(board, int(np.flatnonzero(board.codes == 1)[0]))
    assert app.edits == []
    assert "“B” needs a label" in app.presenter.refusal


@pytest.mark.parametrize("moves", [[{"r": 0.3}], [{"r": 0.3}, {"auto_r": True}], [{"auto_r": False}]])
def test_a_link_restores_r_and_the_clicks(moves):
    app, reopened = S3VMApp(data="Two rings", added=[[0.1, 0.2]], edits=[[400, 1]]), S3VMApp()
    for move in moves:
        app.param.update(move)
    assert app.auto_r == moves[-1].get("auto_r", False)
    link = app.query()
    settings.assign(reopened, dict(parse_qsl(link)))
    assert reopened.query() == link


def test_own_table_is_cross_validated_and_downloaded():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    app = S3VMApp(X[:200], hide_labels(y[:200], 20), method="thesis", r=0.48)
    scene, reading = read(app)
    assert {"Cross-validated error", "Supervised error"} <= {
        k for k, v in reading.figures.items() if "%" in v
    }
    ((name, write),) = app.downloads().values()
    table = pd.read_csv(io.BytesIO(write(scene, name)))
    assert list(table) == [*X, "label", "predicted", "decision value", "label next"]
    assert (table["predicted"] == y[:200]).mean() > 0.88


@pytest.mark.parametrize("shape", [np.asarray, sparse.csr_array, lambda X: X[:, :1], lambda X: X[:, :2]])
def test_own_rows_of_any_shape(shape):
    X, y = make_blobs(60, centers=[[0, 0, 0], [9, 9, 9]], random_state=0)
    app = S3VMApp(shape(X), y)
    assert read(app)[0].stage.error == 0
    assert app.result.score(shape(X), y) == 1
    assert hv.render(charts.boundary_chart(app.snapshot)).xaxis.axis_label in ("x₁", "Principal component 1")


def test_a_table_past_the_gram_limit_is_drawn_in_part():
    scene, reading = read(S3VMApp(data="Three classes", n_rows=4100, n_labels=30, method="thesis"))
    assert "1,500 of 4,100" in reading.caption
    assert scene.stage.error < 0.15


@pytest.mark.parametrize("edits", [[1, 2, 3], [["a", "b"]], [{}]])
def test_a_mangled_link_is_refused(edits):
    with pytest.raises(InputError, match="pairs of numbers"):
        next(S3VMApp(edits=edits).run())


@pytest.mark.parametrize("change", [{"data": "Two rings"}, {"n_rows": 41}, {"seed": 1}, {"undo": True}])
def test_clicks_that_a_setting_wiped_come_back_with_their_rows(change):
    work = {"data": "Two moons", "n_rows": 40, "seed": 0, "added": [[0.1, 0.2]], "edits": [[40, 1]]}
    app = S3VMApp(**work)
    assert "bring_back" in app.irrelevant()
    app.param.update(change)
    assert app.added == app.edits == []
    assert "bring_back" not in app.irrelevant()
    app.bring_back = True
    assert {name: getattr(app, name) for name in work} == work


def test_long_class_names_stay_apart():
    X, y = make_blobs(40, centers=2, random_state=0)
    names = [f"Patients who were admitted to the ward in {month}" for month in ("January", "June")]
    _, reading = read(S3VMApp(X, np.take(names, y), n_labels=6, method="thesis"))
    assert [key.label for key in reading.legend[:2]] == names
    assert any("June" in label for label in reading.figures)


@pytest.fixture(scope="module")
def fit():
    """On columns of very different units, far from the origin."""
    X, y = make_blobs(60, centers=2, random_state=0)
    X, y = pd.DataFrame(X * [3, 4000] + [50, 30_000], columns=["age", "income"]), hide_labels(y, 8)
    return LagrangeanS3VM.thesis(gamma="auto").fit(X, y), X, y


def test_the_boundary_is_drawn_in_the_datas_units_under_an_overlay(fit):
    model, X, y = fit
    chart = charts.boundary_chart(model, X, y)
    layers = {layer.label: layer for layer in chart}
    line = pd.DataFrame(layers["boundary"].array([0, 1]), columns=X.columns).dropna()
    among_the_rows = line[((line > X.min()) & (line < X.max())).all(axis=1)]
    assert np.abs(model.decision_function(among_the_rows)).max() < 0.02
    plot = hv.render(chart * hv.Points([(70, 30_000)]))
    assert (plot.xaxis.axis_label, plot.yaxis.axis_label) == ("age", "income")
    assert 40 < plot.x_range.start < X["age"].min() < 70 < plot.x_range.end < 75
    assert {"0", "1", "boundary", "supervised"} <= {item.label.value for item in plot.legend[0].items}


def test_charts_of_a_fitted_estimator_fit_nothing(fit, monkeypatch):
    model, X, y = fit
    curve = charts.ratio_chart(model, X, y).get(0)
    monkeypatch.setattr(LagrangeanS3VM, "_stream", None)
    assert len(charts.filmstrip_chart(model, X, y)) == 5
    assert len(charts.steps_chart(model, X, y).Curve.Objective) == 5
    assert len(charts.ratio_chart(model, X, y).get(0)) == len(curve) == 9
    hv.render(charts.boundary_chart(model, X, y).opts(title="Mine") + charts.draw(model))


def test_an_estimator_that_is_not_fitted_stays_so(fit):
    model, (_, X, y) = LagrangeanS3VM.thesis(), fit
    assert len(charts.steps_chart(model, X, y).Curve.Objective) == 5
    assert charts.draw(model) is None
    iterate = list(model.iter_fit(X, y))[1].iterates[0]
    assert len(charts.dual_chart(iterate).get(2)) == len(iterate.cuts)


def test_an_estimator_without_a_history_draws_its_boundary_or_says_why_not(fit):
    model, X, y = copy(fit[0]), *fit[1:]
    del model.history_  # as version 0.2 pickled it
    assert "boundary" in {layer.label for layer in charts.boundary_chart(model, X, y)}
    with pytest.raises(InputError, match="Fit it again"):
        charts.filmstrip_chart(model, X, y)
