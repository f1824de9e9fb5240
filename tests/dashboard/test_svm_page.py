import json
from urllib.parse import parse_qs, urlsplit

import holoviews as hv
import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.svm import SVC

from interplay.dashboard.lessons.svm import LESSONS
from interplay.dashboard.pages.svm import SVMApp, charts
from interplay.dashboard.pages.svm.nearest import verdict
from interplay.dashboard.pages.svm.reports import report
from interplay.engines.core.errors import InputError
from interplay.engines.core.runs import drain
from interplay.engines.svm import MarginSVM, TwinSVM
from interplay.engines.svm.lecture.examples import example_points
from interplay.engines.svm.lecture.kkt import REGIONS, check_kkt
from tests.browser import wait_until


def lesson(slug):
    app = SVMApp()
    app.set_up(next(lesson for lesson in LESSONS if lesson.slug == slug))
    return app


def accuracy(app):
    points = example_points(app.example)
    return np.mean((app.result.predict(points[:, :2]) == "B") == points[:, 2])


def test_lesson_few_points_hold_the_plane():
    app, points = lesson("support"), example_points("apart")
    model = app.result
    support = model.solutions_[0].support(points[:, 2])
    assert (len(points), support.sum() <= 3) == (36, True)
    np.testing.assert_allclose(np.abs(model.decision_function(points[support, :2])), 1, atol=1e-5)
    app.grab_point(tuple(points[~support][0, :2]), 0.1)((-2.9, -2.4))
    assert app.points[np.argmin(support)] == [-2.9, -2.4, 0]
    np.testing.assert_allclose(app.result.coef_, model.coef_, atol=1e-5)


def test_lesson_slack_rescues_the_hard_margin():
    app = lesson("inseparable")
    last = drain(app.run())
    assert (last.step, app.result) == ("inseparable", None)
    assert np.all(np.diff([state.dual for state in last.states]) > 0)
    app.method = "soft"
    narrow = app.result.solutions_[0].norms
    app.C = 0.1
    assert app.result.solutions_[0].norms < narrow


def test_lesson_crossing_lines_need_two_planes():
    app = lesson("crossing")
    assert accuracy(app) >= 0.9
    app.method = "soft"
    assert accuracy(app) < 0.75


def test_lesson_armijo_halves_at_a_high_price_only():
    app = lesson("armijo")
    assert "shrink" in {frame.step for frame in app.run()}
    for plane in app.result.solutions_[0].iterates:
        assert (plane.step_length, plane.dual) == (1, pytest.approx(plane.primal))
    app.C = 1.0
    assert "shrink" not in {frame.step for frame in app.run()}


def test_lesson_kkt_is_not_enough_in_a_region_with_a_hole():
    app = lesson("necessary")
    assert max(app.result.solutions_[0].iterates[0].residuals) < 1e-5
    assert (
        verdict(check_kkt(REGIONS[app.region], app.target, app.probe)) == "KKT holds, yet this is no minimum"
    )
    app.move_probe((0.85, 0.55))
    assert verdict(check_kkt(REGIONS[app.region], app.target, app.probe)) == "KKT holds: a minimum"


def test_lesson_kmeans_cuts_the_stripes():
    app = lesson("unlabelled")
    assert 0.35 < np.mean(app.result.labels == example_points("stripes")[:, 2]) < 0.65
    app.method = "hard"
    assert accuracy(app) == 1


@pytest.mark.parametrize(("gamma", "is_optimal"), [(0.05, False), (0.5, True)])
def test_optimal_is_said_only_where_every_condition_has_its_tick(gamma, is_optimal):
    words = report(drain(SVMApp(method="hard", kernel="rbf", gamma=gamma).run()))
    assert words.verdict.startswith("Optimal") == is_optimal
    assert all("✓" in row[1] for row in words.conditions.rows[-4:]) == is_optimal


