"""R-GCN and LightGCN against their equations and PyG's layers, and the relations that messages come by."""

import numpy as np
import pytest
import torch
from torch_geometric.nn import LGConv, RGCNConv

import gnnviz
from gnnviz.graphs import Categories, Dataset, EdgeTable, Graph, Target
from gnnviz.graphs.relations import relation_names, relations_written
from gnnviz.models.network import make_layer
from gnnviz.models.ops.block import sample_blocks
from gnnviz.recipes import MODELS, make_recipe
from gnnviz.tasks.visible_graph import VisibleGraph

ENDS = np.array([[0, 0, 1, 2, 3, 3], [1, 1, 2, 1, 1, 3]])
TYPES = ["likes", "pays", "likes", "likes", "pays", "likes"]


def typed(directed=True, **table):
    return Graph(np.arange(5), np.zeros((2, 0))).with_edge_table(
        EdgeTable(ENDS, types=Categories.of_labels(TYPES), **table), directed
    )


def structure(graph, model):
    dataset = Dataset("g", graph)
    return VisibleGraph(graph, make_recipe(dataset, model, "link"), torch.device("cpu")).structure


def test_a_message_has_a_relation_for_its_type_its_sign_and_its_label():
    graph = typed(weights=[1, -1, 1, 1, 1, 1], target=Target("fraud", [0, -1, 1, 0, 0, 0], ("no", "yes")))
    assert relation_names(graph, False) == ("likes", "pays", "likes, reversed", "pays, reversed")
    written = relations_written(graph, relation_names(graph, True, True), np.array([0, 1, 4]), np.array([1, 3, 0]))
    assert list(written) == [
        "likes; pays; weight ≥ 0; weight < 0; fraud: no",
        "pays, reversed; weight ≥ 0, reversed; fraud: no, reversed",
        "",
    ]
    assert relation_names(gnnviz.load("films").graph) == ("user → film", "film → user")


@pytest.mark.parametrize("bases", [0, 2])
@pytest.mark.parametrize("directed", [True, False])
def test_rgcn_equals_pyg_s_in_the_whole_graph_in_a_block_and_message_by_message(bases, directed):
    graph, x = typed(directed), torch.randn(5, 3)
    layer, names = make_layer(MODELS["rgcn"](bases=bases), 3, 4, 0), relation_names(graph)
    layer.take_relations(names)
    codes = graph.edge_table.types.codes
    listed = np.unique(np.c_[np.r_[ENDS, [codes]], np.r_[ENDS[::-1], [codes + 2 * directed]]], axis=1)
    theirs = RGCNConv(3, 4, len(names), num_bases=bases or None)
    stored = {"weight": layer.weight.transpose(0, 1), "root": layer.own_weight, "bias": layer.bias}
    theirs.load_state_dict(stored | ({"comp": layer.shares} if bases else {}))
    expected, whole = theirs(x, torch.tensor(listed[:2]), torch.tensor(listed[2])), structure(graph, "rgcn")
    torch.testing.assert_close(layer(x, whole), expected)
    nodes, (block,) = sample_blocks(whole, torch.tensor([3, 1]), [0])
    torch.testing.assert_close(layer(x[nodes], block), expected[[3, 1]])
    received = layer.messages(x, whole)(1)
    torch.testing.assert_close(received.messages.sum(0) + sum(step.vector for step in received.steps), expected[1])
    by_source = sorted(zip(received.sources.tolist(), received.relations, received.weights.tolist(), strict=True))
    assert by_source[:2] == [(0, "likes", 0.5), (0, "pays", 0.5)]


def test_lightgcn_is_the_mean_of_the_powers():
    graph, x = gnnviz.load("karate").graph, torch.eye(34)
    layer, edges = make_layer(MODELS["lightgcn"](hops=3), 34, 4, 0), torch.tensor(np.c_[graph.edges, graph.edges[::-1]])
    a = graph.adjacency().toarray()
    p = torch.tensor(a / np.sqrt(np.outer(a.sum(0), a.sum(0))), dtype=torch.float32)
    torch.testing.assert_close(LGConv()(layer.weight, edges), p @ layer.weight)
    expected = sum(torch.matrix_power(p, k) for k in range(4)) @ layer.weight / 4
    torch.testing.assert_close(layer(x, structure(graph, "lightgcn")), expected)
