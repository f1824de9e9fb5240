"""From an uploaded file to a table that is ready to learn from, by way of a preview."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from threading import Event
from typing import Any

import pandas as pd
import panel as pn
import param
from panel.custom import JSComponent

from interplay.dashboard.assets import read_assets
from interplay.dashboard.components.table_review import TableReview
from interplay.dashboard.components.upload import Upload
from interplay.dashboard.live.base import LiveApp
from interplay.dashboard.live.run import describe
from interplay.engines.data.columns.preparing import PreparedTable, Task, find_column
from interplay.engines.data.limits import MAX_UPLOAD_BYTES, abandoned
from interplay.engines.data.table import Table


class TableDialog(JSComponent):
    """The user checks how a table was read and picks its columns, and then it goes to `accept`."""

    card = param.Dict({})
    summary = param.String(doc="Of the table in use.")
    other_use = param.String(
        doc="The label of a second button, which gives the table as read to `use_other`."
    )
    n_files = param.Integer(doc="The dialog opens for each.")

    _esm = read_assets("dom.js", "controls.js", "table_dialog.js")
    _stylesheets = [read_assets("theme.css", "controls.css", "table_dialog.css")]

    def __init__(self, task: Task, accept: Callable[[Table, PreparedTable], None], app: LiveApp) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._task, self._accept, self._app = task, accept, app
        self.use_other: Callable[[Table, str], None] | None = None
        self._review: TableReview | None = None
        self._in_use: TableReview | None = None
        self._turn, self._tab_closed = asyncio.Lock(), Event()
        self.on_msg(lambda event: self.receive(event.data))

    def choices(self) -> TableReview:
        """For `accept`: the review as it stands, with which to prepare the table again."""
        assert self._review is not None
        return self._review.copy()

    def upload_button(self, load: Callable[[bytes, str], None] | None = None) -> Upload:
        """A page that takes other files too gives its own `load`, which passes tables on to `open`."""
        hint = f"CSV, Excel, Parquet, ARFF or LIBSVM, up to {MAX_UPLOAD_BYTES // 10**6} MB"
        return Upload(
            load or self.open, self._app.refuse, MAX_UPLOAD_BYTES, label="Upload a table", hint=hint
        )

    def load(self, frame: pd.DataFrame, target: Hashable | None = None) -> None:
        """Accept a frame without asking, as a notebook does. The user can still change its columns."""
        table, self._review = Table(frame.rename(columns=str)), TableReview(self._task, "Your table")
        self._review.take(table, None if target is None else find_column(table.frame, str(target)))
        self.card = self._review.card()
        self._use(self._review)

    def open(self, content: bytes, filename: str) -> None:
        if pn.state.curdoc and pn.state.curdoc.session_context:  # a dialog is often built before its session
            pn.state.on_session_destroyed(lambda _context: self._tab_closed.set())
        self._review = TableReview(self._task, filename, content)
        self.card = {"name": filename, "shape": "Reading…"}
        self.n_files += 1
        self._work(self._review, self._review.read)

    def receive(self, message: dict[str, Any]) -> None:
        if (review := self._review) is None:
            return
        match message:
            case {"type": "set", "name": name, "value": text}:
                self._work(review, partial(review.choose, name, text))
            case {"type": "toggle", "name": column}:
                self._work(review, partial(review.toggle, column))
            case {"type": "use"}:
                try:
                    self._use(review)
                except Exception as error:
                    self._app.refuse(describe(error))
            case {"type": "cancel" | "other" as choice}:
                if choice == "other" and self.use_other and review.table:
                    self.use_other(review.table, review.filename)
                self._review = self._in_use and self._in_use.copy()
                self.card = self._in_use.card() if self._in_use else {}

    def _work(self, review: TableReview, action: Callable[[], None]) -> None:
        """Away from the event loop, and in order, so that the latest choice is the one shown."""

        async def work() -> None:
            abandoned.set(self._tab_closed)
            async with self._turn:
                outcome = {"error": "", "serial": self.card.get("serial", 0) + 1}  # an equal card is not sent
                try:
                    await asyncio.to_thread(action)
                except Exception as error:
                    outcome["error"] = describe(error)
                if review is self._review:
                    self.card = review.card() | outcome

        param.parameterized.async_executor(work)

    def _use(self, review: TableReview) -> None:
        if review.table is not None and review.prepared is not None:
            self._accept(review.table, review.prepared)
            self._in_use, self._app.upload = review.copy(), review.filename
            n_rows, n_features = review.prepared.features.shape
            n_features += len(review.prepared.encoder.text_columns_)
            self.summary = (
                f"{review.filename}: {n_rows:,} rows, {n_features:,} feature{'s' * (n_features > 1)}"
            )
