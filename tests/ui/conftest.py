import importlib
import json

import pytest

from gnnviz.errors import GnnvizError
from gnnviz.jobs import Job, Pool, cache
from gnnviz.ui import canvas
from tests.ui.wandering import Wanderer


@pytest.fixture
def scenes(monkeypatch):
    """The scenes on the canvases, by name. Jobs are done in this process."""

    def compute(self, work, **arguments):
        key, (module, function) = cache.key_of(work, arguments), work.split(".")
        if not cache.result_path(key).exists():
            job = getattr(importlib.import_module(f"gnnviz.jobs.work.{module}"), function)
            try:
                cache.store(key, job(lambda *report: None, **json.loads(json.dumps(arguments))))
            except GnnvizError as error:
                return Job(work, arguments, key, state="failed", message=str(error))
        return Job(work, arguments, key, state="done")

    def show(scene, name, height, on_event=None, **more):
        json.dumps(canvas.encode(scene), allow_nan=False)
        shown[name] = scene

    shown = {}
    monkeypatch.setattr(Pool, "compute", compute)
    monkeypatch.setattr(canvas, "show", show)
    monkeypatch.setattr("gnnviz.ui.access.visitor", lambda: "tester")  # an AppTest has no cookies
    monkeypatch.setattr("gnnviz.training.explain.STEPS", 3)
    return shown


@pytest.fixture
def wanderer(scenes, monkeypatch):
    return Wanderer(scenes, monkeypatch)
