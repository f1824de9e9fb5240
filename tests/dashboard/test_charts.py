"""Public charts are HoloViews objects, and a page's side charts are the same functions."""

import gc
import time
import weakref

import holoviews as hv
import numpy as np
import panel as pn
import pytest
from bokeh.models import Plot

from interplay.dashboard.components.chart import Chart, catch_up
from interplay.dashboard.pages.clusters.charts import map_chart, trace_chart
from interplay.dashboard.pages.packing.charts import gallery_chart, packing_chart, trials_chart
from interplay.dashboard.pages.ranking.charts import curves_chart, fit_chart, ranking_chart, step_chart
from interplay.engines.data.regression import make_function
from interplay.engines.geometry import MLSLCSS, Morse, find_cluster, pack_circles
from interplay.engines.ranking import COBAS, Pearson, mse_curves


@pytest.fixture(scope="module")
def arguments():
    packed, found = pack_circles(9, max_local_searches=50), find_cluster(13, method=MLSLCSS(n_batches=1))
    X, y = make_function("f5", 60, 5)
    model = COBAS(n_pairs=20).fit(X, y)
    return {
        **dict.fromkeys((packing_chart, trials_chart, gallery_chart), packed),
        **dict.fromkeys((ranking_chart, fit_chart), model),
        trace_chart: found,
        map_chart: found.detail,
        curves_chart: mse_curves(X, y, {"Pearson": Pearson()}, n_splits=2),
        step_chart: 5,
    }


NUMERIC = (
    packing_chart,
    trials_chart,
    gallery_chart,
    trace_chart,
    map_chart,
    curves_chart,
    fit_chart,
    step_chart,
)


@pytest.mark.parametrize("function", NUMERIC)
def test_a_chart_has_axes_and_a_legend_and_makes_room_for_an_overlay(function, arguments, caplog):
    chart = function(arguments[function]) * hv.Points([(900, 40)], label="mine")
    figure = hv.render(chart.opts(title="Mine"))
    assert figure.x_range.start < 900 <= figure.x_range.end
    assert figure.y_range.start < 40 <= figure.y_range.end
    assert figure.title.text == "Mine"
    assert all(axis.visible and axis.axis_label for axis in figure.axis)
    assert sum(item.visible for item in figure.legend.items) > 1
    assert not caplog.text


def test_a_chart_of_true_shape_keeps_it_at_any_size(arguments):
    figure = hv.render(packing_chart(arguments[packing_chart]).opts(frame_width=500))
    assert figure.frame_width == figure.frame_height == 500


def test_a_search_that_meets_one_level_only_is_drawn_near_it():
    packed = pack_circles(1, max_local_searches=5)
    found = find_cluster(9, Morse(6), max_local_searches=5)
    for chart, level in ((trials_chart(packed), packed.radius), (trace_chart(found), found.energy)):
        heights = hv.render(chart).y_range
        assert heights.start < level < heights.end
        assert 1e-5 < (heights.end - heights.start) / abs(level) < 0.2


def test_charts_side_by_side_keep_their_own_scales(arguments):
    charts = [function(arguments[function]) for function in (trials_chart, gallery_chart, ranking_chart)]

    def spans(chart):
        return sorted(figure.x_range.end for figure in hv.render(chart).select({"type": Plot}))

    assert spans(hv.Layout(charts)) == sorted(end for chart in charts for end in spans(chart))


def figure_of(chart):
    return pn.Column(chart).get_root().select_one({"type": Plot})


@pytest.mark.parametrize(
    ("function", "nothing", "more"),
    [
        (trials_chart, None, ()),
        (gallery_chart, (), ()),
        (trace_chart, None, ()),
        (fit_chart, None, ()),
        (curves_chart, None, (["Pearson"],)),
    ],
)
def test_a_side_chart_that_began_empty_ends_as_the_public_one(function, nothing, more, arguments, caplog):
    chart = Chart(function)
    chart.show(nothing, *more)
    chart.draw()
    live, public = figure_of(chart), hv.render(function(arguments[function], *more))
    chart.show(arguments[function], *more)
    chart.draw()
    for ours, theirs in zip(live.renderers, public.renderers, strict=True):
        np.testing.assert_equal(dict(ours.data_source.data), dict(theirs.data_source.data))
    if not live.match_aspect:
        assert (live.x_range.end, live.y_range.end) == (public.x_range.end, public.y_range.end)
    assert not caplog.text


def test_a_side_chart_draws_only_the_latest_news_and_only_when_asked():
    drawn = []
    chart = Chart(lambda alpha: drawn.append(alpha) or step_chart(alpha))
    pn.Column(chart).get_root()
    for alphas in ((1, 2, 3), (3,), (4, 5)):
        for alpha in alphas:
            chart.show(alpha)
        while chart.is_stale:
            time.sleep(catch_up([chart, "a tab that is no chart"]))
    assert drawn == [3, 5]


def test_a_side_chart_is_freed_with_its_page():
    page = pn.Column(chart := Chart(step_chart))
    page.get_root()
    chart.show(5)
    chart.draw()
    page.clear()
    chart = weakref.ref(chart)
    gc.collect()
    assert chart() is None
