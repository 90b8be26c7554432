"""These fail when PyG or torch moves a private part that gnnviz reads."""

import torch
from torch_geometric.nn import TransformerConv

from gnnviz.models.reporting import hearing
from gnnviz.recorder.internals import uncompiled


def test_a_transformer_holds_its_attention_when_it_has_propagated():
    layer, seen = TransformerConv(3, 2, heads=2), []
    with hearing(layer, lambda _, weights: seen.append(weights)):
        _, (_, weights) = layer(torch.randn(3, 3), torch.tensor([[0, 1, 2], [2, 2, 0]]), return_attention_weights=True)
    assert weights.shape == (3, 2) and torch.equal(seen[0], weights)


def test_a_compiled_model_holds_the_plain_one():
    model = torch.nn.Linear(2, 2)
    compiled = torch.compile(model, backend="eager")
    assert compiled is not model and uncompiled(compiled) is uncompiled(model) is model
