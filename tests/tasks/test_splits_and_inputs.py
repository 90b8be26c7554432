from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch

import gnnviz
from gnnviz.graphs import Graph, Part
from gnnviz.graphs.structure_features import structure_features
from gnnviz.models.network import Network
from gnnviz.models.ops.block import sample_blocks
from gnnviz.models.ops.sampling import sample_rows
from gnnviz.models.ops.sparse import SparseMatrix
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes import make_recipe
from gnnviz.recipes.link_splits import link_phases
from gnnviz.recipes.recipe import Inputs, Split
from gnnviz.recipes.splits import labelled_parts, random_parts
from gnnviz.tasks.scaling import Scaler
from gnnviz.tasks.visible_graph import VisibleGraph
from tests.samples import sample


def test_random_split_is_stratified_and_trains_on_a_class_of_one():
    strata = np.repeat([0, 1, 2], [200, 50, 1])
    parts = random_parts(strata, Split(), np.random.default_rng(0))
    counts = np.array([np.bincount(parts[strata == stratum], minlength=4)[1:] for stratum in range(3)])
    assert np.abs(counts[:2] - [[120, 40, 40], [30, 10, 10]]).max() <= 2
    assert counts[2].tolist() == [1, 0, 0]


def test_each_graph_is_tested_in_exactly_one_fold():
    dataset = gnnviz.load("shapes")
    parts = labelled_parts(dataset, make_recipe(dataset))
    assert ((parts == Part.TEST).sum(axis=0) == 1).all() and (parts != Part.UNUSED).all()
    assert all(np.bincount(dataset.target.values[fold == Part.TEST]).tolist() == [6] * 4 for fold in parts)


@pytest.mark.parametrize("split", ["random", "inductive"])
@pytest.mark.parametrize("seed", range(5))
def test_link_split_is_disjoint_as_unordered_pairs(seed, split):
    dataset = gnnviz.load(nx.gnp_random_graph(14, 0.3, seed=seed))
    recipe = make_recipe(dataset, task="link", split=split, seed=seed, train_share=0.6, validation_share=0.2)
    phases, edges = link_phases(dataset.graph, recipe), {frozenset(edge) for edge in dataset.graph.edges.T.tolist()}

    def pairs(keys):
        return {frozenset(divmod(int(key), 14)) for key in keys}

    scored = [pairs(keys) for phase in phases.values() for keys in (phase.positives, phase.negatives)]
    assert all(not first & second for first, second in combinations(scored, 2))
    assert all(positives <= edges for positives in scored[::2]) and not any(n & edges for n in scored[1::2])
    held_out = scored[2] | scored[4]
    assert held_out and not any(held_out & pairs(phase.visible) for phase in phases.values())


def test_sampling_is_uniform_and_without_replacement():
    star = SparseMatrix.of(sp.csr_array(nx.to_scipy_sparse_array(nx.star_graph(10), dtype=float)), torch.device("cpu"))
    rows = sample_rows(star, torch.tensor([0] * 4000 + [3]), 4, torch.Generator().manual_seed(0))[0].to_scipy()
    drawn = rows.indices[:-1].reshape(4000, 4)
    assert (np.diff(np.sort(drawn), axis=1) > 0).all()
    assert np.bincount(drawn.ravel())[1:] == pytest.approx([1600] * 10, rel=0.07)
    assert rows.sum(axis=1)[[0, -1]].tolist() == [10, 1]  # the sum over all neighbours, estimated


def test_blocks_hold_only_real_edges_and_respect_each_fanout():
    adjacency = sample().graph.adjacency()
    nodes, blocks = sample_blocks(Structure(adjacency, torch.device("cpu")), torch.tensor([4, 9]), (2, 3))
    nodes, blocks = nodes.numpy(), [block.adjacency for block in blocks]
    assert nodes[:2].tolist() == [4, 9] and len(set(nodes)) == len(nodes) == blocks[0].shape[1]
    assert [np.diff(block.indptr).max() for block in blocks] == [3, 2]
    assert all(adjacency[nodes[block.tocoo().row], nodes[block.tocoo().col]].all() for block in blocks)


@pytest.mark.parametrize("features", ["given", "one-hot"])
@pytest.mark.parametrize("aggregator", ["mean", "sum", "max-pool"])
def test_a_mini_batch_that_samples_everything_equals_the_full_pass(aggregator, features):
    dataset = sample()
    recipe = make_recipe(dataset, "sage", samples=100, dropout=0, aggregator=aggregator, features=features)
    visible, nodes = VisibleGraph(dataset.graph, recipe, torch.device("cpu")), torch.tensor([7, 3, 7, 50])
    network = Network(recipe.model, visible.features.shape[1], 3)
    torch.testing.assert_close(visible.outputs(network.train(), nodes), visible.outputs(network.eval(), nodes))


def test_structure_features_count_triangles_as_networkx_does():
    club = nx.karate_club_graph()
    features = structure_features(Graph(np.arange(34), np.array(club.edges).T))
    assert features[:, 4] == pytest.approx(list(nx.clustering(club).values()))
    assert np.expm1(features[:, 0]) == pytest.approx([degree for _, degree in club.degree], rel=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_scaling_standardises_numbers_fills_gaps_and_leaves_categories(form):
    raw = np.array([[5e4, 1, 7], [7e4, 0, 7], [np.nan, 1, 7], [6e4, 1, 7]], dtype=np.float32)
    scaled = sp.csr_array(Scaler.fit(form(raw), Inputs()).apply(form(raw), Inputs())).toarray()
    assert scaled[:, 0] == pytest.approx([-(1.5**0.5), 1.5**0.5, 0, 0], abs=1e-5)
    assert scaled[:, 1:].tolist() == [[1, 1], [0, 1], [1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("directed", "model", "settings", "spared"),
    [
        (False, "gcn", {"propagation": "symmetric"}, True),
        (False, "gcn", {"propagation": "mean"}, False),
        (False, "gin", {}, True),
        (True, "gin", {}, False),
        (True, "gcn", {"propagation": "symmetric"}, False),
        (True, "gcn", {"propagation": "both-degrees", "direction": "ignore"}, True),
        (True, "cheb", {}, True),
        (True, "gpr", {}, True),
    ],
)
def test_only_a_symmetric_operator_stands_for_its_transpose(directed, model, settings, spared):
    edges = nx.gnm_random_graph(12, 30, seed=0, directed=directed)
    nx.set_edge_attributes(edges, {edge: 1 + index % 4 for index, edge in enumerate(edges.edges)}, "weight")
    dataset = gnnviz.load(edges)
    recipe = make_recipe(dataset, model, task="link", **settings)
    structure = VisibleGraph(dataset.graph, recipe, torch.device("cpu")).structure
    operator = Network(recipe.model, 3, 2).layers[0].operator(structure)
    x, probe = torch.randn(12, 3, requires_grad=True), torch.randn(12, 3)
    torch.testing.assert_close(torch.autograd.grad(operator @ x, x, probe)[0], operator.to_dense().T @ probe)
    assert ("transposed" not in vars(operator.pattern)) == spared
