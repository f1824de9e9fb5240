"""The look that every Bokeh figure shares."""

from typing import Any

from bokeh.core.properties import value
from bokeh.models import (
    ColumnDataSource,
    DataSource,
    GlyphRenderer,
    Label,
    LinearAxis,
    PanTool,
    ResetTool,
    Selection,
    Tool,
    Toolbar,
    WheelZoomTool,
)
from bokeh.plotting import figure

from interplay.dashboard.assets import read_assets

# Okabe and Ito's colours, which colour-blind readers tell apart. All show on light and on dark.
BLUE, ORANGE, GREEN, PINK = "#1f83c4", "#e69f00", "#009e73", "#cc79a7"
SKY, RED, YELLOW = "#56b4e9", "#d55e00", "#f0e442"
GREY = "#8b95a3"
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW)
FONT = "Roboto, system-ui, sans-serif"
TEXT = {"text_color": "#7f8a99", "text_font_size": "0.92em"}
"""The look of words in a figure."""

_STYLE = read_assets("theme.css", "figure.css")
_LEGEND_STYLE = """
.bk-grid { row-gap: 0 !important }
.bk-label { font: 0.85em var(--font) !important; color: var(--ink) !important }
"""
LEGEND = {
    "margin": 0,
    "padding": 0,
    "spacing": 10,
    "glyph_width": 16,
    "glyph_height": 16,
    "label_height": 16,
    "background_fill_color": None,
    "border_line_color": None,
    "stylesheets": [_LEGEND_STYLE],
}
_AXIS = {
    "axis_label_text_font_style": "normal",
    "axis_line_color": None,
    "major_tick_line_color": None,
    "minor_tick_line_color": None,
    "major_tick_out": 0,
}


def dress(plot: figure) -> None:
    """Make a figure follow the theme."""
    plot.update(background_fill_color=None, border_fill_color=None, outline_line_color=None)
    plot.stylesheets = [_STYLE]
    plot.toolbar.update(logo=None, autohide=True, stylesheets=[":host { background: none !important }"])
    for axis in plot.axis:
        axis.update(**_AXIS)


def make_figure(x_label: str = "", y_label: str = "", *, zoom: bool = False, **options: Any) -> figure:
    """A main picture, which fills its card. Without labels it has no axes; with `zoom` it pans and zooms."""
    defaults: dict[str, Any] = {"x_axis_label": x_label or None, "y_axis_label": y_label or None}
    if not (x_label or y_label):
        defaults = {"x_axis_type": None, "y_axis_type": None, "min_border": 1}  # Bokeh never clears the edge
    plot = figure(sizing_mode="stretch_both", tools=[], toolbar_location=None, **defaults | options)
    dress(plot)
    if zoom:
        wheel = WheelZoomTool(zoom_on_axis=False)
        plot.add_tools(PanTool(), wheel, ResetTool())
        plot.update(toolbar_location="right", toolbar_inner=True)
        plot.toolbar.active_scroll = wheel
    return plot


def add_right_axis(plot: figure, range_name: str) -> None:
    plot.add_layout(LinearAxis(y_range_name=range_name, **_AXIS), "right")


def add_label(plot: figure, **options: Any) -> Label:
    label = Label(**TEXT | options)
    plot.add_layout(label)
    return label


def add_texts(plot: figure, *columns: str, **options: Any) -> ColumnDataSource:
    source = empty_source("x", "y", "text", *columns)
    # Unlike labels, glyphs take no font from the style sheet.
    plot.text("x", "y", "text", source=source, text_font=value(FONT), **TEXT | options)
    return source


def empty_source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({name: [] for name in columns})


def lighten(plot: figure) -> figure:
    """Spare a finished figure what no live page needs."""
    # Bokeh gives each renderer two more glyphs, which are a third of its models.
    for renderer in plot.select({"type": GlyphRenderer}):
        renderer.update(muted_glyph=None, nonselection_glyph=None)
    # Else the browser reports each new axis range and size to the server.
    for model in plot.references():
        model.syncable = isinstance(model, DataSource | Selection | Tool | Toolbar)
    return plot
