"""One HTML page on how far a `TableClassifier` can be trusted. The command line loads it, without Panel."""

import jinja2
import pandas as pd

from interplay.dashboard.assets import read_assets
from interplay.dashboard.components.names import cell_text
from interplay.engines.svm import TableClassifier

_ROWS, _COLUMNS, _CHARACTERS, _CLASSES = 20, 12, 300, 12


def report_bytes(model: TableClassifier, frame: pd.DataFrame, predictions: pd.DataFrame, name: str) -> bytes:
    """`predictions` is the model's `prediction_table` of the frame's rows."""
    rows = predictions["probability"].reset_index(drop=True).dropna().nsmallest(_ROWS).index
    shown = frame.iloc[rows, :_COLUMNS]
    confusions = model.evidence_.confusions
    mistakes = confusions.stack().sort_values(ascending=False, kind="stable")
    page = jinja2.Template(read_assets("report.html"), autoescape=True).render(
        name=name,
        model=model,
        evidence=model.evidence_,
        percent="{:.1%}".format,
        confusions=confusions if len(confusions) <= _CLASSES else None,
        mistakes=[(*pair, count) for pair, count in mistakes.items() if count and pair[0] != pair[1]][:_ROWS],
        columns=shown.columns,
        uncertain=[
            (row + 1, predictions.iloc[row], [cell_text(cell, _CHARACTERS) for cell in cells])
            for row, cells in zip(rows, shown.to_numpy(object), strict=True)
        ],
    )
    return page.encode()
