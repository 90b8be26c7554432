"""The example notebook, in a real JupyterLab."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import ROOT, Visitor, free_port, wait_for

pytestmark = pytest.mark.browser

# Every cell is drawn, wherever the window is, and the server asks no other host for news or extensions.
SETTINGS = {
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}
FLAGS = "--no-browser --allow-root --ip=127.0.0.1 --IdentityProvider.token=test --expose-app-in-browser"
QUIET = "--LabApp.news_url=None --LabApp.extension_manager=readonly"


@contextmanager
def jupyter_lab(folder):
    for plugin, values in SETTINGS.items():
        file = folder / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    places = {"JUPYTERLAB_SETTINGS_DIR": "settings", "JUPYTERLAB_WORKSPACES_DIR": "spaces", "IPYTHONDIR": "ipython"}
    places |= {"JUPYTER_CONFIG_DIR": "config", "JUPYTER_DATA_DIR": "data"}
    port = free_port()
    command = [sys.executable, "-m", "jupyterlab", f"--port={port}", *FLAGS.split(), *QUIET.split()]
    environment = os.environ | {name: str(folder / place) for name, place in places.items()}
    process = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
    try:
        wait_for(process, f"http://127.0.0.1:{port}/api")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait(30)


def run_cell(tab, code):
    """Add a cell at the end, run it, and return what it printed."""
    tab.page.evaluate(
        """async (source) => {
          const { content } = jupyterapp.shell.currentWidget;
          content.model.sharedModel.addCell({ cell_type: "code", source });
          content.activeCellIndex = content.widgets.length - 1;
          await jupyterapp.commands.execute("notebook:run-cell");
        }""",
        code,
    )
    return tab.page.locator(".jp-CodeCell").last.locator(".jp-OutputArea").inner_text().strip()


def test_the_example_runs_and_its_views_answer_clicks_and_python(browser, tmp_path):
    shutil.copy(ROOT / "docs" / "example.ipynb", tmp_path)
    with jupyter_lab(tmp_path) as url:
        tab = Visitor(browser, url, height=900)
        page = tab.page
        tab.open("/lab/tree/example.ipynb?token=test")
        tab.text("| Idle").wait_for()
        assert page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.locator(".gnnviz")).to_have_count(4)
        assert page.locator('[data-mime-type="application/vnd.jupyter.error"]').count() == 0
        _, training, attention, comparison = page.locator(".gnnviz").all()
        expect(training).to_contain_text("Test accuracy")
        expect(comparison).to_contain_text("shuffled")

        graph = attention.locator('.gv[data-kind="graph"][data-drawn]').first
        graph.scroll_into_view_if_needed()
        assert graph.evaluate("(host) => [...host.view.selected]") == [0]
        x, y = graph.evaluate("({ view }) => [66, 67].map((place) => view.screen[place] * view.surface.scale)")
        graph.click(position={"x": x, "y": y})
        attention.get_by_label("Head", exact=True).select_option("Head 3")
        attention.get_by_role("slider", name="Epoch").fill("0")
        expect(attention.locator('.gv[data-name="timeline"]')).to_have_attribute("data-epoch", "0")
        asked = "print(attention.selection, attention.options['head'], attention.options['epoch'])"
        tab.until(lambda: run_cell(tab, asked) == "['33'] 2 0", "the choices in Python")

        run_cell(tab, "attention.selection = ['5', '6']; attention.save('a.svg'); attention.save('a.png')")
        tab.until(lambda: (tmp_path / "a.svg").exists() and (tmp_path / "a.png").exists(), "the saved figures")
        assert graph.evaluate("(host) => [...host.view.selected]") == [5, 6]
        assert (tmp_path / "a.svg").read_text(encoding="utf-8").count("<circle") >= 34
        assert len(Image.open(tmp_path / "a.png").getcolors(2**24)) > 100
        page.close()
    assert [problem for problem in tab.problems if "blob:" in problem or problem.startswith("request to")] == []
