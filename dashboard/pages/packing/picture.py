"""`packing_chart` as the page's main picture, which repaints at every frame and answers the pointer."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bokeh.models import CustomJS, PanTool

from interplay.dashboard.assets import read_assets
from interplay.dashboard.components.figures import GREEN, RED, add_label, empty_source, make_figure
from interplay.dashboard.components.packing_svg import OUTLINE
from interplay.dashboard.components.pointer import Position, follow_pointer
from interplay.dashboard.pages.packing.charts import CONTACT, DISC, WALL, colouring, wall_of
from interplay.engines.core.arrays import Floats
from interplay.engines.geometry import Packing
from interplay.engines.geometry.packing.containers import Container

_MOVING = "#b9c2cd"
_RATTLER = {"hatch_pattern": "/", "hatch_color": OUTLINE, "hatch_alpha": 0.45, "hatch_scale": 10}
_HULL = {"fill_color": "white", "fill_alpha": 0.45, "line_color": RED, "line_width": 3, "line_join": "round"}
_VERDICT = {"text_color": OUTLINE, "background_fill_color": "white", "border_line_color": RED, "padding": 6}


def _xy(points: Floats, suffix: str = "") -> dict[str, Any]:
    return {f"x{suffix}": points[:, 0].copy(), f"y{suffix}": points[:, 1].copy()}


class Picture:
    """Pointing at a disc draws the hull of its neighbours, as in Figure 4.2. Dragging carries it."""

    def __init__(
        self, on_drop: Callable[[int, Position], None], on_tap: Callable[[Position, float], None]
    ) -> None:
        plot = self.figure = make_figure(zoom=True, match_aspect=True)
        self._discs = empty_source("x", "y", "radius", "colour", "kind")
        self._wall, self._rattlers = empty_source("xs", "ys"), empty_source("x", "y", "radius")
        self._edges, self._corners = empty_source("x0", "y0", "x1", "y1"), empty_source("disc", "x", "y")
        self._shown: Packing | None = None
        self._container: Container | None = None
        self._sketch = empty_source("x", "y")
        self._sketched: Sequence[Position] | None = None
        wall = plot.multi_polygons(source=self._wall, **WALL)
        discs = plot.circle("x", "y", source=self._discs, fill_color="colour", **DISC)
        plot.circle("x", "y", "radius", source=self._rattlers, fill_alpha=0, line_alpha=0, **_RATTLER)
        self.graph = plot.segment(source=self._edges, **CONTACT)
        for axis_range in (plot.x_range, plot.y_range):
            axis_range.update(renderers=[wall], range_padding=0.03)
        plot.line(source=self._sketch, line_color=RED, line_width=3)
        plot.scatter(source=self._sketch, size=11, fill_color=RED, line_color="white")
        self._disc_glyph = discs.glyph
        self._wall.js_on_change("tags", CustomJS(args={"plot": plot}, code="plot.reset.emit()"))
        follow_pointer(plot, on_tap)
        self._explain_on_hover()
        self._allow_dragging(on_drop)

    def _explain_on_hover(self) -> None:
        plot, hull, center = self.figure, empty_source("x", "y"), empty_source("x", "y")
        plot.patch(source=hull, **_HULL)
        plot.scatter(source=hull, size=8, fill_color=RED, line_color="white")
        plot.scatter(source=center, size=10, fill_color=OUTLINE, line_color="white")
        # A tooltip would cover the hull, so the words go in a corner.
        label = add_label(plot, x=6, y=6, x_units="screen", y_units="screen", visible=False, **_VERDICT)
        models = {"discs": self._discs, "corners": self._corners, "hull": hull, "center": center}
        explain = CustomJS(args=models | {"label": label}, code=read_assets("packing_hull.js"))
        self._corners.js_on_change("data", explain)
        for event in ("mousemove", "mouseleave", "tap"):
            plot.js_on_event(event, explain)

    def _allow_dragging(self, on_drop: Callable[[int, Position], None]) -> None:
        plot = self.figure
        carried, dropped = empty_source("disc", "x", "y", "radius"), empty_source("disc", "x", "y")
        plot.remove_tools(*plot.select(PanTool))
        plot.circle("x", "y", source=carried, fill_color=GREEN, fill_alpha=0.75, **DISC)
        models = {"discs": self._discs, "carried": carried, "dropped": dropped}
        carry = CustomJS(args=models, code=read_assets("packing_drag.js"))
        for event in ("panstart", "pan", "panend"):
            plot.js_on_event(event, carry)
        dropped.on_change("data", lambda _name, _old, at: on_drop(int(at["disc"][0]), (*at["x"], *at["y"])))

    def show(self, packing: Packing, moving: Floats | None = None, by_contacts: bool = True) -> None:
        """With `moving`, the discs are at those centres instead, and have no contacts yet."""
        if packing is self._shown and moving is None:
            return
        self._shown, n = packing if moving is None else None, len(packing.centers)
        discs = _xy(packing.centers if moving is None else moving) | {"radius": packing.radii}
        kinds, colours = colouring(packing, by_contacts)
        fills = [colours[kind] for kind in kinds] if moving is None else [_MOVING] * n
        is_analysed = by_contacts and moving is None
        self._discs.data = discs | {"kind": packing.classes if is_analysed else [""] * n, "colour": fills}
        self._show_wall(packing)
        none = np.empty(0, int)
        rattlers, pairs = (packing.rattlers, packing.pairs) if is_analysed else (none, none.reshape(0, 2))
        owners, corners = packing.hulls if is_analysed else (none, np.empty((0, 2)))
        self._rattlers.data = {name: column[rattlers] for name, column in discs.items()}
        self._edges.data = _xy(packing.centers[pairs[:, 0]], "0") | _xy(packing.centers[pairs[:, 1]], "1")
        self._corners.data = _xy(corners) | {"disc": owners.astype(np.int32)}

    def show_sketch(self, corners: Sequence[Position] | None) -> None:
        """While there is one, the discs fade."""
        if corners != self._sketched:
            self._sketched = corners
            self._sketch.data = _xy(np.reshape(corners or (), (-1, 2)))
            self._disc_glyph.update(
                fill_alpha=1 if corners is None else 0.15, line_alpha=0.7 * (corners is None)
            )

    def _show_wall(self, packing: Packing) -> None:
        if packing.container is not self._container:
            self._container, pieces = packing.container, wall_of(packing)
            self._wall.data = {
                name: [[[ring[:, axis].tolist() for ring in piece] for piece in pieces]]
                for axis, name in enumerate(("xs", "ys"))
            }

    def frame(self, bounds: Floats) -> None:
        """New bounds reset the zoom."""
        self._wall.tags = bounds.ravel().tolist()
