"""Asks for the class of one row after another."""

import param
from panel.custom import JSComponent

from interplay.dashboard.assets import read_assets


class Labeller(JSComponent):
    """The browser shows the next of `state["cards"]` without waiting, and sends each answer as a message."""

    state = param.Dict({"serial": 0, "cards": [], "classes": []})

    _esm = read_assets("dom.js", "labeller.js")
    _stylesheets = [read_assets("theme.css", "controls.css", "labeller.css")]
