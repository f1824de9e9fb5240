"""The dialog in which a user checks how a table was read and picks its columns."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from html import escape
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from interplay.dashboard.components.table_preview import (
    both_ends,
    error_html,
    notes_html,
    preview_html,
    text_pane,
)
from interplay.dashboard.live.run import describe
from interplay.engines.data.preparing import PreparedTable, Task, guess_target, prepare_table
from interplay.engines.data.reading import open_table
from interplay.engines.data.table import Table

Action = Callable[[], Awaitable[None]]

_MOST_OPTIONS = 1000
_AUTO = {"Automatic": "auto"}
_ENCODINGS = _AUTO | {
    "UTF-8": "utf-8", "Western": "cp1252", "Central European": "cp1250", "Cyrillic": "cp1251",
    "Greek": "cp1253", "Turkish": "cp1254", "Chinese": "gb18030", "Japanese": "cp932", "Korean": "cp949",
    "Mac Roman": "mac-roman",
}  # fmt: skip
_MARKS = _AUTO | {"Empty cells only": "="}  # the prefix keeps any label apart from "auto"
_WIDE = {"sizing_mode": "stretch_width"}


def _select(label: str, options: Any = (), **settings: Any) -> pmui.Select:
    return pmui.Select(label=label, options=options or [], **_WIDE, **settings)


class TableDialog:
    """One table under review: that of a file's bytes, or one that is given."""

    def __init__(
        self, task: Task, name: str, data: bytes, accept: Callable[[str, Table, PreparedTable], None]
    ) -> None:
        self._task, self._name, self._data = task, name, data
        self._turn = asyncio.Lock()
        self._is_filling = False
        self._sheet = _select("Sheet", visible=False)
        self._header = _select("Header", _AUTO | {"Yes": True, "No": False})
        self._decimal = _select("Decimal mark", _AUTO | {"Point": ".", "Comma": ","})
        self._encoding = _select("Encoding", _ENCODINGS)
        self._target = _select("Label column" if task == "classify" else "Target column")
        self._mark = _select("Unlabelled rows", _MARKS, visible=task == "classify")
        self._ignore = pmui.MultiChoice(label="Leave out", **_WIDE)
        self._keep = pmui.MultiChoice(label="Ids to keep", visible=False, **_WIDE)
        self._heading, self._preview, self._notes = (text_pane() for _ in range(3))
        self._heading.object = f"<h2>{escape(name)}</h2>"
        self._use = pmui.Button(
            label="Use this table",
            disabled=True,
            on_click=lambda _: accept(name, self._table, self._prepared),
        )
        cancel = pmui.Button(label="Cancel", variant="text", on_click=lambda _: self.close())
        formats = pn.Row(
            self._sheet, self._header, self._decimal, self._encoding, visible=bool(data), **_WIDE
        )
        self._columns = pn.Row(self._target, self._mark, self._ignore, self._keep, visible=False, **_WIDE)
        buttons = pn.Row(pn.HSpacer(), cancel, self._use, **_WIDE)
        self._body = pn.Column(
            self._heading, formats, self._preview, self._columns, self._notes, buttons, **_WIDE
        )
        paper = {"width": "100%", "backgroundImage": "none", "paddingTop": "12px"}
        self.layout = pmui.Dialog(
            self._body, open=bool(data), width_option="md", sx={"& .MuiDialog-paper": paper}
        )
        for row, action in ((formats, self._read), (self._columns, self._prepare)):
            for widget in row:
                widget.param.watch(lambda _, action=action: self._start(action), "value")

    def open(self) -> None:
        self.layout.open = True

    def close(self) -> None:
        self.layout.open = False

    def read(self) -> None:
        self._start(self._read)

    def show(self, table: Table, prepared: PreparedTable) -> None:
        self._show_table(table, prepared.target_name)
        self._show_prepared(prepared)

    def _start(self, action: Action) -> None:
        async def attempt() -> None:
            async with self._turn:  # in order, so that the latest choice is the one shown
                self._use.disabled = self._body.loading = True
                try:
                    await action()
                except Exception as error:
                    self._notes.object = error_html(describe(error))
                self._body.loading = False

        if not self._is_filling:
            param.parameterized.async_executor(attempt)

    def _fill(self, widget: Any, **settings: Any) -> None:
        """Set a widget without taking that for the user's choice."""
        self._is_filling = True
        widget.param.update(**settings)
        self._is_filling = False

    async def _read(self) -> None:
        self._preview.object, self._columns.visible = "", False
        decimal, encoding = (
            None if field.value == "auto" else field.value for field in (self._decimal, self._encoding)
        )
        table = await asyncio.to_thread(
            open_table, self._data, self._sheet.value, self._header.value, decimal, encoding
        )
        self._show_table(table, guess_target(table.frame, self._task))
        await self._prepare()

    async def _prepare(self) -> None:
        self._show_columns([])
        mark = None if self._mark.value == "auto" else self._mark.value.removeprefix("=")
        choices = (self._target.value, self._task, self._ignore.value, mark, self._keep.value)
        self._show_prepared(await asyncio.to_thread(prepare_table, self._table.frame, *choices))

    def _show_table(self, table: Table, target: Hashable) -> None:
        self._table = table
        names = list(dict.fromkeys([*both_ends(table.frame.columns, _MOST_OPTIONS), target]))
        self._fill(self._sheet, options=list(table.sheets), value=table.sheet, visible=len(table.sheets) > 1)
        self._fill(self._target, options=names, value=target)
        self._fill(self._ignore, options=names, value=[])
        self._fill(self._keep, options=[], value=[], visible=False)
        n_rows, n_columns = table.frame.shape
        self._heading.object = f"<h2>{escape(self._name)}</h2>{n_rows:,} rows, {n_columns:,} columns"
        self._columns.visible = True

    def _show_columns(self, left_out: list[Hashable]) -> None:
        frame, target = self._table.frame, self._target.value
        self._preview.object = preview_html(frame, target, [*self._ignore.value, *left_out])
        labels = frame[target][:100_000].value_counts().index[:20]
        texts = [f"{label:.15g}" if isinstance(label, float) else str(label) for label in labels]
        marks = _MARKS | {f"Marked {text}": f"={text}" for text in texts}
        self._fill(
            self._mark,
            options=marks,
            value=self._mark.value if self._mark.value in marks.values() else "auto",
        )

    def _show_prepared(self, prepared: PreparedTable) -> None:
        self._prepared = prepared
        ids = [*self._keep.value, *prepared.ids]
        self._fill(self._keep, options=ids, visible=bool(ids))
        self._show_columns(prepared.left_out)
        self._notes.object = notes_html([*self._table.notes, *prepared.notes])
        self._use.disabled = False
