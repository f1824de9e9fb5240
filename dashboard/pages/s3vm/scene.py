"""A fit as the page shows it: each snapshot on the grid, with the story so far."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from interplay.dashboard.pages.s3vm.board import Board
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.runs import Snapshot, StopReason
from interplay.engines.svm import BranchAndBoundS3VM
from interplay.engines.svm.classifier import decide
from interplay.engines.svm.s3vm.base import BaseS3VM, sample_rows
from interplay.engines.svm.s3vm.diagnostics import estimate_error, hidden_error
from interplay.engines.svm.s3vm.problem import S3VMIterate
from interplay.engines.svm.targets import UNLABELED

RATIOS = np.arange(1, 10) / 10
_MAX_RATED_ROWS = 1500
_START_TITLES = {
    "graph": "Graph start",
    "component": "Component start",
    "blend": "Blend",
    "sample": "All rows",
}


@dataclass(frozen=True, eq=False)
class Stage:
    """One decision function."""

    title: str
    surface: Floats
    """Its values on the grid."""
    guesses: Ints
    """The class that the method gives each drawn row, or UNLABELED."""
    error: float | None


class Step(NamedTuple):
    objective: float
    n_flipped: int


@dataclass(frozen=True, eq=False)
class Ratings:
    """Errors that take fits of their own, so they come after the run."""

    supervised: float | None = None
    by_ratio: tuple[float, ...] = ()
    """At the first so many of RATIOS."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene(Snapshot):
    board: Board
    estimator: BaseS3VM
    stage: Stage
    film: tuple[Stage, ...]
    """The supervised SVM, then the latest stage of each title."""
    steps: tuple[Step, ...]
    iterate: S3VMIterate
    labelling: S3VMIterate | None
    """The latest labelling by cutting plane, but for those that took a single cut."""
    objective: float
    predictions: pd.DataFrame | None = None
    """Set once the estimator is fitted."""
    rival: "Scene | None" = None
    ratings: Ratings = Ratings()
    cross_validated: float | None = None

    @property
    def rows_to_label(self) -> list[int]:
        return (
            []
            if self.predictions is None
            else self.predictions["label next"].dropna().sort_values().index.tolist()
        )


def weight_text(weight: float) -> str:
    return "C* = C" if weight == 1 else f"C* = {weight:.2g} C"


def _title(iterate: S3VMIterate) -> str:
    return _START_TITLES.get(iterate.start, weight_text(iterate.weight) if iterate.weight else "Supervised")


def iter_scenes(board: Board, estimator: BaseS3VM) -> Iterator[Scene]:
    film: dict[str, Stage] = {}
    steps: tuple[Step, ...] = ()
    n_flipped, drawn, labelling = 0, board.drawn, None
    for snapshot in estimator.iter_fit(board.table, board.y):
        iterate = min(snapshot.iterates, key=lambda iterate: iterate.progress)
        has_all_rows = len(iterate.signs) == len(board.codes)
        # With several classes, one problem may train while another labels.
        is_new = snapshot.step not in ("label", "bound", "features", "done") or len(snapshot.iterates) > 1
        if is_new:
            values = snapshot.values.squeeze() if has_all_rows else None
            at_points = snapshot.model(board.X[drawn]) if values is None else values[drawn]
            rows, predicted = (drawn, decide(at_points)) if values is None else (slice(None), decide(values))
            error = hidden_error(predicted, board.codes[rows], board.truth[rows])
            stage = Stage(
                _title(iterate), board.dataset.surface(snapshot.model, at_points), decide(at_points), error
            )
        if snapshot.step == "supervised" or (has_all_rows and len(snapshot.iterates) == 1):
            signs = iterate.signs[drawn] if has_all_rows else np.zeros(len(drawn))
            stage = replace(stage, guesses=np.where(signs == 0, UNLABELED, signs > 0))
        labelling = iterate if iterate.step == "label" and len(iterate.cuts) > bool(labelling) else labelling
        n_flipped += snapshot.n_flipped
        if is_new:
            film[stage.title], steps, n_flipped = stage, (*steps, Step(snapshot.objective, n_flipped)), 0
        yield Scene(
            step=snapshot.step, progress=0.9 * snapshot.progress, board=board, estimator=estimator,
            stage=stage, film=tuple(film.values()), steps=steps, iterate=iterate, labelling=labelling,
            objective=snapshot.objective,
            predictions=estimator.prediction_table(board.table) if snapshot.stop_reason else None,
        )  # fmt: skip


def side_by_side(scenes: Iterator[Scene], rivals: Iterator[Scene]) -> Iterator[Scene]:
    scene = rival = None
    for new, new_rival in zip_longest(scenes, rivals):
        scene, rival = new or scene, new_rival or rival
        assert scene is not None
        yield replace(scene, rival=rival, progress=min(scene.progress, (rival or scene).progress))


def iter_ratings(scene: Scene) -> Iterator[Scene]:
    """Go on from a finished fit to the errors that need more fits, but for those that it has already."""
    board, estimator = scene.board, scene.estimator
    rows = sample_rows(board.codes, _MAX_RATED_ROWS)

    def error(**settings: float) -> float | None:
        model = clone(estimator).set_params(**settings)
        return estimate_error(model, board.X[rows], board.codes[rows], board.truth[rows])

    if not isinstance(estimator, BranchAndBoundS3VM):  # each fit could take hours
        if scene.stage.error is None:
            scene = replace(scene, cross_validated=error())
        if scene.ratings.supervised is None:
            scene = replace(scene, ratings=Ratings(error(unlabeled_weight=0)))
        if scene.ratings.supervised is not None and len(board.dataset.classes) == 2:
            for ratio in RATIOS[len(scene.ratings.by_ratio) :]:
                yield replace(scene, step="rate", progress=0.9 + ratio / 10)
                errors = (*scene.ratings.by_ratio, error(r=ratio) or 0.0)
                scene = replace(scene, ratings=replace(scene.ratings, by_ratio=errors))
    yield replace(scene, progress=1.0, stop_reason=StopReason.FINISHED)
