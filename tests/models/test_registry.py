"""The model of CONTRIBUTING.md, registered from outside the package, through training, comparison and the views."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Literal

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis.what_if import Change
from gnnviz.exceptions import RecipeError, StoreError
from gnnviz.exports import script
from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.inspection.computation_graph import unroll
from gnnviz.inspection.script_data import script_arrays
from gnnviz.models.layer import Layer
from gnnviz.recipes import MODELS, models
from gnnviz.runs.summary import summarise
from gnnviz.studies.ranges import usual_values
from gnnviz.views.attention import ATTENTION
from gnnviz.views.board import Equation
from gnnviz.views.embeddings import EMBEDDINGS
from gnnviz.views.inspection import INSPECTION
from gnnviz.views.spectrum.learned import LEARNED
from gnnviz.views.training import TRAINING
from tests.boards import build, said
from tests.samples import FLOORS, TASK_VARIANTS, easy, sample

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The guide's files, with their model registered as at the start of a process."""
    for text, name in re.findall(r"```\w+\n(\{?# (lazy\w*\.\w+).*?)```", GUIDE, re.DOTALL):
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.setenv("GNNVIZ_MODELS", str(tmp_path / "lazy.py"))
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr("gnnviz.inspection.explain.STEPS", 3)
    models.import_outside_models()
    yield tmp_path
    MODELS.pop("lazy", None)
    for name in ("lazy", "lazy_layer"):
        sys.modules.pop(name, None)


def train(dataset=None, **settings):
    usual = {"epochs": 15, "learning_rate": 0.03, "dropout": 0, "device": "cpu"}
    return gnnviz.train(dataset or sample(), "lazy", **usual | settings)


@pytest.mark.parametrize(
    ("task", "settings"),
    [("node", {"samples": 2, "batch_size": 16}), ("link", {"train_share": 0.6}), ("graph", {"validation_share": 0})],
)
def test_it_learns_at_each_level(task, settings):
    assert train(easy(task), **TASK_VARIANTS[task], **settings).test >= FLOORS[task]


def test_the_guides_command_compares_it_in_worker_processes(folder):
    variable, _, *arguments = re.search(r"\$ (GNNVIZ_MODELS=.*)", GUIDE)[1].split()
    environment = os.environ | dict([variable.split("=")]) | {"PYTHONPATH": str(Path(gnnviz.__file__).parents[1])}
    command = [sys.executable, "-P", "-m", "gnnviz", *arguments, "--seeds", "1", "--epochs", "20", "--json"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = {row["model"]: row for row in json.loads(done.stdout)["results"]}
    assert list(rows) == ["mlp", "lazy", "lazy-shuffled"] and rows["lazy"]["test_mean"] > 0.85
    run = gnnviz.open_run(rows["lazy"]["runs"][0])
    assert run.recipe.model.pull == 0.8 and usual_values(run.recipe, "pull") == (0, 0.5, 1)
    assert summarise(run).model_label == "Lazy walk"


def test_the_views_show_it():
    run = train(pull=0.3)
    np.testing.assert_allclose(unroll(Checkpoint(run), 7)["outcome"], run.snapshot().output[7], atol=1e-5)
    assert [r"\alpha D^{-1} A" in shown.latex for shown in build(TRAINING, run).find(Equation)] == [True]
    for view, options, canvas in [
        (ATTENTION, {}, "attention"),
        (EMBEDDINGS, {}, "embedding"),
        (LEARNED, {}, "learned-bands"),
        (INSPECTION, {}, "tree"),
        (INSPECTION, {"question": "why"}, "explanation"),
        (INSPECTION, {"question": "what_if", "changes": (Change("add", 0, 59),)}, "graph"),
    ]:
        assert canvas in build(view, run, **options).canvases


def test_its_script_scores_as_its_run_did(folder, capsys):
    run = train()
    for name, content in script.script_files(run, script_arrays(run)).items():
        (folder / name).write_bytes(content)
    runpy.run_path(str(folder / "train.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(run.test, abs=0.1) and run.test > 0.8


def test_without_messages_and_a_template_it_is_said_what_is_missing(folder, monkeypatch):
    run = train()
    (folder / "lazy.jinja").unlink()
    monkeypatch.setattr(sys.modules["lazy_layer"].LazyLayer, "messages", Layer.messages)
    assert "Lazy walk doesn't write out its messages" in said(build(INSPECTION, run))
    assert "explanation" in build(INSPECTION, run, question="why").canvases
    assert script.obstacle(run).startswith("Lazy walk has no template")


def test_without_its_file_a_run_is_listed_and_says_what_it_needs():
    run = train(epochs=1)
    del MODELS["lazy"]
    assert (summarise(run).model_label, summarise(run).test) == ("lazy", run.test)
    with pytest.raises(StoreError, match=r"model 'lazy'.*GNNVIZ_MODELS"):
        gnnviz.predict(run.id)


def test_a_model_needs_a_layer_and_a_name_of_its_own():
    class Bare(models.ModelSettings):
        label = about = "Bare"
        name: Literal["bare"] = "bare"

    class Second(MODELS["gcn"]):
        pass

    for settings, reason in ((Bare, "lacks its layer"), (Second, "'gcn' is taken by GCN")):
        with pytest.raises(RecipeError, match=reason):
            models.register(settings)


@pytest.mark.parametrize(("name", "reason"), [("absent.py", "not a Python file"), ("json.py", "Rename the file")])
def test_a_file_that_cannot_be_imported_is_named(folder, monkeypatch, name, reason):
    (folder / "json.py").touch()
    monkeypatch.setenv("GNNVIZ_MODELS", str(folder / name))
    with pytest.raises(RecipeError, match=reason):
        models.import_outside_models()
