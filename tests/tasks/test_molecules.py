"""Sets of molecules: numbers and labels on graphs, their splits, edge features, and predicting on new ones."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner
from sklearn.metrics import (
    average_precision_score,
    mean_absolute_error,
    r2_score,
    roc_auc_score,
    root_mean_squared_error,
)
from torch_geometric import nn as pyg

import gnnviz
from gnnviz.cli import gnnviz as command
from gnnviz.exceptions import GnnvizError, RecipeError
from gnnviz.exports import replay
from gnnviz.graphs import Part, molecules
from gnnviz.graphs.target import TargetGroup
from gnnviz.inspection import explain
from gnnviz.inspection.checkpoint import Checkpoint, task_of
from gnnviz.inspection.computation_graph import unroll
from gnnviz.recipes import make_recipe
from gnnviz.recipes.splits import labelled_parts
from gnnviz.runs import Store, bundle
from gnnviz.views.controls import Picker
from gnnviz.views.registry import VIEWS
from gnnviz.views.results import RESULTS
from tests.boards import build, control, said
from tests.exports.test_script import last_line, number
from tests.models.test_layers import through
from tests.samples import sample
from tests.tasks.test_leaks import weights_after_training

SET = "molecules:graphs=120"
SMALL = {"width": 16, "depth": 2, "learning_rate": 0.01, "device": "cpu"}
SCORERS = {"auc": roc_auc_score, "ap": average_precision_score, "rmse": root_mean_squared_error}
SCORERS |= {"mae": mean_absolute_error, "r2": r2_score}


@pytest.fixture(scope="module")
def run():
    return gnnviz.train(SET, epochs=40, **SMALL)


@cache
def with_group(level, kind):
    """Three targets that the inputs give away, each with blanks of its own."""
    dataset, rng = gnnviz.load(SET) if level == "graph" else sample(), np.random.default_rng(0)
    if level == "graph":
        counts = [np.bincount(dataset.membership, dataset.graph.columns["element"] == each) for each in "ON"]
        values = np.c_[dataset.target.values - 2, counts[0] - 0.5, 100 * (counts[1] - 0.5)]
    else:
        values = dataset.graph.features[:, :3].astype(float)
    values = np.where(rng.random(values.shape) < 0.2, np.nan, values > 0 if kind == "labels" else values)
    target = TargetGroup("targets", ("a", "b", "c"), values, kind).target()
    if level == "graph":
        return replace(dataset, graph_target=target)
    return replace(dataset, graph=replace(dataset.graph, target=target))


def test_the_task_the_model_and_the_split_follow_from_the_data(run):
    assert (run.recipe.task.name, run.recipe.model.name, run.metric) == ("graph-regression", "gin", "rmse")
    assert np.bincount(run.parts).tolist() == [0, 96, 12, 12]
    tested = gnnviz.predict(run).query("split == 'test'")
    assert run.test == pytest.approx(root_mean_squared_error(tested.true, tested.predicted), abs=1e-4)
    assert run.test < 0.6 * gnnviz.assess(run).baselines["mean"]


def test_the_other_tasks_point_at_the_right_one():
    for task in ("regression", "graph"):
        with pytest.raises(RecipeError, match=r"graph-regression|regression on graphs"):
            gnnviz.train(SET, task=task)


def test_splits_by_scaffold_by_column_and_in_folds():
    dataset = gnnviz.load("molecules:graphs=600")
    (parts,) = labelled_parts(dataset, make_recipe(dataset, split="scaffold"))
    by_scaffold = pd.Series(parts).groupby(molecules.graph_column(dataset, "scaffold")).nunique()
    assert by_scaffold.max() == 1 and np.bincount(parts)[2:].min() > 30
    column = np.resize(np.array(["train", "train", "val", "test"], dtype=object), 600)
    marked = molecules.with_graph_columns(dataset, {"set": column})
    assert labelled_parts(marked, make_recipe(marked))[0, :4].tolist() == [1, 1, 2, 3]
    assert ((labelled_parts(dataset, make_recipe(dataset, folds=3)) == Part.TEST).sum(axis=0) == 1).all()
    with pytest.raises(RecipeError, match="Only molecules"):
        gnnviz.train("karate", split="scaffold")


@pytest.mark.parametrize("model", ["gin", "gat", "gatv2"])
def test_edge_features_are_read_as_pygs_layers_read_them(model):
    more = {} if model == "gin" else {"heads": 2, "scoring": model}
    dataset = gnnviz.load(["CC(=O)OC#N", "c1ccccc1C=C", "CO", "C", "CCN"], target="")
    dataset = replace(dataset, graph_target=gnnviz.load(SET).target.take(np.arange(5)))
    task = task_of(Store().create(dataset, make_recipe(dataset, model[:3], width=3, **more)))
    layer, graph = task.networks[0].layers[0].eval(), task.shown.structure
    x, index = torch.randn(graph.num_targets, 3 * more.get("heads", 1)), torch.tensor(graph.edges.index).long()
    edges = graph.edge_features(layer.edge_names, graph.edges.pattern)
    assert edges[:, :4].sum(0).tolist() == [2 * 7, 2 * 2, 2, 2 * 6]
    if model == "gin":
        conv = pyg.GINEConv(pyg.MLP([3, 3, 3], norm=None), train_eps=True, edge_dim=6)
        weights = {"eps": layer.epsilon, "lin.weight": layer.edge.weight.T, "lin.bias": layer.edge.bias}
        weights |= {"nn.lins.0.weight": layer.inner_weight.T, "nn.lins.0.bias": layer.inner_bias}
        weights |= {"nn.lins.1.weight": layer.weight.T, "nn.lins.1.bias": layer.bias}
    elif model == "gat":
        conv = pyg.GATConv(6, 3, 2, edge_dim=6, fill_value=0, bias=False)
        weights = {
            "lin.weight": layer.weight.T,
            "att_src": layer.source_vector[None],
            "att_dst": layer.target_vector[None],
        }
        weights |= {"lin_edge.weight": layer.edge_weight.T.repeat_interleave(3, 0), "att_edge": torch.ones(1, 2, 3) / 3}
    else:
        conv = pyg.GATv2Conv(6, 3, 2, edge_dim=6, fill_value=0, bias=False)
        weights = {"lin_l.weight": layer.weight.T, "lin_r.weight": layer.target_weight.T}
        weights |= {"lin_edge.weight": layer.edge_weight.T, "att": layer.source_vector[None]}
    torch.testing.assert_close(layer(x, graph), through(conv, lambda: weights, index, edges)(x), atol=1e-5, rtol=1e-4)
    some = task.shown.members(torch.tensor([1, 4]))
    rows = dataset.nodes_of(np.array([1, 4]))
    torch.testing.assert_close(layer(x[rows], some.structure), layer(x, graph)[rows], atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("level", ["graph", "node"])
@pytest.mark.parametrize(
    ("kind", "metric"), [("labels", "auc"), ("labels", "ap"), *(("numbers", m) for m in ("rmse", "r2", "mae"))]
)
def test_several_targets_are_scored_without_their_blanks(level, kind, metric, home, few_trees):
    dataset = with_group(level, kind)
    run = gnnviz.train(dataset, metric=metric, epochs=3, train_share=0.5, validation_share=0.25, **SMALL)
    each, truth = gnnviz.predict(run).filter(like=": ").to_numpy(), dataset.target.group.values
    assert ((run.parts > 0) == ~np.isnan(truth).all(axis=1)).all()
    for part, score in ((Part.TEST, run.test), (Part.VALIDATION, run.status.validation)):
        rows = (run.parts == part)[:, None] & ~np.isnan(truth)
        expected = [SCORERS[metric](truth[rows[:, at], at], each[rows[:, at], at]) for at in range(3)]
        assert score == pytest.approx(np.mean(expected), rel=1e-3, abs=1e-4)
    assert len(build(RESULTS, run).canvases["targets"].scene["columns"][0]["values"]) == 3


@pytest.mark.parametrize("level", ["graph", "node"])
@pytest.mark.parametrize("kind", ["labels", "numbers"])
def test_several_targets_are_learned_as_the_script_learns_them(level, kind, tmp_path, capsys):
    metric = "auc" if kind == "labels" else "r2"
    dataset, model = with_group(level, kind), "gin" if level == "graph" else "mlp"
    run = gnnviz.train(dataset, model, metric=metric, epochs=40 if level == "graph" else 150, dropout=0, **SMALL)
    assert run.test > (0.75 if kind == "labels" else 0.35)
    assert number(last_line(run, tmp_path, capsys)) == pytest.approx(run.test, abs=0.25)
    assert build(VIEWS["errors"], run).canvases and gnnviz.assess(run).baselines["trees"] > 0.3


@pytest.mark.parametrize("level", ["graph", "node"])
@pytest.mark.parametrize("kind", ["labels", "numbers"])
def test_held_out_targets_change_no_weight(level, kind):
    dataset = with_group(level, kind)
    settings = {"width": 4, "depth": 1, "split": "scaffold" if level == "graph" else "public"}
    (parts,), group = labelled_parts(dataset, make_recipe(dataset, "gin", **settings)), dataset.target.group

    def weights(rows):
        target = replace(group, values=np.where(rows[:, None], 1 - group.values, group.values)).target()
        changes = {"graph_target": target} if level == "graph" else {"graph": replace(dataset.graph, target=target)}
        return weights_after_training(replace(dataset, **changes), "gin", **settings)

    original = weights(parts < 0)
    assert torch.equal(original, weights(parts > Part.TRAIN)) and not torch.equal(
        original, weights(parts == Part.TRAIN)
    )


@pytest.mark.parametrize("model", ["gin", "gat"])
def test_the_script_and_inspect_read_the_bonds_too(model, tmp_path, capsys):
    run = gnnviz.train(SET, model, baselines=False, epochs=25, **SMALL)
    assert number(last_line(run, tmp_path, capsys)) < 0.8 * run.dataset.target.values.std()
    np.testing.assert_allclose(unroll(Checkpoint(run), 3)["outcome"], run.snapshot().output[0], atol=1e-4)


def test_atoms_shares_sum_to_what_their_features_add(run, monkeypatch):
    monkeypatch.setattr(explain, "STEPS", 3)
    monkeypatch.setattr(explain, "_PATH_STEPS", 400)
    model, node = Checkpoint(run), run.dataset.nodes_of(np.array([5]))[0]
    found, own = explain.explain(model, node), model.visible.members(torch.tensor([5]))
    blank = model.outcome(model.network(0 * own.x.to_dense(), own.structure), own).item()
    assert found["atoms"].tolist() == run.dataset.nodes_of(np.array([5])).tolist()
    assert found["atom_shares"].sum() == pytest.approx(run.snapshot().output[5, 0] - blank, abs=0.1)
    scene = build(VIEWS["inspection"], run, question="why").canvases["explanation"].scene
    assert scene["title"] == "What each atom adds" and "orders" in scene["edges"]


def test_an_edit_or_a_typed_smiles_moves_the_prediction(run):
    view, smiles = VIEWS["inspection"], molecules.graph_column(run.dataset, "smiles")[0]
    first = next(iter(control(build(view, run), "finder", Picker).matches(f"{smiles} (0)")))
    board = build(view, run, question="what_if", selection=[first])
    tried = control(board, "smiles").on_change("OCC(O)CO")
    board = build(view, run, question="what_if", selection=[first], **tried)
    tried = control(board, "atom", Picker).on_pick((0, "Cl"))
    board = build(view, run, question="what_if", selection=[first], **tried)
    shown = board.canvases["shifts"].scene["columns"][1]["values"]
    expected = [run.snapshot().output[0, 0], *gnnviz.predict(run, list(tried["tried"][1])).predicted]
    np.testing.assert_allclose(shown, expected, atol=1e-4)
    assert shown[2] > shown[1] and "Nothing is retrained" in said(board)
    with pytest.raises(GnnvizError, match="can't be read"):
        control(board, "smiles").on_change("C1CC")


@pytest.mark.parametrize("view", ["graph", "training", "errors", "embeddings", "attention", "inspection"])
def test_every_view_shows_a_number_on_graphs(run, view):
    assert build(VIEWS[view], run, **({"method": "pca"} if view == "embeddings" else {})).canvases
    assert "The random split has 96 train" in said(build(RESULTS, run))


def test_it_leaves_as_a_bundle_and_a_replay(run, home, tmp_path):
    bundle.write(run, packed := io.BytesIO())
    (tmp_path / "run.zip").write_bytes(packed.getvalue())
    imported = CliRunner().invoke(command, ["import", str(tmp_path / "run.zip")]).stdout.split()[0]
    pd.testing.assert_frame_equal(gnnviz.predict(imported, ["CCO"]), gnnviz.predict(run, ["CCO"]))
    assert replay.page(gnnviz.open_run(imported), lambda *_: None).startswith(b"<!doctype html>")


def predicted(*arguments):
    result = CliRunner().invoke(command, ["predict", *map(str, arguments)], catch_exceptions=False)
    return pd.read_csv(io.StringIO(result.stdout), dtype={"id": str, "source": str, "target": str})


def test_the_command_predicts_on_new_molecules(run, tmp_path):
    (file := tmp_path / "new.csv").write_text("name,smiles,a,b\nwater,O,1.5,2.5\nbad,C1,1.2,3\noctane,CCCCCCCC,7.5,1\n")
    assert predicted(run.id, file).name.tolist() == ["water", "octane"]
    assert predicted(run.id, file, "--top", 1).smiles.tolist() == ["CCCCCCCC"]
    assert predicted(run.id, file, "--for", "water").graph.tolist() == [0]
    with pytest.raises(GnnvizError, match="trained on molecules"):
        gnnviz.predict(run, "karate")


def test_the_command_lists_the_links_that_a_node_would_make():
    run = gnnviz.train("karate", task="link", epochs=20, device="cpu")
    graph, every = run.dataset.graph, predicted(run.id, "--top", 1000)
    own = predicted(run.id, "--for", "9")
    assert set(own.target) == set(graph.ids) - set(graph.ids[graph.neighbours(np.array([graph.index["9"]]))]) - {"9"}
    np.testing.assert_allclose(
        own.probability, every[(every.source == "9") | (every.target == "9")].probability, atol=1e-5
    )
    with pytest.raises(GnnvizError, match="no node called 'nobody'"):
        predicted(run.id, "--for", "nobody")
