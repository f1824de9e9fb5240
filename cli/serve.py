"""`interplay serve`: `panel serve` on the dashboard, bound to this machine unless told otherwise."""

import argparse
import os
import secrets
import socket
import ssl
from functools import partial
from typing import Any

from bokeh.settings import settings
from panel import config
from panel.auth import BasicLoginHandler
from panel.command.serve import Serve
from tornado.ioloop import PeriodicCallback
from tornado.process import task_id

from interplay.dashboard.assets import STATIC
from interplay.dashboard.hosts import Refusal, foreign_names
from interplay.dashboard.server import configure_process
from interplay.dashboard.warm_up import start_warm_up
from interplay.engines.core.errors import InputError


class _Login(BasicLoginHandler):
    def get(self) -> None:
        """After a wrong password, Panel comes back here without the link that the visitor followed."""
        home = f"{self.application.prefix}/app"
        link = self.get_cookie("next_url", home) if "error" in self.request.arguments else home
        self.request.arguments.setdefault("next", [link.encode()])
        super().get()


def _check_certificate(file: str, key: str | None, password: str | None) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(file, key, password)
    except OSError as error:
        raise InputError(
            f"--ssl-certfile and --ssl-keyfile must name a certificate and its key, as PEM: {error.strerror}."
        ) from error


class _Serve(Serve):
    def customize_kwargs(self, args: argparse.Namespace, server_kwargs: dict[str, Any]) -> dict[str, Any]:
        self._options, self._first_process = args, os.getpid()
        if not (args.cookie_secret or config.cookie_secret):
            args.cookie_secret = settings.cookie_secret() or secrets.token_urlsafe(32)
        kwargs = super().customize_kwargs(args, server_kwargs)
        if kwargs["auth_provider"].login_handler is BasicLoginHandler:
            kwargs["extra_patterns"].append((kwargs["auth_provider"].login_url, _Login))
        self._scheme = "https" if kwargs["ssl_certfile"] else "http"
        if kwargs["ssl_certfile"]:
            _check_certificate(kwargs["ssl_certfile"], kwargs["ssl_keyfile"], kwargs["ssl_password"])
        return kwargs

    def customize_server(self, server: Any) -> Any:
        """Runs in each process of --num-procs, after the fork, which a thread would not survive."""
        foreign = foreign_names(server.address, self._options.allow_websocket_origin)
        server._tornado.add_handlers(foreign.pattern, [(".*", Refusal)])
        configure_process()
        start_warm_up()
        if task_id() is not None:  # Tornado would leave the forks running when the first process is killed
            PeriodicCallback(partial(self._stop_if_orphaned, server), 500).start()
        if not task_id():
            host = f"[{server.address}]" if ":" in server.address else server.address
            link = f"{self._scheme}://{host}:{server.port}{server.prefix}/app"
            print(f"Interplay is at {link} (Ctrl+C stops it)", flush=True)
        return server

    def _stop_if_orphaned(self, server: Any) -> None:
        if os.getppid() != self._first_process:
            server.io_loop.stop()


def run(arguments: argparse.Namespace) -> None:
    address, port = arguments.address, arguments.port
    try:
        socket.create_server((address, port), family=socket.getaddrinfo(address, None)[0][0]).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot serve on {address}:{port}: {error}. Try another --port or --address."
        ) from None

    # Bound to every interface, the server is reached by names that only its owner knows.
    hosts = ["*"] if address == "0.0.0.0" else [address, "127.0.0.1", "localhost"]
    parser = argparse.ArgumentParser(prog="interplay serve")
    command = _Serve(parser=parser)
    options = parser.parse_args(
        [
            str(STATIC.with_name("app.py")),
            f"--address={address}",
            f"--port={port}",
            "--log-level=warning",
            "--check-unused-sessions=2000",
            *(f"--{page}-template={STATIC / 'login.html'}" for page in ("basic-login", "logout", "auth")),
            *(f"--allow-websocket-origin={host}:{port}" for host in hosts if ":" not in host),
            *arguments.panel_options,
        ]
    )
    if arguments.spark:
        os.environ["INTERPLAY_SPARK"] = arguments.spark
    if arguments.embed:
        from interplay.engines.data.sentences import sentence_model

        sentence_model(arguments.embed)  # its download, or its error, is for the owner and not for a visitor
        os.environ["INTERPLAY_EMBED"] = arguments.embed
    try:
        command.invoke(options)
    except ValueError as error:  # how Panel and Bokeh refuse an option
        raise InputError(str(error)) from error
