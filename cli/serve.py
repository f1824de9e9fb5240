"""`interplay serve`: `panel serve` on the dashboard, bound to this machine unless told otherwise."""

import argparse
import os
import socket

from panel.command.serve import Serve

from interplay.dashboard.assets import STATIC
from interplay.dashboard.warm_up import start_warm_up
from interplay.engines.core.errors import InputError

_LOCAL_NAMES = ("127.0.0.1", "localhost")


def run(arguments: argparse.Namespace) -> None:
    address, port = arguments.address, arguments.port
    try:
        socket.create_server((address, port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot serve on {address}:{port}: {error}. Try another --port or --address."
        ) from None

    # Bound to every interface, the server is reached by names that only its owner knows.
    hosts = ["*"] if address == "0.0.0.0" else [address, *_LOCAL_NAMES]
    origins = [f"--allow-websocket-origin={host}:{port}" for host in hosts]
    parser = argparse.ArgumentParser(prog="interplay serve")
    command = Serve(parser=parser)
    options = parser.parse_args(
        [
            str(STATIC.with_name("app.py")),
            f"--address={address}",
            f"--port={port}",
            "--log-level=warning",
            "--check-unused-sessions=2000",
            f"--basic-login-template={STATIC / 'login.html'}",
            *origins,
            *arguments.panel_options,
        ]
    )
    if arguments.spark:
        os.environ["INTERPLAY_SPARK"] = arguments.spark
    start_warm_up()
    print(f"Interplay is at http://{address}:{port}/app (Ctrl+C stops it)", flush=True)
    command.invoke(options)
