"""The decision surface with its points, large and as a filmstrip."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import Title
from bokeh.plotting import figure

from interplay.dashboard.components.contours import add_curves, box_figure, curve_data
from interplay.dashboard.components.figures import GREY, SERIES, add_texts, empty_source
from interplay.dashboard.pages.s3vm.board import GRID, HALF_SIZE, Board
from interplay.dashboard.pages.s3vm.scene import Stage
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.targets import UNLABELED

BOUNDARY, SUPERVISED = "#7a5cd6", GREY
MARKERS = {"dot": "circle", "triangle": "triangle", "square": "square"}
N_FRAMES = 6
_FRAME = np.array(HALF_SIZE) * 1.16
_IN_FRAME = (np.abs(GRID.points) <= _FRAME).all(axis=1)
_FRAME_POINTS = 120


def colour_of(code: int) -> str:
    return GREY if code == UNLABELED else SERIES[code % len(SERIES)]


def shape_of(code: int) -> Any:
    return list(MARKERS)[max(code, 0) % len(MARKERS)]


def percent(error: float | None) -> str:
    return "–" if error is None else f"{error:.1%}"


def _leads(surface: Floats) -> list[Floats]:
    """For each class, how far its decision value is ahead."""
    if surface.ndim == 1:
        return [-surface, surface]
    second, first = np.sort(surface)[:, -2:].T
    return [(own - np.where(own == first, second, first)) / 2 for own in surface.T]


def _boundary(leads: Sequence[Floats]) -> list[Floats]:
    return [line for lead in leads[1:] for line in GRID.lines(lead)]


def _dots(points: Floats, codes: Ints) -> dict[str, Any]:
    x, y = points.astype(np.float32).T
    looks = {code: (colour_of(code), MARKERS[shape_of(code)]) for code in set(codes.tolist())}
    colours, markers = ([looks[code][part] for code in codes.tolist()] for part in (0, 1))
    return {"x": x.copy(), "y": y.copy(), "colour": colours, "marker": markers}


class _Layers:
    """Class regions, curves, small points and labelled points."""

    def __init__(self, plot: figure, alpha: float, sizes: tuple[float, float]) -> None:
        self.figure = plot
        self.areas = empty_source("xs", "ys", "colour")
        plot.multi_polygons(
            "xs", "ys", source=self.areas, fill_color="colour", fill_alpha=alpha, line_color=None
        )
        self.small, self.large = (empty_source("x", "y", "colour", "marker") for _ in sizes)
        look = {"marker": "marker", "fill_color": "colour"}
        plot.scatter("x", "y", source=self.small, size=sizes[0], fill_alpha=0.75, line_color=None, **look)
        self.curves = add_curves(plot)
        plot.scatter(
            "x", "y", source=self.large, size=sizes[1], line_color="white", line_width=sizes[1] / 4, **look
        )
        plot.scatter(
            "x", "y", source=self.large, size=sizes[1], line_color="#14181f", line_width=sizes[1] / 10, **look
        )


class Picture(_Layers):
    def __init__(self) -> None:
        title = Title(text="", align="center", styles={"--bk-text-color": "var(--ink)"})
        plot = box_figure((0, 0), np.array(HALF_SIZE) * 1.08, zoom=True, title=title)
        super().__init__(plot, 0.09, (5.5, 15))
        self._rings = empty_source("x", "y")
        plot.scatter(
            "x", "y", source=self._rings, size=14, fill_color=None, line_color=BOUNDARY, line_width=1.5
        )

    def entitle(self, title: str) -> None:
        self.figure.title.update(text=title, visible=bool(title))

    def show(self, board: Board, stage: Stage, supervised: Stage, asked: Sequence[int] = ()) -> None:
        """`asked` are the rows to ring."""
        leads, codes = _leads(stage.surface), board.codes[board.drawn]
        areas = GRID.areas([lead - level for lead in leads for level in (0, 1)])
        self.areas.data = areas | {"colour": [colour_of(k // 2) for k in range(2 * len(leads))]}
        curves = [
            (line, colour_of(k), 1.0, "solid") for k, lead in enumerate(leads) for line in GRID.lines(lead, 1)
        ]
        curves += [(line, SUPERVISED, 2.0, "dashed") for line in _boundary(_leads(supervised.surface))]
        self.curves.data = curve_data(curves + [(line, BOUNDARY, 3.0, "solid") for line in _boundary(leads)])
        labeled = codes != UNLABELED
        # Hundreds of large markers would hide the picture.
        large = labeled & (labeled.sum() <= 150)
        self.small.data = _dots(board.points[~large], np.where(labeled, codes, stage.guesses)[~large])
        self.large.data = _dots(board.points[large], codes[large])
        x, y = board.points[np.isin(board.drawn, asked)].T
        self._rings.data = {"x": x.copy(), "y": y.copy()}


class Filmstrip(_Layers):
    """The stages side by side, as in Figure 2.5."""

    def __init__(self) -> None:
        width = 2.04 * _FRAME[0]
        self._shifts = np.c_[width * np.arange(N_FRAMES), np.zeros(N_FRAMES)]
        super().__init__(
            box_figure((self._shifts[-1, 0] / 2, -0.5), (width * N_FRAMES / 2, 1.7)),
            0.16,
            (2.5, 6),
        )
        self._captions = add_texts(
            self.figure, text_align="center", text_baseline="top", text_line_height=1.1
        )

    def show(self, board: Board, film: Sequence[Stage]) -> None:
        chosen = np.unique(np.linspace(0, len(film) - 1, N_FRAMES).round().astype(int))
        shifts = self._shifts[: len(chosen)] + (self._shifts[-1] - self._shifts[len(chosen) - 1]) / 2
        frames = list(zip((film[k] for k in chosen), shifts, strict=True))
        codes, few = board.codes[board.drawn], slice(None, None, 1 + len(board.drawn) // _FRAME_POINTS)
        labeled = np.flatnonzero(codes != UNLABELED)[:12]
        areas: dict[str, list[Any]] = {"xs": [], "ys": [], "colour": []}
        curves = []
        for stage, shift in frames:
            leads = [np.where(_IN_FRAME, lead, np.nan) for lead in _leads(stage.surface)]
            for name, shapes in (
                GRID.areas(leads, shift) | {"colour": map(colour_of, range(len(leads)))}
            ).items():
                areas[name] += shapes
            curves += [(line + shift, BOUNDARY, 1.5, "solid") for line in _boundary(leads)]
        self.areas.data, self.curves.data = areas, curve_data(curves)
        small, large = (
            np.vstack([board.points[rows] + shift for _, shift in frames]) for rows in (few, labeled)
        )
        self.small.data = _dots(small, np.concatenate([stage.guesses[few] for stage, _ in frames]))
        self.large.data = _dots(large, np.tile(codes[labeled], len(frames)))
        texts = [
            stage.title + ("" if stage.error is None else f"\n{percent(stage.error)}") for stage, _ in frames
        ]
        self._captions.data = {"x": shifts[:, 0].copy(), "y": [-1.2] * len(texts), "text": texts}
