"""Work on each edge, for layers that compute a weight for each: gathers, a softmax, and weighted sums by head."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnviz.models.ops import fused
from gnnviz.models.ops.sparse import Pattern, SparseMatrix, spans


class Edges:
    """Edges in target order. Every step is a sparse product.

    The targets are a run of the sources that begins at ``first``, and ``target`` counts them from there. A ``mask``
    has a factor for each edge, which ``mix`` and ``maximum`` put on its message.
    """

    def __init__(self, pattern: Pattern, first: int = 0, mask: Tensor | None = None) -> None:
        self.pattern, self.first, self.mask, self.num_targets = pattern, first, mask, pattern.shape[0]
        self.source, self.degrees = pattern.columns, pattern.offsets.diff()
        self._by_heads = {1: pattern}

    @property
    def target(self) -> Tensor:
        return self.pattern.kept_rows

    @cached_property
    def index(self) -> np.ndarray:
        """(2, edges): the sources above the targets, on the host."""
        return torch.stack([self.source, self.target]).cpu().numpy()

    @cached_property
    def into_target(self) -> Pattern:
        """Its product sums over each target's edges."""
        each = torch.arange(len(self.source), dtype=torch.int32, device=self.source.device)
        return Pattern(self.pattern.offsets, each, (self.num_targets, len(each)))

    def of_targets(self, x: Tensor) -> Tensor:
        """(nodes, channels) → (targets, channels)"""
        return x if len(x) == self.num_targets else x[self.first : self.first + self.num_targets]

    def at_source(self, x: Tensor) -> Tensor:
        """(nodes, channels) → (edges, channels)"""
        return _Gather.apply(x, self.source, self.pattern.by_column)

    def at_target(self, x: Tensor) -> Tensor:
        return _Gather.apply(self.of_targets(x), self.target, lambda: self.into_target)

    def for_heads(self, x: Tensor) -> Tensor:
        """(heads, targets) → a value for each entry of ``by_heads``, with no gradient."""
        return self.by_heads(len(x)).along_rows(x.contiguous().view(-1))

    def _masked(self, values: Tensor) -> Tensor:
        return values if self.mask is None else values * self.mask[:, None]

    def softmax(self, scores: Tensor) -> Tensor:
        """(edges, heads) → weights that sum to 1 over each target's edges."""
        return _Softmax.apply(scores, self.target, self.into_target)

    def maximum(self, values: Tensor) -> Tensor:
        """(edges, channels) → (targets, channels), for values of 0 or more. A target with no edges gets 0."""
        return torch.segment_reduce(self._masked(values), "max", offsets=self.pattern.offsets, unsafe=True, initial=0)

    def mix(self, weights: Tensor, x: Tensor) -> Tensor:
        """``out[j, v] = Σ_u weights[u → v, j] · x[u, j]``, for all j in one product.

        (edges, heads), (nodes, heads, channels) → (heads, targets, channels). GAT and MoNet differ only in ``weights``.
        """
        weights = self._masked(weights)
        if kernels := fused.kernels_by_head(x):
            return _FusedMix.apply(weights, x, self.pattern, kernels).transpose(0, 1)
        _, heads, channels = x.shape
        matrix = SparseMatrix(self.by_heads(heads), weights.T.reshape(-1))
        return (matrix @ x.reshape(-1, channels)).view(heads, -1, channels)

    def dots(self, of_targets: Tensor, of_sources: Tensor) -> Tensor:
        """For each edge and head, the target's vector times the source's: both (nodes, heads, channels) → (edges, heads)."""
        _, heads, channels = of_sources.shape
        left = self.of_targets(of_targets).transpose(0, 1).reshape(-1, channels)
        return _Dots.apply(left, of_sources.reshape(-1, channels), self.by_heads(heads)).view(heads, -1).T.contiguous()

    def by_heads(self, heads: int) -> Pattern:
        """The pattern with a row for each (head, target) and a column for each (source, head)."""
        if heads not in self._by_heads:
            (targets, sources), starts = self.pattern.shape, self.pattern.offsets
            head = torch.arange(heads, dtype=torch.int32, device=starts.device)[:, None]
            offsets = torch.cat([starts[:1], (starts[1:] + head * len(self.source)).view(-1)])
            columns = (self.source * heads + head).view(-1)
            self._by_heads[heads] = _Repeated(offsets, columns, (heads * targets, sources * heads), self.pattern)
        return self._by_heads[heads]


class _Repeated(Pattern):
    """One pattern, once for each head. Its transpose follows from that pattern's, with no sorting of its own."""

    def __init__(self, offsets: Tensor, columns: Tensor, shape: tuple[int, int], single: Pattern) -> None:
        super().__init__(offsets, columns, shape)
        self.single = single

    @cached_property
    def transposed(self) -> tuple[Pattern, Tensor]:
        (flipped, order), targets = self.single.transposed, self.single.shape[0]
        heads = self.shape[0] // targets
        counts = flipped.offsets.diff().repeat_interleave(heads)
        entries, offsets = spans(flipped.offsets[:-1].repeat_interleave(heads), counts, len(self.columns))
        each = torch.arange(heads, dtype=torch.int32, device=order.device).repeat(flipped.shape[0])
        head = each.repeat_interleave(counts, output_size=len(entries))
        columns = flipped.columns.index_select(0, entries).add_(head, alpha=targets)
        places = order.index_select(0, entries).add_(head, alpha=len(order))
        return Pattern(offsets, columns, (self.shape[1], self.shape[0])), places


class _Gather(torch.autograd.Function):
    """Row selection whose backward pass is a sparse product, which is faster than scattering and has a fixed order."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, inverse: Callable[[], Pattern]) -> Tensor:
        ctx.inverse = inverse
        return x.contiguous().index_select(0, index)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.inverse().product(None, gradient), None, None


class _Dots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor, pattern: Pattern) -> Tensor:
        ctx.save_for_backward(left, right)
        ctx.pattern = pattern
        return pattern.sampled_product(left, right) if len(pattern.columns) else left.new_zeros(0)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (left, right), pattern, gradient = ctx.saved_tensors, ctx.pattern, gradient.contiguous()
        flipped, order = pattern.transposed
        return pattern.product(gradient, right), flipped.product(gradient.index_select(0, order), left), None


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, target: Tensor, into_target: Pattern) -> Tensor:
        highest = torch.segment_reduce(scores, "max", offsets=into_target.offsets, unsafe=True)
        weights = (scores - highest.index_select(0, target)).exp_()
        weights /= into_target.product(None, weights).index_select(0, target)
        ctx.save_for_backward(weights)
        ctx.target, ctx.into_target = target, into_target
        return weights

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (weights,) = ctx.saved_tensors
        weighted = weights * gradient
        totals = ctx.into_target.product(None, weighted).index_select(0, ctx.target)
        return weighted.addcmul_(weights, totals, value=-1), None, None


class _FusedMix(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, x: Tensor, pattern: Pattern, kernels: ModuleType) -> Tensor:
        ctx.save_for_backward(weights, x)
        ctx.pattern, ctx.kernels = pattern, kernels
        return kernels.product(pattern.offsets, pattern.columns, weights, x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        (weights, x), pattern, gradient = ctx.saved_tensors, ctx.pattern, gradient.contiguous()
        flipped, order = pattern.transposed
        for_weights = ctx.kernels.sampled_product(pattern.offsets, pattern.columns, gradient, x)
        return for_weights, ctx.kernels.product(flipped.offsets, flipped.columns, weights, gradient, order), None, None
