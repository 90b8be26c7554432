"""A graph's edges on the device, with each operator built once."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import pad

from gnnviz.heartbeat import heartbeat
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import Pattern, SparseMatrix
from gnnviz.recipes import sizes
from gnnviz.spectral import PropagationKind, propagation
from gnnviz.spectral.operators import DEGREE_POWERS, is_symmetric

T = TypeVar("T")
Rows = TypeVar("Rows", np.ndarray, Tensor)


class Structure:
    """The graph as a layer sees it. ``adjacency[v, u]`` weighs the message u → v.

    A layer takes its edges from ``operator``, ``propagation``, ``filter_operator`` or ``over_edges``, all of which
    apply the ``mask``. In a ``Block`` there are fewer targets than sources. Unless it is told not to, it evaluates a
    large graph ``in_pieces``. Told that the graph is ``undirected``, it spares the transposes of symmetric operators.
    """

    mask: Tensor | None = None
    undirected = False
    # From the names of some of the edges' features to their values, as (entries of ``adjacency``, names).
    describe_edges: Callable[[tuple[str, ...]], np.ndarray]
    # From the names of relations to which of them each entry has. Without this, all have the one relation.
    relate_edges: Callable[[tuple[str, ...]], sp.csr_array] | None = None

    def __init__(
        self,
        adjacency: sp.csr_array,
        device: torch.device,
        positions: np.ndarray | None = None,
        *,
        in_pieces: bool = True,
        undirected: bool = False,
    ) -> None:
        self.adjacency, self.device, self.positions, self.in_pieces = adjacency, device, positions, in_pieces
        self.num_targets, self.undirected = adjacency.shape[0], undirected
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        """What ``build`` gives, which is called only the first time for this key."""
        if key not in self._cache:
            self._cache[key] = build()
        return self._cache[key]

    def masked(self, mask: Tensor) -> Self:
        """The same graph with a factor on each message: one for each entry of ``matrix``, like PyG's ``edge_mask``.

        It applies after any normalisation or softmax, so degrees stay as they are, and so does a node's own term.
        """
        other = copy.copy(self)
        other.mask, other.in_pieces = mask, False
        return other

    @property
    def matrix(self) -> SparseMatrix:
        """The adjacency on the device, without the mask."""
        return self.cached("matrix", lambda: SparseMatrix.of(self.adjacency, self.device, symmetric=self.undirected))

    def edge_ids(self, entries: Tensor) -> Tensor:
        """The ids of some entries of ``matrix``, which are their places among the entries of the ``whole`` graph's."""
        return entries

    def entries_of(self, pattern: Pattern) -> Tensor:
        """For each entry of an operator, the entry of ``matrix`` for the same message, or −1 where there is none."""

        def keys(of: Pattern) -> Tensor:
            return of.rows().long() * of.shape[1] + of.columns

        def find() -> Tensor:
            # The last key is above all others, so that every search ends on one.
            known, order = pad(keys(self.matrix.pattern), (0, 1), value=2**62).sort()
            nearest = torch.searchsorted(known, wanted := keys(pattern))
            return torch.where(known[nearest] == wanted, order[nearest], -1)

        return self.cached(("entries", pattern), find)

    def edge_features(self, names: tuple[str, ...], pattern: Pattern) -> Tensor:
        """(entries, names): these features for each entry of an operator. A loop that the graph lacks has zeros."""

        def find() -> Tensor:
            whole, entries = self.whole, self.entries_of(pattern)
            table = whole.cached(names, lambda: pad(whole.tensor(whole.describe_edges(names)), (0, 0, 0, 1)))
            ids = self.edge_ids(torch.arange(len(self.matrix.values), device=self.device))
            return table[pad(ids, (0, 1), value=-1)[entries]]

        return self.cached((names, pattern), find)

    def relations(self, names: tuple[str, ...]) -> SparseMatrix:
        """(entries of ``matrix``, names): each message's share of its target's mean over a relation, in the whole graph."""
        whole = self.whole

        def means() -> SparseMatrix:
            targets = whole.adjacency.tocoo().row.astype(np.int64)
            has = whole.relate_edges(names) if whole.relate_edges else sp.csr_array(np.ones((len(targets), 1)))
            entries, relations = has.tocoo().coords
            _, group, sizes = np.unique(
                targets[entries] * len(names) + relations, return_inverse=True, return_counts=True
            )
            return SparseMatrix.of(sp.csr_array((1 / sizes[group], has.indices, has.indptr), has.shape), self.device)

        def own() -> SparseMatrix:
            return found[self.edge_ids(torch.arange(len(self.matrix.values), device=self.device))]

        found = whole.cached(("relations", names), means)
        return found if self is whole else self.cached(("relations", names), own)

    def _factors(self, pattern: Pattern) -> Tensor:
        """The mask at each entry of an operator."""
        assert self.mask is not None
        own = pattern.rows() == pattern.columns
        return pad(self.mask, (0, 1), value=1)[self.entries_of(pattern).masked_fill(own, -1)]

    def _masked_operator(self, key: Hashable, build: Callable[[], SparseMatrix]) -> SparseMatrix:
        found = self.cached(key, build)
        return found if self.mask is None else SparseMatrix(found.pattern, found.values * self._factors(found.pattern))

    def _masked_edges(self, key: Hashable, build: Callable[[], Pattern]) -> Edges:
        found = self.cached(key, lambda: Edges(build()))
        return found if self.mask is None else Edges(found.pattern, mask=self._factors(found.pattern))

    def operator(self, build: Callable[[SparseMatrix], SparseMatrix] | None = None) -> SparseMatrix:
        """The adjacency, or a function of it. The result is kept for that function, so pass the same one each time."""
        return self._masked_operator(("operator", build), lambda: build(self.matrix) if build else self.matrix)

    def propagation(self, kind: PropagationKind, self_loops: bool) -> SparseMatrix:
        """One of GCN's propagation matrices, normalised by the whole graph's degrees."""
        return self._masked_operator((kind, self_loops), lambda: self._propagation(kind, self_loops))

    def filter_operator(self, key: Hashable, build: Callable[[sp.csr_array], sp.csr_array]) -> SparseMatrix:
        """A function of the whole graph's ``adjacency``, worked out on the host in double precision.

        Of a symmetric matrix, ``build`` must make a symmetric one.
        """
        return self._masked_operator(key, lambda: self._filter_operator(key, build))

    @property
    def edges(self) -> Edges:
        """The edges, for a layer that works on each."""
        return self._masked_edges("edges", lambda: self.matrix.pattern)

    @property
    def looped(self) -> Edges:
        """The edges with exactly one loop at each node, as attention needs them."""
        return self._masked_edges("looped", self._looped)

    def _propagation(self, kind: PropagationKind, self_loops: bool) -> SparseMatrix:
        matrix, (left, right) = propagation(self.adjacency, kind, self_loops=self_loops), DEGREE_POWERS[kind]
        return SparseMatrix.of(matrix, self.device, symmetric=self.undirected and left == right)

    def _filter_operator(self, key: Hashable, build: Callable[[sp.csr_array], sp.csr_array]) -> SparseMatrix:
        return SparseMatrix.of(build(self.adjacency), self.device, symmetric=self.undirected)

    def _looped(self) -> Pattern:
        return Pattern.of(_with_loops(self.adjacency), self.device)

    def tensor(self, values: np.ndarray) -> Tensor:
        """The values on this graph's device, with floats in single precision."""
        return torch.as_tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None, device=self.device)

    @property
    def whole(self) -> Structure:
        """The graph that this is a part of."""
        return self

    def in_whole(self, rows: Rows) -> Rows:
        """Where some of these nodes are in the ``whole``, as an array for an array and a tensor for a tensor."""
        return rows

    @cached_property
    def symmetric(self) -> bool:
        return self.undirected or is_symmetric(self.adjacency)

    @cached_property
    def has_loops(self) -> bool:
        return bool(self.adjacency.diagonal().any())

    @property
    def piecewise(self) -> bool:
        """Whether work on each edge is done a piece at a time. With gradients, every piece would be kept anyway."""
        return self.in_pieces and self.adjacency.nnz > sizes.LARGE and not torch.is_grad_enabled()

    def over_edges(self, work: Callable[[Edges], Tensor], *, looped: bool) -> Tensor:
        """A row for every target, from ``work``, which gives one for each target of some edges."""
        if not self.piecewise:
            return work(self.looped if looped else self.edges)

        def piece(first: int, end: int) -> Edges:
            heartbeat()
            rows = self.adjacency[first:end]
            return Edges(Pattern.of(_with_loops(rows, first) if looped else rows, self.device), first)

        def pieces() -> list[Edges]:
            cuts = np.searchsorted(self.adjacency.indptr, np.arange(0, self.adjacency.nnz, sizes.PIECE))
            return [piece(*ends) for ends in pairwise(np.union1d(cuts, [self.num_targets]).tolist())]

        return torch.cat([work(edges) for edges in self.cached(("pieces", looped), pieces)])

    def coefficients(self, matrix: SparseMatrix) -> dict[str, Tensor | np.ndarray]:
        """An operator's entries as the readings of a layer whose edge weights are fixed."""

        def read() -> dict[str, Tensor | np.ndarray]:
            return {
                "fixed_edges": self.in_whole(Edges(matrix.pattern).index),
                "fixed_coefficients": matrix.values.cpu().numpy()[:, None],
            }

        return self.cached(("coefficients", matrix), read)


def _with_loops(rows: sp.csr_array, first: int = 0) -> sp.csr_array:
    return sp.csr_array(rows.astype(bool) + sp.eye_array(*rows.shape, k=first, dtype=bool, format="csr"))
