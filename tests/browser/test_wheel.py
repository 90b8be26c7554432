"""The wheel works outside the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser.driver import ROOT, Visitor, serving

pytestmark = pytest.mark.browser


def test_the_wheel_trains_and_serves_the_app(browser, tmp_path, monkeypatch):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl")], check=True)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.chdir(tmp_path)
    found = subprocess.check_output(
        [sys.executable, "-c", "import gnnviz.files as f; print(f.app_folder())"], text=True
    )
    assert Path(found.strip()) == site / "gnnviz" / "_app"

    command = [sys.executable, str(site / "bin" / "gnnviz")]
    assert json.loads(subprocess.check_output([*command, "train", "karate", "--json"]))["test_mean"] > 0.7
    templates = Path("gnnviz", "exports", "templates")
    assert {path.name for path in (site / templates).iterdir()} == {path.name for path in (ROOT / templates).iterdir()}
    with serving(tmp_path / "home", command, cwd=tmp_path) as server:
        visitor = Visitor(browser, server.url)
        visitor.open("/")
        visitor.button("Train GCN").click()
        visitor.text("Test accuracy").wait_for()
        assert visitor.problems == []
        visitor.page.close()
