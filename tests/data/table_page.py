"""A page that holds a table source and prints what it accepted. `panel serve` can serve this file."""

import panel as pn

from interplay.dashboard.components.table_source import TableSource
from interplay.dashboard.shell import template

source = TableSource("classify")
accepted = pn.pane.Str(css_classes=["accepted"])
source.param.watch(
    lambda event: accepted.param.update(object=f"{event.new.feature_names} {list(event.new.target[:4])}"),
    "prepared",
)
template(pn.Column(pn.Column(source, width=280), accepted)).servable()
