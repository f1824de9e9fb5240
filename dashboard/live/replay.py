"""A run as one HTML file that replays without Python or a network."""

import asyncio
import io
from typing import Any

import numpy as np
from bokeh.core.templates import get_env
from bokeh.document import Document
from bokeh.models import ColumnDataSource, CustomJS, UIElement
from panel.io.save import save
from panel.io.state import set_curdoc

from interplay.dashboard.assets import read_assets
from interplay.dashboard.components.chart import stale_charts
from interplay.dashboard.live.instrument import Instrument
from interplay.dashboard.live.run import History
from interplay.dashboard.live.view import View

MAX_FRAMES = 60

_SHOW_FRAME = """
for (const [model, name, values, indices] of tracks) model[name] = values[indices[cb_obj.replay_position]]
"""


def _as_arrays(column: Any) -> Any:
    """Bokeh searches lists for models, item by item and again and again, but not arrays."""
    if not isinstance(column, list) or not column:
        return column
    return list(map(_as_arrays, column)) if isinstance(column[0], list | np.ndarray) else np.array(column)


async def replay_html(title: str, view: View, history: History, tabs: list[str]) -> bytes:
    """Paint the frames on a spare view, and keep every property that changes as a track of values."""
    kept = history.kept
    places = np.unique(np.linspace(0, len(kept) - 1, MAX_FRAMES).round().astype(int))
    instrument = Instrument(view, replay_position=0, sizing_mode="stretch_both", margin=0)
    instrument.show_tabs(tabs)
    instrument.tabs = [{"titles": [tab], "active": tab} for tab in instrument.active_tabs]
    document = Document()
    with set_curdoc(document):
        root = instrument.get_root(document)
    document.add_root(root)

    def paint(frame: int) -> None:
        snapshot = kept[places[frame]][1]
        document.hold()  # Panel discards the events of a hold that it began itself
        with set_curdoc(document):
            instrument.show_reading(view.paint(snapshot))
            for chart in stale_charts(instrument.on_show):
                chart.draw()
            instrument.status = {"count": len(places), "progress": snapshot.progress}
        document.unhold()

    changes: dict[tuple[Any, str], dict[int, Any]] = {}

    def record(event: Any) -> None:
        if hasattr(event, "attr"):
            value = getattr(event.model, event.attr)
            is_table = isinstance(event.model, ColumnDataSource) and event.attr == "data"
            track = {name: _as_arrays(column) for name, column in value.items()} if is_table else value
            changes.setdefault((event.model, event.attr), {})[frame] = track

    # Once round the circle from the first frame, so that a value holds until its next change.
    paint(0)
    document.on_change(record)
    for frame in [*range(1, len(places)), 0]:
        paint(frame)
        await asyncio.sleep(0)  # other sessions go on; a thread would race them for Panel's global state
    document.remove_on_change(record)

    with document.models.freeze():
        for element in root.select({"type": UIElement}):  # Panel links its styles to a CDN; none is needed
            element.stylesheets = [sheet for sheet in element.stylesheets if not hasattr(sheet, "url")]
    tracks = []
    for (model, name), values in changes.items():
        frames = sorted(values)
        indices = (np.searchsorted(frames, np.arange(len(places)), side="right") - 1) % len(frames)
        tracks.append([model, name, [values[frame] for frame in frames], indices.tolist()])
    root.data.js_on_change("replay_position", CustomJS(args={"tracks": tracks}, code=_SHOW_FRAME))
    html = io.BytesIO()
    with set_curdoc(document):
        save(
            document,
            html,
            title=title,
            resources="inline",
            template=get_env().from_string(read_assets("replay.html")),
        )
    instrument._cleanup(root)
    return html.getvalue()
