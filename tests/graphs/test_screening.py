"""A feature that gives the target away is left out of graphs that come from no table too."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

import gnnviz
from gnnviz.exceptions import GraphError

RNG = np.random.default_rng(0)
CLASSES = RNG.integers(3, size=200)
HONEST = CLASSES + 0.3 * RNG.normal(size=200)
EDGES = torch.tensor(RNG.integers(200, size=(2, 400)))


def test_pyg_data_loses_a_copy_of_its_labels_and_keeps_a_strong_feature():
    data = Data(torch.tensor(np.c_[HONEST, 10 * CLASSES, RNG.normal(size=200)]), EDGES, y=torch.tensor(CLASSES))
    assert gnnviz.load(data).graph.feature_names == ("x0", "x2")
    assert gnnviz.load(data, keep="x1").graph.num_features == 3
    with pytest.warns(gnnviz.Caution, match="left 'x1' out"):
        run = gnnviz.train(data, "mlp", epochs=2, baselines=False)
    assert len(gnnviz.predict(run, Data(data.x, EDGES))) == 200
    with pytest.raises(GraphError, match="'x9' is not among the features"):
        gnnviz.load(data, keep="x9")


def test_a_set_of_graphs_loses_a_feature_that_is_its_label_at_every_node():
    def member(label):
        x = np.c_[np.full(4, label), label + 0.1 * RNG.normal(size=4)]
        return Data(torch.tensor(x), torch.tensor([[0, 1], [1, 2]]), y=torch.tensor([label]))

    assert gnnviz.load([member(label) for label in CLASSES[:60].tolist()]).graph.feature_names == ("x1",)


def test_another_target_is_screened_anew():
    dataset = gnnviz.load("communities")
    band = np.array(["low", "mid", "high"], dtype=object)[CLASSES]
    features = {"features": np.c_[CLASSES, HONEST], "feature_names": ("code", "size"), "columns": {"band": band}}
    dataset = replace(dataset, graph=replace(dataset.graph, **features))
    assert gnnviz.load(dataset).graph.feature_names == ("code", "size")
    assert gnnviz.load(dataset, target="band").graph.feature_names == ("size",)
    assert gnnviz.load(dataset, target="band", keep="code").notes[0].code == "leak"
