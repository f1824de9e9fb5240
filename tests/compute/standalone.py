"""A standalone Spark master with workers of one core each, all on 127.0.0.1."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyspark

from tests.browser import free_port, wait_until


def n_executors(context):
    return context._jsc.sc().getExecutorMemoryStatus().size() - 1  # the driver counts too


class Standalone:
    def __init__(self, folder, stack):
        self._folder, self._stack, port = Path(folder), stack, free_port()
        self.url = f"spark://127.0.0.1:{port}"
        self._start("master.Master", "--port", port)
        wait_until(lambda: "elected leader" in (self._folder / "master.Master.log").read_text(), 120)

    def add_worker(self, **environment):
        options = "--cores", 1, "--memory", "1g", "--work-dir", self._folder
        return self._start("worker.Worker", *options, self.url, **environment)

    def _start(self, role, *arguments, **environment):
        home = Path(pyspark.__file__).parent
        environment |= {
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(self._folder),
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.master.rest.enabled=false",
        }
        command = [home / "bin" / "spark-class", f"org.apache.spark.deploy.{role}"]
        command += ["--host", "127.0.0.1", "--webui-port", 0, *arguments]
        log = self._stack.enter_context((self._folder / f"{role}.log").open("a"))
        process = subprocess.Popen(map(str, command), env=os.environ | environment, stdout=log, stderr=log)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process


@contextmanager
def standalone(folder):
    with ExitStack() as stack:
        yield Standalone(folder, stack)
