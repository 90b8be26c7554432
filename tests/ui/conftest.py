import json

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from gnnviz.decks.preparer import Preparer
from gnnviz.jobs import Pool
from gnnviz.ui import actions, canvas
from tests.inline import InlinePool
from tests.ui.wandering import Wanderer


@pytest.fixture(autouse=True)
def no_packaged_components(monkeypatch):
    """Each new AppTest would search all installed packages for components, which takes longer than most pages do."""
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda self, **options: None)


@pytest.fixture(autouse=True)
def nothing_prepared_ahead(monkeypatch):
    """The thread that prepares slides would outlive its test, and train the tour into the stores of later ones."""
    monkeypatch.setattr(Preparer, "_want", lambda self, slides: None)


@pytest.fixture
def scenes(monkeypatch):
    """The scenes on the canvases, by name. Jobs are done in this process."""

    def show(scene, name, height, on_event=None, **more):
        json.dumps(canvas.encode(scene), allow_nan=False)
        shown[name] = scene

    shown = {}
    monkeypatch.setattr(Pool, "compute", InlinePool.compute)
    monkeypatch.setattr(canvas, "show", show)
    monkeypatch.setattr("gnnviz.ui.access.visitor", lambda: "tester")  # an AppTest has no cookies
    monkeypatch.setattr("gnnviz.inspection.explain.STEPS", 3)
    return shown


@pytest.fixture
def wanderer(scenes, monkeypatch):
    return Wanderer(scenes, monkeypatch)


def script(page):
    import runpy

    from gnnviz.files import app_folder
    from gnnviz.ui import shell

    shell.draw(lambda: runpy.run_path(str(app_folder() / "pages" / f"{page}.py")))


@pytest.fixture
def visit(home, scenes, monkeypatch):
    """Opens a page. A run that is started there ends at once, untrained."""

    def opened(page, **address):
        app = AppTest.from_function(script, args=(page,), default_timeout=60)
        app.query_params.update(address)
        return app.run()

    monkeypatch.setattr(Pool, "train", lambda self, run, device: run.update(state="stopped"))
    monkeypatch.setattr(actions, "DOUBLE_CLICK_SECONDS", 60)  # however slow the machine
    return opened
