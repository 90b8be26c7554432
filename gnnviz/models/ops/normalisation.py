"""Normalising node states."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm

EPSILON, MOMENTUM = 1e-5, 0.1


class BatchNorm(nn.Module):
    """As ``nn.BatchNorm1d``, but a batch of one node is scaled by the running statistics, and not refused."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))
        self.mean, self.variance = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        if not self.training and x.is_cpu:  # where one pass over the states takes half as long
            scale = self.weight * (self.variance + EPSILON).rsqrt()
            return torch.addcmul(self.bias - self.mean * scale, x, scale)
        training = self.training and len(x) > 1
        return batch_norm(x, self.mean, self.variance, self.weight, self.bias, training, MOMENTUM, EPSILON)


def normalisation(kind: str, width: int) -> nn.Module:
    return nn.LayerNorm(width) if kind == "layer" else BatchNorm(width) if kind == "batch" else nn.Identity()
