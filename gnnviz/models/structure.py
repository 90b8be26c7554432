"""A graph's edges on the device, with each operator built once."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.models.sparse import Pattern, SparseMatrix

T = TypeVar("T")


class Structure:
    """``adjacency[v, u]`` weighs the message u → v.

    In a sampled block there are fewer targets than sources, and the targets are the first of the sources.
    """

    def __init__(self, adjacency: sp.csr_array, device: torch.device, positions: np.ndarray | None = None) -> None:
        self.adjacency, self.device, self.positions = adjacency, device, positions
        self.num_targets = adjacency.shape[0]
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        if key not in self._cache:
            self._cache[key] = build()
        return self._cache[key]

    def operator(self, key: Hashable, build: Callable[[sp.csr_array], sp.csr_array]) -> SparseMatrix:
        return self.cached(key, lambda: SparseMatrix.of(build(self.adjacency), self.device))

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None, device=self.device)

    @cached_property
    def looped(self) -> Edges:
        """The edges with exactly one loop at each node, as attention needs them."""
        return Edges(
            sp.csr_array(self.adjacency.astype(bool) + sp.eye_array(self.num_targets, dtype=bool)), self.device
        )

    def coefficients(self, matrix: SparseMatrix) -> dict[str, Any]:
        """An operator's entries as the readings of a layer whose edge weights are fixed."""

        def read() -> dict[str, Any]:
            offsets, columns = matrix.pattern.offsets.cpu().numpy(), matrix.pattern.columns.cpu().numpy()
            rows = np.repeat(np.arange(self.num_targets, dtype=np.int32), np.diff(offsets))
            assert matrix.values is not None
            return {
                "fixed_edges": np.stack([columns, rows]),
                "fixed_coefficients": matrix.values.cpu().numpy()[:, None],
            }

        return self.cached(("coefficients", matrix), read)


class Edges:
    """Edges in target order, for layers that compute a weight for each. Every step is a sparse product."""

    def __init__(self, adjacency: sp.csr_array, device: torch.device) -> None:
        self._adjacency, self._device = adjacency, device
        self.degrees = np.diff(adjacency.indptr)
        self.index = np.stack([adjacency.indices, np.repeat(np.arange(adjacency.shape[0]), self.degrees)]).astype(
            np.int32
        )
        self.source, self.target = (torch.as_tensor(ends, device=device) for ends in self.index)
        self._offsets = torch.as_tensor(adjacency.indptr, dtype=torch.int32, device=device)
        self._each = torch.arange(adjacency.nnz + 1, dtype=torch.int32, device=device)
        self._by_heads: dict[int, Pattern] = {}
        count = adjacency.nnz
        self._from_source = Pattern(self._each, self.source, (count, adjacency.shape[1]))
        self._into_target = Pattern(self._offsets, self._each[:-1], (adjacency.shape[0], count))

    def at_source(self, x: Tensor) -> Tensor:
        """(nodes, channels) → (edges, channels)"""
        return _Gather.apply(x, self.source, self._from_source.transposed[0])

    def at_target(self, x: Tensor) -> Tensor:
        return _Gather.apply(x, self.target, self._into_target)

    def softmax(self, scores: Tensor) -> Tensor:
        """(edges, heads) → weights that sum to 1 over each target's edges."""
        return _Softmax.apply(scores, self.target, self._into_target)

    def maximum(self, values: Tensor) -> Tensor:
        """(edges, channels) → (targets, channels), for values of 0 or more. A target with no edges gets 0."""
        return torch.segment_reduce(values, "max", offsets=self._offsets, unsafe=True, initial=0)

    def mix(self, weights: Tensor, x: Tensor) -> Tensor:
        """``out[j, v] = Σ_u weights[u → v, j] · x[u, j]``, for all j in one product.

        (edges, heads), (nodes, heads, channels) → (heads, targets, channels). GAT and MoNet differ only in ``weights``.
        """
        _, heads, channels = x.shape
        matrix = SparseMatrix(self._repeated(heads), weights.T.reshape(-1))
        return (matrix @ x.reshape(-1, channels)).view(heads, -1, channels)

    def _repeated(self, heads: int) -> Pattern:
        """The pattern with a row for each (head, target) and a column for each (source, head)."""
        if heads not in self._by_heads:
            targets, sources = self._adjacency.shape
            head = torch.arange(heads, dtype=torch.int32, device=self._device)[:, None]
            offsets = torch.cat([self._offsets[:1], (self._offsets[1:] + head * self._adjacency.nnz).view(-1)])
            self._by_heads[heads] = Pattern(
                offsets, (self.source * heads + head).view(-1), (heads * targets, sources * heads)
            )
        return self._by_heads[heads]


class _Gather(torch.autograd.Function):
    """Row selection whose backward pass is a sparse product, which is faster than scattering and has a fixed order."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, inverse: Pattern) -> Tensor:
        ctx.inverse = inverse
        return x.contiguous().index_select(0, index)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.inverse.product(None, gradient), None, None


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
