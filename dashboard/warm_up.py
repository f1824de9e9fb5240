"""Does ahead of a visitor what they would wait for: compiling or loading kernels, and building figures."""

import os
import sys
import threading
from functools import cache

from bokeh.document import Document
from panel.io.state import set_curdoc

from interplay.dashboard.catalog import PAGES
from interplay.dashboard.live.base import LiveApp
from interplay.engines.core.runs import drain

_RESTOCK_SECONDS = 2  # by when the page that was taken has loaded
_stocking = threading.Lock()
_spares: dict[type[LiveApp], LiveApp] = {}


# Bokeh's current document is shared by all threads. A component whose module is imported while that is a
# visitor's is sent to the next visitor in a form that the browser refuses.
@set_curdoc(Document())
def _stock(app_class: type[LiveApp]) -> None:
    with _stocking:  # when a class arrives, many ask at once
        if app_class not in _spares:
            app = app_class()
            _ = app.presenter.whole
            _spares[app_class] = app


def take_app(app_class: type[LiveApp]) -> LiveApp:
    """An app that no one has used. As a rule its figures are built already."""
    restock = threading.Timer(_RESTOCK_SECONDS, _stock, [app_class])
    restock.daemon = True
    restock.start()
    return _spares.pop(app_class, None) or app_class()


def rehearse() -> None:
    for entry in PAGES.values():
        app_class = entry.load()
        for settings in app_class.rehearsals:
            drain(app_class(**settings).run())


@set_curdoc(Document())
def _prepare() -> None:
    rehearse()
    for entry in PAGES.values():
        _stock(entry.load())


@cache
def start_warm_up() -> threading.Thread:
    thread = threading.Thread(target=_prepare, name="interplay-warm-up", daemon=True)
    thread.start()
    if sys.platform != "win32":  # --warm starts this before --num-procs forks, which would copy held locks
        os.register_at_fork(before=thread.join)
    return thread
