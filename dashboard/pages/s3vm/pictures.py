"""The marks of the decision surface with its points, large and as the frames of a film."""

from collections.abc import Sequence

import numpy as np

from interplay.dashboard.components.figures import GREY, SERIES
from interplay.dashboard.components.marks import Mark
from interplay.dashboard.pages.s3vm.dataset import GRID, HALF_SIZE
from interplay.dashboard.pages.s3vm.scene import Scene
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.svm.targets import UNLABELED

BOUNDARY, SUPERVISED = "#7a5cd6", GREY
N_FRAMES = 6
FRAME = np.array(HALF_SIZE) * 1.16
_IN_FRAME = (np.abs(GRID.points) <= FRAME).all(axis=1)
_FRAME_POINTS, _FRAME_LABELS = 120, 12
_MOST_LARGE = 150  # more large markers would hide the picture
_N_RINGED = 3
_SHAPES = ("dot", "triangle", "square")


def colour_of(code: int) -> str:
    return GREY if code == UNLABELED else SERIES[code % len(SERIES)]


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


def _dots(points: Floats, codes: Ints, size: float, names: Sequence[str]) -> list[Mark]:
    return [
        Mark(_SHAPES[max(code, 0) % len(_SHAPES)], points[codes == code], colour_of(code), size, name, 0.75)
        for code, name in [*enumerate(names), (UNLABELED, "unlabelled")]
    ]


def _large(points: Floats, codes: Ints, size: float, names: Sequence[str]) -> list[Mark]:
    """With a white halo and a dark edge, so that they stand out on light and on dark."""
    dots = [
        dot._replace(label="", alpha=1.0, edge="#14181f") for dot in _dots(points, codes, size, names)[:-1]
    ]
    return [dot._replace(colour="white", edge="white", size=1.15 * size) for dot in dots] + dots


def boundary_marks(scene: Scene, names: Sequence[str]) -> list[Mark]:
    board, leads = scene.board, [] if scene.stage.surface is None else _leads(scene.stage.surface)
    codes = board.codes[board.drawn]
    labeled = codes != UNLABELED
    large = labeled & (labeled.sum() <= _MOST_LARGE)
    marks = _dots(board.points[~large], np.where(labeled, codes, scene.stage.guesses)[~large], 5.5, names)
    marks += _large(board.points[large], codes[large], 15, names)
    for code, lead in enumerate(leads):
        marks += [Mark("area", GRID.area(lead - level), colour_of(code), alpha=0.09) for level in (0, 1)]
        marks.append(Mark("line", GRID.lines(lead, 1), colour_of(code), 1, "margin"))
    if not leads:
        return marks
    marks += [
        Mark("dashed", _boundary(_leads(s.surface)), SUPERVISED, 2, "supervised") for s in scene.film[:1]
    ]
    asked = board.points[np.isin(board.drawn, scene.rows_to_label[:_N_RINGED])]
    return [
        *marks,
        Mark("line", _boundary(leads), BOUNDARY, 3, "boundary"),
        Mark("ring", asked, BOUNDARY, 14, "label next", 0.0, BOUNDARY),
    ]


def frames(scene: Scene) -> dict[str, list[Mark]]:
    """The marks of a few of the stages, by caption."""
    board, names, film = scene.board, scene.board.short_names, {}
    codes, few = board.codes[board.drawn], slice(None, None, 1 + len(board.drawn) // _FRAME_POINTS)
    labeled = np.flatnonzero(codes != UNLABELED)[:_FRAME_LABELS]
    large = _large(board.points[labeled], codes[labeled], 6, names)[len(names) :]
    for position in np.unique(np.linspace(0, len(scene.film) - 1, N_FRAMES).round().astype(int))[
        : len(scene.film)
    ]:
        stage = scene.film[position]
        leads = [np.where(_IN_FRAME, lead, np.nan) for lead in _leads(stage.surface)]
        film[f"{stage.title}\n{percent(stage.error)}".removesuffix("\n–")] = [
            *(Mark("area", GRID.area(lead), colour_of(code), alpha=0.16) for code, lead in enumerate(leads)),
            *_dots(board.points[few], stage.guesses[few], 2.5, names),
            Mark("line", _boundary(leads), BOUNDARY, 1.5, "boundary"),
            *large,
        ]
    return film
