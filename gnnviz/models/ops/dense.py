"""Node states times a layer's weights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from gnnviz.models.ops.sparse import SparseMatrix, States

# The CPU's libraries are up to four times slower on one very long sum into a small matrix, as a weight's gradient is,
# than on the same sum in stretches of up to this many nodes.
_STRETCH = 2048
_FEWEST_NODES, _MOST_WEIGHTS = 2 * _STRETCH, 128 * 128
# They are as much slower on a product of fewer columns than this, such as a few classes' scores, than on its transpose.
_NARROW = 16


def linear(x: States, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """``x @ weight + bias``"""
    if isinstance(x, Tensor) and not _is_tall(x, weight):
        return x @ weight if bias is None else torch.addmm(bias, x, weight)
    out = _TallProduct.apply(None, x.contiguous(), weight) if isinstance(x, Tensor) else x @ weight
    return out if bias is None else out.add_(bias)


def add_product(total: Tensor, x: Tensor, weight: Tensor) -> Tensor:
    """``total += x @ weight``, in place."""
    return _TallProduct.apply(total, x.contiguous(), weight) if _is_tall(x, weight) else total.addmm_(x, weight)


def linear_by_each(x: States, weights: Tensor) -> Sequence[Tensor]:
    """``x @ weight`` for each of ``weights``. Dense states are read once, and get one gradient."""
    if isinstance(x, SparseMatrix):
        return [x @ weight for weight in weights]
    return linear(x, weights.transpose(0, 1).flatten(1)).chunk(len(weights), dim=1)


def _is_tall(x: Tensor, weight: Tensor) -> bool:
    return x.is_cpu and len(x) >= _FEWEST_NODES and weight.numel() <= _MOST_WEIGHTS


class _TallProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, total: Tensor | None, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        weight = weight.T.contiguous().T if weight.shape[1] < _NARROW else weight
        if total is None:
            return x @ weight
        ctx.mark_dirty(total)
        return total.addmm_(x, weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), needs, gradient = ctx.saved_tensors, ctx.needs_input_grad, gradient.contiguous()
        return (
            gradient if needs[0] else None,
            gradient @ weight.T if needs[1] else None,
            _summed_over_nodes(x, gradient) if needs[2] else None,
        )


def _summed_over_nodes(left: Tensor, right: Tensor) -> Tensor:
    """``left.T @ right``"""
    if right.shape[1] < min(left.shape[1], _NARROW):
        return _summed_over_nodes(right, left).T
    count = 8 * math.ceil(len(left) / (8 * _STRETCH))  # which threads can share evenly
    if rest := len(left) % count:
        return _summed_over_nodes(left[:-rest], right[:-rest]).addmm_(left[-rest:].T, right[-rest:])
    return torch.bmm(left.unflatten(0, (count, -1)).mT, right.unflatten(0, (count, -1))).sum(0)


def propagate(matrix: SparseMatrix, x: States, weight: Tensor) -> Tensor:
    """``matrix @ x @ weight``, in the order that moves the narrower signal along the edges."""
    if isinstance(x, Tensor) and (weight.shape[0] < weight.shape[1] or matrix.shape[0] < matrix.shape[1]):
        return linear(matrix @ x, weight)
    return matrix @ linear(x, weight)


def first_rows(x: States, weight: Tensor, count: int) -> Tensor:
    """``(x @ weight)[:count]``: the term of the targets, which in a block are the first of the sources."""
    if count == x.shape[0]:
        return linear(x, weight)
    return linear(x[:count], weight) if isinstance(x, Tensor) else (x @ weight)[:count]
