"""A user's own class as a model: named by whoever starts the program, and by nothing that is stored."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch_geometric.nn import GATConv, GraphConv

import gnnviz
from gnnviz.exceptions import GnnvizError, RecipeError, TrainingError
from gnnviz.inspection import explain
from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.recipes import MODELS, layer_files
from gnnviz.runs import Store
from gnnviz.views.registry import VIEWS
from tests.boards import build
from tests.samples import FLOORS, TASK_VARIANTS, easy, sample

SOURCE = '''
from pathlib import Path
from typing import Literal

import torch
import gnnviz

Path(__file__).with_suffix(".imported").touch()


class Gated(torch.nn.Module):
    """Weighs each neighbour by its likeness."""

    def __init__(self, in_channels, out_channels, sharpness: float = 2, gate: Literal["sigmoid", "tanh"] = "sigmoid"):
        super().__init__()
        self.linear, self.sharpness, self.gate = torch.nn.Linear(in_channels, out_channels), sharpness, gate

    def forward(self, x, edge_index):
        source, target = edge_index
        h = self.linear(x)
        weights = getattr(torch, self.gate)(self.sharpness * torch.cosine_similarity(h[source], h[target]))
        gnnviz.report_weights(edge_index, weights)
        return h.index_add(0, target, 0.2 * weights[:, None] * h[source])


class Faulty(Gated):
    def forward(self, x, edge_index):
        return x / self.missing
'''


@pytest.fixture(autouse=True)
def registry(monkeypatch):
    before = dict(MODELS)
    monkeypatch.setenv("GNNVIZ_DESCRIBED_LAYERS", "[]")
    yield
    MODELS.clear()
    MODELS.update(before)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "my layers.py").write_text(SOURCE)
    return path


def layer(file, name="Gated"):
    return getattr(layer_files.module_of(str(file)), name)


def command(*arguments):
    environment = {name: value for name, value in os.environ.items() if name != "GNNVIZ_DESCRIBED_LAYERS"}
    program = [sys.executable, "-m", "gnnviz", *map(str, arguments)]
    return subprocess.run(program, capture_output=True, encoding="utf-8", env=environment)


@pytest.mark.parametrize("task", TASK_VARIANTS)
def test_a_pyg_layer_learns_every_task(task):
    network = {"network": "modern"} if task in ("node", "regression") else {}
    settings = {"epochs": 30, "aggr": "mean", "dropout": 0, **network, **TASK_VARIANTS[task]}
    assert gnnviz.train(easy(task), GraphConv, device="cpu", **settings).test >= FLOORS[task] - 0.1


def test_keyword_arguments_are_settings(file):
    run = gnnviz.train("karate", layer(file), epochs=2, sharpness=0.5, gate="tanh")
    built = Checkpoint(run).network.layers[0].layer
    assert (built.sharpness, built.gate, run.recipe.flat()["gate"]) == (0.5, "tanh", "tanh")
    with pytest.raises(RecipeError, match="'gate' can't be 'relu'"):
        gnnviz.train("karate", layer(file), gate="relu")


def test_reported_weights_reach_the_attention_page(file):
    run = gnnviz.train(sample(), layer(file), epochs=3, device="cpu")
    snapshot, model = run.snapshot(), Checkpoint(run)
    (source, target), x = snapshot.layers[1]["fixed_edges"], torch.tensor(snapshot.embedding(0))
    h = model.network.layers[1].layer.linear(x).detach()
    expected = torch.sigmoid(2 * torch.cosine_similarity(h[source], h[target]))
    np.testing.assert_allclose(snapshot.layers[1]["reported"][:, 0], expected, atol=2e-3)
    assert build(VIEWS["attention"], run).canvases


def test_pygs_attention_is_heard_and_its_edges_are_explained(monkeypatch):
    monkeypatch.setattr(explain, "STEPS", 5)
    run = gnnviz.train(sample(), GATConv, heads=2, epochs=3, device="cpu")
    assert run.snapshot().layers[0]["attention"].shape[1] == 2
    np.testing.assert_allclose(explain.explain(Checkpoint(run), 7)["outcomes"][0], run.snapshot().output[7], atol=1e-4)


def test_a_layer_that_raises_shows_its_own_line(file):
    with pytest.raises(TrainingError, match=r"Faulty raised AttributeError.*my layers.py, line 28 \(return x / self"):
        gnnviz.train("karate", layer(file, "Faulty"))
    assert gnnviz.train("karate", epochs=1).status.state == "finished"


def test_the_command_takes_a_file_and_nothing_stored_imports_it(file, home, tmp_path):
    done = command(
        "compare", "karate", "--models", f"{file}:Gated", "--sharpness", 3, "--seeds", 1, "--epochs", 3, "--json"
    )
    assert done.returncode == 0, done.stderr
    (row,) = (row for row in json.loads(done.stdout)["results"] if row["model"] == "Gated" and not row["shuffled"])
    file.with_suffix(".imported").unlink()
    run = Store().open(row["runs"][0])
    assert run.recipe.model.model_dump()["sharpness"] == 3 and file.stem not in (run.folder / "run.json").read_text()
    assert build(VIEWS["attention"], run).canvases and build(VIEWS["embeddings"], run, method="pca").canvases
    with pytest.raises(GnnvizError, match="needs the code of the layer Gated"):
        gnnviz.predict(run, "karate")
    assert command("export", run.id, "--as", "bundle", "-o", tmp_path / "run.zip").returncode == 0
    assert command("import", tmp_path / "run.zip").returncode == 0
    assert not file.with_suffix(".imported").exists()


@pytest.mark.parametrize(
    ("ending", "message"),
    [(":Other", "has no class 'Other'. Its layers are: Gated, Faulty"), (":Path", "not a subclass")],
)
def test_a_wrong_name_is_refused(file, ending, message):
    with pytest.raises(RecipeError, match=message):
        layer_files.offer_files([f"{file}{ending}"])


def test_the_recorder_takes_a_dataset_and_hears_reports(file):
    dataset, model = gnnviz.load("communities:nodes=60"), layer(file)(gnnviz.load("communities").graph.num_features, 4)
    recorder = gnnviz.Recorder(dataset, model, name="Mine")
    recorder.record(1.0)
    recorder.close()
    run = recorder.run
    assert run.header["graph"] == dataset.name and run.recipe.model.label != dataset.name
    assert any("reported" in each for each in run.snapshot().layers)


def test_the_manuals_layer_trains(tmp_path, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "your-own-model.md").read_text("utf-8")
    (path := tmp_path / "manual.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    runpy.run_path(str(path), run_name="__main__")
    assert float(capsys.readouterr().out) > 0.6
