"""Training on graphs with kinds of node, a table of edges and a group of targets."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner

import gnnviz
from gnnviz.analysis import what_if
from gnnviz.analysis.exports import export
from gnnviz.cli import gnnviz as command
from gnnviz.figures.inspection import feature_name
from gnnviz.graphs import Categories, Dataset, Part, Target, TargetGroup
from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.recipes import MODELS, make_recipe, remarks
from gnnviz.runs import bundle
from gnnviz.tasks import link, make_task
from tests.graphs.rich import rich_graph
from tests.samples import TASK_VARIANTS, sample
from tests.tasks.test_leaks import weights_after_training, with_graph


def rich(seed=0):
    return Dataset("rich", rich_graph(seed))


def swapped_kinds(dataset):
    return with_graph(dataset, kinds=replace(dataset.graph.kinds, codes=1 - dataset.graph.kinds.codes))


@pytest.mark.parametrize("model", [name for name, kind in MODELS.items() if not kind.reads_relations])
def test_every_task_learns_from_kinds_and_not_from_what_it_says_it_ignores(model):
    for task, seed in {"node": 0, "regression": 3, "link": 1, "infomax": 2, "walk": 1}.items():
        dataset, settings = rich(seed), TASK_VARIANTS[task] | ({"basis": 8} if model == "spectral" else {})
        settings |= (
            {"targets": "shown"} if task in ("node", "regression") else {"split": "random"} if task == "link" else {}
        )
        graph, target = dataset.graph, dataset.target
        bare = with_graph(dataset, edge_table=None, target=Target(target.name, target.values, target.classes))
        whole, without, swapped = (
            weights_after_training(each, model, **settings) for each in (dataset, bare, swapped_kinds(dataset))
        )
        assert graph.edge_table and torch.equal(whole, without) and not torch.equal(whole, swapped)


def test_no_row_of_a_held_out_pair_reaches_training():
    dataset = rich(1)
    graph, table = dataset.graph, dataset.graph.edge_table
    trained = link.link_phases(graph, make_recipe(dataset, task="link", split="random"))[Part.TRAIN].visible
    low, high = np.sort(table.ends, axis=0)
    held = ~np.isin(low * graph.num_nodes + high, trained) & (low != high)
    weights = []
    for factor in (1, np.where(held, 50, 1), np.where(held, 1, 50)):
        changed = graph.with_edge_table(replace(table, weights=table.weights * factor))
        weights.append(weights_after_training(replace(dataset, graph=changed), "gcn", task="link", split="random"))
    assert torch.equal(weights[0], weights[1]) and not torch.equal(weights[0], weights[2])


def test_kinds_are_no_feature_where_they_are_the_target():
    dataset = rich()
    asked = with_graph(dataset, target=Target.of_labels("type", dataset.graph.kinds.labels()))
    widths = [make_task(each, make_recipe(each), torch.device("cpu")).shown.x.shape[1] for each in (dataset, asked)]
    assert widths == [4, 2]


def test_what_is_ignored_is_said(data):
    assert remarks(rich(), make_recipe(rich(), "gcn", targets="shown")) == [
        "The edges' types, times and features are ignored.",
        "The edges' target, 'fraud', is ignored.",
        "The edges' own split is ignored, so all are used.",
        "Of the 3 targets, only 'new' is used, and not 'old', 'odd'.",
        "A node's kind is one of its features, and all kinds share one network.",
    ]
    payments = ["train", str(data / "cases/payments/payments.csv"), "--task", "link", "--epochs", "2"]
    said = CliRunner().invoke(command, payments, catch_exceptions=False).stderr
    assert "This predicts which links exist, and not the edges' 'isFraud'." in said


def test_a_run_shows_kinds_and_ids_as_typed_and_predicts_by_the_kinds_names():
    dataset = rich()
    graph, run = dataset.graph, gnnviz.train(dataset, "gat", epochs=3, device="cpu")
    table = gnnviz.predict(run)
    assert list(table)[:4] == ["kind", "id", "split", "true"] and run.remarks[0] == "Edge weights are ignored by GAT."
    assert table[["kind", "id"]][:3].to_numpy().tolist() == [["film", "0"], ["user", "0"], ["film", "1"]]
    embeddings, attention = (pd.read_csv(io.BytesIO(export(run, kind))) for kind in ("embeddings", "attention"))
    assert embeddings.kind.tolist() == table.kind.tolist() and embeddings.id.max() == attention.source.max() == 29
    links = gnnviz.predict(gnnviz.train(dataset, task="link", epochs=2, device="cpu"))
    assert list(links)[:4] == list(attention)[2:6] == ["source_kind", "source", "target_kind", "target"]
    assert [feature_name(run, column) for column in range(4)] == ["age", "size", "kind=film", "kind=user"]

    renumbered = with_graph(dataset, kinds=Categories(1 - graph.kinds.codes, ("user", "film")))
    np.testing.assert_allclose(gnnviz.predict(run, renumbered).confidence, table.confidence, atol=1e-6)
    with pytest.raises(gnnviz.GnnvizError, match="kinds 'film', 'user', and this graph has no kinds"):
        gnnviz.predict(run, with_graph(dataset, kinds=None))

    model, there_and_back = Checkpoint(run), [what_if.Change(kind, 0, 1) for kind in ("add", "remove")]
    visible = model.visible_graph(what_if.changed(graph, there_and_back))
    np.testing.assert_allclose(model.outcome(visible.outputs(model.network)), run.snapshot().output, atol=1e-6)
    bundle.write(run, file := io.BytesIO())
    assert bundle.unpack(file).dataset.digest == dataset.digest


def test_the_split_is_that_of_the_kind_with_the_labels():
    edges = pd.DataFrame({"user": [1, 1, 2, 2], "movie": [1, 2, 3, 4]})
    users = pd.DataFrame({"user": [1, 2], "age": [30, 41.5], "split": ["train", "test"]})
    films = pd.DataFrame({"movie": [1, 2, 3, 4], "split": ["train", "train", "val", "test"], "label": list("abab")})
    run = gnnviz.train(gnnviz.load(edges, nodes=[users, films]), epochs=1, device="cpu")
    assert gnnviz.predict(run).split.tolist() == ["unused", "unused", "train", "train", "validation", "test"]


def test_a_set_of_graphs_with_kinds_trains_on_one_of_its_labels():
    dataset = sample("graph")
    both = np.c_[dataset.target.values != 1, dataset.target.values == 1]
    dataset = replace(dataset, graph_target=TargetGroup("assays", ("safe", "toxic"), both, "labels").target())
    dataset = with_graph(dataset, kinds=Categories(np.arange(dataset.graph.num_nodes) % 2, ("C", "N")))
    run = gnnviz.train(gnnviz.load(dataset, target="toxic"), "gin", targets="shown", epochs=2, folds=2, device="cpu")
    table = gnnviz.predict(run)
    assert list(table)[:3] == ["graph", "split", "true"] and ((table.true == "yes") == both[:, 1]).all()
    assert "Of the 2 targets, only 'toxic' is used, and not 'safe'." in run.remarks
