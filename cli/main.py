"""The `interplay` command, and how it ends."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from interplay.cli.arguments import parse_arguments
from interplay.cli.console import remark
from interplay.engines.core.errors import InputError, SettingError

_OPTIONS = {
    "n": "N",
    "max_seconds": "--seconds",
    "max_local_searches": "--searches",
    "n_jobs": "--jobs",
    "target": "--target",
    "spark": "--spark",
    "solver": "--solver",
    "rho": "--morse",
    "r": "--ratio",
}


def main(words: Sequence[str] | None = None) -> int:
    try:
        arguments = parse_arguments(words)
        if arguments.command != "serve":
            # Searching the libraries' objects for garbage, as they load and at the exit, slows a small job.
            gc.set_threshold(100_000)
            atexit.register(gc.freeze)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: remark(f"Warning: {message}")
            # Each command loads only its own engine.
            import_module(f"interplay.cli.{arguments.command}").run(arguments)
    except InputError as error:
        if isinstance(error, SettingError):
            error = SettingError(_OPTIONS.get(error.setting, error.setting), error.complaint)
        remark(f"interplay: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`; Python flushes once more at the exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