@pytest.mark.parametrize("method", SVMApp.param.method.objects)
def test_every_method_paints_any_points(method):
    view = SVMApp().make_view()
    for points in (None, [], [[0, 0, 0]], [[0, 0, 0], [0, 0, 1]], [[1, 1, 1], [0, 0, 0]]):
        for kernel in ("linear", "rbf"):
            frames = list(SVMApp(method=method, kernel=kernel, points=points).run())
            assert frames[-1].stop_reason
            assert all(
                view.paint(frame).verdict for frame in (frames[0], frames[len(frames) // 2], frames[-1])
            )


@pytest.mark.parametrize(
    "points", [[[0, 0]], [[0, 0, 2]], [["a", 0, 1]], [[1e9, 0, 1]], [[0, 0, 1]] * 301, [{}]]
)
def test_points_from_a_link_are_checked(points):
    with pytest.raises(InputError, match="Points must be"):
        next(SVMApp(points=points).run())


def test_another_example_replaces_the_users_points_unless_both_come_together():
    app = SVMApp()
    app.param.update(example="ring", points=[[0, 0, 0]])
    assert app.points == [[0, 0, 0]]
    app.example = "apart"
    assert app.points is None
    app.points = [[1, 1, 1]]
    app.bring_back = True
    assert (app.example, app.points) == ("ring", [[0, 0, 0]])
    app.bring_back = True
    assert (app.example, app.points) == ("apart", [[1, 1, 1]])


@pytest.mark.parametrize("model", [MarginSVM(), TwinSVM()], ids=str)
def test_charts_show_every_row(model):
    points = example_points("overlap")[::-1]
    X, y = points[:, :2], points[:, 2]
    assert charts.draw(model) is None
    snapshots = list(model.iter_fit(X, y))
    assert len(charts.values_chart(snapshots).Curve.Dual) == len(snapshots)
    assert sum(map(len, charts.draw(model))) == len(X)
    chart = charts.planes_chart(model, X, y)
    drawn = {layer.label: layer.array([0, 1]) for layer in chart if isinstance(layer, hv.Points)}
    np.testing.assert_array_equal(drawn["1.0"], X[y == 1])
    plot = hv.render(chart * hv.Points([(5, 0)]))
    assert -4 < plot.x_range.start < 5 < plot.x_range.end < 7


def test_w_b_and_alpha_are_libsvms():
    points = example_points("overlap")
    truth = SVC(kernel="linear", tol=1e-8).fit(points[:, :2], points[:, 2])
    table = report(drain(SVMApp().run())).solution
    assert table.note == "w = ({:.3g}, {:.3g}), b = {:.3g}".format(*truth.coef_[0], *truth.intercept_)
    alphas = sorted(float(row[1]) for row in table.rows)
    assert alphas == pytest.approx(sorted(np.abs(truth.dual_coef_[0])), abs=1e-3)


# The picture is the first figure in the page, and the KKT picture the last.
_FRAME = """which => {
    const view = [...Bokeh.index.all_views()].filter(view => view.model.type === "Figure").at(which)
    const {x, y} = view.el.getBoundingClientRect(), {bbox} = view.frame, {x_range, y_range} = view.model
    return [[x + bbox.left, y + bbox.bottom], [x + bbox.right, y + bbox.top],
        [x_range.start, y_range.start], [x_range.end, y_range.end]]
}"""


def pixel(page, position, figure=0):
    """Where a position lies on the screen, or None if it is out of view."""
    corner, far_corner, low, high = np.array(page.evaluate(_FRAME, figure))
    share = (position - low) / (high - low)
    return corner + share * (far_corner - corner) if ((share > 0) & (share < 1)).all() else None


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=8)
    page.mouse.up()


def linked_points(url):
    return json.loads(parse_qs(urlsplit(url).query).get("points", ["[]"])[0])


def test_points_are_added_and_dragged_and_the_link_follows(visitor):
    page = visitor.open("svm", method="hard", points="[[0,0,0],[6,0,1]]").wait_for().page
    assert visitor.figures()["Margin 2/‖w‖"] == "6"
    assert pixel(page, (6, 0)) is not None
    drag(page, pixel(page, (0, 0)), (5, 400))  # far past the edge
    page.wait_for_url(lambda url: linked_points(url)[0][0] < -5)
    visitor.choose("A click", "Adds class A").wait_for()
    assert pixel(page, linked_points(page.url)[0][:2]) is not None
    page.mouse.click(*pixel(page, (6, 1)))
    page.wait_for_url(lambda url: [row[2] for row in linked_points(url)] == [0, 1, 0])

    visitor.choose("Points", "Apart").choose("Method", "Soft-margin SVM").wait_for()
    before = visitor.picture()
    visitor.slide("Slack price C", 0.05).wait_for()
    assert visitor.picture() != before
    expect(page.locator(".figures")).to_contain_text("of 36")
    visitor.press("Bring back my points")
    expect(page.locator(".figures")).to_contain_text("of 3Support")

    visitor.tab("KKT in two variables")
    expect(page.locator(".bk-Figure")).to_have_count(2)
    wait_until(lambda: pixel(page, (0.4, 1.1), -1) is not None)
    drag(page, pixel(page, (0.4, 1.1), -1), pixel(page, (1.3, 0.2), -1))
    page.wait_for_url("**probe_x=1.3&probe_y=0.2**")
