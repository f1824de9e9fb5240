"""A yardstick of bench_pages_speed, for `panel serve`: a page whose controls are Panel's widgets."""

import panel as pn

from benchmarks.bench_pages_speed import with_widgets
from interplay.dashboard.shell import open_from_address, serve

serve(open_from_address(with_widgets(pn.state.session_args["page"][0].decode())))
