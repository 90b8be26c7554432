"""The recorder shows a user's own model as it is, and leaves it and its training alone."""

import io
import random
import re
import runpy
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as pyg
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.utils import dropout_edge, to_dense_adj, to_torch_csr_tensor

import gnnviz
from gnnviz.exports import script
from gnnviz.runs import Store, bundle
from gnnviz.runs.writer import MOST_SNAPSHOTS
from tests.waiting import wait_for

ROOT = Path(__file__).parents[2]
COUNT = 30


@pytest.fixture(autouse=True)
def seeded():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield
    torch.set_num_threads(threads)


@pytest.fixture
def graph():
    """Directed, with loops and parallel edges."""
    y, part = torch.arange(COUNT) % 3, torch.arange(COUNT) // 10
    edges = torch.cat([torch.randint(COUNT, (2, 90)), torch.tensor([[0, 1, 1], [0, 2, 2]])], dim=1)
    masks = {f"{name}_mask": part == index for index, name in enumerate(("train", "val", "test"))}
    return Data(torch.randn(COUNT, 4) + 2 * F.one_hot(y, 4), edges, y=y, **masks)


class Net(nn.Module):
    def __init__(self, first=None, width=3, last=lambda out: out):
        super().__init__()
        self.first, self.head, self.last = first or pyg.GCNConv(4, 8), nn.Linear(8, width), last

    def forward(self, x, edge_index):
        return self.last(self.head(self.first(x, edge_index).relu_()))


class Touchy(nn.Module):
    """Has every kind of state that an extra forward pass could disturb."""

    def __init__(self, in_width):
        super().__init__()
        self.ids = nn.Embedding(COUNT, 8, max_norm=0.5)
        self.cached, self.attending = pyg.GCNConv(in_width, 8, cached=True), pyg.GATConv(8, 3, dropout=0.5)
        self.norm, self.frozen = nn.BatchNorm1d(8), nn.BatchNorm1d(8).eval()
        self.calls, self.seen = nn.Buffer(torch.zeros(1)), []

    def forward(self, data):
        self.calls += 1
        self.seen.append(random.random() + np.random.rand())  # noqa: NPY002
        edges, _ = dropout_edge(data.edge_index, 0.3, training=self.training)
        data.x = self.frozen(self.norm(self.cached(data.x, edges))) + self.ids(torch.arange(COUNT))
        self.hidden = F.dropout(data.x, 0.5, training=True) * sum(self.seen) / self.calls.item()
        return self.attending(self.hidden, edges)


def train(model, data, recorder=None, epochs=6, loss_of=None):
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    loss_of = loss_of or (lambda out: F.cross_entropy(out[data.train_mask], data.y[data.train_mask]))
    for _ in range(epochs):
        optimizer.zero_grad()
        loss = loss_of(model(data.clone()) if isinstance(model, Touchy) else model(data.x, data.edge_index))
        loss.backward()
        optimizer.step()
        if recorder:
            recorder.record(loss)


@pytest.mark.parametrize("in_width", [4, -1], ids=["eager", "lazy"])
def test_training_is_bit_for_bit_the_same(graph, in_width):
    def outcome(recorded):
        for seed in (torch.manual_seed, random.seed, np.random.seed):
            seed(1)
        model = Touchy(in_width)
        recorder = gnnviz.Recorder(graph, model) if recorded else None
        train(model, graph, recorder)
        if recorder:
            recorder.close()
            assert (recorder.run.status.state, len(recorder.run.history)) == ("finished", 6)
        modules = [(each.training, len(each._forward_hooks), len(each._forward_pre_hooks)) for each in model.modules()]
        return model.state_dict(), (modules, model.seen, torch.rand(1).item())

    features = graph.x.clone()
    (plain, plain_rest), (recorded, recorded_rest) = outcome(False), outcome(True)
    assert all(torch.equal(plain[name], recorded[name]) for name in plain)
    assert plain_rest == recorded_rest and torch.equal(graph.x, features)


@pytest.mark.parametrize("form", ["edges", "matrix", "backwards"])
@pytest.mark.parametrize("kind", [pyg.GATConv, pyg.GATv2Conv, pyg.TransformerConv])
def test_attention_and_embeddings_are_the_layers_own(graph, kind, form):
    graph = graph.coalesce() if form == "matrix" else graph
    model = Net(
        kind(4, 4, heads=2, dropout=0.5, flow="target_to_source" if form == "backwards" else "source_to_target")
    )
    given = to_torch_csr_tensor(graph.edge_index.flip(0), size=COUNT) if form == "matrix" else graph.edge_index
    with gnnviz.Recorder(graph, model, forward=lambda: model(graph.x, given)) as recorder:
        snapshot = recorder.run.snapshot()
    with torch.no_grad():
        out, (edges, weights) = model.eval().first(graph.x, graph.edge_index, return_attention_weights=True)
    _, kept_edges, kept = snapshot.edge_weights(0)
    found = to_dense_adj(torch.as_tensor(kept_edges).long(), edge_attr=torch.as_tensor(kept), max_num_nodes=COUNT)
    expected = to_dense_adj(edges.flip(0) if form == "backwards" else edges, edge_attr=weights, max_num_nodes=COUNT)
    torch.testing.assert_close(found, expected)
    np.testing.assert_allclose(snapshot.embedding(0), out, atol=1e-5)
    assert (np.diff(kept_edges[1]) >= 0).all() and snapshot.weighted_layers == [0]
    assert recorder.run.recipe.model.layers == (kind.__name__, "Linear")


