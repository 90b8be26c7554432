"""Each layer against its dense equation and against PyG's layer with the same weights: outputs and gradients."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch.nn import functional
from torch_geometric import nn as pyg
from torch_geometric.utils import add_self_loops

from gnnviz.models.network import Network, make_layer
from gnnviz.models.ops.sparse import SparseMatrix
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes import MODELS

CPU = torch.device("cpu")
NODES = 14


def random_adjacency(*, directed=False, weighted=True, odd=True):
    """With ``odd``, node 0 has a loop and the last node no edge at all."""
    rng = np.random.default_rng(1)
    matrix = (rng.random((NODES, NODES)) < 0.25) * (rng.uniform(0.5, 3, (NODES, NODES)) if weighted else 1.0)
    matrix[np.arange(NODES), np.arange(NODES) - 1] = 1
    matrix = matrix if directed else np.maximum(matrix, matrix.T)
    np.fill_diagonal(matrix, 0)
    if odd:
        matrix[0, 0], matrix[-1], matrix[:, -1] = 1, 0, 0
    return torch.tensor(matrix, dtype=torch.float32)


def structure(a, positions=None):
    return Structure(sp.csr_array(a.double().numpy()), CPU, positions)


def build(name, widths, last=False, **settings):
    torch.manual_seed(0)
    layer = make_layer(MODELS[name](**settings), *widths, int(last)).eval()
    with torch.no_grad():
        for parameter in layer.parameters():
            parameter += 0.3 * torch.randn_like(parameter)
    return layer


def assert_same(layer, graph, expected, width):
    """``expected(x)`` must use the layer's own parameters. Dense and sparse inputs are both tried."""
    x = (torch.randn(NODES, width) * (torch.rand(NODES, width) < 0.6)).requires_grad_()
    wanted = expected(x)
    probe, parameters = torch.randn_like(wanted), list(layer.parameters())
    gradients = torch.autograd.grad(wanted, [*parameters, x], probe)
    sparse = SparseMatrix.of(sp.csr_array(x.detach().numpy()), CPU)
    for given, inputs in ((x, [*parameters, x]), (sparse, parameters)):
        out = layer(given, graph)
        torch.testing.assert_close(out, wanted, atol=2e-4, rtol=2e-4)
        for ours, theirs in zip(torch.autograd.grad(out, inputs, probe), gradients, strict=False):
            torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


def through(conv, weights, *graph):
    """PyG's layer as a function of x, with our parameters in place of all of its own."""
    assert set(weights()) == {name for name, _ in conv.named_parameters()}
    return lambda x: torch.func.functional_call(conv.eval(), weights(), (x, *graph))


def edges_of(a):
    return a.T.nonzero().T, a.T[a.T != 0]


def inverse(degree, power):
    return torch.diag(torch.where(degree > 0, degree**-power, 0))


def normalized_laplacian(a):
    return inverse(a.sum(1), 0.5) @ (torch.diag(a.sum(1)) - a) @ inverse(a.sum(1), 0.5)


# Layers reorder their products by which side is narrower.
both_orders = pytest.mark.parametrize("widths", [(7, 3), (3, 7)])


@both_orders
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("self_loops", [False, True])
@pytest.mark.parametrize("propagation", ["sum", "mean", "both-degrees", "symmetric"])
def test_gcn_equation(propagation, self_loops, directed, widths):
    a = random_adjacency(directed=directed)
    layer = build("gcn", widths, propagation=propagation, self_loops=self_loops, self_term="learned")
    looped = a + self_loops * torch.eye(NODES)
    full, half = inverse(looped.sum(1), 1), inverse(looped.sum(1), 0.5)
    p = {"sum": looped, "mean": full @ looped, "both-degrees": full @ looped @ full, "symmetric": half @ looped @ half}
    assert_same(
        layer, structure(a), lambda x: p[propagation] @ x @ layer.weight + x @ layer.own_weight + layer.bias, widths[0]
    )


def test_gcn_residual():
    a, layer = random_adjacency(), build("gcn", (5, 5), propagation="sum", self_loops=False, self_term="residual")
    assert_same(layer, structure(a), lambda x: a @ x @ layer.weight + x + layer.bias, 5)


