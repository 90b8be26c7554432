"""Exported scripts run, compute what gnnviz's own layers compute, and score as the run did."""

import ast
import os
import re
import runpy
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from click.testing import CliRunner

import gnnviz
from gnnviz.cli.export import export
from gnnviz.exceptions import GnnvizError
from gnnviz.exports import script
from gnnviz.graphs import Categories, Dataset, Graph, Target
from gnnviz.inspection.checkpoint import task_of
from gnnviz.inspection.script_data import script_arrays
from gnnviz.recipes import MODELS, make_recipe
from gnnviz.runs import Store
from gnnviz.tasks.features import raw_features
from gnnviz.training.weights import load_networks
from tests.samples import FLOORS, TASK_VARIANTS, easy, sample
from tests.tasks.test_metrics import trained, uneven
from tests.tasks.test_scaling import EDGES, people


def written(run, folder):
    for name, content in script.script_files(run, script_arrays(run)).items():
        (folder / name).write_bytes(content)
    text = (folder / "train.py").read_text()
    assert "\n" * 4 not in text and not re.search(r"(?<!\n\n)\n(class |if __name__|@)|[^:\s]\n    def ", text)
    return folder / "train.py"


def untrained(dataset, model, **settings):
    return Store().create(dataset, make_recipe(dataset, model, **settings))


def printed(run, folder, capsys):
    with torch.random.fork_rng():
        runpy.run_path(str(written(run, folder)), run_name="__main__")
    return capsys.readouterr().out


def last_line(run, folder, capsys):
    return printed(run, folder, capsys).splitlines()[-1]


def number(line):
    return float(line.rpartition(" ")[2])


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize("model", MODELS)
def test_each_model_scores_as_its_run_did(model, tmp_path, capsys):
    run = gnnviz.train(
        "communities:nodes=240,classes=3,signal=2", model, baselines=False, epochs=30, train_share=0.3, device="cpu"
    )
    assert run.test > 0.6
    assert number(last_line(run, tmp_path, capsys)) == pytest.approx(run.test, abs=0.06)


@pytest.mark.parametrize(
    ("task", "model", "settings"),
    [
        ("node", "sage", {"split": "inductive", "samples": 3, "batch_size": 64}),
        ("regression", "sage", {"train_share": 0.4}),
        ("link", "gcn", {"train_share": 0.6}),
        ("link", "gcn", {"train_share": 0.5, "split": "inductive"}),
        ("graph", "gin", {"graphs_per_step": 8}),
        ("infomax", "gcn", {"train_share": 0.3}),
        ("walk", "gcn", {"train_share": 0.3, "width": 16}),
    ],
)
def test_each_task_scores_as_its_run_did(task, model, settings, tmp_path, capsys):
    dataset = gnnviz.load("shapes:graphs=80" if task == "graph" else "communities:nodes=240,classes=3,signal=3")
    if task == "regression":
        dataset = replace(dataset, graph=replace(dataset.graph, target=Target("y", 5e4 + 1e4 * dataset.target.values)))
    run = gnnviz.train(dataset, model, baselines=False, epochs=25, device="cpu", **TASK_VARIANTS[task], **settings)
    assert run.test > 0.6
    assert number(last_line(run, tmp_path, capsys)) == pytest.approx(run.test, abs=0.1)


@pytest.mark.parametrize(
    ("task", "metric"),
    [
        ("node", "auc"),
        ("node", "balanced_accuracy"),
        ("node", "f1"),
        ("infomax", "ap"),
        ("link", "ap"),
        ("regression", "mae"),
    ],
)
def test_each_metric_scores_as_its_run_did(task, metric, tmp_path, capsys):
    dataset = uneven([0.8, 0.2], signal=2.5)
    graph = dataset.graph
    if task == "regression":
        graph = replace(graph, target=Target("y", 3 * graph.features[:, 0] + np.cos(np.arange(600))))
    elif task == "link":  # each edge runs from a lower first feature to a higher
        edges = np.take_along_axis(graph.edges, graph.features[graph.edges, 0].argsort(axis=0), axis=0)
        graph = replace(graph, edges=edges, directed=True)
    run = trained(graph, metric=metric, epochs=60, train_share=0.5, validation_share=0.2, **TASK_VARIANTS[task])
    assert run.test > 0.6
    assert number(last_line(run, tmp_path, capsys)) == pytest.approx(run.test, abs=0.06)


