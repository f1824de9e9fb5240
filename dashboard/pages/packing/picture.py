"""`packing_chart` as the page's main picture, which repaints at every frame and answers the pointer."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.models import CustomJS, PanTool

from interplay.dashboard.assets import read_assets
from interplay.dashboard.components.figures import GREEN, RED, add_label, empty_source, make_figure
from interplay.dashboard.components.packing_svg import CLASS_COLORS, OUTLINE
from interplay.dashboard.pages.packing.charts import CONTACT, DISC, WALL, wall_of
from interplay.engines.core.arrays import Floats
from interplay.engines.geometry import Packing

_MOVING = "#b9c2cd"
_RATTLER = {"hatch_pattern": "/", "hatch_color": OUTLINE, "hatch_alpha": 0.45, "hatch_scale": 10}
_HULL = {"fill_color": "white", "fill_alpha": 0.45, "line_color": RED, "line_width": 3, "line_join": "round"}
_VERDICT = {"text_color": OUTLINE, "background_fill_color": "white", "border_line_color": RED, "padding": 6}


def _xy(points: Floats, suffix: str = "") -> dict[str, Any]:
    return {f"x{suffix}": points[:, 0].astype(np.float32), f"y{suffix}": points[:, 1].astype(np.float32)}


class Picture:
    """Pointing at a disc draws the hull of its neighbours, as in Figure 4.2. Dragging carries it."""

    def __init__(self, on_drop: Callable[[int, tuple[float, float]], None]) -> None:
        plot = self.figure = make_figure(zoom=True, match_aspect=True)
        self._discs = empty_source("x", "y", "radius", "colour", "kind")
        self._wall, self._rattlers = empty_source("x", "y"), empty_source("x", "y", "radius")
        self._edges, self._corners = empty_source("x0", "y0", "x1", "y1"), empty_source("disc", "x", "y")
        self._shown: Packing | None = None
        wall = plot.patch(source=self._wall, **WALL)
        plot.circle("x", "y", source=self._discs, fill_color="colour", **DISC)
        plot.circle("x", "y", "radius", source=self._rattlers, fill_alpha=0, line_alpha=0, **_RATTLER)
        self.graph = plot.segment(source=self._edges, **CONTACT)
        for axis_range in (plot.x_range, plot.y_range):
            axis_range.update(renderers=[wall], range_padding=0.03)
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

    def _allow_dragging(self, on_drop: Callable[[int, tuple[float, float]], None]) -> None:
        plot = self.figure
        carried, dropped = empty_source("disc", "x", "y", "radius"), empty_source("disc", "x", "y")
        plot.remove_tools(*plot.select(PanTool))
        plot.circle("x", "y", source=carried, fill_color=GREEN, fill_alpha=0.75, **DISC)
        models = {"discs": self._discs, "carried": carried, "dropped": dropped}
        carry = CustomJS(args=models, code=read_assets("packing_drag.js"))
        for event in ("panstart", "pan", "panend"):
            plot.js_on_event(event, carry)
        dropped.on_change("data", lambda _name, _old, at: on_drop(int(at["disc"][0]), (*at["x"], *at["y"])))

    def show(self, packing: Packing, moving: Floats | None = None) -> None:
        """With `moving`, the discs are at those centres instead, and have no contacts yet."""
        if packing is self._shown and moving is None:
            return
        self._shown = packing if moving is None else None
        n, at_rest = len(packing.centers), slice(None if moving is None else 0)
        owners, corners = packing.hulls
        centers, kinds = (packing.centers, packing.classes) if moving is None else (moving, [""] * n)
        discs = _xy(centers) | {"radius": np.full(n, packing.radius, np.float32)}
        self._discs.data = discs | {"kind": kinds, "colour": [CLASS_COLORS.get(k, _MOVING) for k in kinds]}
        self._wall.data = _xy(wall_of(packing))
        self._rattlers.data = {name: column[packing.rattlers][at_rest] for name, column in discs.items()}
        ends = packing.centers[packing.pairs[at_rest]]
        self._edges.data = _xy(ends[:, 0], "0") | _xy(ends[:, 1], "1")
        self._corners.data = _xy(corners[at_rest]) | {"disc": owners[at_rest].astype(np.int32)}
