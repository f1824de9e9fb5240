"""A small table whose cells are always plain text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import panel as pn
import param
from panel.custom import Child, JSComponent

from interplay.dashboard.assets import read_assets

_STYLE = read_assets("theme.css", "table.css")


class Rows(JSComponent):
    """Puts a note above Panel's table, and lets the mouse or the keyboard choose a row."""

    grid = Child()
    note = param.String()
    prompt = param.String()
    selected = param.Integer(-1)
    clickable = param.Boolean()

    _esm = read_assets("dom.js", "table.js")
    _stylesheets = [_STYLE]


class TextTable(pn.viewable.Viewer):
    """A change appears at the next `draw`, which a page calls only while the table is on show."""

    columns = param.List(item_type=str)
    rows = param.List(doc="A list of strings for each row.")
    note = param.String(doc="A sentence above the table; with no columns, the component is just this text.")
    prompt = param.String(doc="Follows the note, but not in a replay.")
    selected = param.Integer(-1, doc="The row to highlight.")

    def __init__(
        self, on_click: Callable[[int], None] | None = None, stylesheets: Sequence[str] = (), **params: Any
    ) -> None:
        super().__init__(**params)
        look = {"stylesheets": [_STYLE, *stylesheets], "sizing_mode": "stretch_width", "margin": 0}
        self._grid = pn.pane.DataFrame(index=False, classes=[], disable_math=True, **look)
        self._box = Rows(grid=self._grid, clickable=on_click is not None)
        self.is_stale = True
        self.param.watch(lambda *_events: setattr(self, "is_stale", True), list(self.param))
        if on_click:
            self._box.on_msg(lambda event: 0 <= event.data < len(self.rows) and on_click(event.data))

    def draw(self) -> None:
        self._box.param.update(note=self.note, prompt=self.prompt, selected=self.selected)
        self.is_stale = False
        frame = pd.DataFrame(self.rows, columns=self.columns, dtype=object) if self.columns else None
        self._grid.param.update(object=frame, formatters=[str] * len(self.columns))  # keeps line breaks

    def __panel__(self) -> Rows:
        return self._box


class LazyTable(TextTable):
    """A table that is costly to fill. `fill(*arguments)` gives its parameters, and waits for `draw`."""

    def __init__(self, fill: Callable[..., Mapping[str, Any]], **params: Any) -> None:
        super().__init__(**params)
        self._fill = fill
        self._arguments: tuple[Any, ...] = ()
        self._filled = self._arguments

    def show(self, *arguments: Any) -> None:
        self._arguments = arguments
        self.is_stale |= arguments != self._filled

    def draw(self) -> None:
        if self._filled != self._arguments:
            self.param.update({"columns": [], "rows": [], "prompt": "", **self._fill(*self._arguments)})
            self._filled = self._arguments
        super().draw()
