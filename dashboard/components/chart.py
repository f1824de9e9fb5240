"""HoloViews charts in our look, and one that follows a run on a page."""

import time
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar

import holoviews as hv
import holoviews.plotting.bokeh
import panel as pn
from bokeh.core.properties import value
from bokeh.models import DataRange1d, Legend

from interplay.dashboard.components.figures import FONT, LEGEND, TEXT, dress, lighten
from interplay.dashboard.display import display_chart

LABELS = TEXT | {"text_font": value(FONT)}
"""The style of `hv.Labels`."""
TRUE_SHAPE = {"data_aspect": 1}
"""Options of a chart in which a circle is round. In a card, its first layer sets the view."""
BARE: dict[str, Any] = {"xaxis": None, "yaxis": None, "show_grid": False, "show_legend": False}

_LOOK = {"show_grid": True, "active_tools": ["pan"], "framewise": True}
_FILL = {"sizing_mode": "stretch_both", "margin": 0}
_SIZE = {"width": 620, "height": 360}
_IN_A_CARD: dict[str, Any] = {
    "default_tools": [],
    "active_tools": [],
    "toolbar": None,
    "legend_position": "top_right",
}
# Of the server's time, for the side charts of all sessions together. In a crowd, the pictures need it.
_SHARE_OF_TIME, _CROWDED_SHARE = 0.5, 0.1
_LATE = 1.0  # seconds

# For `object`, so that the hook of `hv.extension` comes first if the user calls that.
hv.Store.set_display_hook("html+js", object, display_chart)


def overlay(layers: Iterable[hv.Element], x_label: str, y_label: str, **options: Any) -> hv.Overlay:
    """One chart, with a key for each labelled layer that has data. The options are HoloViews' own."""
    # A layout gives one scale to all dimensions that have the same label.
    labels = {"x": x_label, "x0": x_label, "x1": f"{x_label} at the end"}
    labels |= {"y": y_label, "y0": y_label, "y1": f"{y_label} at the end"}
    chart = hv.Overlay([layer.redim.label(**labels) for layer in layers])
    size, side = ({}, "right") if "data_aspect" in options else (_SIZE, "top")
    # On the layers, since `*` drops the options of an overlay. Only some kinds of layer place a legend.
    chart.values()[-1].opts(**_LOOK | size | options, xlabel=x_label, ylabel=y_label, hooks=[_dress])
    return chart.opts({"Overlay": {"legend_position": side}, "Points": {"legend_position": side}})


def _dress(plot: Any, _layer: hv.Element) -> None:
    figure = plot.state
    if not plot.drawn:
        dress(figure)
        figure.frame_align = False  # else long names in one chart of a layout cut off the others
        figure.output_backend = "canvas"  # WebGL is slow to start, and draws no faster at our sizes
        figure.grid.visible = plot.show_grid  # the theme would colour a grid that HoloViews left blank
        figure.title.update(text_font_style="normal", **TEXT)
        for legend in figure.legend:
            legend.update(**LEGEND)
    for item in (item for legend in figure.legend for item in legend.items):
        item.visible = any(len(column) for r in item.renderers for column in r.data_source.data.values())


class Chart(pn.viewable.Viewer):
    """A tab that shows `function(*arguments)`, an `overlay` with the same layers whatever the arguments.

    HoloViews takes 60 ms to update a chart, so `show` only notes the arguments and `catch_up` draws.
    `on_figure` gets each new Bokeh figure, to listen to its events.
    """

    least_interval = 0.3  # seconds between drawings
    _free_from: ClassVar[float] = 0.0

    def __init__(
        self,
        function: Callable[..., hv.Overlay],
        on_figure: Callable[[Any], None] = lambda _figure: None,
        **options: Any,
    ) -> None:
        super().__init__()
        self._function, self._on_figure, self._options = function, on_figure, _IN_A_CARD | options
        self._arguments: tuple[Any, ...] = ()
        self.is_stale = False
        self._turn: float | None = None
        self.drawn_at, self._cost = 0.0, 0.05
        self._pipe = hv.streams.Pipe()
        self._pane = pn.pane.HoloViews(backend="bokeh", linked_axes=False, **_FILL)
        self._layout = pn.Column(self._pane, **_FILL)

    def show(self, *arguments: Any) -> None:
        """Numbers, texts and tuples are compared by value, and all else by identity."""
        pairs = zip(arguments, self._arguments, strict=False)
        same = all(a is b or (isinstance(a, float | int | str | tuple) and a == b) for a, b in pairs)
        if not (same and self._arguments):
            self._arguments, self.is_stale = arguments, True

    def seconds_to_turn(self) -> float:
        """Queue behind the charts of all sessions, if not queueing yet. A long wait fades the old chart."""
        now = time.monotonic()
        if self._turn is None:
            start = max(now, Chart._free_from)
            share = _SHARE_OF_TIME if start < now + _LATE else _CROWDED_SHARE
            Chart._free_from = start + self._cost / share
            self._turn = max(start, self.drawn_at + self.least_interval)
            self._layout.styles = {"opacity": "0.35"} if self._turn > now + _LATE else {}
        return max(0.0, self._turn - now)

    def draw(self) -> None:
        began, self.is_stale, self._turn = time.monotonic(), False, None
        self._pipe.send(self._arguments)
        if self._pane.object is None:
            self._pane.object = hv.DynamicMap(self._chart, streams=[self._pipe], cache_size=1)
        self._cost = time.monotonic() - began  # by the clock, so that a busy server draws fewer
        self._layout.styles = {}
        self.drawn_at = time.monotonic()

    def _chart(self, data: tuple[Any, ...]) -> hv.Overlay:
        chart = self._function(*data)
        if "data_aspect" in chart.values()[-1].opts.get("plot").kwargs:  # Bokeh keeps a shape in any box
            chart.opts(data_aspect=None, apply_ranges=False)
        # HoloViews keeps options while their chart lives: a strong reference would keep the whole session.
        weak_self: Any = weakref.proxy(self)
        return chart.opts(hooks=[partial(Chart._fill_card, weak_self)], **self._options)

    def _fill_card(self, plot: Any, _chart: hv.Overlay) -> None:
        figure = plot.state
        # Each update resets these.
        figure.update(sizing_mode="stretch_both", match_aspect=not plot.apply_ranges)
        if not figure.syncable:  # it has been here before, and was lightened
            return
        if figure.match_aspect:
            figure.frame_height, frame = None, figure.renderers[:1]
            figure.x_range, figure.y_range = (DataRange1d(renderers=frame, range_padding=0) for _ in "xy")
        for axis in figure.axis:
            axis.ticker.desired_num_ticks = 4
        # HoloViews would take a legend at the "top" out and put it back at each update.
        for legend in [each for each in figure.center if isinstance(each, Legend)]:
            figure.center.remove(legend)
            figure.add_layout(legend.clone(orientation="horizontal"), "above")
        self._on_figure(figure)
        lighten(figure)

    def __panel__(self) -> pn.Column:
        return self._layout


def stale_charts(contents: Iterable[Any]) -> list[Chart]:
    return [each for each in contents if isinstance(each, Chart) and each.is_stale]


def catch_up(contents: Sequence[Any]) -> float:
    """Redraw one chart among these whose turn has come, and tell the seconds until the next turn."""
    if due := [chart for chart in stale_charts(contents) if not chart.seconds_to_turn()]:
        min(due, key=lambda chart: chart.drawn_at).draw()
    return min((chart.seconds_to_turn() for chart in stale_charts(contents)), default=0.0)
