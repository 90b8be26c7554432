import copy

import pytest
import torch
from torch import nn

from gnnviz.models.gcn import GcnLayer
from gnnviz.models.network import Network
from gnnviz.models.ops import residual
from gnnviz.models.wrapping import Wrapping
from gnnviz.recipes import MODELS
from tests.models.test_layers import NODES, random_adjacency, structure

EVERY_PART = {"network": "modern", "norm": "batch", "skip": True, "own_state": True, "feed_forward": True}


def everything(network, x, graph):
    """A step's output and gradients, the running statistics after it, and each layer's evaluation."""
    torch.manual_seed(0)
    out = network(x, graph)
    gradients = torch.autograd.grad(out.sin().sum(), list(network.parameters()))
    with torch.no_grad():
        passes = [(each.entering, each.read, each.state) for each in network.eval().steps(x, graph)]
    return out, gradients, list(network.buffers()), passes


@pytest.mark.parametrize(
    ("settings", "in_one_step"),
    [
        ({"activation": "gelu", "dropout": 0.3}, True),
        ({"activation": "gelu", "dropout": 0}, True),
        ({"activation": "relu", "dropout": 0.3, "propagation": "mean"}, True),
        ({"activation": "elu", "dropout": 0.3}, False),
        ({"activation": "gelu", "self_term": "learned"}, False),
        ({"activation": "gelu", "self_term": "residual"}, False),
    ],
)
def test_a_block_in_one_step_is_the_same_as_part_by_part(settings, in_one_step, monkeypatch):
    network = Network(MODELS["gcn"](**EVERY_PART, **settings, width=6), 7, 3)
    for parameter in network.parameters():  # so that no bias is 0 and no scale 1
        parameter.detach().add_(torch.randn_like(parameter), alpha=0.2)
    x, graph = torch.randn(NODES, 7), structure(random_adjacency())
    taken = network.wrappings[0]._in_one_step(x, network.layers[0], network.activations[0], graph)
    assert bool(taken) == in_one_step
    ours = everything(copy.deepcopy(network), x, graph)
    monkeypatch.setattr(Wrapping, "_in_one_step", lambda *_: None)
    torch.testing.assert_close(ours, everything(network, x, graph), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("activation", ["gelu", "relu"])
def test_very_large_states_are_dropped_like_any_others(activation):
    network = Network(MODELS["gcn"](**EVERY_PART, activation=activation, dropout=0.5, width=64), 7, 3)
    wrapping, layer, h = network.wrappings[0], network.layers[0], torch.randn(NODES, 64)
    layer.bias.detach().fill_(1e6)
    wrapping.feed_forward.weight.detach().copy_(torch.eye(64))
    added = wrapping(h, layer, network.activations[0], structure(random_adjacency()))[1] - h
    kept = added != 0
    assert 0.4 < kept.float().mean() < 0.6
    torch.testing.assert_close(added[kept], torch.full_like(added[kept], 2e6), rtol=1e-4, atol=0)


def test_a_subclass_of_gcn_keeps_its_own_forward():
    class Silent(GcnLayer):
        def forward(self, x, graph):
            return 0 * super().forward(x, graph)

    network = Network(MODELS["gcn"](**EVERY_PART, activation="gelu", width=6), 7, 3)
    network.layers[0] = Silent(network.settings, 6, 6, 0)
    network(torch.randn(NODES, 7), structure(random_adjacency())).sin().sum().backward()
    assert [bool(layer.weight.grad.any()) for layer in network.layers[:2]] == [False, True]


def test_an_activation_must_vanish_far_below(monkeypatch):
    def rough_gelu(x):
        """As where erf stops just short of −1."""
        return x * (1 + torch.erf(x / 2**0.5).clamp(min=-0.9999999)) / 2

    monkeypatch.setitem(residual._ACTIVATIONS, rough_gelu, residual._ACTIVATIONS[nn.GELU]._replace(of=rough_gelu))
    assert [bool(residual.vanishing(kind)) for kind in (nn.ReLU, nn.ELU, rough_gelu)] == [True, False, False]
