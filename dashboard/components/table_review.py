"""A table under review: how to read it, which columns to use, and what comes of that."""

from collections.abc import Hashable
from copy import deepcopy
from typing import Any

import pandas as pd
import param

from interplay.dashboard.components.names import cell_text
from interplay.dashboard.live import settings
from interplay.engines.core.errors import InputError
from interplay.engines.data.columns.encoder import NoFeatureError
from interplay.engines.data.columns.preparing import (
    PreparedTable,
    Task,
    guess_target,
    prepare_table,
    usual_lags,
)
from interplay.engines.data.reading import open_table
from interplay.engines.data.table import Table

_ROWS, _COLUMNS, _CHARACTERS, _LABELS = 7, 1000, 40, 20
_FORMAT = ("sheet", "header", "decimal", "encoding")
_ROLES = {"label": ("target", "mark", "missing"), "rank": ("target", "group", "order", "missing")}
_AUTO: dict[str, Any] = {"Automatic": None}
_ENCODINGS = _AUTO | {
    "UTF-8": "utf-8", "Western": "cp1252", "Central European": "cp1250", "Cyrillic": "cp1251",
    "Greek": "cp1253", "Turkish": "cp1254", "Chinese": "gb18030", "Japanese": "cp932", "Korean": "cp949",
    "Mac Roman": "mac-roman",
}  # fmt: skip
_NO_TARGET_YET = " "  # no column has this name, since names are trimmed
_NO_TARGET = {"None yet: I will label the rows": _NO_TARGET_YET}
_MARKS = _AUTO | {"Empty cells only": "="}  # the prefix keeps the label "None" apart from None
_CODES = {"Automatic": (), "None: keep −999 and the like": ("",)} | {
    f"Also {code}": (code,) for code in ("-1", "0", "9", "99", "999", "9999", "-9", "-99", "-999", "-9999")
}


def _chosen(option: str | None) -> str | None:
    return option and option.removeprefix("=")


def _is_dated_series(prepared: PreparedTable) -> bool:
    """Whether the only feature is a date, which no two rows of a group share."""
    X = prepared.features
    if prepared.lags or X.shape[1] > 1 or not isinstance(X, pd.DataFrame) or X.dtypes.iloc[0].kind != "M":
        return False
    return not X.set_axis(["date"], axis=1).assign(group=prepared.groups).duplicated().any()


