"""The look that every Bokeh figure shares."""

import math
from collections.abc import Mapping
from typing import Any

from bokeh.models import (
    ColumnDataSource,
    GlyphRenderer,
    Legend,
    LegendItem,
    PanTool,
    ResetTool,
    WheelZoomTool,
)
from bokeh.plotting import figure

# Okabe and Ito's colours, which colour-blind readers tell apart. All show on light and on dark.
BLUE, ORANGE, GREEN, PINK = "#1f83c4", "#e69f00", "#009e73", "#cc79a7"
SKY, RED, YELLOW = "#56b4e9", "#d55e00", "#f0e442"
GREY = "#8b95a3"
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW)


def make_figure(x_label: str = "", y_label: str = "", *, zoom: bool = False, **options: Any) -> figure:
    """A figure that fills its card. Without labels it has no axes; with `zoom` it pans and zooms."""
    plain = not (x_label or y_label)
    defaults: dict[str, Any] = {
        "sizing_mode": "stretch_both",
        "background_fill_color": None,
        "border_fill_color": None,
        "outline_line_color": None,
        "toolbar_location": "right" if zoom else None,
        "toolbar_inner": True,
        "tools": [],
        "stylesheets": [":host { font-size: inherit }"],  # so that presentation mode reaches the labels
    }
    if plain:
        defaults |= {"x_axis_type": None, "y_axis_type": None, "min_border": 0}
    plot = figure(**defaults | options)
    plot.toolbar.update(logo=None, autohide=True, stylesheets=[":host { background: none !important }"])
    if zoom:
        wheel = WheelZoomTool(zoom_on_axis=False)
        plot.add_tools(PanTool(), wheel, ResetTool())
        plot.toolbar.active_scroll = wheel
    for axes, label in ((plot.xaxis, x_label), (plot.yaxis, y_label)):
        for axis in axes:
            axis.update(
                axis_label=label or None, axis_label_text_font_style="normal", minor_tick_line_color=None
            )
    return plot


def empty_source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({name: [] for name in columns})


def add_legend(plot: figure, entries: Mapping[str, Any], from_data: bool = False, **options: Any) -> Legend:
    """A line of keys above a chart: a renderer, or a list of them, for each label.

    Bokeh lays a page out anew whenever the data behind a key changes. So keys stand for still copies of
    their renderers, unless their looks come `from_data`.
    """

    def still(renderer: GlyphRenderer) -> GlyphRenderer:
        nowhere = ColumnDataSource({name: [math.nan] for name in renderer.data_source.data})
        return plot.add_glyph(nowhere, renderer.glyph)

    items = []
    for label, entry in entries.items():
        renderers = entry if isinstance(entry, list) else [entry]
        items.append(
            LegendItem(label=label, renderers=renderers if from_data else list(map(still, renderers)))
        )
    legend = Legend(
        items=items,
        orientation="horizontal",
        location="top_right",
        margin=0,
        padding=0,
        spacing=10,
        glyph_width=16,
        glyph_height=16,
        label_height=16,
        # The template overrides the properties that would do this.
        stylesheets=[
            ":host { background: none !important; border: 0 } .bk-label { font-size: 0.85em !important }"
        ],
        **options,
    )
    plot.add_layout(legend, "above")
    return legend


def for_a_cell(plot: figure, height: int = 400) -> figure:
    """A notebook cell has no height to fill, so the figure needs its own."""
    plot.update(sizing_mode="stretch_width", height=height, max_width=900)
    return plot
