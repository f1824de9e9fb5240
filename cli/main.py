"""The `interplay` command, and how it ends."""

import atexit
import gc
import signal
import warnings
from collections.abc import Sequence
from importlib import import_module

from interplay.cli.arguments import parse_arguments
from interplay.cli.console import remark
from interplay.cli.signals import ending_gently
from interplay.engines.core.errors import InputError, SettingError


def main(words: Sequence[str] | None = None) -> int:
    try:
        arguments = parse_arguments(words)
        if arguments.command != "serve":
            # Searching the libraries' objects for garbage, as they load and at the exit, slows a small job.
            gc.set_threshold(100_000)
            atexit.register(gc.freeze)
        with warnings.catch_warnings(), ending_gently():
            warnings.showwarning = lambda message, *_, **__: remark(f"Warning: {message}")
            # Each command loads only its own engine.
            import_module(f"interplay.cli.{arguments.command}").run(arguments)
    except SettingError as error:
        remark(f"interplay: {arguments.options.get(error.setting, error.setting)} {error.complaint}")
        return 2
    except InputError as error:
        remark(f"interplay: {error}")
        return 2
    except KeyboardInterrupt as interruption:
        return 128 + next(iter(interruption.args), signal.SIGINT)
    except BrokenPipeError:  # as under `| head`
        return 141
    except (OSError, MemoryError) as error:  # such as a full disk under a library's own files
        remark(f"interplay: The system could not go on: {str(error) or 'it is out of memory'}.")
        return 1
    return 0
