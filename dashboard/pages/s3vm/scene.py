"""A fit as the page and the charts show it: each snapshot on the grid, with the story so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
import pandas as pd

from interplay.dashboard.pages.s3vm.board import Board
from interplay.engines.core.arrays import Floats, Ints
from interplay.engines.core.runs import Snapshot
from interplay.engines.svm.classifier import decide
from interplay.engines.svm.s3vm.base import BaseS3VM
from interplay.engines.svm.s3vm.diagnostics import Model, hidden_error
from interplay.engines.svm.s3vm.history import SUPERVISED, History, Training
from interplay.engines.svm.s3vm.problem import S3VMIterate
from interplay.engines.svm.targets import UNLABELED


@dataclass(frozen=True, eq=False)
class Stage:
    """One decision function."""

    title: str
    surface: Floats
    """Its values on the grid."""
    guesses: Ints
    """The class that the method gives each drawn row, or UNLABELED."""
    error: float | None


@dataclass(frozen=True, eq=False)
class Ratings:
    """Errors that take fits of their own, so they come after the run."""

    supervised: float | None = None
    by_ratio: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene(Snapshot):
    board: Board
    estimator: BaseS3VM
    stage: Stage
    film: tuple[Stage, ...]
    """The supervised SVM, then the latest stage of each title."""
    trainings: tuple[Training, ...]
    objective: float
    method: str = ""
    weight: float = 1.0
    """C*/C."""
    share: float | None = None
    """Of the second class among the unlabelled rows, once they have been labelled."""
    labelling: S3VMIterate | None = None
    """The latest labelling by cutting plane, but for those that took a single cut."""
    predictions: pd.DataFrame | None = None
    rows_to_label: Sequence[int] = ()
    """Like `predictions`, set once the page's estimator is fitted."""
    rival: "Scene | None" = None
    ratings: Ratings = Ratings()
    cross_validated: float | None = None


def _stage(board: Board, title: str, model: Model, values: Floats | None = None) -> Stage:
    """`values` are the model's on all rows, if they are at hand. Else the drawn rows give the error."""
    rows = board.drawn if values is None else slice(None)
    values, at_points = (model(board.X[rows]),) * 2 if values is None else (values, values[board.drawn])
    error = hidden_error(decide(values), board.codes[rows], board.truth[rows])
    guesses = np.full(len(at_points), UNLABELED) if title == SUPERVISED else decide(at_points)
    return Stage(title, board.dataset.surface(model, at_points), guesses, error)


def fitted_scene(board: Board, estimator: BaseS3VM) -> Scene:
    """The end of a fit, from what the estimator kept. One that version 0.2 pickled kept no history."""
    history = getattr(estimator, "history_", History())
    stage = _stage(board, "", lambda rows: estimator.decision_function(board.dataset.table(rows)))
    return Scene(
        step="done", progress=1.0, board=board, estimator=estimator, stage=stage, trainings=history.trainings,
        film=tuple(_stage(board, *titled) for titled in history.stages.items()),
        objective=estimator.objective_, share=estimator.shares_[estimator.classes_[1]],
    )  # fmt: skip


def iter_scenes(board: Board, estimator: BaseS3VM, method: str) -> Iterator[Scene]:
    film: dict[str, Stage] = {}
    history, labelling, table = History(), None, board.dataset.table(board.X)
    for snapshot in estimator.iter_fit(table, board.y):
        iterate = min(snapshot.iterates, key=lambda iterate: iterate.progress)
        has_all_rows, share = len(iterate.signs) == len(board.codes), None
        if history.record(snapshot):
            title, values = history.trainings[-1].stage, snapshot.values.squeeze() if has_all_rows else None
            film[title] = stage = _stage(board, title, snapshot.model, values)
        if has_all_rows and len(snapshot.iterates) == 1:
            signs, given = iterate.signs[board.drawn], iterate.signs[board.codes == UNLABELED]
            stage = replace(stage, guesses=np.where(signs == 0, UNLABELED, signs > 0))
            share = float(np.mean(given > 0)) if given.any() else None
        labelling = iterate if iterate.step == "label" and len(iterate.cuts) > bool(labelling) else labelling
        yield Scene(
            step=snapshot.step, progress=0.9 * snapshot.progress, board=board, estimator=estimator,
            stage=stage, film=tuple(film.values()), trainings=history.trainings, objective=snapshot.objective,
            method=method, weight=iterate.weight, share=share, labelling=labelling,
            predictions=estimator.prediction_table(table) if snapshot.stop_reason else None,
            rows_to_label=estimator.rows_to_label(table).tolist() if snapshot.stop_reason else (),
        )  # fmt: skip


def side_by_side(scenes: Iterator[Scene], rivals: Iterator[Scene]) -> Iterator[Scene]:
    scene = rival = None
    for new, new_rival in zip_longest(scenes, rivals):
        scene, rival = new or scene, new_rival or rival
        assert scene is not None
        yield replace(scene, rival=rival, progress=min(scene.progress, (rival or scene).progress))
