"""The default block on a user's graph as one step for the CPU, where every pass over the states and every new array counts.

It is h + dropout(σ(P ĥ W + b + ĥ B)) F + c, with ĥ normalised by batch: ``Wrapping`` around a layer that is one product.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from gnnviz.models.ops.dense import summed_over_nodes
from gnnviz.models.ops.dropout import dropped_entries
from gnnviz.models.ops.normalisation import EPSILON, MOMENTUM, BatchNorm
from gnnviz.models.ops.sparse import SparseMatrix

aten = torch.ops.aten

# Far below any state of a network that hasn't diverged, while its square is still a finite number.
_FAR_BELOW = -1e15


class Activation(NamedTuple):
    of: Callable[..., Tensor]
    in_place: Callable[..., Tensor]
    backward: Callable[..., Tensor]  # from its output's gradient and its input, into ``grad_input``


_ACTIVATIONS: dict[type, Activation] = {
    nn.GELU: Activation(nn.functional.gelu, aten.gelu_, aten.gelu_backward.grad_input),
    nn.ReLU: Activation(torch.relu, torch.relu_, partial(aten.threshold_backward.grad_input, threshold=0)),
}


@cache
def vanishing(kind: type) -> Activation | None:
    """The activation, if it and its slope are exactly 0 far below. Each processor approximates GELU its own way."""
    if (found := _ACTIVATIONS.get(kind)) is None:
        return None
    x, gradient = torch.full((67,), _FAR_BELOW), torch.ones(67)  # both whole vectors and a remainder
    return None if found.of(x).any() or found.backward(gradient, x, grad_input=gradient).any() else found


@dataclass(frozen=True)
class ResidualBlock:
    norm: BatchNorm
    matrix: SparseMatrix  # P, which is square and needs no gradient
    weights: tuple[Tensor, ...]  # W, b, B, F and c
    activation: Activation
    share: float  # of dropout

    def train(self, h: Tensor) -> tuple[Tensor, Tensor]:
        """ĥ and the new states, of which only the latter have a gradient. It can be taken once."""
        return _Training.apply(self, h, self.norm.weight, self.norm.bias, *self.weights)

    def evaluate(self, h: Tensor) -> tuple[Tensor, Tensor]:
        """The same without dropout, where gradients are off."""
        (*_, last, last_bias), read = self.weights, self.norm(h)
        return read, (h + last_bias).addmm_(self.activation.in_place(self.sums(read)), last)

    def sums(self, read: Tensor) -> Tensor:
        """P ĥ W + b + ĥ B"""
        weight, bias, own, *_ = self.weights
        return self.matrix.pattern.product(self.matrix.values, read.mm(weight)).addmm_(read, own).add_(bias)


class _Training(torch.autograd.Function):
    """An entry that is pushed far below 0 before the activation is dropped, with no mask to keep or apply."""

    @staticmethod
    def forward(ctx: Any, block: ResidualBlock, h: Tensor, scale: Tensor, shift: Tensor, *weights: Tensor) -> Any:
        (weight, _, own, last, last_bias), running = weights, (block.norm.mean, block.norm.variance)
        read, *moments = torch.native_batch_norm(h, scale, shift, *running, True, MOMENTUM, EPSILON)
        sums = block.sums(read)
        if block.share:
            sums.add_(dropped_entries(sums, block.share), alpha=_FAR_BELOW)
        activated, last = block.activation.of(sums), last / (1 - block.share)
        ctx.block = block
        ctx.save_for_backward(h, read, sums, activated, scale, weight, own, last, *moments)
        ctx.mark_non_differentiable(read)
        ctx.set_materialize_grads(False)
        return read, (h + last_bias).addmm_(activated, last)

    @staticmethod
    def backward(ctx: Any, _: None, gradient: Tensor) -> tuple[Tensor | None, ...]:
        """Gradients are written over the saved arrays that are done with, which are still in the processor's cache."""
        (h, read, sums, activated, scale, weight, own, last, *moments), block = ctx.saved_tensors, ctx.block
        gradient = gradient.contiguous()
        for_last = summed_over_nodes(activated, gradient).div_(1 - block.share), gradient.sum(0)
        for_sums = block.activation.backward(torch.mm(gradient, last.T, out=activated), sums, grad_input=activated)
        for_bias, for_own = for_sums.sum(0), summed_over_nodes(read, for_sums)
        for_messages = block.matrix.transposed_product(for_sums)
        for_weight = summed_over_nodes(read, for_messages)
        for_read = torch.mm(for_messages, weight.T, out=sums).addmm_(for_sums, own.T)
        for_h, *for_norm = aten.native_batch_norm_backward(
            for_read, h, scale, None, None, *moments, True, EPSILON, [True] * 3
        )
        return None, for_h.add_(gradient), *for_norm, for_weight, for_bias, for_own, *for_last
