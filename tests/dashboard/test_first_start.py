import os
import subprocess
import sys

from playwright.sync_api import expect

from interplay.dashboard.warm_up import rehearse
from tests.browser import Visitor, serving_dashboard

LATER_START = """
from interplay.dashboard.catalog import PAGES
from interplay.engines.core.runs import drain

for page in PAGES.values():
    drain(page.load()().run())
"""


def test_the_first_start_says_that_it_is_compiling(browser, tmp_path):
    empty_cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with (
        serving_dashboard(env=empty_cache) as address,
        Visitor(browser, f"{address}/app") as visitor,
    ):
        expect(visitor.open("packing").alert).to_contain_text("Compiling")


def test_a_later_start_compiles_nothing():
    rehearse()
    later = subprocess.run([sys.executable, "-c", LATER_START], capture_output=True, text=True, check=True)
    assert "Compiling" not in later.stderr


def test_imports_leave_the_process_as_it_was():
    code = """
import logging, sys
before = sys.getswitchinterval(), list(logging.getLogger("asyncio").filters)
import interplay.cli.serve, interplay.dashboard.shell
assert (sys.getswitchinterval(), logging.getLogger("asyncio").filters) == before
"""
    subprocess.run([sys.executable, "-c", code], check=True)
