"""The home page: what each page is for."""

import base64
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent

from interplay.dashboard.assets import STATIC, read_assets
from interplay.dashboard.catalog import PAGES
from interplay.engines.core import compiling

_CARDS = [
    {
        "key": key,
        "name": entry.name,
        "question": entry.question,
        "summary": entry.summary,
        "picture": "data:image/webp;base64," + base64.b64encode(path.read_bytes()).decode()
        if path.exists()
        else "",
    }
    for key, entry in PAGES.items()
    for path in [STATIC / "previews" / f"{key}.webp"]
]


class Home(JSComponent):
    cards = param.List(_CARDS, instantiate=False)
    notice = param.String()

    _esm = read_assets("dom.js", "home.js")
    _stylesheets = [read_assets("theme.css", "home.css")]

    def __init__(self, **params: Any) -> None:
        super().__init__(sizing_mode="stretch_both", margin=0, **params)
        pn.state.add_periodic_callback(self._say_if_compiling, period=500)

    def _say_if_compiling(self) -> None:
        self.notice = compiling.NOTICE if compiling.is_compiling() else ""
