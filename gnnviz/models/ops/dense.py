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
_NARROW, _FEWEST_STATES = 16, 2**15  # those columns, and the entries of the states from which it matters


def linear(x: States, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """``x @ weight + bias``"""
    if isinstance(x, Tensor) and not _is_tall(x, weight):
        return x @ weight if bias is None else torch.addmm(bias, x, weight)
    out = _TallProduct.apply(x.contiguous(), weight) if isinstance(x, Tensor) else x @ weight
    return out if bias is None else out.add_(bias)


def linear_by_each(x: States, weights: Tensor) -> Sequence[Tensor]:
    """``x @ weight`` for each of ``weights``. The states are read once, and get one gradient."""
    return linear(x, weights.transpose(0, 1).flatten(1)).chunk(len(weights), dim=1)


def _is_tall(x: Tensor, weight: Tensor) -> bool:
    narrow = weight.shape[1] < _NARROW and x.numel() >= _FEWEST_STATES
    return x.is_cpu and (narrow or len(x) >= _FEWEST_NODES) and weight.numel() <= _MOST_WEIGHTS


class _TallProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return x.mm(weight.T.contiguous().T if weight.shape[1] < _NARROW else weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), (for_x, for_weight), gradient = ctx.saved_tensors, ctx.needs_input_grad, gradient.contiguous()
        return gradient.mm(weight.T) if for_x else None, summed_over_nodes(x, gradient) if for_weight else None


def summed_over_nodes(left: Tensor, right: Tensor) -> Tensor:
    """``left.T @ right``, on the CPU."""
    (nodes, rows), columns = left.shape, right.shape[1]
    if columns < min(rows, _NARROW):
        return summed_over_nodes(right, left).T
    if nodes < _FEWEST_NODES or rows * columns > _MOST_WEIGHTS:
        return left.T.mm(right)
    count = 8 * math.ceil(nodes / (8 * _STRETCH))  # which threads can share evenly
    if rest := nodes % count:
        return summed_over_nodes(left[:-rest], right[:-rest]).addmm_(left[-rest:].T, right[-rest:])
    return torch.bmm(left.reshape(count, -1, rows).mT, right.reshape(count, -1, columns)).sum(0)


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