@pytest.mark.parametrize(
    "last", [lambda out: out, lambda out: out.log_softmax(1), lambda out: out.softmax(1), lambda out: (out.sum(), out)]
)
def test_the_test_score_is_that_of_the_best_validation_epoch(graph, last):
    model, by_epoch = Net(last=last), []
    with gnnviz.Recorder(graph, model) as recorder:
        for _ in range(8):
            model.last = lambda out: out
            train(model, graph, epochs=1)
            out, model.last = model(graph.x, graph.edge_index).detach(), last
            right = (out.argmax(1) == graph.y).double()
            loss = F.cross_entropy(out[graph.val_mask], graph.y[graph.val_mask]).item()
            by_epoch.append((right[graph.val_mask].mean().item(), -loss, right[graph.test_mask].mean().item()))
            assert recorder.record(0.5) and recorder.run.status.state == "running"
    run = recorder.run
    assert [row["validation_loss"] for row in run.history] == pytest.approx([-row[1] for row in by_epoch], rel=1e-4)
    assert (run.status.best_epoch, run.test) == (1 + by_epoch.index(max(by_epoch)), pytest.approx(max(by_epoch)[2]))
    table = gnnviz.predict(run).query("split == 'test'")
    assert (table.predicted == table.true).mean() == pytest.approx(run.test)


def opens_elsewhere(run, monkeypatch, tmp_path):
    bundle.write(run, packed := io.BytesIO())
    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "elsewhere"))
    return bundle.read(packed).status.scores == run.status.scores


@pytest.mark.parametrize(
    ("task", "labels", "width", "loss"),
    [
        ("regression", lambda y: y + 0.5, 1, F.mse_loss),
        ("node", lambda y: (y == 0).float(), 1, F.binary_cross_entropy_with_logits),
        ("node", lambda y: y + (y > 0), 4, F.cross_entropy),  # class 1 never occurs
        ("embed", lambda y: y, 5, F.cross_entropy),
        ("node", lambda y: y.float(), 3, lambda out, y: F.cross_entropy(out, y.long())),
        ("regression", lambda y: y.float(), 1, F.mse_loss),
        ("embed", lambda y: 1 - F.one_hot(y).float(), 3, F.mse_loss),
    ],
)
def test_the_task_follows_from_the_labels_and_the_output(graph, task, labels, width, loss, monkeypatch, tmp_path):
    graph.y, model = labels(graph.y), Net(pyg.SAGEConv(4, 8), width)
    with gnnviz.Recorder(graph, model) as recorder:
        train(model, graph, recorder, 25, lambda out: loss(out.squeeze(1), graph.y))
    run = recorder.run
    assert run.recipe.task.name == task and (run.test is None if task == "embed" else run.test > 0.75)
    assert opens_elsewhere(run, monkeypatch, tmp_path) and "your own" in script.obstacle(run)


def test_a_set_of_graphs_is_classified(monkeypatch, tmp_path):
    class Pooling(Net):
        def forward(self, x, edge_index, batch):
            return self.head(pyg.global_mean_pool(self.first(x, edge_index), batch))

    ring = torch.tensor([[0, 1, 2], [1, 2, 0]])
    graphs = [
        Data(torch.randn(3, 4) + 3 * (i % 2), ring, y=i % 2, train_mask=i < 8, test_mask=i >= 8) for i in range(12)
    ]
    model, whole = Pooling(width=2), Batch.from_data_list(graphs)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    with gnnviz.Recorder(graphs, model) as recorder:
        for _ in range(20):
            optimizer.zero_grad()
            (loss := F.cross_entropy(model(whole.x, whole.edge_index, whole.batch)[:8], whole.y[:8])).backward()
            optimizer.step()
            recorder.record(loss)
    run = recorder.run
    assert (run.recipe.task.name, run.test, run.snapshot().pooled.shape) == ("graph", 1, (12, 8))
    assert opens_elsewhere(run, monkeypatch, tmp_path)


