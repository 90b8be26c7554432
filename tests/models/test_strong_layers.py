"""GCNII, GPR, the transformer and the modern network, against their dense equations and PyG's layers."""

import math

import pytest
import torch
from torch.nn import functional
from torch_geometric import nn as pyg

import gnnviz
from gnnviz.models.network import Network
from gnnviz.models.ops.normalisation import BatchNorm
from gnnviz.recipes import MODELS
from gnnviz.views.registry import VIEWS
from tests import boards
from tests.models.test_layers import NODES, assert_same, build, edges_of, inverse, random_adjacency, structure, through


def propagation(a):
    looped = a + torch.eye(NODES)
    return inverse(looped.sum(1), 0.5) @ looped @ inverse(looped.sum(1), 0.5)


def assert_same_given_first(layer, graph, expected):
    x, first = torch.randn(2, NODES, 5).requires_grad_()
    ours, theirs = layer(x, graph, first), expected(x, first)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    probe, inputs = torch.randn_like(ours), [layer.weight, x, first]
    torch.testing.assert_close(
        *(torch.autograd.grad(out, inputs, probe) for out in (ours, theirs)), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("directed", [False, True])
def test_gcnii_equation(directed):
    a, layer = random_adjacency(directed=directed), build("gcnii", (5, 5), last=True, alpha=0.2, theta=1.5)
    beta = math.log(1.5 / 2 + 1)
    mapping = (1 - beta) * torch.eye(5) + beta * layer.weight
    assert_same_given_first(layer, structure(a), lambda x, first: (0.8 * propagation(a) @ x + 0.2 * first) @ mapping)


def test_gcnii_equals_pyg():
    a, layer = random_adjacency(odd=False), build("gcnii", (5, 5), last=True, alpha=0.2, theta=1.5)
    conv = pyg.GCN2Conv(5, alpha=0.2, theta=1.5, layer=2)
    assert_same_given_first(
        layer, structure(a), lambda *x: torch.func.functional_call(conv, {"weight1": layer.weight}, (*x, *edges_of(a)))
    )


def test_gpr_equation():
    a, layer = random_adjacency(), build("gpr", (7, 3), last=True, hops=4)
    powers = torch.stack([torch.linalg.matrix_power(propagation(a), k) for k in range(5)])
    assert_same(
        layer, structure(a), lambda x: torch.tensordot(layer.gamma, powers, 1) @ (x @ layer.weight + layer.bias), 7
    )


def test_gpr_with_a_fixed_blend_equals_pygs_appnp():
    a, layer = random_adjacency(odd=False), build("gpr", (7, 3), last=True, hops=6, alpha=0.2, blend="fixed")
    assert_same(layer, structure(a), lambda x: pyg.APPNP(6, 0.2)(x @ layer.weight + layer.bias, *edges_of(a)), 7)


@pytest.mark.parametrize(("homophily", "character"), [(0.95, "low-pass"), (0.03, "high-pass")])
def test_gprs_filter_turns_high_pass_where_neighbours_differ(homophily, character):
    run = gnnviz.train(f"communities:nodes=300,classes=2,signal=1,homophily={homophily}", "gpr", device="cpu")
    assert run.test > 0.85
    assert f"This filter is {character}" in boards.said(boards.build(VIEWS["learned-filters"], run))


@pytest.mark.parametrize("last", [False, True])
def test_transformer_equation(last):
    a, layer = random_adjacency(directed=True), build("transformer", (7, 3), last, heads=2, output_heads=2)

    def expected(x):
        q, k, v = (each(x).view(NODES, 2, 3).transpose(0, 1) for each in (layer.query, layer.key, layer.value))
        alpha = (q @ k.mT / math.sqrt(3)).masked_fill(a == 0, -1e9).softmax(2) * (a != 0)
        return ((alpha @ v).mean(0) if last else (alpha @ v).transpose(0, 1).flatten(1)) + layer.own(x)

    assert_same(layer, structure(a), expected, 7)


@pytest.mark.parametrize("last", [False, True])
def test_transformer_equals_pyg(last):
    a, layer = random_adjacency(directed=True), build("transformer", (7, 3), last, heads=2, output_heads=2)
    parts = {"lin_query": layer.query, "lin_key": layer.key, "lin_value": layer.value, "lin_skip": layer.own}

    def weights():
        return {f"{name}.{key}": values.t() for name, part in parts.items() for key, values in part.named_parameters()}

    assert_same(layer, structure(a), through(pyg.TransformerConv(7, 3, 2, not last), weights, edges_of(a)[0]), 7)


@pytest.mark.parametrize("jumping", ["none", "concat", "max"])
def test_modern_network_equation(jumping):
    parts = {"network": "modern", "norm": "layer", "skip": True, "own_state": True, "feed_forward": True}
    network = Network(MODELS["gcn"](**parts, jumping=jumping, depth=3, width=6, activation="gelu"), 7, 3).eval()
    a, x, states = random_adjacency(), torch.randn(NODES, 7), []
    h = functional.gelu(network.input_layer[0](x))
    for layer, around in zip(network.layers, network.wrappings, strict=True):
        z = functional.layer_norm(h, (6,))
        h = h + around.feed_forward(functional.gelu(propagation(a) @ z @ layer.weight + z @ around.own_weight))
        states.append(h)
    h = {"none": h, "concat": torch.cat(states, 1), "max": torch.stack(states).amax(0)}[jumping]
    expected = network.output_layer(functional.layer_norm(h, h.shape[1:]))
    torch.testing.assert_close(network(x, structure(a)), expected, atol=1e-4, rtol=1e-4)


def test_batch_normalisation_is_torchs_in_training_and_after():
    ours, theirs, x = BatchNorm(3), torch.nn.BatchNorm1d(3), torch.randn(9, 3) * torch.tensor([1e-3, 1, 50]) + 2
    for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        other.data = mine.data.normal_().clone()
    for training in (True, False):
        torch.testing.assert_close(ours.train(training)(x), theirs.train(training)(x))
