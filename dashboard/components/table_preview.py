"""A table's first rows and its notes, as HTML in which the user's text stays text."""

from collections.abc import Collection, Hashable, Iterable
from html import escape

import pandas as pd
import panel as pn

_ROWS, _COLUMNS, _CHARACTERS = 7, 40, 40
_STYLE = """
:host { font-size: 13px; line-height: 1.45; overflow-wrap: anywhere; }
.grid { overflow-x: auto; border: 1px solid #8884; border-radius: 6px; }
table { border-collapse: collapse; min-width: 100%; white-space: nowrap; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 10px; text-align: right; }
th { border-bottom: 1px solid #8886; }
.target { background: #0072b230; font-weight: 600; }
.unused { opacity: 0.45; }
th.unused { text-decoration: line-through; }
h2 { margin: 0; font-size: 18px; }
ul { margin: 0; padding-left: 18px; }
.error { padding: 6px 10px; border-left: 3px solid #d55e00; background: #d55e0020; }
"""


def text_pane(margin: int | tuple[int, int] = (4, 10)) -> pn.pane.HTML:
    return pn.pane.HTML(stylesheets=[_STYLE], disable_math=True, sizing_mode="stretch_width", margin=margin)


def both_ends(columns: pd.Index, count: int) -> list[Hashable]:
    """At most `count` columns, from both ends, where labels and ids stand."""
    return list(columns) if len(columns) <= count else [*columns[: count // 2], *columns[-count // 2 :]]


def preview_html(frame: pd.DataFrame, target: Hashable, unused: Collection[Hashable]) -> str:
    """The target comes first, so that it shows without scrolling."""
    names = [target, *(name for name in both_ends(frame.columns, _COLUMNS) if name != target)]
    styles = ["target", *("unused" * (name in unused) for name in names[1:])]

    def row(tag: str, cells: Iterable[object]) -> str:
        pairs = zip(styles, map(_cell_text, cells), strict=True)
        return "<tr>" + "".join(f'<{tag} class="{style}">{text}</{tag}>' for style, text in pairs) + "</tr>"

    body = "".join(row("td", cells) for cells in frame[names].head(_ROWS).itertuples(index=False))
    return f'<div class="grid"><table>{row("th", names)}{body}</table></div>'


def _cell_text(cell: object) -> str:
    if pd.isna(cell) is True:
        return ""
    text = f"{cell:.7g}" if isinstance(cell, float) else str(cell)
    return escape(text if len(text) <= _CHARACTERS else text[:_CHARACTERS] + "…")


def notes_html(notes: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(note)}</li>" for note in notes) + "</ul>"


def error_html(message: str) -> str:
    return f'<div class="error" role="alert">{escape(message)}</div>' if message else ""