@pytest.mark.parametrize("directed", [False, True])
def test_gcn_equals_pyg(directed):
    a, layer = random_adjacency(directed=directed, odd=False), build("gcn", (7, 3))
    conv = through(pyg.GCNConv(7, 3), lambda: {"lin.weight": layer.weight.T, "bias": layer.bias}, *edges_of(a))
    assert_same(layer, structure(a), conv, 7)


@both_orders
@pytest.mark.parametrize("lambda_max", ["2", "computed"])
@pytest.mark.parametrize("order", [0, 1, 2, 5])
def test_cheb_equation(order, lambda_max, widths):
    a, layer = random_adjacency(), build("cheb", widths, order=order, lambda_max=lambda_max)
    values, u = torch.linalg.eigh(normalized_laplacian(a).double())
    angles = torch.arccos((2 * values / (2 if lambda_max == "2" else values.max()) - 1).clamp(-1, 1))
    terms = [(u @ torch.diag(torch.cos(k * angles)) @ u.T).float() for k in range(order + 1)]
    assert_same(
        layer,
        structure(a),
        lambda x: sum(t @ x @ w for t, w in zip(terms, layer.weight, strict=True)) + layer.bias,
        widths[0],
    )


@pytest.mark.parametrize("order", [1, 3])
def test_cheb_of_order_k_equals_pyg_with_k_plus_one_terms(order):
    a, layer = random_adjacency(odd=False), build("cheb", (7, 3), order=order)

    def weights():
        return {f"lins.{k}.weight": weight.T for k, weight in enumerate(layer.weight)} | {"bias": layer.bias}

    assert_same(layer, structure(a), through(pyg.ChebConv(7, 3, order + 1), weights, *edges_of(a), None, 2.0), 7)


@both_orders
@pytest.mark.parametrize("gains", ["smooth", "free"])
def test_spectral_equation(gains, widths):
    a, layer = random_adjacency(), build("spectral", widths, basis=6, gains=gains)
    graph, u = structure(a), torch.linalg.eigh(normalized_laplacian(a))[1][:, :6]
    if gains == "free":
        layer.gains.data[1] = layer.gains.data[0]  # the two zeros have no preferred basis
        u = torch.cat([layer.basis(graph)[1][:, :2], u[:, 2:]], dim=1)
    assert_same(
        layer, graph, lambda x: u @ torch.diag(layer.filter(graph)) @ u.T @ x @ layer.weight + layer.bias, widths[0]
    )


def test_a_smooth_filter_gives_equal_eigenvalues_equal_gains():
    ring = torch.tensor(np.roll(np.eye(NODES), 1, 0) + np.roll(np.eye(NODES), -1, 0), dtype=torch.float32)
    gains = build("spectral", (3, 3), basis=NODES).filter(structure(ring))
    torch.testing.assert_close(gains[1:-1:2], gains[2:-1:2])
    assert gains.std() > 0.05


def dense_attention(layer, a, x):
    z = (x @ layer.weight).view(NODES, layer.heads, -1)
    if layer.settings.scoring == "gat":
        scores = functional.leaky_relu(
            (z * layer.target_vector).sum(2)[:, None] + (z * layer.source_vector).sum(2), 0.2
        )
    else:
        own = (x @ layer.target_weight).view_as(z)
        scores = (functional.leaky_relu(own[:, None] + z, 0.2) * layer.source_vector).sum(3)
    return scores.masked_fill((a + torch.eye(NODES) == 0)[..., None], -torch.inf).softmax(1), z  # (v, u, heads)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("scoring", ["gat", "gatv2"])
def test_gat_equation_and_pyg(scoring, last):
    a, layer = random_adjacency(directed=True), build("gat", (7, 3), last, heads=4, output_heads=4, scoring=scoring)

    def equation(x):
        out = torch.einsum("vuh,uhc->vhc", *dense_attention(layer, a, x))
        return (out.mean(1) if last else out.flatten(1)) + layer.bias

    def weights():
        if scoring == "gat":
            vectors = {"att_src": layer.source_vector[None], "att_dst": layer.target_vector[None]}
            return {"lin.weight": layer.weight.T, **vectors}
        return {"lin_l.weight": layer.weight.T, "lin_r.weight": layer.target_weight.T, "att": layer.source_vector[None]}

    assert_same(layer, structure(a), equation, 7)
    conv = (pyg.GATConv if scoring == "gat" else pyg.GATv2Conv)(7, 3, heads=4, concat=not last, bias=False)
    assert_same(layer, structure(a), lambda x: through(conv, weights, edges_of(a)[0])(x) + layer.bias, 7)


