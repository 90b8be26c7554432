"""What a modern network puts around a layer: h ← h + σ(layer(ĥ) + ĥ B) F + c, where ĥ is h normalised.

Each part can be left out. With a mean over the neighbours as the layer, this is the block of Platonov 2023.
"""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm

from gnnviz.models.layer import zeros
from gnnviz.models.ops.dense import add_product, linear
from gnnviz.models.ops.sparse import States
from gnnviz.recipes import ModelSettings

_EPSILON = 1e-5


class Dense(nn.Module):
    """x W + b, for dense or sparse x. It starts as ``nn.Linear`` does."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__()
        bound = 1 / math.sqrt(in_width)
        self.weight, self.bias = nn.Parameter(torch.empty(in_width, width).uniform_(-bound, bound)), zeros(width)

    def forward(self, x: States) -> Tensor:
        return linear(x, self.weight, self.bias)


class BatchNorm(nn.Module):
    """As ``nn.BatchNorm1d``, but a batch of one node is scaled by the running statistics, and not refused."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(width)), zeros(width)
        self.mean, self.variance = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        if not self.training and x.is_cpu:  # where one pass over the states takes half as long
            scale = self.weight * (self.variance + _EPSILON).rsqrt()
            return torch.addcmul(self.bias - self.mean * scale, x, scale)
        training = self.training and len(x) > 1
        return batch_norm(x, self.mean, self.variance, self.weight, self.bias, training, eps=_EPSILON)


def normalisation(kind: str, width: int) -> nn.Module:
    return nn.LayerNorm(width) if kind == "layer" else BatchNorm(width) if kind == "batch" else nn.Identity()


class Wrapping(nn.Module):
    def __init__(self, settings: ModelSettings, width: int) -> None:
        super().__init__()
        self.norm, self.skip = normalisation(settings.norm, width), settings.skip
        self.own_weight = Dense(width, width).weight if settings.own_state else None
        self.feed_forward = Dense(width, width) if settings.feed_forward else None

    def with_own(self, heard: Tensor, read: Tensor, *, in_place: bool) -> Tensor:
        """The layer's output, plus each target's own state through weights of its own."""
        if self.own_weight is None:
            return heard
        return add_product(heard if in_place else heard.clone(), _first(read, len(heard)), self.own_weight)

    def forward(self, activated: Tensor, scale: float, entering: Tensor) -> Tensor:
        """The new state, from the activation's output, which is still to be multiplied by ``scale``."""
        before = _first(entering, len(activated)) if self.skip else None
        if not (dense := self.feed_forward):
            return _scaled(activated, scale) if before is None else before.add(activated, alpha=scale)
        weight = _scaled(dense.weight, scale)
        if before is None:
            return linear(activated, weight, dense.bias)
        return add_product(before + dense.bias, activated, weight)


def _scaled(x: Tensor, scale: float) -> Tensor:
    return x if scale == 1 else x * scale


def _first(x: Tensor, count: int) -> Tensor:
    return x if len(x) == count else x[:count]
