"""Edges keep their ids in every part that is cut from a graph, and a mask scales each message and nothing else."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from gnnviz.models.network import make_layer
from gnnviz.models.ops.block import Block, sample_blocks
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes import MODELS


@pytest.fixture
def graph():
    """Two directed components of ten nodes, with some loops."""
    rng = np.random.default_rng(0)
    parts = [(rng.random((10, 10)) < 0.4) * rng.uniform(1, 2, (10, 10)) for _ in range(2)]
    return Structure(sp.csr_array(sp.block_diag(list(map(sp.csr_array, parts)))), torch.device("cpu"))


def test_edges_keep_their_ids(graph):
    component = Block.of_components(graph, torch.arange(10, 20))
    some = torch.tensor([4, 0, 9, 2, 1])
    among = Block.among(graph, some)
    np.testing.assert_allclose(among.adjacency.toarray(), graph.adjacency.toarray()[np.ix_(some, some)], rtol=1e-6)
    sampled = [block for source in (graph, component) for block in sample_blocks(source, some, (2, 3))[1]]
    for block in (graph, component, among, *sampled):
        ids = block.edge_ids(torch.arange(len(block.matrix.values)))
        assert len(ids) > 4
        np.testing.assert_array_equal(graph.edges.index[:, ids], block.in_whole(block.edges.index))


def test_an_operators_entries_lead_back_to_the_edges(graph):
    looped = graph.looped
    entries = graph.entries_of(looped.pattern).numpy()
    np.testing.assert_array_equal(graph.edges.index[:, entries[entries >= 0]], looped.index[:, entries >= 0])
    assert looped.index[0, entries < 0].tolist() == np.flatnonzero(graph.adjacency.diagonal() == 0).tolist()


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize("model", ["gcn", "gat", "sage", "monet"])
def test_a_mask_scales_the_written_out_messages_and_leaves_the_graph_as_it_was(graph, model, sampled):
    torch.manual_seed(0)
    layer = make_layer(MODELS[model](), 3, 2, 0).eval()
    graph = sample_blocks(graph, torch.tensor([7, 3, 15]), [3])[1][0] if sampled else graph
    x, mask = torch.randn(graph.matrix.shape[1], 3), torch.rand(len(graph.matrix.values))
    factors = torch.ones(graph.matrix.shape).index_put([graph.edges.target, graph.edges.source], mask)
    factors.fill_diagonal_(1)
    masked, plain, at = layer(x, graph.masked(mask)), layer(x, graph), layer.messages(x, graph)
    for node in range(graph.num_targets):
        received = at(node)
        update = sum(step.vector for step in received.steps)
        torch.testing.assert_close(masked[node], factors[node, received.sources] @ received.messages + update)
        torch.testing.assert_close(plain[node], received.messages.sum(0) + update)
