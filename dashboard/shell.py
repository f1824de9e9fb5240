"""A served page: the header, and under it the app that the address asks for."""

from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from interplay.dashboard.assets import STATIC, read_assets
from interplay.dashboard.catalog import PAGES
from interplay.dashboard.live import settings
from interplay.dashboard.live.base import LiveApp
from interplay.dashboard.live.instrument import Instrument
from interplay.dashboard.pages.home import Home
from interplay.dashboard.warm_up import start_warm_up
from interplay.engines.core.errors import InputError


def _theme(accent: str, ground: str, card: str, ink: str, muted: str, line: str) -> dict[str, Any]:
    return {
        "palette": {
            "primary": {"main": accent},
            "background": {"default": ground, "paper": card},
            "text": {"primary": ink, "secondary": muted},
            "divider": line,
        },
        "typography": {"button": {"textTransform": "none"}},
    }


THEME = {
    "light": _theme("#0b63a8", "#f3f5f8", "#ffffff", "#1c2430", "#566170", "#dde2e9"),
    "dark": _theme("#6cb8f0", "#0f141b", "#19212c", "#e6ebf2", "#a3aebd", "#303b4a"),
}
_LAYOUT = {
    "& .header": {"background": "#14273f", "color": "#fff", "boxShadow": "none"},
    "& .MuiToolbar-root": {"minHeight": "48px !important", "height": "48px", "margin": 0},
    "& .title": {"fontSize": "1.25rem", "fontWeight": 700},
    "& .main, & .main-scroll, & .main-content": {"padding": 0, "height": "100%"},
}


def template(content: Any, current: str = "") -> pmui.Page:
    theme = "&theme=dark" if pn.config.theme == "dark" else ""
    links = "".join(
        f'<a href="?page={key}{theme}" aria-current="{str(key == current).lower()}">{entry.name}</a>'
        for key, entry in PAGES.items()
    )
    page = pmui.Page(
        title="Interplay",
        site_url="?page=home",
        meta_title=f"{PAGES[current].name} · Interplay" if current in PAGES else "Interplay",
        favicon=STATIC / "logo.svg",
        header=[pn.pane.HTML(f"<nav>{links}</nav>", stylesheets=[read_assets("nav.css")], margin=0)],
        main=[content],
        theme_config=THEME,
        busy_indicator=None,
        sx=_LAYOUT,
        template=STATIC / "page.html",
    )
    # Left linked to the server's own flag, every message of any session would redraw every open page.
    with edit_readonly(page):
        page.busy = False
    return page


def _argument(name: str) -> str:
    return pn.state.session_args.get(name, [b""])[-1].decode(errors="replace")


def open_from_address(app_class: type[LiveApp]) -> Instrument:
    """Start the run that the address describes. Its first picture goes out with the page."""
    app, refusal = app_class(), ""
    given = [name for name in app.setting_names() if name in pn.state.session_args]
    try:
        settings.assign(app, {name: _argument(name) for name in given})
    except InputError as error:
        refusal = f"This link has a setting that the page cannot take. {error}"
    app.player.step()  # and no further until the page has loaded, which a run would slow down
    pn.state.onload(app.player.play)
    presenter = app.presenter
    presenter.refusal = refusal
    presenter.instrument.session_id = pn.state.curdoc.session_context.id
    presenter.paint()
    return presenter.instrument


def make_page() -> pmui.Page:
    key = _argument("page")
    page = template(open_from_address(PAGES[key].load()) if key in PAGES else Home(), key)
    start_warm_up()
    return page
