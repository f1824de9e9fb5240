"""Notebooks in a real JupyterLab, with every outside request refused."""

import math
import os
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.browser import Visitor, serving, wait_until

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*.ipynb"))
LAB = [
    *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
    *("--IdentityProvider.token=test", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"),
    *("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--expose-app-in-browser"),
]
# A cell should draw if it calls a chart function, or ends with an app or with a result that draws itself.
DRAWS = re.compile(
    r"_chart\(|show\(|^(app|model|native|result|cluster|(COBAS|\w+VM)\(.*\)\.fit\(.*\))\Z", re.M
)
IS_PAINTED = """canvases => canvases.some(canvas => {
    const copy = new OffscreenCanvas(64, 64).getContext("2d")
    if (canvas.width * canvas.height > 10000) copy.drawImage(canvas, 0, 0, 64, 64)
    return new Set(copy.getImageData(0, 0, 64, 64).data).size > 8
})"""
OWN_FIGURE = "own = bokeh.plotting.figure(height=200)\nown.line([1, 2], [1, 2])\nbokeh.io.show(own)"


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    settings = folder / "@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # else only the cells in view are in the page
    names = (
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_RUNTIME_DIR",
        "JUPYTERLAB_SETTINGS_DIR",
        "JUPYTERLAB_WORKSPACES_DIR",
    )

    @contextmanager
    def run_all(name, sources):
        cells = [nbformat.v4.new_code_cell(source) for source in [*sources, "print('The', 'end')"]]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / f"{name}.ipynb")
        with Visitor(browser, address, width=1500, height=1100) as visitor:
            page, visitor.file = visitor.page, folder / f"{name}.ipynb"
            page.goto(f"{address}/doc/workspaces/{name}/tree/{name}.ipynb?token=test")
            expect(page.get_by_text("| Idle")).to_be_attached()
            command(visitor, "notebook:run-all-cells")
            expect(page.get_by_text(re.compile("The end|Traceback"))).to_have_text("The end")
            yield visitor
            page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
            # In a notebook BokehJS sometimes logs this in the course of a run, and the figures still draw.
            visitor.problems[:] = [problem for problem in visitor.problems if problem != "Size mismatch"]

    with serving(LAB, cwd=folder, env=os.environ | dict.fromkeys(names, str(folder))) as address:
        yield run_all


def command(visitor, name):
    visitor.page.evaluate("name => { jupyterapp.commands.execute(name) }", name)


def run_cell(visitor, place):
    visitor.page.locator(".jp-Cell .cm-content").nth(place).click()
    visitor.page.keyboard.press("Control+Enter")


def assert_figures(page, sources):
    for place, source in enumerate(sources):
        if DRAWS.search(source):
            cell = page.locator(".jp-CodeCell").nth(place)
            cell.scroll_into_view_if_needed()
            wait_until(lambda cell=cell: cell.locator("canvas, img").evaluate_all(IS_PAINTED))


def assert_one_widget_drives_two_apps_and_a_chart(page):
    cell = page.locator(".jp-CodeCell", has_text="Discs in both")
    slider = cell.locator(".noUi-handle")
    slider.press("Home")
    densities = [0.5, 2 * math.pi / (2 + 2**0.5) ** 2]  # of two discs, in a circle and in a square
    for figures, density in zip(cell.locator(".figures").all(), densities, strict=True):
        expect(figures).to_contain_text(f"{density:.2%}")
    bars = (
        "Array.from(Bokeh.index.all_views()).flatMap(view => [...view.model.data_source?.data.Density ?? []])"
    )
    wait_until(lambda: page.evaluate(bars) == pytest.approx(densities))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_without_outputs_and_draws_every_figure(path, lab, missing_tool):
    if "spark" in path.stem and not shutil.which("java"):
        missing_tool("install Java 17 or newer")
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    sources = [cell.source for cell in cells]
    with lab(path.stem, sources) as visitor:
        assert_figures(visitor.page, sources)
        expect(visitor.verdict.last).not_to_be_empty()
        if path.stem == "tour":
            assert_one_widget_drives_two_apps_and_a_chart(visitor.page)


def test_an_app_works_after_a_users_output_notebook_and_a_rerun_stops_the_old_run(lab):
    sources = [
        "import bokeh.io, bokeh.plotting\nbokeh.io.output_notebook(bokeh.resources.INLINE)\napps = []",
        "from interplay.dashboard import ClusterApp",
        'apps.append(app := ClusterApp(n=13, method="mbh", budget=10**6))\napp',
        OWN_FIGURE,
        'print("States:", *(app.player.state for app in apps))',
    ]
    with lab("before", sources) as visitor:
        page, figures = visitor.page, visitor.page.locator(".figures")
        assert_figures(page, sources)
        expect(figures).to_contain_text("44.326801")
        visitor.press("Pause").wait_for("paused")
        front, box = visitor.picture(), page.locator(".picture").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 70, y + 30, steps=3)
        page.mouse.up()
        wait_until(lambda: visitor.picture() != front)

        page.get_by_role("spinbutton", name="Atoms N").click(click_count=3)
        page.keyboard.type("7\n")
        expect(figures).to_contain_text("16.505384")
        visitor.wait_for("running").tab("Isomers")
        expect(page.get_by_role("cell", name="16.505384")).to_be_visible()  # with no style from a CDN

        run_cell(visitor, 2)
        expect(figures).to_contain_text("44.326801")
        run_cell(visitor, 4)
        expect(page.get_by_text("States: stopped running")).to_be_visible()


def test_output_notebook_after_our_import_draws_and_so_does_the_export(lab, browser):
    sources = [
        "from interplay.dashboard import PackingApp",
        "import bokeh.io, bokeh.plotting\nbokeh.io.output_notebook()",
        OWN_FIGURE,
        "app = PackingApp(n=7, budget=20)\napp",
        "bokeh.io.output_notebook()",
    ]
    with lab("after", sources) as visitor:
        assert_figures(visitor.page, sources)
        visitor.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    export = visitor.file.with_suffix(".html")
    offline = dict.fromkeys(("require_js_url", "mathjax_url", "mermaid_js_url"), "")
    export.write_text(HTMLExporter(**offline).from_filename(visitor.file)[0], encoding="utf-8")
    with Visitor(browser, "") as reader:
        reader.page.goto(export.as_uri())
        assert_figures(reader.page, sources)
        assert reader.figures()["Radius"] == "0.333333333333"
        expect(reader.state).not_to_contain_text("tarting")