def test_attention_carries_its_own_edges_and_ignores_dropout():
    a = torch.zeros(NODES, NODES)
    a[0, 0] = a[1, 0] = a[2, 1] = 1  # 0→0, 0→1, 1→2
    layer, x = build("gat", (4, 3), heads=2).train(), torch.randn(NODES, 4)
    readings = layer.readings(x, structure(a))
    source, target = readings["fixed_edges"]
    assert sorted(zip(source, target, strict=True))[:5] == [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2)]
    torch.testing.assert_close(readings["attention"], dense_attention(layer, a, x)[0][target, source])
    totals = torch.zeros(NODES, 2).index_add(0, torch.tensor(target), readings["attention"])
    torch.testing.assert_close(totals, torch.ones(NODES, 2))


def test_attention_survives_huge_scores():
    layer = build("gat", (4, 3))
    assert layer(1e4 * torch.randn(NODES, 4), structure(random_adjacency())).isfinite().all()


def dense_sage(layer, a, x):
    aggregator, inner = layer.settings.aggregator, layer.aggregate
    if aggregator in ("mean", "sum"):
        gathered = (inverse(a.sum(1), 1) @ a if aggregator == "mean" else a) @ x
    elif aggregator == "max-pool":
        gathered = ((a > 0)[..., None] * torch.relu(x @ inner.weight + inner.bias)).amax(1)
    else:
        lstm = torch.nn.LSTM(x.shape[1], layer.settings.width)
        weights = lstm_weights(inner, "")
        states = [
            torch.func.functional_call(lstm, weights, x[row > 0])[0][-1] if row.any() else torch.zeros(16) for row in a
        ]
        gathered = torch.stack(states)
    return torch.cat([x, gathered], 1) @ torch.cat([layer.own_weight, layer.neighbour_weight]) + layer.bias


def lstm_weights(inner, prefix):
    weights = {"weight_ih_l0": inner.input_weight.T, "weight_hh_l0": inner.state_weight.T, "bias_ih_l0": inner.bias}
    return {prefix + name: value.contiguous() for name, value in (weights | {"bias_hh_l0": 0 * inner.bias}).items()}


@both_orders
@pytest.mark.parametrize("aggregator", ["mean", "sum", "max-pool", "lstm"])
def test_sage_equation(aggregator, widths):
    a, layer = random_adjacency(directed=True), build("sage", widths, aggregator=aggregator)
    assert_same(layer, structure(a), lambda x: dense_sage(layer, a, x), widths[0])


@pytest.mark.parametrize("aggregator", ["mean", "sum", "max-pool", "lstm"])
def test_sage_equals_pyg(aggregator):
    # PyG's LSTM reads padding after a short neighbourhood, so the two agree where all degrees are equal.
    regular = sum(torch.eye(NODES).roll(shift, 0) for shift in (1, 2, 5))
    a = regular if aggregator == "lstm" else random_adjacency(directed=True, weighted=False)
    layer = build("sage", (7, 3), aggregator=aggregator, width=7)

    def weights():
        own = {"lin_l.weight": layer.neighbour_weight.T, "lin_l.bias": layer.bias, "lin_r.weight": layer.own_weight.T}
        if aggregator == "max-pool":
            return own | {"lin.weight": layer.aggregate.weight.T, "lin.bias": layer.aggregate.bias}
        return own | lstm_weights(layer.aggregate, "aggr_module.lstm.") if aggregator == "lstm" else own

    conv = pyg.SAGEConv(7, 3, aggregator.removesuffix("-pool"), project=aggregator == "max-pool")
    assert_same(layer, structure(a), through(conv, weights, a.nonzero().T.flip(0)), 7)


