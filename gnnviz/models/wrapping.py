"""What a modern network puts around a layer: h ← h + σ(layer(ĥ) + ĥ B) F + c, where ĥ is h normalised.

Each part can be left out. With a mean over the neighbours as the layer, this is the block of Platonov 2023.
"""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn

from gnnviz.models.layer import Layer, zeros
from gnnviz.models.ops.dense import linear
from gnnviz.models.ops.dropout import dropout
from gnnviz.models.ops.normalisation import BatchNorm, normalisation
from gnnviz.models.ops.residual import ResidualBlock, vanishing
from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes import ModelSettings


class Dense(nn.Module):
    """x W + b, for dense or sparse x. It starts as ``nn.Linear`` does."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__()
        bound = 1 / math.sqrt(in_width)
        self.weight, self.bias = nn.Parameter(torch.empty(in_width, width).uniform_(-bound, bound)), zeros(width)

    def forward(self, x: States) -> Tensor:
        return linear(x, self.weight, self.bias)


class Wrapping(nn.Module):
    def __init__(self, settings: ModelSettings, width: int) -> None:
        super().__init__()
        self.norm, self.skip, self.dropout = normalisation(settings.norm, width), settings.skip, settings.dropout
        self.own_weight = Dense(width, width).weight if settings.own_state else None
        self.feed_forward = Dense(width, width) if settings.feed_forward else None

    def forward(
        self, h: Tensor, layer: Layer, activation: nn.Module, graph: Structure, *extra: Tensor
    ) -> tuple[Tensor, Tensor]:
        """ĥ, and the targets' new states."""
        if block := self._in_one_step(h, layer, activation, graph):
            return block.train(h) if self.training else block.evaluate(h)
        read = self.norm(h)
        new = layer(read, graph, *extra)
        if self.own_weight is not None:
            new = linear(_first(read, len(new)), self.own_weight).add_(new)
        new = dropout(layer.finish(activation(new)), self.dropout * self.training)
        new = self.feed_forward(new) if self.feed_forward else new
        return read, _first(h, len(new)) + new if self.skip else new

    def _in_one_step(self, h: Tensor, layer: Layer, activation: nn.Module, graph: Structure) -> ResidualBlock | None:
        """The same arithmetic, faster, if the block has every part, and is trained or evaluated on a whole graph."""
        kind: type = type(activation)
        norm, own, dense, quick = self.norm, self.own_weight, self.feed_forward, vanishing(kind)
        if not (isinstance(norm, BatchNorm) and own is not None and dense and self.skip and quick):
            return None
        usual = graph.mask is None and graph.num_targets == len(h) > 1 and self.training == torch.is_grad_enabled()
        if not (h.is_cpu and usual and (product := layer.as_product(graph))):
            return None
        matrix, weight, bias = product
        return ResidualBlock(norm, matrix, (weight, bias, own, dense.weight, dense.bias), quick, self.dropout)


def _first(x: Tensor, count: int) -> Tensor:
    return x if len(x) == count else x[:count]
