"""Finds or starts the one Spark context that a process can have, or says quickly why it cannot."""

import ipaddress
import os
import re
import shutil
import socket
import sys
import threading
import warnings
from pathlib import Path

from interplay.engines.core.errors import InputError
from interplay.engines.core.extras import expose_programs, from_extra

with from_extra("spark"):
    from py4j.protocol import Py4JError, Py4JJavaError
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkRuntimeError

APP_NAME = "Interplay"
_MASTER = re.compile(r"local(\[(\*|[1-9]\d*)(, *\d+)?\])?|spark://[^\s/]+:\d{1,5}")
_ANSWER_SECONDS = 4
_GET_JAVA = (
    "Spark needs Java 17 or newer on the PATH or in JAVA_HOME. Install one, for example with "
    "apt install default-jre-headless or conda install -c conda-forge openjdk."
)
_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # The driver's Java only passes bytes on: its optimising compiler would just take a core from the work.
    "spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1 -Dlog4j2.configurationFile="
    + Path(__file__).with_name("spark_log.properties").as_uri(),
}
_LOOPBACK = {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
_starting = threading.Lock()


def active_context() -> SparkContext:
    """The context of the user's own session, from any thread."""
    context = SparkContext._active_spark_context
    if context is None:
        raise InputError(
            'No Spark session is active. Start a classic one, or name a master, such as "local[*]".'
        )
    if str(context.master).startswith("local"):
        _use_this_python(context)
    return context


def context_for(master: str) -> SparkContext:
    """A context on that master. It stays open for the next run, since starting one takes seconds."""
    if not isinstance(master, str) or not _MASTER.fullmatch(master):
        raise InputError(
            'spark must be True, for the active session, or a master such as "local[*]" or '
            f'"spark://host:7077", not {master!r}. For YARN or Kubernetes, start the session yourself.'
        )
    on_loopback = master.startswith("local") or _route_to(master).is_loopback
    with _starting:
        if running := SparkContext._active_spark_context:
            if running.master == master and is_alive(running):
                return active_context()
            if running.appName != APP_NAME:
                raise InputError(
                    f"Your Spark session runs on {running.master}, and a process can have only one. "
                    f"Use it with spark=True, or stop it to use {master}."
                )
            running.stop()
        context = _start(master, on_loopback)
        _use_this_python(context)
        return context


def is_alive(context: SparkContext) -> bool:
    try:
        return (java := context._jsc) is not None and not java.sc().isStopped()
    except (Py4JError, ConnectionError):  # Java itself is gone
        return False


def _use_this_python(context: SparkContext) -> None:
    """Spark's own default is the PATH's python3, which seldom has Interplay."""
    context.pythonExec = os.environ.get("PYSPARK_PYTHON", sys.executable)


def _route_to(master: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """This machine's address as a standalone master sees it. Spark itself would try for a minute."""
    for address in master.removeprefix("spark://").split(","):  # any others are on standby
        host, _, port = address.rpartition(":")
        try:
            with socket.create_connection((host.strip("[]"), int(port)), _ANSWER_SECONDS) as line:
                here = ipaddress.ip_address(line.getsockname()[0])
                # Given a broken-off frame, Spark hangs up in silence. A web page would answer.
                line.sendall(b"\0")
                line.shutdown(socket.SHUT_WR)
                if not line.recv(1):
                    return here
        except (OSError, ValueError, OverflowError):
            continue
    raise InputError(
        f"No Spark master answers at {master}. Check that it is running and that this is its URL "
        '(the port is usually 7077), or use "local[*]".'
    )


def _start(master: str, on_loopback: bool) -> SparkContext:
    expose_programs()
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        raise InputError(_GET_JAVA)
    settings = _SETTINGS | (_LOOPBACK if on_loopback else {})
    try:
        with warnings.catch_warnings(
            action="ignore", category=FutureWarning
        ):  # of pandas, which it never sees
            return SparkContext(master, APP_NAME, conf=SparkConf().setAll(list(settings.items())))
    except PySparkRuntimeError as error:
        raise InputError(f"Spark did not start. {_GET_JAVA}") from error
    except Py4JJavaError as error:
        raise InputError(f"Spark did not start on {master}: {error.java_exception.getMessage()}") from error
