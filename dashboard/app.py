"""The file for `panel serve`. It runs once for each visitor."""

from interplay.dashboard.shell import serve_address

serve_address()
