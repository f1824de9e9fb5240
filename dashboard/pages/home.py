"""The home page: what each page is for."""

import base64
from dataclasses import asdict
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent

from interplay.dashboard.assets import STATIC, read_assets
from interplay.dashboard.catalog import PAGES
from interplay.engines.core import compiling


def _preview(key: str) -> str:
    image = (STATIC / "previews" / f"{key}.webp").read_bytes()
    return f"data:image/webp;base64,{base64.b64encode(image).decode()}"


class Home(JSComponent):
    cards = param.List()
    notice = param.String()

    _esm = read_assets("dom.js", "home.js")
    _stylesheets = [read_assets("theme.css", "home.css")]

    def __init__(self, **params: Any) -> None:
        cards = [asdict(entry) | {"picture": _preview(key)} for key, entry in PAGES.items()]
        super().__init__(cards=cards, sizing_mode="stretch_both", margin=0, **params)
        pn.state.add_periodic_callback(self._say_if_compiling, period=500)

    def _say_if_compiling(self) -> None:
        self.notice = compiling.NOTICE if compiling.is_compiling() else ""