@pytest.mark.parametrize("task", TASK_VARIANTS)
@pytest.mark.parametrize("model", MODELS)
def test_every_model_trains_on_every_task(model, task, tmp_path, capsys):
    """The splits, inputs and ways of batching take turns, so that each meets each task.

    Degrees, eigenvectors and ids need not tell the classes apart, and SGD is slow, so then only the loss has to fall.
    """
    turn = list(MODELS).index(model) + list(TASK_VARIANTS).index(task)
    splits = {"graph": ["random"], "link": ["random", "inductive"]}.get(
        task, ["public", "random", "column", "inductive"]
    )
    split = splits[turn % len(splits)].replace("inductive", "random" if model == "spectral" else "inductive")
    inputs = ["structure", "eigenvectors", "given"]
    inputs += ["one-hot", "learned"] * (task != "graph" and split != "inductive")
    settings = {
        "split": split,
        "features": inputs[turn % len(inputs)],
        "epochs": 12,
        "width": 16,
        "patience": 8 * (turn % 2),
    }
    settings |= {"dropout": 0, "learning_rate": 1e-3 if turn % 3 == 2 else 0.01 if task == "graph" else 0.03}
    settings |= {"link": {"train_share": 0.6}, "graph": {"epochs": 3, "graphs_per_step": 2}}.get(task, {})
    settings |= {"optimizer": ("adam", "adamw", "sgd")[turn % 3], "decayed": ("all", "first-layer")[turn % 2]}
    if turn % 3 == 0:
        settings |= {"batch_size": 32} | ({"samples": 2} if "samples" in MODELS[model].settings() else {})
    if (model, task) == ("spectral", "graph"):
        with pytest.raises(GnnvizError, match="Spectral CNN"):
            untrained(sample(task), model, **TASK_VARIANTS[task], **settings)
        return
    output = printed(untrained(easy(task), model, **TASK_VARIANTS[task], **settings), tmp_path, capsys)
    first, *later = map(float, re.findall(r"loss ([\d.]+)", output.partition("Fold 1")[0]))
    line = output.splitlines()[-1]
    assert min(later) < first and line.startswith("Test ") and number(line) <= 1
    if settings["features"] == "given" and settings["optimizer"] != "sgd":
        assert number(line) >= FLOORS[task]


@pytest.mark.parametrize("task", ["node", "link", "infomax"])
def test_a_run_with_nothing_held_out_says_so(task, tmp_path, capsys):
    run = untrained(sample(), "gcn", **TASK_VARIANTS[task], epochs=2, train_share=1, validation_share=0, patience=1)
    assert "nothing held out" in last_line(run, tmp_path, capsys)


def awkward(weighted):
    """Directed, and if weighted with a loop too."""
    rng, count = np.random.default_rng(0), 20
    ring = np.arange(count)
    edges = np.c_[[ring, np.roll(ring, 1)], rng.permutation(2 * count).reshape(2, -1) % count]
    edges = edges[:, edges[0] != edges[1]]
    edges = np.c_[edges, [3, 3]] if weighted == "loop" else edges
    weights = rng.random(edges.shape[1]) + 0.5 if weighted else None
    target, positions = Target.of_labels("kind", ring % 2), rng.random((count, 2))
    return Dataset("awkward", Graph(ring, edges, weights, True, rng.normal(size=(count, 3)), (), target, positions))


