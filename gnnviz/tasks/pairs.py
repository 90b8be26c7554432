"""Scores of pairs of nodes, z_u · z_v, without ever holding the states of all the pairs at once."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from gnnviz.heartbeat import heartbeat

# So many pairs' states stay in the processor's cache.
_AT_ONCE = 16_384


def pair_scores(z: Tensor, pairs: Tensor) -> Tensor:
    """The dot product of each pair's two states: (nodes, channels), (2, pairs) → (pairs,)."""
    return _Scores.apply(z.contiguous(), pairs)


class _Scores(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, z: Tensor, pairs: Tensor) -> Tensor:
        ctx.save_for_backward(z, pairs)
        scores, size = z.new_empty(pairs.shape[1]), _piece(z)
        for (first, second), piece in zip(pairs.split(size, dim=1), scores.split(size), strict=True):
            heartbeat()
            torch.sum(z.index_select(0, first).mul_(z.index_select(0, second)), 1, out=piece)
        return scores

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        z, pairs = ctx.saved_tensors
        total, size = torch.zeros_like(z), _piece(z)
        for (first, second), piece in zip(pairs.split(size, dim=1), gradient[:, None].split(size), strict=True):
            heartbeat()
            total.index_add_(0, first, z.index_select(0, second).mul_(piece))
            total.index_add_(0, second, z.index_select(0, first).mul_(piece))
        return total, None


def _piece(z: Tensor) -> int:
    return _AT_ONCE if z.device.type == "cpu" else 64 * _AT_ONCE
