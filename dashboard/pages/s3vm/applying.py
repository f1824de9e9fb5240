"""Applying a model to a later file: one that the user opened, or else the one on the page."""

import asyncio
from collections.abc import Callable
from functools import partial

import param

from interplay.dashboard.components.table_dialog import TableDialog
from interplay.dashboard.live.base import LiveApp, Writer
from interplay.dashboard.live.run import describe
from interplay.engines.core.errors import InputError
from interplay.engines.data.table import Table
from interplay.engines.data.writing import table_bytes
from interplay.engines.svm import TableClassifier, load_model
from interplay.engines.svm.tables.saving import is_model

_BUTTON = "Classify it with the model"


class Applier:
    """One upload button takes tables and saved models alike."""

    def __init__(
        self,
        app: LiveApp,
        dialog: TableDialog,
        fitted: Callable[[], TableClassifier | None],
        embed: str | None,
    ) -> None:
        self._app, self._dialog, self._fitted, self._embed = app, dialog, fitted, embed
        self.opened: TableClassifier | None = None
        self.downloads: dict[str, tuple[str, Writer]] = {}

    def load(self, content: bytes, filename: str) -> None:
        if is_model(content):
            self._open(load_model(content), filename)
            return
        model = self.opened or self._fitted()
        self._dialog.other_use = _BUTTON if model else ""
        self._dialog.use_other = partial(self._start, model) if model else None
        self._dialog.open(content, filename)

    def _open(self, model: TableClassifier, filename: str) -> None:
        # A visitor's file must not make the server fetch a model, or open one of its own files.
        if model.sentence_model_ not in (None, self._embed):
            raise InputError(
                f"“{filename}” reads text with “{model.sentence_model_}”, which this server was not started "
                "with. Use `interplay predict`, or ask its owner for `interplay serve --embed`."
            )
        self.opened = model
        self._app.presenter.notice = f"Opened “{filename}”. Now upload a table, and press “{_BUTTON}”."

    def _start(self, model: TableClassifier, table: Table, filename: str) -> None:
        param.parameterized.async_executor(partial(self._apply, model, table, filename))

    async def _apply(self, model: TableClassifier, table: Table, filename: str) -> None:
        try:
            predictions = (await asyncio.to_thread(model.prediction_table, table.frame))[
                ["predicted", "probability"]
            ]
        except Exception as error:
            self._app.refuse(describe(error))
            return
        self.downloads = {
            "New file with predictions": (
                "classified.csv",
                lambda _, name: table_bytes(table, name, predictions),
            )
        }
        self._app.presenter.notice = (
            f"Classified {len(predictions):,} rows of “{filename}”. Download has them."
        )
        self._app.refuse("")