@pytest.mark.parametrize(
    ("model", "weighted", "settings"),
    [
        *((model, weighted, {}) for model in MODELS for weighted in (False, True)),
        *(("gcn", "loop", {"propagation": kind}) for kind in ("symmetric", "mean", "sum", "both-degrees")),
        ("gcn", False, {"self_loops": False, "self_term": "learned", "activation": "tanh"}),
        ("gcn", False, {"self_term": "residual", "depth": 3, "batch_size": 4, "activation": "leaky-relu"}),
        ("gat", "loop", {"scoring": "gatv2", "output_heads": 2}),
        *(("sage", True, {"aggregator": kind, "l2_normalize": False}) for kind in ("sum", "max-pool", "lstm")),
        ("sage", False, {"aggregator": "sum", "samples": 0, "batch_size": 0}),
        ("cheb", True, {"lambda_max": "computed", "order": 3, "activation": "none"}),
        ("spectral", False, {"gains": "free", "basis": 5, "activation": "prelu"}),
        ("monet", "loop", {"coordinates": "positions", "kernel_scaling": "degree"}),
    ],
)
def test_the_scripts_network_is_the_runs(model, weighted, settings, tmp_path):
    """With every weight alike and every bias 0, how the two lay their parameters out no longer matters."""
    run = untrained(awkward(weighted), model, width=4, dropout=0, **settings)
    task, names = task_of(run), runpy.run_path(str(written(run, tmp_path)))
    data = names["load"]("train")
    ours, theirs = task.networks[0].eval(), names["Network"](3).to(names["device"]).eval()
    with torch.no_grad():
        for name, values in [*ours.named_parameters(), *theirs.named_parameters()]:
            values.fill_(0 if "bias" in name else 0.3)
        expected, nodes = task.shown.outputs(ours), torch.arange(20, device=names["device"])
        assert expected.std(0).min() > 1e-4
        torch.testing.assert_close(theirs(data, nodes).cpu(), expected, atol=1e-4, rtol=1e-3)
        if "sample" in names and settings.get("aggregator") != "lstm":  # these fan-outs take every neighbour
            some = nodes[[7, 2, 7]]
            torch.testing.assert_close(theirs(*names["sample"](data, some)).cpu(), expected[some], atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        *((model, {}) for model in ("gcn", "sage", "mlp", "gcnii", "gpr", "transformer")),
        ("gcn", {"norm": "layer", "jumping": "concat", "skip": False}),
        ("gcn", {"norm": "none", "jumping": "max", "own_state": False, "feed_forward": False}),
    ],
)
def test_the_scripts_modern_network_is_the_runs(model, settings, tmp_path):
    """Each weight follows from the sum of its indices, so it doesn't matter that one side transposes a matrix."""
    run = untrained(awkward(True), model, network="modern", depth=3, width=4, dropout=0, **settings)
    task, names = task_of(run), runpy.run_path(str(written(run, tmp_path)))
    data = names["load"]("train")
    ours, theirs = task.networks[0].eval(), names["Network"](data.x.shape[1]).to(names["device"]).eval()
    with torch.no_grad():
        for name, values in [*ours.named_parameters(), *theirs.named_parameters()]:
            values.copy_(torch.tensor(np.sin(np.indices(values.shape).sum(0) ** 2 + 1)) * ("bias" not in name) / 2)
        expected, nodes = task.shown.outputs(ours), torch.arange(20, device=names["device"])
        assert expected.std(0).min() > 1e-4
        torch.testing.assert_close(theirs(data, nodes).cpu(), expected, atol=1e-4, rtol=1e-3)


