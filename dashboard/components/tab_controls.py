"""Controls that stand in a tab, beside what they change."""

from typing import Any

import param
from panel.custom import JSComponent

from interplay.dashboard.assets import read_assets
from interplay.dashboard.live import settings
from interplay.dashboard.live.base import LiveApp
from interplay.engines.core.errors import InputError


class TabControls(JSComponent):
    """For view settings whose ranges depend on the run. Each control is as `settings.control` gives it."""

    shown = param.Dict({"specs": [], "answers": 0})

    _esm = read_assets("dom.js", "controls.js", "tab_controls.js")
    _stylesheets = [read_assets("theme.css", "controls.css", "tab_controls.css")]

    def __init__(self, app: LiveApp) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._app, self._last_request = app, 0
        self.on_msg(lambda event: self._receive(**event.data))

    def show(self, specs: list[dict[str, Any]]) -> None:
        self.shown = {"specs": specs, "answers": self._last_request}

    def _receive(self, name: str, value: Any, serial: int) -> None:
        self._last_request, refusal = serial, ""
        try:
            settings.assign(self._app, {name: str(value)} if name in self._app.view_settings else {})
        except InputError as error:
            refusal = str(error)
        self._app.refuse(refusal)
