"""The file for `panel serve`. It runs once for each visitor."""

from interplay.dashboard.hosts import admit_session
from interplay.dashboard.shell import serve_address

if admit_session():
    serve_address()
