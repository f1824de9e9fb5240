"""A server on loopback answers to its own names only.

Any web site can point a name of its own at 127.0.0.1, and so reach the server through its visitor's browser.
"""

import argparse
import fnmatch
import ipaddress
import re
import socket
import sys
from collections.abc import Sequence
from functools import cache

import panel as pn
from bokeh.settings import settings
from tornado.httputil import HTTPHeaders, ResponseStartLine
from tornado.web import RequestHandler

_OWN_NAMES = ("localhost", "*.localhost", "127.0.0.1", "[[]::1]")
_REFUSAL = b"This server does not answer to that name. Its owner can add it with --allow-websocket-origin.\n"


def foreign_names(address: str | None, origins: Sequence[str]) -> re.Pattern[str]:
    """The host names to refuse. Ports do not count, since a tunnel or a proxy changes them."""
    places = socket.getaddrinfo(address or "0.0.0.0", None)
    if not all(ipaddress.ip_address(place[4][0]).is_loopback for place in places):
        return re.compile("(?!)")  # it is reached by names that only its owner knows
    given = [
        host.partition(":")[0].lower() for host in (address or "", *origins, *settings.allowed_ws_origin())
    ]
    return re.compile(f"(?!{'|'.join(map(fnmatch.translate, [*_OWN_NAMES, *given]))}).*$")


class Refusal(RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.finish(_REFUSAL)


@cache
def _foreign_to_this_process() -> re.Pattern[str]:
    """Panel tells an app nothing about its server, so this reads the command line."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--address")
    parser.add_argument("--allow-websocket-origin", action="append", default=[])
    options = parser.parse_known_args(sys.orig_argv)[0]
    return foreign_names(options.address, options.allow_websocket_origin)


def admit_session() -> bool:
    """Under Panel's own command, a foreign name can be turned away only once its session is being made."""
    request = pn.state.curdoc.session_context.request
    if not _foreign_to_this_process().match(getattr(request, "host_name", "localhost")):  # --warm has none
        return True
    pn.config.authorize_callback = lambda _user: False  # of this session: Panel closes its websocket
    if request.connection.stream:
        headers = HTTPHeaders({"Content-Length": str(len(_REFUSAL))})
        request.connection.write_headers(ResponseStartLine("HTTP/1.1", 403, "Forbidden"), headers, _REFUSAL)
        request.connection.close()
    return False
