"""From an uploaded file to a table that is ready to learn from, by way of a preview."""

from collections.abc import Hashable
from html import escape
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

from interplay.dashboard.components.table_dialog import TableDialog
from interplay.dashboard.components.table_preview import error_html, text_pane
from interplay.dashboard.components.upload import FileInput
from interplay.engines.data.limits import MAX_UPLOAD_BYTES
from interplay.engines.data.preparing import PreparedTable, Task, guess_target, prepare_table
from interplay.engines.data.table import Table


class TableSource(pn.viewable.Viewer):
    """An upload button for a sidebar. An upload opens a preview, in which the user picks the columns.

    A page watches `prepared`, which changes together with `table` and `filename` when the user accepts.
    """

    table = param.ClassSelector(class_=Table)
    prepared = param.ClassSelector(class_=PreparedTable)
    filename = param.String()

    def __init__(self, task: Task, **params: Any) -> None:
        super().__init__(**params)
        self._task = task
        self._dialog: TableDialog | None = None
        self._upload = FileInput(
            label="Upload a table", uploaded_label="Upload another table", variant="outlined", size="small",
            description=f"CSV, Excel, Parquet, ARFF or LIBSVM, up to {MAX_UPLOAD_BYTES // 10**6} MB",
            sizing_mode="stretch_width", margin=(4, 0),
        )  # fmt: skip
        self._upload.param.watch(self._on_upload, "value")
        self._upload.param.watch(lambda event: self._tell(event.new), "refusal")
        self._summary = text_pane(margin=0)
        self._layout = pn.Column(self._upload, self._summary, sizing_mode="stretch_width", margin=0)

    def __panel__(self) -> pn.Column:
        return self._layout

    def load(self, frame: pd.DataFrame, target: Hashable | None = None, name: str = "table") -> None:
        """Accept a frame without asking, as a notebook does. The user can still change its columns."""
        table = Table(frame.rename(columns=str))
        column = guess_target(table.frame, self._task) if target is None else str(target)
        prepared = prepare_table(table.frame, column, self._task)
        self._new_dialog(name, b"").show(table, prepared)
        self._accept(name, table, prepared)

    def _new_dialog(self, name: str, data: bytes) -> TableDialog:
        """Made only when there is a table, so that its widgets do not delay the page's first paint."""
        dialog = self._dialog = TableDialog(self._task, name, data, self._accept)
        reopen = pmui.Button(
            label="Columns and notes", variant="text", size="small", on_click=lambda _: dialog.open(),
            sizing_mode="stretch_width", margin=0,
        )  # fmt: skip
        self._layout[2:] = [reopen, dialog.layout]
        return dialog

    def _on_upload(self, event: param.parameterized.Event) -> None:
        self._new_dialog(self._upload.filename, event.new).read()

    def _accept(self, name: str, table: Table, prepared: PreparedTable) -> None:
        assert self._dialog is not None
        self._dialog.close()
        self.param.update(table=table, prepared=prepared, filename=name)
        self._tell()

    def _tell(self, refusal: str = "") -> None:
        text = ""
        if self.prepared is not None:
            n_rows, n_features = self.prepared.features.shape
            text = f"<b>{escape(self.filename)}</b>: {n_rows:,} rows, {n_features:,} features"
        self._summary.object = error_html(refusal) or text
