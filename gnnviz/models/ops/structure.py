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

from gnnviz.heartbeat import heartbeat
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import Pattern, SparseMatrix
from gnnviz.recipes import sizes
from gnnviz.spectral import PropagationKind, propagation
from gnnviz.spectral.operators import is_symmetric

T = TypeVar("T")


class Structure:
    """``adjacency[v, u]`` weighs the message u → v. In a ``Block`` there are fewer targets than sources.

    Unless it is told not to, it evaluates a large graph ``in_pieces``.
    """

    def __init__(
        self,
        adjacency: sp.csr_array,
        device: torch.device,
        positions: np.ndarray | None = None,
        *,
        in_pieces: bool = True,
    ) -> None:
        self.adjacency, self.device, self.positions, self.in_pieces = adjacency, device, positions, in_pieces
        self.num_targets = adjacency.shape[0]
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        if key not in self._cache:
            self._cache[key] = build()
        return self._cache[key]

    @cached_property
    def matrix(self) -> SparseMatrix:
        """The adjacency, on the device."""
        return SparseMatrix.of(self.adjacency, self.device)

    def operator(self, key: Hashable, build: Callable[[SparseMatrix], SparseMatrix]) -> SparseMatrix:
        """A function of the ``matrix``."""
        return self.cached(key, lambda: build(self.matrix))

    def filter_operator(self, key: Hashable, build: Callable[[sp.csr_array], sp.csr_array]) -> SparseMatrix:
        """A function of the whole graph's ``adjacency``, worked out on the host in double precision."""
        return self.cached(key, lambda: SparseMatrix.of(build(self.adjacency), self.device))

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None, device=self.device)

    @property
    def whole(self) -> Structure:
        """The graph that this is a part of."""
        return self

    def in_whole(self, rows: Any) -> Any:
        """Where some of these nodes are in the ``whole``, as an array for an array and a tensor for a tensor."""
        return rows

    @cached_property
    def symmetric(self) -> bool:
        return is_symmetric(self.adjacency)

    @cached_property
    def has_loops(self) -> bool:
        return bool(self.adjacency.diagonal().any())

    def propagation(self, kind: PropagationKind, self_loops: bool) -> SparseMatrix:
        return SparseMatrix.of(propagation(self.adjacency, kind, self_loops=self_loops), self.device)

    @cached_property
    def looped(self) -> Edges:
        """The edges with exactly one loop at each node, as attention needs them."""
        return Edges(Pattern.of(_looped(self.adjacency), self.device))

    @property
    def edges(self) -> Edges:
        return self.cached("edges", lambda: Edges(self.matrix.pattern))

    @property
    def piecewise(self) -> bool:
        """Whether work on each edge is done a piece at a time. With gradients, every piece would be kept anyway."""
        return self.in_pieces and self.adjacency.nnz > sizes.LARGE and not torch.is_grad_enabled()

    def over_edges(self, work: Callable[[Edges], Tensor], *, looped: bool) -> Tensor:
        """``work`` gives a row for each target of some edges. This gives one for every target."""
        if not self.piecewise:
            return work(self.looped if looped else self.edges)

        def piece(first: int, end: int) -> Edges:
            heartbeat()
            rows = self.adjacency[first:end]
            return Edges(Pattern.of(_looped(rows, first) if looped else rows, self.device), first)

        def pieces() -> list[Edges]:
            cuts = np.searchsorted(self.adjacency.indptr, np.arange(0, self.adjacency.nnz, sizes.PIECE))
            return [piece(*ends) for ends in pairwise(np.union1d(cuts, [self.num_targets]).tolist())]

        return torch.cat([work(edges) for edges in self.cached(("pieces", looped), pieces)])

    def coefficients(self, matrix: SparseMatrix) -> dict[str, Any]:
        """An operator's entries as the readings of a layer whose edge weights are fixed."""

        def read() -> dict[str, Any]:
            return {
                "fixed_edges": self.in_whole(Edges(matrix.pattern).index),
                "fixed_coefficients": matrix.values.cpu().numpy()[:, None],
            }

        return self.cached(("coefficients", matrix), read)


def _looped(rows: sp.csr_array, first: int = 0) -> sp.csr_array:
    return sp.csr_array(rows.astype(bool) + sp.eye_array(*rows.shape, k=first, dtype=bool, format="csr"))
