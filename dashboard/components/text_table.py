"""A small table whose cells are always plain text."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from interplay.dashboard.assets import read_assets


class TextTable(JSComponent):
    columns = param.List(item_type=str)
    rows = param.List(doc="A list of strings for each row.")
    note = param.String(doc="A sentence above the table; with no columns, the component is just this text.")
    prompt = param.String(doc="Follows the note, but not in a replay.")
    selected = param.Integer(-1, doc="The row to highlight.")
    clickable = param.Boolean()

    _esm = read_assets("dom.js", "table.js")
    _stylesheets = [read_assets("theme.css", "table.css")]

    def __init__(self, on_click: Callable[[int], None] | None = None, **params: Any) -> None:
        super().__init__(clickable=on_click is not None, **params)
        self._on_click = on_click

    def _handle_msg(self, row: int) -> None:
        if self._on_click and 0 <= row < len(self.rows):
            self._on_click(row)
