"""An app in real JupyterLab, with every outside request refused."""

import os
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser import Visitor, serving, wait_until

CELLS = [
    "from interplay.dashboard import ClusterApp\napps = []",
    'apps.append(ClusterApp(n=13, method="mbh", budget=10**6))\napps[-1]',
    'print("States:", *(app.player.state for app in apps))',
]
LAB = [
    *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
    *("--IdentityProvider.token=test", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"),
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@pytest.fixture
def lab(browser, tmp_path):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "lab.ipynb")
    private = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), str(tmp_path))
    with (
        serving(LAB, cwd=tmp_path, env=os.environ | private) as address,
        Visitor(browser, address, width=1700, height=1400) as visitor,
    ):
        visitor.page.goto(f"{address}/lab/tree/lab.ipynb?token=test")
        expect(visitor.page.get_by_text("| Idle")).to_be_visible()
        yield visitor


def run_cell(lab, place):
    lab.page.locator(".jp-Cell .cm-content").nth(place).click()
    lab.page.keyboard.press("Control+Enter")


def test_a_slider_and_the_3d_view_work_and_a_rerun_stops_the_old_run(lab):
    run_cell(lab, 0)
    run_cell(lab, 1)
    expect(lab.page.locator(".figures")).to_contain_text("44.326801")
    lab.press("Pause").wait_for("paused")
    front, box = lab.picture(), lab.page.locator(".picture").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    lab.page.mouse.move(x + 70, y + 30, steps=3)
    lab.page.mouse.up()
    wait_until(lambda: lab.picture() != front)

    lab.slide("Atoms N", 0.2)
    expect(lab.page.locator(".figures")).not_to_contain_text("44.326801")
    lab.wait_for("running")

    run_cell(lab, 1)
    expect(lab.page.locator(".figures")).to_contain_text("44.326801")
    run_cell(lab, 2)
    expect(lab.page.locator(".jp-OutputArea-output").last).to_contain_text("States: stopped running")
