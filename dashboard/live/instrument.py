"""The frame of a live page in the browser: controls, verdict, picture, tabs and transport."""

import base64
from collections.abc import Callable, Collection
from dataclasses import asdict
from typing import Any

import panel as pn
import param
from panel.custom import Child, Children, JSComponent

from interplay.dashboard.assets import read_assets
from interplay.dashboard.components.figures import lighten
from interplay.dashboard.live.view import Reading, View

_FILL = {"sizing_mode": "stretch_both", "margin": 0}


def _hosted(content: Any) -> pn.viewable.Viewable:
    viewable = pn.panel(content)
    viewable.param.update(_FILL)
    for pane in viewable.select(pn.pane.Bokeh):
        lighten(pane.object)
    return viewable


class Instrument(JSComponent):
    """One component draws the whole frame: as a widget each, the controls would triple the first paint."""

    picture = Child()
    strip = Child()
    cards = Children()
    extras = Children()

    tabs = param.List()
    settings = param.Dict({})
    lessons = param.List()
    downloads = param.List()
    reading = param.Dict({})
    status = param.Dict({})
    nudges = param.Integer()
    session_id = param.String(doc="Set where the app is a whole served page, and so owns the address.")
    replay_position = param.Integer(None, doc="In an exported file, the frame on show.")

    _esm = read_assets(
        "dom.js", "controls.js", "lessons.js", "transport.js", "connection.js", "instrument.js"
    )
    _stylesheets = [read_assets("theme.css", "controls.css", "instrument.css", "sidebar.css")]

    def __init__(self, view: View, **params: Any) -> None:
        self._panels = view.panels
        self._opened: dict[str, pn.viewable.Viewable] = {}
        self.on_message: Callable[[dict[str, Any]], None] = lambda _message: None
        self.on_removed: Callable[[], None] = lambda: None
        super().__init__(
            picture=_hosted(view.picture),
            strip=None if view.strip is None else _hosted(view.strip),
            cards=[pn.Column(**_FILL) for _ in self._panels],
            tabs=[{"titles": list(tabs), "active": next(iter(tabs))} for tabs in self._panels],
            **params,
        )
        self.show_tabs([])

    @property
    def active_tabs(self) -> list[str]:
        return [card["active"] for card in self.tabs]

    @property
    def on_show(self) -> list[Any]:
        """The contents of the active tabs."""
        return [tabs[title] for tabs, title in zip(self._panels, self.active_tabs, strict=True)]

    def show_tabs(self, titles: Collection[str]) -> None:
        """Bring these tabs forward. A tab's figure goes to the browser when it is first shown."""
        cards = []
        for column, tabs, active in zip(self.cards, self._panels, self.active_tabs, strict=True):
            wanted = next((title for title in titles if title in tabs), active)
            if wanted not in self._opened:
                self._opened[wanted] = _hosted(tabs[wanted])
                column.append(self._opened[wanted])
            for title in tabs.keys() & self._opened.keys():
                # Hidden, not removed: a figure that Bokeh adds again keeps its old ranges.
                self._opened[title].visible = title == wanted
            cards.append({"titles": list(tabs), "active": wanted})
        self.tabs = cards

    def show_reading(self, reading: Reading) -> None:
        legend = [key._asdict() for key in reading.legend]
        self.reading = asdict(reading) | {"figures": list(reading.figures.items()), "legend": legend}

    def send_file(self, name: str, content: bytes) -> None:
        self._send_msg({"name": name, "content": base64.b64encode(content).decode()})

    def _handle_msg(self, data: dict[str, Any]) -> None:
        self.on_message(data)

    @classmethod
    def _patch_datamodel_ref(cls, model: Any, ref: str) -> None:
        """Panel would walk through every figure on each change of status, for 30 ms, to tag this model."""
        if not model.tags:
            model.tags = [f"__ref:{ref}"]

    def _cleanup(self, root: Any = None) -> None:
        """Panel calls this when a session ends."""
        super()._cleanup(root)
        if not self._models:
            self.on_removed()
