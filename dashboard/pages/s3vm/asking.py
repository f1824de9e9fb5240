"""The labelling loop: which row is asked about, and what an answer does."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from interplay.dashboard.components.labeller import Labeller
from interplay.dashboard.components.names import cell_text
from interplay.dashboard.pages.s3vm.dataset import N_TYPICAL
from interplay.dashboard.pages.s3vm.pictures import colour_of
from interplay.dashboard.pages.s3vm.scene import Scene
from interplay.dashboard.pages.s3vm.settings import S3VMSettings
from interplay.engines.svm.targets import UNLABELED

_N_CARDS, _N_SPARE, _CHARACTERS = 6, 1000, 2000


class Asker:
    """The row on show stays until it is answered. Those behind it follow the latest fit."""

    def __init__(self, settings: S3VMSettings) -> None:
        self._settings, self._serial = settings, 0
        self._scene: Scene | None = None
        self.labeller = Labeller()
        self.labeller.on_msg(lambda event: self.receive(event.data))

    def show(self, scene: Scene) -> None:
        before = self._scene
        if before is None or before.board.dataset is not scene.board.dataset:
            self._current: int | None = None
            self._skipped: set[int] = set()
            self._fitted: Scene | None = None
            self._undoable: list[tuple[int, Callable[[], None]]] = []
            self._has_begun = False
        self._scene = scene
        if scene.predictions is not None:
            self._fitted = scene
        if not self._has_begun:  # until then, the first row may as well be the best one
            self._current = None
        self._send()

    def ask(self, row: int) -> None:
        self._current, self._has_begun = row, True
        self._send()

    def receive(self, message: dict[str, Any]) -> None:
        settings, self._serial, self._has_begun = self._settings, message["serial"], True
        if self._scene and self._scene.board.dataset is settings.dataset:
            self._current = message.get("next")
            match message:
                case {"type": "label", "row": int(row), "name": str() | None as name}:
                    undo: Callable[[], None] = partial(
                        settings.restore, row, settings.clicked_labels, settings.new_classes
                    )
                    self._undoable.append((row, undo))
                    settings.label(row, name)
                case {"type": "skip", "row": int(row)}:
                    self._skipped.add(row)
                    self._undoable.append((row, partial(self._skipped.discard, row)))
                case {"type": "undo"} if self._undoable:
                    self._current, undo = self._undoable.pop()
                    undo()
            self._send()

    def _send(self) -> None:
        assert self._scene is not None
        settings, board = self._settings, self._scene.board
        rows = [] if board.dataset is not settings.dataset else self._rows()
        self._current = next(iter(rows), None)
        codes = {str(name): code for code, name in enumerate(board.classes)}
        self.labeller.state = {
            "serial": self._serial,
            "cards": [self._card(row) for row in rows],
            "classes": [[name, colour_of(codes.get(name, UNLABELED))] for name in settings.class_names],
            "note": "No row is left to label.",
            "can_undo": bool(self._undoable),
            "is_unsaved": settings.has_unsaved_labels,
        }

    def _rows(self) -> list[int]:
        """Typical rows while labels are few, then the fit's choice, then any."""
        assert self._scene is not None
        board, answered = self._scene.board, self._skipped | {*self._settings.clicked_labels}
        is_open = board.codes == UNLABELED
        is_early = np.count_nonzero(~is_open) < N_TYPICAL and not board.dataset.is_fully_labeled
        spare = np.random.default_rng(0).permutation(np.flatnonzero(is_open))[: _N_SPARE + len(answered)]
        ranked = [
            *(board.dataset.typical if is_early else ()),
            *(self._fitted.rows_to_label if self._fitted else ()),
            *spare.tolist(),
        ]
        rows = [row for row in ranked if row < len(is_open) and is_open[row] and row not in answered]
        current = [] if self._current is None or self._current >= len(is_open) else [self._current]
        return list(dict.fromkeys([*current, *rows]))[:_N_CARDS]

    def _card(self, row: int) -> dict[str, Any]:
        assert self._scene is not None
        board, fitted = self._scene.board, self._fitted
        label = self._settings.clicked_labels.get(row, None if row in board.clicked else board.y[row])
        is_added = row >= len(board.dataset.codes)
        title = "An added point" if is_added else f"Row {row + 1:,}"
        if label is not None:
            title += f" has the label “{label}”"
        elif fitted and fitted.predictions is not None and row < len(fitted.predictions):
            title += f": perhaps “{fitted.predictions['predicted'].iloc[row]}”"
        cells = [] if is_added else board.dataset.contents(row)
        return {
            "row": row,
            "title": title,
            "is_labeled": label is not None,
            "cells": [[str(column), cell_text(cell, _CHARACTERS)] for column, cell in cells],
        }
