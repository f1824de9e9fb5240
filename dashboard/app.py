"""The file for `panel serve`. It runs once for each visitor."""

from interplay.dashboard.shell import make_page

make_page().servable()
