"""The charts of a packing and of a search."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np

from interplay.dashboard.components.chart import LABELS, TRUE_SHAPE, overlay
from interplay.dashboard.components.figures import BLUE, GREEN, GREY, RED
from interplay.dashboard.components.packing_svg import CLASS_COLORS, OUTLINE
from interplay.engines.core.arrays import Floats
from interplay.engines.data.records import packing_record
from interplay.engines.geometry import Packing, PackingResult
from interplay.engines.geometry.search.mbh import HoppingState

WALL = {"fill_color": GREY, "fill_alpha": 0.12, "line_color": GREY, "line_width": 2}
DISC = {"radius": "radius", "line_color": OUTLINE, "line_alpha": 0.7}
CONTACT = {"line_color": OUTLINE, "line_alpha": 0.65, "line_width": 1.3}

GALLERY_COLUMNS, GALLERY_ROWS = 4, 3
_PLACES = np.arange(GALLERY_COLUMNS * GALLERY_ROWS)
# In half widths of the container. A cell holds a packing and, under it, a caption.
_CELL = np.array([2.5, 2.75])
_ORIGINS = _CELL * np.c_[_PLACES % GALLERY_COLUMNS, -(_PLACES // GALLERY_COLUMNS)]
_MIDDLES = _ORIGINS - (0, 0.25)


def wall_of(packing: Packing) -> Floats:
    if packing.container.is_square:
        return packing.container.half_width * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    return np.c_[np.cos(angles), np.sin(angles)]


def _discs(packings: Sequence[Packing], origins: Floats, **style: Any) -> hv.Points:
    rows = [
        (*center, packing.radius, kind)
        for packing, origin in zip(packings, origins, strict=False)
        for center, kind in zip(packing.centers + origin, packing.classes, strict=True)
    ]
    return hv.Points(rows, vdims=["radius", "kind"]).opts(
        fill_color="kind", cmap=CLASS_COLORS, **DISC | style
    )


def packing_chart(packing: Packing | PackingResult) -> hv.Overlay:
    """Discs by contact class, and their contact graph, in the container's coordinates."""
    packing = packing if isinstance(packing, Packing) else packing.packing
    layers = [
        hv.Polygons([wall_of(packing)]).opts(**WALL),
        _discs([packing], _ORIGINS, tools=["hover"]),
        hv.Segments(packing.centers[packing.pairs].reshape(-1, 4)).opts(**CONTACT),
    ]
    return overlay(layers, "x", "y", padding=0.03, **TRUE_SHAPE)


def trials_chart(result: PackingResult | None) -> hv.Overlay:
    """Each trial as a bar at the radius it reached, as long as the local searches it took."""
    state: HoppingState = (result and result.detail) or HoppingState()
    trials = [*state.finished]
    first = state.n_local_searches - sum(trial.n_local_searches for trial in trials)
    if state.trial.n_local_searches and state.trial not in trials[-1:]:
        trials.append(state.trial)
    lengths = np.array([trial.n_local_searches for trial in trials])
    x, y = first + lengths.cumsum(), np.array([-trial.current.value for trial in trials])
    cut = np.array([trial.cut_short for trial in trials], bool)
    ended = ~cut & (np.arange(len(trials)) < len(state.finished))
    record = result and packing_record(result.problem.n, result.problem.container.name)
    level = [(end, record.value) for end in (first, first + max(10, lengths.sum()))] if record else []
    heights = [*y, *(height for _, height in level)] or [0.5]
    hover = {"hover_tooltips": "radius @y{0.000000000000}"}
    layers = [
        hv.Segments((x - lengths, y, x, y), label="trial").opts(color=BLUE, line_width=3, alpha=0.7),
        hv.Points((x[ended], y[ended]), label="trial").opts(color=BLUE, size=6, **hover),
        hv.Points((x[cut], y[cut]), label="cut short").opts(
            color=RED, marker="x", size=8, line_width=2, **hover
        ),
        hv.Curve(level, label="record").opts(color=GREEN, line_dash="dashed", line_width=1.5),
    ]
    margin = max(0.08 * np.ptp(heights), 1e-4 * max(heights))  # lest mere rounding fill the height
    layers[-1] = layers[-1].redim.soft_range(y=(min(heights) - margin, max(heights) + margin))
    return overlay(layers, "Local searches", "Radius", padding=0.02).opts(default_span=margin)


def gallery_chart(result: PackingResult | Sequence[Packing], marked: int | None = None) -> hv.Overlay:
    """The best distinct optima side by side, each with how far its radius is below the first's."""
    packings = (result.minima if isinstance(result, PackingResult) else result)[: len(_PLACES)]
    unit = packings[0].container.half_width if packings else 1
    cells = unit * np.c_[_MIDDLES - _CELL / 2, _MIDDLES + _CELL / 2]
    gaps = [packings[0].radius - packing.radius for packing in packings]
    captions = [
        (*unit * (origin - (0, 1.3)), f"−{gap:.1e}" if gap > 1e-11 else "best")
        for origin, gap in zip(_ORIGINS, gaps, strict=False)
    ]
    layers = [
        hv.Rectangles((*cells.T, 0.25 * (marked == _PLACES)), vdims="shade").opts(
            fill_color=GREY, fill_alpha="shade", line_alpha=0
        ),
        _discs(packings, unit * _ORIGINS, line_width=0.3),
        hv.Labels(captions, vdims="text").opts(**LABELS),
    ]
    return overlay(layers, "x, shifted by column", "y, shifted by row", show_grid=False, **TRUE_SHAPE)


def gallery_place(packings: Sequence[Packing], x: float, y: float) -> Packing | None:
    """The packing at a point of the gallery."""
    for packing, middle in zip(packings, _MIDDLES, strict=False):
        if all(abs(np.divide((x, y), packing.container.half_width) - middle) <= _CELL / 2):
            return packing
    return None