class TableReview(param.Parameterized):
    """Of a file's bytes, or of a table that is given. Its methods can take seconds."""

    sheet = param.Selector(label="Sheet")
    header = param.Selector(objects={"Automatic": "auto", "Yes": True, "No": False}, label="Header")
    decimal = param.Selector(objects=_AUTO | {"Point": ".", "Comma": ","}, label="Decimal mark")
    encoding = param.Selector(objects=_ENCODINGS, label="Encoding")
    target = param.Selector(label="Column to predict")
    group = param.Selector(label="Groups of rows")
    order = param.Selector(label="Order of rows")
    mark = param.Selector(objects=_MARKS, label="Unlabelled rows")
    missing = param.Selector(objects=_CODES, label="Codes for missing")

    def __init__(self, task: Task, filename: str, content: bytes = b"") -> None:
        super().__init__()
        self.filename, self._task, self._content = filename, task, content
        self.table: Table | None = None
        self.prepared: PreparedTable | None = None
        self._ignored: set[Hashable] = set()
        self._kept: set[Hashable] = set()

    def copy(self) -> "TableReview":
        """With choices of its own, and the same tables."""
        return deepcopy(self, {id(shared): shared for shared in (self.table, self.prepared)})

    def read(self) -> None:
        self.table = self.prepared = None
        self.take(open_table(self._content, self.sheet, self.header, self.decimal, self.encoding))

    def take(self, table: Table, target: Hashable | None = None) -> None:
        self.table, self._ignored, self._kept = table, set(), set()
        columns, half = table.frame.columns, _COLUMNS // 2
        target = guess_target(table.frame, self._task) if target is None else target
        # Labels and ids stand at either end.
        names = {name: name for name in [*columns[:half], *columns[-half:], target] if name is not None}
        self.param.target.objects = (_NO_TARGET if self._task == "label" else {}) | names
        target = _NO_TARGET_YET if target is None else target
        self.param.sheet.objects = list(table.sheets)
        named = {f"By {name}": f"={name}" for name in self.param.target.objects}
        self.param.group.objects, self.param.order.objects = _AUTO | named, _AUTO | named
        self.param.update(target=target, sheet=table.sheet, group=None, order=None)
        self._offer_marks()
        self._prepare()

    def choose(self, name: str, text: str) -> None:
        settings.assign(self, {name: text})
        if name in _FORMAT:
            self.read()
            return
        if name == "target":
            self._offer_marks()
        self._prepare()

    def toggle(self, column: str) -> None:
        """Leave a feature out, or bring back one that was left out or taken for an id or free text."""
        is_spare = self.prepared is not None and (column in self.prepared.ids or self.prepared.lags)
        is_id = column in self._kept or (is_spare and column not in self._ignored)
        (self._kept if is_id else self._ignored).symmetric_difference_update({column})
        self._prepare()

    def _offer_marks(self) -> None:
        assert self.table is not None
        column = self.table.frame.get(self.target)
        labels = [] if column is None else column[:100_000].value_counts().index[:_LABELS]
        texts = [f"{label:.15g}" if isinstance(label, float) else str(label) for label in labels]
        self.param.mark.objects = _MARKS | {f"Marked {text}": f"={text}" for text in texts}
        self.mark = None

    def prepare(self, lags: int = 0) -> PreparedTable:
        """The table under the user's choices."""
        assert self.table is not None
        ignored, kept = self._ignored - {self.target}, self._kept - {self.target}
        mark, group, order = map(_chosen, (self.mark, self.group, self.order))
        if self.target in (group, order):
            raise InputError("The column to predict cannot also group or order the rows.")
        target = None if self.target == _NO_TARGET_YET else self.target
        return prepare_table(
            self.table.frame, target, self._task, ignored, mark, kept, self.missing,
            group=group, order=order, lags=lags,
        )  # fmt: skip

    def _prepare(self) -> None:
        """A table that has nothing to rank but its dates is a series, so it gets lags."""
        assert self.table is not None
        self.prepared, can_lag = None, self._task == "rank"
        try:
            prepared = self.prepare()
            is_series = can_lag and not self._kept and _is_dated_series(prepared)
        except NoFeatureError:
            if not (is_series := can_lag):
                raise
        self.prepared = self.prepare(usual_lags(len(self.table.frame))) if is_series else prepared

    def card(self) -> dict[str, Any]:
        """What the dialog shows."""
        table, prepared = self.table, self.prepared
        formats = _FORMAT[len(self.param.sheet.objects) < 2 :] if self._content else ()
        card = {"name": self.filename, "format": [settings.control(self, name) for name in formats]}
        if table is None:
            return card
        # The target comes first, so that it shows without scrolling.
        names = [
            name
            for name in dict.fromkeys([self.target, *self.param.target.objects])
            if name != _NO_TARGET_YET
        ]
        left_out, ids = (set(prepared.left_out), set(prepared.ids)) if prepared else (set(), set())
        useless = left_out - ids | {_chosen(self.group)}
        beside_lags = set(names) - self._kept if prepared and prepared.lags else set()
        roles = dict.fromkeys(useless | left_out | beside_lags | self._ignored, "unused")
        roles[self.target] = "target"
        return card | {
            "shape": "{:,} rows, {:,} columns".format(*table.frame.shape),
            "roles": [settings.control(self, name) for name in _ROLES[self._task]],
            "columns": [
                {"name": name, "role": roles.get(name, "feature"), "free": name not in useless}
                for name in names
            ],
            "rows": [
                [cell_text(cell, _CHARACTERS) for cell in cells]
                for cells in table.frame.head(_ROWS)[names].to_numpy(object)
            ],
            "notes": [*table.notes, *(prepared.notes if prepared else ())],
            "ready": prepared is not None,
        }
