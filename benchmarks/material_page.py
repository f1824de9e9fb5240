"""A yardstick of bench_pages_speed, for `panel serve`: Panel's own Material template with no content."""

import panel_material_ui as pmui

pmui.Page(title="Empty").servable()
