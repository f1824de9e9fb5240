"""The pictures of a packing and of a search, for the page and as plain functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import (
    ColumnDataSource,
    CustomJS,
    GlyphRenderer,
    HoverTool,
    PanTool,
    Range1d,
)
from bokeh.plotting import figure

from interplay.dashboard.assets import read_assets
from interplay.dashboard.components.figures import (
    BLUE,
    GREEN,
    GREY,
    RED,
    add_label,
    add_legend,
    add_texts,
    empty_source,
    for_a_cell,
    make_figure,
)
from interplay.dashboard.components.packing_svg import CLASS_COLORS, OUTLINE
from interplay.engines.core.arrays import Floats
from interplay.engines.data.records import packing_record
from interplay.engines.geometry.packing import Packing, PackingResult
from interplay.engines.geometry.packing.containers import Container
from interplay.engines.geometry.search.mbh import HoppingState

GALLERY_COLUMNS, GALLERY_ROWS = 4, 3
_CELL = np.array([2.5, -2.75])
_MOVING = "#b9c2cd"


def _xy(points: Floats, suffix: str = "") -> dict[str, Any]:
    return {f"x{suffix}": points[:, 0].astype(np.float32), f"y{suffix}": points[:, 1].astype(np.float32)}


def _wall(container: Container) -> Floats:
    if container.is_square:
        return container.half_width * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    return np.c_[np.cos(angles), np.sin(angles)]


def _discs(centers: Floats, radii: Floats, kinds: list[str]) -> dict[str, Any]:
    colours = [CLASS_COLORS.get(kind, _MOVING) for kind in kinds]
    return _xy(centers) | {"radius": radii.astype(np.float32), "colour": colours, "kind": kinds}


def _disc_source() -> ColumnDataSource:
    return empty_source("x", "y", "radius", "colour", "kind")


class PackingChart:
    """Discs by contact class. Pointing at one draws the hull of its neighbours, as in Figure 4.2."""

    def __init__(self) -> None:
        plot = self.figure = make_figure(zoom=True, match_aspect=True)
        self.discs = _disc_source()
        self._wall, self._rattlers = empty_source("x", "y"), empty_source("x", "y", "radius")
        self._edges = empty_source("x0", "y0", "x1", "y1")
        wall = plot.patch(
            "x", "y", source=self._wall, fill_color=GREY, fill_alpha=0.12, line_color=GREY, line_width=2
        )
        discs = plot.circle(
            "x", "y", "radius", source=self.discs, fill_color="colour", line_color=OUTLINE, line_alpha=0.7
        )
        plot.circle(
            "x",
            "y",
            "radius",
            source=self._rattlers,
            fill_color=None,
            line_color=None,
            hatch_pattern="/",
            hatch_color=OUTLINE,
            hatch_alpha=0.45,
            hatch_scale=10,
        )
        self.graph = plot.segment(
            "x0", "y0", "x1", "y1", source=self._edges, color=OUTLINE, alpha=0.65, line_width=1.3
        )
        for axis_range in (plot.x_range, plot.y_range):
            axis_range.update(renderers=[wall], range_padding=0.03)
        self._corners = empty_source("disc", "x", "y")
        self._shown: Packing | None = None
        self._explain_on_hover(discs)

    def _explain_on_hover(self, discs: GlyphRenderer) -> None:
        plot, hull, center = self.figure, empty_source("x", "y"), empty_source("x", "y")
        plot.patch(
            "x",
            "y",
            source=hull,
            fill_color="white",
            fill_alpha=0.45,
            line_color=RED,
            line_width=3,
            line_join="round",
        )
        plot.scatter("x", "y", source=hull, size=8, fill_color=RED, line_color="white")
        plot.scatter("x", "y", source=center, size=10, fill_color=OUTLINE, line_color="white")
        # A tooltip would cover the hull, so the words go in a corner.
        label = add_label(
            plot,
            x=6,
            y=6,
            x_units="screen",
            y_units="screen",
            visible=False,
            text_color=OUTLINE,
            background_fill_color="white",
            border_line_color=RED,
            border_radius=4,
            padding=6,
        )
        models = {
            "discs": self.discs,
            "corners": self._corners,
            "hull": hull,
            "center": center,
            "label": label,
        }
        explain = CustomJS(args=models, code=read_assets("packing_hull.js"))
        self._corners.js_on_change("data", explain)
        plot.js_on_event("mouseleave", explain)
        plot.add_tools(HoverTool(renderers=[discs], tooltips=None, callback=explain, visible=False))

    def show(self, packing: Packing, moving: Floats | None = None) -> None:
        """With `moving`, the discs are at those centres instead, and have no contacts yet."""
        if packing is self._shown and moving is None:
            return
        self._shown = packing if moving is None else None
        n, at_rest = len(packing.centers), slice(None if moving is None else 0)
        owners, corners = packing.hulls
        centers, kinds = (packing.centers, packing.classes) if moving is None else (moving, [""] * n)
        self.discs.data = discs = _discs(centers, np.full(n, packing.radius), kinds)
        self._wall.data = _xy(_wall(packing.container))
        self._rattlers.data = {name: discs[name][packing.rattlers][at_rest] for name in ("x", "y", "radius")}
        ends = packing.centers[packing.pairs[at_rest]]
        self._edges.data = _xy(ends[:, 0], "0") | _xy(ends[:, 1], "1")
        self._corners.data = _xy(corners[at_rest]) | {"disc": owners[at_rest].astype(np.int32)}

    def allow_dragging(self) -> ColumnDataSource:
        """Make the mouse carry discs in place of panning. The source tells where one was dropped."""
        plot, carried, dropped = (
            self.figure,
            empty_source("disc", "x", "y", "radius"),
            empty_source("disc", "x", "y"),
        )
        plot.remove_tools(*plot.select(PanTool))
        plot.circle("x", "y", "radius", source=carried, fill_color=GREEN, fill_alpha=0.75, line_color=OUTLINE)
        carry = CustomJS(
            args={"discs": self.discs, "carried": carried, "dropped": dropped},
            code=read_assets("packing_drag.js"),
        )
        for event in ("panstart", "pan", "panend"):
            plot.js_on_event(event, carry)
        return dropped


class TrialsChart:
    """Each trial as a bar at the radius it reached, as long as the local searches it took."""

    def __init__(self) -> None:
        plot = self.figure = make_figure(
            "Local searches", "Radius", x_range=Range1d(0, 1), y_range=Range1d(0, 1)
        )
        self._trials, self._ended, self._cut = (
            empty_source("x0", "x", "y"),
            empty_source("x", "y"),
            empty_source("x", "y"),
        )
        self._record = empty_source("x", "y")
        record = plot.line("x", "y", source=self._record, color=GREEN, line_dash="dashed", line_width=1.5)
        bars = plot.segment("x0", "y", "x", "y", source=self._trials, color=BLUE, line_width=3, alpha=0.7)
        ended = plot.scatter("x", "y", source=self._ended, color=BLUE, size=6)
        cut = plot.scatter("x", "y", source=self._cut, color=RED, marker="x", size=8, line_width=2)
        legend = add_legend(plot, {"trial": [bars, ended], "cut short": cut, "record": record})
        _, self._cut_key, self._record_key = legend.items
        plot.add_tools(HoverTool(renderers=[ended, cut], tooltips="radius @y{0.000000000000}"))
        plot.xaxis.ticker.desired_num_ticks = 4

    def show(self, result: PackingResult | None) -> None:
        state: HoppingState = (result and result.detail) or HoppingState()
        trials, n_finished = [*state.finished], len(state.finished)
        first = state.n_local_searches - sum(trial.n_local_searches for trial in trials)
        if state.trial.n_local_searches and state.trial not in trials[-1:]:
            trials.append(state.trial)
        lengths = np.array([trial.n_local_searches for trial in trials], np.int32)
        x, y = first + lengths.cumsum(dtype=np.int32), np.array([-trial.current.value for trial in trials])
        cut = np.array([trial.cut_short for trial in trials], bool)
        ended = ~cut & (np.arange(len(trials)) < n_finished)
        self._trials.data = {"x0": x - lengths, "x": x, "y": y}
        self._ended.data, self._cut.data = {"x": x[ended], "y": y[ended]}, {"x": x[cut], "y": y[cut]}
        record = result and packing_record(result.problem.n, result.problem.container.name)
        width, levels = max(10, int(lengths.sum())), [record.value] * 2 if record else []
        self._record.data = {"x": [first, first + 2 * width][: len(levels)], "y": levels}
        self._cut_key.visible, self._record_key.visible = bool(cut.any()), bool(record)
        heights = [*y, *levels] or [0.5]
        margin = max(0.08 * np.ptp(heights), 1e-4 * max(heights))
        self.figure.x_range.update(start=first, end=first + 1.03 * width)
        self.figure.y_range.update(start=min(heights) - margin, end=max(heights) + margin)


class GalleryChart:
    """The best distinct optima, each with how far its radius is below the first's."""

    def __init__(self) -> None:
        plot = self.figure = make_figure(match_aspect=True)
        self._discs = _disc_source()
        self._mark = empty_source("x", "y")
        middle, size = (
            _CELL * (GALLERY_COLUMNS - 1, GALLERY_ROWS - 1) / 2,
            abs(_CELL) * (GALLERY_COLUMNS, GALLERY_ROWS),
        )
        frame = plot.rect(middle[0], middle[1] - 0.25, *size, color=None)
        plot.rect("x", "y", *abs(_CELL) * 0.97, source=self._mark, color=GREY, alpha=0.25, border_radius=6)
        plot.circle(
            "x", "y", "radius", source=self._discs, fill_color="colour", line_color=OUTLINE, line_width=0.3
        )
        self._labels = add_texts(plot, anchor="center")
        for axis_range in (plot.x_range, plot.y_range):
            axis_range.update(renderers=[frame], range_padding=0)
        self.packings: Sequence[Packing] = ()

    def show(self, packings: Sequence[Packing], marked: Packing | None = None) -> None:
        packings = tuple(packings[: GALLERY_COLUMNS * GALLERY_ROWS])
        places = np.arange(len(packings))
        middles = _CELL * np.c_[places % GALLERY_COLUMNS, places // GALLERY_COLUMNS]
        is_marked = np.array([marked is not None and p.centers is marked.centers for p in packings], bool)
        self._mark.data = _xy(middles[is_marked] - (0, 0.25))
        if packings == self.packings:
            return
        self.packings = packings
        centers = np.array(
            [p.centers / p.container.half_width + at for p, at in zip(packings, middles, strict=True)]
        )
        radii = np.array([p.radius / p.container.half_width for p in packings for _ in p.classes])
        self._discs.data = _discs(
            centers.reshape(-1, 2), radii, [kind for p in packings for kind in p.classes]
        )
        gaps = [packings[0].radius - p.radius for p in packings]
        texts = [f"−{gap:.1e}" if gap > 1e-11 else "best" for gap in gaps]
        self._labels.data = _xy(middles - (0, 1.3)) | {"text": texts}

    def packing_at(self, x: float, y: float) -> Packing | None:
        column, row = np.rint((x, y + 0.25) / _CELL).astype(int)
        place = row * GALLERY_COLUMNS + column
        return (
            self.packings[place]
            if 0 <= column < GALLERY_COLUMNS and 0 <= place < len(self.packings)
            else None
        )


def packing_chart(packing: Packing | PackingResult) -> figure:
    chart = PackingChart()
    chart.show(packing if isinstance(packing, Packing) else packing.packing)
    return for_a_cell(chart.figure)


def trials_chart(result: PackingResult) -> figure:
    chart = TrialsChart()
    chart.show(result)
    return for_a_cell(chart.figure)


def gallery_chart(result: PackingResult) -> figure:
    chart = GalleryChart()
    chart.show(result.minima)
    return for_a_cell(chart.figure)