@pytest.mark.parametrize(
    ("make", "layers"),
    [
        (lambda: pyg.GAT(4, 8, 2, 3, v2=True), ("GATv2Conv", "GATv2Conv")),
        (lambda: pyg.GIN(4, 8, 2, 3), ("GINConv", "GINConv")),
        (lambda: pyg.GAE(pyg.GCN(4, 8, 1)), ("GCNConv",)),
        (lambda: pyg.Sequential("x, edge_index", [(pyg.GCNConv(4, 3), "x, edge_index -> x")]), ("GCNConv",)),
        (lambda: pyg.MLP([4, 8, 3]), ("Linear", "Linear")),
    ],
)
def test_pygs_own_models_need_no_forward(graph, make, layers):
    with gnnviz.Recorder(graph, make()) as recorder:
        assert recorder.run.recipe.model.layers == layers


def test_a_chosen_block_is_one_layer_with_the_attention_inside_it(graph):
    model = Net(pyg.GAT(4, 8, 1))
    with gnnviz.Recorder(graph, model, layers=[model.first], task="embed") as recorder:
        assert recorder.run.recipe.model.layers == ("GAT",) and recorder.run.snapshot().weighted_layers == [0]


def test_a_long_loop_keeps_a_bounded_spread_of_snapshots(graph):
    with gnnviz.Recorder(graph, pyg.MLP([4, 3])) as recorder:
        for epoch in range(450):
            recorder.record(1, validation_loss=1 / (1 + epoch))
    epochs = recorder.run.snapshot_epochs
    assert len(epochs) <= MOST_SNAPSHOTS and (epochs[0], epochs[-1]) == (0, 450) and np.diff(epochs).max() < 50


def test_the_app_pauses_and_stops_a_recording(graph):
    recorder, answers = gnnviz.Recorder(graph, Net()), []
    recorder.run.steer(until=2)
    loop = Thread(target=lambda: answers.extend(recorder.record(1) for _ in range(4)))
    loop.start()
    wait_for(lambda: recorder.run.status.state == "paused")
    assert recorder.run.snapshot().epoch == 2
    recorder.run.steer(stop=True)
    loop.join()
    assert (answers, recorder.run.status.state) == ([True, False, False, False], "stopped")


def test_a_deleted_run_doesnt_end_the_training(graph):
    with gnnviz.Recorder(graph, Net()) as recorder:
        Store().delete(recorder.run)
        with pytest.warns(UserWarning, match="has been deleted"):
            assert not recorder.record(1)
    assert not recorder.run.folder.exists()


def test_a_loop_that_diverges_and_raises_keeps_what_came_before(graph, monkeypatch, tmp_path):
    model = Net()
    with pytest.raises(ZeroDivisionError), gnnviz.Recorder(graph, model) as recorder:
        train(model, graph, recorder, 1)
        model.head.weight.data.fill_(torch.nan)
        recorder.record(torch.nan)
        recorder.record(1 / 0)
    status = recorder.run.status
    assert (status.state, status.best_epoch, status.epochs) == ("failed", 1, 2) and "ZeroDivisionError" in status.error
    assert opens_elsewhere(recorder.run, monkeypatch, tmp_path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (lambda data: {"data": HeteroData()}, "to_homogeneous"),
        (lambda data: {"model": data}, "torch.nn.Module"),
        (lambda data: {"data": Data(data.x)}, "takes 'edge_index'"),
        (lambda data: {"model": Net(pyg.GCNConv(5, 8))}, "Calling the model"),
        (lambda data: {"model": nn.ReLU(), "forward": lambda: data.x}, "No layer"),
        (lambda data: {"layers": [nn.ReLU()]}, "modules of the model"),
        (lambda data: {"task": "regression"}, r"returns \(30, 3\)"),
        (lambda data: {"task": "link"}, "one of node"),
        (lambda data: {"data": data.update({"val_mask": data.train_mask})}, "disjoint"),
        (lambda data: {"data": data.update({"val_mask": torch.zeros(COUNT, 10)})}, "10 splits"),
        (lambda data: {"data": data.update({"x": data.x * torch.nan})}, "NaN"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_run(graph, arguments, cause, home):
    with pytest.raises(gnnviz.GnnvizError, match=cause):
        gnnviz.Recorder(**{"data": graph, "model": Net()} | arguments(graph))
    assert Store().runs() == []


def test_the_example_learns_and_records_both_kinds_of_attention():
    run = runpy.run_path(str(ROOT / "examples" / "own_model.py"))["recorder"].run
    assert run.test > 0.8 and run.snapshot().weighted_layers == [0, 1] and run.name == "My attention model"


def test_the_manuals_loop_runs(graph):
    model = Net()
    loop = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "your-own-model.md").read_text(), re.DOTALL)[-1]
    names = {"data": graph, "model": model, "train_one_epoch": lambda: 0.5}
    exec(loop, names)
    assert len(names["recorder"].run.history) == 200
