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
_STRETCH = 1024
_FEWEST_NODES, _MOST_WEIGHTS = 4 * _STRETCH, 128 * 128
# They are as much slower on a product of fewer columns than this, such as a few classes' scores, than on its transpose.
_NARROW = 16


def linear(x: States, weight: Tensor, *terms: Tensor) -> Tensor:
    """``x @ weight``, plus any ``terms``. Of several, the first has a row for each node."""
    if isinstance(x, SparseMatrix):
        return sum(terms, x @ weight)
    if x.is_cpu and len(x) >= _FEWEST_NODES and weight.numel() <= _MOST_WEIGHTS:
        return _TallProduct.apply(x.contiguous(), weight, *terms)
    return _linear(x, weight, *terms)


def linear_by_each(x: States, weights: Tensor) -> Sequence[Tensor]:
    """``x @ weight`` for each of ``weights``. Dense states are read once, and get one gradient."""
    if isinstance(x, SparseMatrix):
        return [x @ weight for weight in weights]
    return linear(x, weights.transpose(0, 1).flatten(1)).chunk(len(weights), dim=1)


def _linear(x: Tensor, weight: Tensor, *terms: Tensor) -> Tensor:
    if len(terms) > 1:
        return sum(terms[1:], terms[0]).addmm_(x, weight)
    return torch.addmm(terms[0], x, weight) if terms else x @ weight


class _TallProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, *terms: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.shapes = [term.shape for term in terms]
        return _linear(x, weight.T.contiguous().T if weight.shape[1] < _NARROW else weight, *terms)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), gradient = ctx.saved_tensors, gradient.contiguous()
        for_x = gradient @ weight.T if ctx.needs_input_grad[0] else None
        for_weight = _summed_over_nodes(x, gradient) if ctx.needs_input_grad[1] else None
        return for_x, for_weight, *map(gradient.sum_to_size, ctx.shapes)


def _summed_over_nodes(left: Tensor, right: Tensor) -> Tensor:
    """``left.T @ right``"""
    if right.shape[1] < min(left.shape[1], _NARROW):
        return _summed_over_nodes(right, left).T
    count = 8 * math.ceil(len(left) / (8 * _STRETCH))  # which threads can share evenly
    end = len(left) - len(left) % count
    total = torch.bmm(left[:end].unflatten(0, (count, -1)).mT, right[:end].unflatten(0, (count, -1))).sum(0)
    return total if end == len(left) else total.addmm_(left[end:].T, right[end:])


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
