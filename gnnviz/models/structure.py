"""A graph's edges on the device, with each operator built once."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.models.pulse import pulse
from gnnviz.models.sparse import Pattern, SparseMatrix
from gnnviz.recipes import sizes
from gnnviz.spectral import PropagationKind, propagation
from gnnviz.spectral.operators import is_symmetric

T = TypeVar("T")


class Structure:
    """``adjacency[v, u]`` weighs the message u → v. In a ``Block`` there are fewer targets than sources."""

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

    @property
    def whole(self) -> Structure:
        """The graph that this is a part of."""
        return self

    def in_whole(self, rows: np.ndarray) -> np.ndarray:
        """Where some of these nodes are in the ``whole``."""
        return rows

    @cached_property
    def symmetric(self) -> bool:
        return is_symmetric(self.adjacency)

    def propagation(self, kind: PropagationKind, self_loops: bool) -> sp.csr_array:
        return propagation(self.adjacency, kind, self_loops=self_loops)

    @cached_property
    def looped(self) -> Edges:
        """The edges with exactly one loop at each node, as attention needs them."""
        return Edges(_looped(self.adjacency), self.device)

    @property
    def edges(self) -> Edges:
        return self.cached("edges", lambda: Edges(self.adjacency, self.device))

    @property
    def piecewise(self) -> bool:
        """Whether work on each edge is done a piece at a time. With gradients, every piece would be kept anyway."""
        return self.adjacency.nnz > sizes.LARGE and not torch.is_grad_enabled()

    def over_edges(self, work: Callable[[Edges], Tensor], *, looped: bool) -> Tensor:
        """``work`` gives a row for each target of some edges. This gives one for every target."""
        if not self.piecewise:
            return work(self.looped if looped else self.edges)

        def piece(first: int, end: int) -> Edges:
            pulse()
            rows = self.adjacency[first:end]
            return Edges(_looped(rows, first) if looped else rows, self.device, first)

        def pieces() -> list[Edges]:
            cuts = np.searchsorted(self.adjacency.indptr, np.arange(0, self.adjacency.nnz, sizes.PIECE))
            return [piece(*ends) for ends in pairwise(np.union1d(cuts, [self.num_targets]).tolist())]

        return torch.cat([work(edges) for edges in self.cached(("pieces", looped), pieces)])

    def coefficients(self, matrix: SparseMatrix) -> dict[str, Any]:
        """An operator's entries as the readings of a layer whose edge weights are fixed."""

        def read() -> dict[str, Any]:
            offsets, columns = matrix.pattern.offsets.cpu().numpy(), matrix.pattern.columns.cpu().numpy()
            rows = np.repeat(np.arange(self.num_targets, dtype=np.int32), np.diff(offsets))
            assert matrix.values is not None
            return {
                "fixed_edges": self.in_whole(np.stack([columns, rows])),
                "fixed_coefficients": matrix.values.cpu().numpy()[:, None],
            }

        return self.cached(("coefficients", matrix), read)


def _looped(rows: sp.csr_array, first: int = 0) -> sp.csr_array:
    return sp.csr_array(rows.astype(bool) + sp.eye_array(*rows.shape, k=first, dtype=bool, format="csr"))


class Edges:
    """Edges in target order, for layers that compute a weight for each. Every step is a sparse product.

    The targets are a run of the sources that begins at ``first``, and ``index`` counts them from there.
    """

    def __init__(self, adjacency: sp.csr_array, device: torch.device, first: int = 0) -> None:
        self._shape, self._device, self.first = adjacency.shape, device, first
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
        return _Gather.apply(x, self.source, lambda: self._from_source.transposed[0])

    def at_target(self, x: Tensor) -> Tensor:
        own = x if len(x) == len(self.degrees) else x[self.first : self.first + len(self.degrees)]
        return _Gather.apply(own, self.target, lambda: self._into_target)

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
            targets, sources = self._shape
            head = torch.arange(heads, dtype=torch.int32, device=self._device)[:, None]
            offsets = torch.cat([self._offsets[:1], (self._offsets[1:] + head * len(self.source)).view(-1)])
            self._by_heads[heads] = Pattern(
                offsets, (self.source * heads + head).view(-1), (heads * targets, sources * heads)
            )
        return self._by_heads[heads]


class _Gather(torch.autograd.Function):
    """Row selection whose backward pass is a sparse product, which is faster than scattering and has a fixed order."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, inverse: Callable[[], Pattern]) -> Tensor:
        ctx.inverse = inverse
        return x.contiguous().index_select(0, index)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.inverse().product(None, gradient), None, None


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