def test_sampling_draws_distinct_neighbours_and_scales_them_up(tmp_path):
    run = untrained(sample(), "gin", depth=1, samples=2)
    names = runpy.run_path(str(written(run, tmp_path)))
    data = names["load"]("train")
    part, _ = names["sample"](data, torch.arange(60, device=names["device"]))
    degrees = torch.bincount(data.edge_index[1], minlength=60)
    assert torch.equal(torch.bincount(part.edge_index.unique(dim=1)[1], minlength=60), degrees.clamp(max=2))
    torch.testing.assert_close(torch.bincount(part.edge_index[1], part.edge_weight, 60), degrees.float())
    assert set(map(tuple, part.edge_index.T.tolist())) < set(map(tuple, data.edge_index.T.tolist()))


def test_it_needs_no_gnnviz_and_a_users_words_stay_words(tmp_path):
    words = ['"""\nraise SystemExit(3)#', "'); {{ 1 / 0 }} {x} \\", "# imports \u202e 名"]
    dataset = sample()
    graph = replace(dataset.graph, target=replace(dataset.target, classes=tuple(words)))
    run = gnnviz.train(replace(dataset, name=" ".join(words), graph=graph), epochs=30, device="cpu")
    path = tmp_path / "it's {mine}.py"
    assert CliRunner().invoke(export, [run.id, "--as", "script", "-o", str(path)]).exit_code == 0
    constants = {n.targets[0].id: n.value for n in ast.parse(path.read_bytes()).body if isinstance(n, ast.Assign)}
    assert (ast.literal_eval(constants["GRAPH"]), ast.literal_eval(constants["CLASSES"])) == (" ".join(words), words)
    assert len(path.read_bytes().splitlines()) < 125
    with np.load(tmp_path / "it's {mine}_data.npz", allow_pickle=False) as data:
        assert dict(data)["ids"].tolist() == graph.ids.tolist()
    code = "import runpy, sys; sys.modules['gnnviz'] = None; runpy.run_path(sys.argv[1], run_name='__main__')"
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    assert number(done.stdout.splitlines()[-1]) == pytest.approx(run.test, abs=0.1)


def test_a_zip_holds_the_script_and_its_data(tmp_path):
    arguments = [untrained(sample(), "gcn").id, "--as", "script", "-o", str(tmp_path / "mine.zip")]
    assert CliRunner().invoke(export, arguments).exit_code == 0
    assert zipfile.ZipFile(tmp_path / "mine.zip").namelist() == ["mine.py", "mine_data.npz"]


def test_features_too_large_for_pyg_are_refused(monkeypatch):
    monkeypatch.setattr(script, "_MOST_FEATURE_CELLS", 60 * 59)
    assert "60 nodes by 60 features" in script.obstacle(untrained(sample(), "gcn", features="one-hot"))
    assert script.obstacle(untrained(sample(), "gcn", features="learned")) is None


def test_a_script_has_the_runs_words_logarithms_and_kinds(tmp_path, capsys):
    dataset = gnnviz.load(EDGES, nodes=people())
    dataset = replace(dataset, graph=replace(dataset.graph, kinds=Categories(np.arange(200) % 2, ("even", "odd"))))
    run = gnnviz.train(dataset, "mlp", epochs=60, device="cpu")
    arrays, ((_, stored),) = script_arrays(run), load_networks(run)
    x = np.zeros(arrays["all/x_shape"], dtype=np.float32)
    x[tuple(arrays["all/x_places"])] = arrays["all/x_values"]
    assert stored.knee.any() and stored.text.any() and x[:2, -2:].tolist() == [[1, 0], [0, 1]]
    assert np.array_equal(x, stored.apply(raw_features(dataset.graph, run.recipe.inputs), run.recipe.inputs).toarray())
    assert number(last_line(run, tmp_path, capsys)) == pytest.approx(run.test, abs=0.15)


def test_a_script_draws_non_edges_between_the_kinds_that_its_run_did(data, tmp_path, capsys):
    run = gnnviz.train(data / "cases/user-item/tastes.csv", task="link", epochs=60, device="cpu")
    assert number(last_line(run, tmp_path, capsys)) == pytest.approx(run.test, abs=0.05)
    assert "data.by_side" in (tmp_path / "train.py").read_text()