def test_sage_scales_hidden_states_to_length_one():
    network = Network(MODELS["sage"](activation="tanh"), 4, 3).eval()
    hidden = next(network.steps(torch.randn(NODES, 4), structure(random_adjacency()))).state
    assert np.linalg.norm(hidden.detach(), axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("coordinates", ["degrees", "positions"])
@pytest.mark.parametrize("kernel_scaling", ["softmax", "degree"])
def test_monet_equation(kernel_scaling, coordinates):
    a, positions = random_adjacency(directed=True), torch.randn(NODES, 2)
    layer = build("monet", (7, 3), coordinates=coordinates, kernel_scaling=kernel_scaling)
    joined = a + torch.eye(NODES) > 0
    degree, offsets = joined.sum(1), positions - positions[:, None]
    if coordinates == "degrees":
        u = torch.stack(torch.meshgrid(degree**-0.5, degree**-0.5, indexing="ij"), 2)
    else:
        u = offsets / offsets[joined & ~torch.eye(NODES, dtype=bool)].norm(dim=1).mean()

    def equation(x):
        warped = torch.tanh(u @ layer.warp + layer.warp_bias)[:, :, None]
        w = torch.exp(-0.5 * ((warped - layer.means) * layer.inverse_widths).square().sum(3)) * joined[..., None]
        w = w / (w.sum(1, keepdim=True) if kernel_scaling == "softmax" else degree[:, None, None])
        return torch.einsum("vuj,ujc->vc", w, (x @ layer.weight).view(NODES, -1, 3)) + layer.bias

    assert_same(layer, structure(a, positions.numpy()), equation, 7)


def test_monet_equals_pyg():
    a, layer = random_adjacency(odd=False), build("monet", (7, 3), kernel_scaling="degree")
    edges, conv = add_self_loops(edges_of(a)[0])[0], pyg.GMMConv(7, 3, dim=2, kernel_size=3, root_weight=False)
    conv.root = None
    u = torch.bincount(edges[1])[edges.flip(0).T] ** -0.5

    def weights():
        return {"g": layer.weight, "mu": layer.means, "sigma": 1 / layer.inverse_widths, "bias": layer.bias}

    assert_same(
        layer, structure(a), lambda x: through(conv, weights, edges, torch.tanh(u @ layer.warp + layer.warp_bias))(x), 7
    )


def test_gcn_and_gat_are_monet_with_other_weight_functions():
    graph, x = structure(random_adjacency(weighted=False, odd=False)), torch.randn(NODES, 7)
    gcn, gat = build("gcn", (7, 3)), build("gat", (7, 3), last=True, output_heads=1)
    for other, weight_function in (
        (gcn, lambda monet: monet.coordinates(graph, graph.looped).prod(1, keepdim=True)),
        (gat, lambda monet: gat.readings(x, graph)["attention"]),
    ):
        monet = build("monet", (7, 3), kernels=1)
        monet.weight, monet.bias = other.weight, other.bias
        monet.kernel_weights = lambda *_, weights=weight_function(monet): weights  # noqa: B008
        torch.testing.assert_close(monet(x, graph), other(x, graph))


@pytest.mark.parametrize("widths", [(20, 3), (3, 7)])
def test_gin_equation_and_pyg(widths):
    a, layer = random_adjacency(directed=True, weighted=False), build("gin", widths)

    def mlp(h):
        return torch.relu(h @ layer.inner_weight + layer.inner_bias) @ layer.weight + layer.bias

    assert_same(layer, structure(a), lambda x: mlp((1 + layer.epsilon) * x + a @ x), widths[0])
    conv = through(pyg.GINConv(mlp, train_eps=True), lambda: {"eps": layer.epsilon}, edges_of(a)[0])
    assert_same(layer, structure(a), conv, widths[0])


def test_mlp_equation():
    layer = build("mlp", (7, 3))
    assert_same(layer, structure(random_adjacency()), lambda x: functional.linear(x, layer.weight.T, layer.bias), 7)


@pytest.mark.parametrize("name", MODELS)
def test_renumbering_the_nodes_changes_nothing(name):
    a, x, order = random_adjacency(), torch.randn(NODES, 5), torch.randperm(NODES)
    network = Network(MODELS[name](), 5, 3).eval()
    renumbered = network(x[order], structure(a[order][:, order]))
    torch.testing.assert_close(renumbered, network(x, structure(a))[order], atol=1e-4, rtol=1e-4)
