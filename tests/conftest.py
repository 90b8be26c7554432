import gc
import os
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# With torch and Streamlit loaded, the collector's usual pace takes about a seventh of the suite's time.
gc.set_threshold(100_000, 20, 20)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run, a file's tests share a process, as do all in the browser: two browsers slow each other down."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("browser" if item.get_closest_marker("browser") else item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def suite_home(tmp_path_factory):
    """Keep every test away from the user's own store. Tests share this one, and with it the catalogue's cache."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("home")
        patch.setenv("GNNVIZ_HOME", str(folder))
        patch.setenv("GNNVIZ_DATA", str(SHARED_DATA / "pyg"))
        yield folder


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty store for one test."""
    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def few_trees(monkeypatch):
    """Ten rounds of the baselines' trees, for tests in which their score needn't be good."""
    monkeypatch.setattr("gnnviz.baselines.labels._TREES", 0)


@pytest.fixture(scope="session")
def data():
    """The folder of real data beside the checkout. Under CI its absence is a failure."""
    if not SHARED_DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the real data is not in {SHARED_DATA}")
    return SHARED_DATA
