"""Some nodes' messages, cut out of a whole graph for a mini-batch or a snapshot, without leaving the device."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import Pattern, SparseMatrix
from gnnviz.models.ops.structure import Structure
from gnnviz.spectral import PropagationKind, degrees
from gnnviz.spectral.operators import DEGREE_POWERS, inverse_power


class Block(Structure):
    """Source ``i`` is the node ``nodes[i]`` of the graph that it is cut from, and the targets are the first of the sources.

    Degrees and positions are the whole graph's, so a block that has all of a node's messages computes it exactly.
    """

    def __init__(self, matrix: SparseMatrix, graph: Structure, nodes: Tensor) -> None:
        self.matrix, self._whole, self._nodes = matrix, graph.whole, graph.in_whole(nodes).int()
        self.device, self.num_targets, self.in_pieces, self._cache = graph.device, matrix.shape[0], False, {}

    @classmethod
    def of_components(cls, whole: Structure, nodes: Tensor) -> Block:
        """Some graphs of a set, by all of their nodes."""
        return cls(whole.matrix[nodes].renumbered(nodes), whole, nodes)

    @cached_property
    def adjacency(self) -> sp.csr_array:
        return self.matrix.to_scipy()

    @property
    def whole(self) -> Structure:
        return self._whole

    def in_whole(self, rows: Any) -> Any:
        return self._nodes[rows] if isinstance(rows, Tensor) else self._nodes.cpu().numpy()[rows]

    def filter_operator(self, key: Hashable, build: Callable[[sp.csr_array], sp.csr_array]) -> SparseMatrix:
        """A filter reaches many hops, so the block must be ``of_components``."""
        nodes = self._nodes
        return self.cached(key, lambda: self.whole.filter_operator(key, build)[nodes].renumbered(nodes))

    def propagation(self, kind: PropagationKind, self_loops: bool) -> SparseMatrix:
        def factors(power: float) -> Tensor:
            whole, key = self.whole, ("degree power", power, self_loops)
            found = whole.cached(key, lambda: whole.tensor(inverse_power(degrees(whole.adjacency) + self_loops, power)))
            return found.index_select(0, self._nodes)

        matrix, (left, right) = self._plus_identity if self_loops else self.matrix, DEGREE_POWERS[kind]
        values = matrix.values * factors(left).index_select(0, matrix.pattern.rows())
        return SparseMatrix(matrix.pattern, values.mul_(factors(right).index_select(0, matrix.pattern.columns)))

    @cached_property
    def looped(self) -> Edges:
        return Edges(self._plus_identity.pattern)

    @cached_property
    def _plus_identity(self) -> SparseMatrix:
        """A + I, with each row's loop last."""
        pattern, values = self.matrix.pattern, self.matrix.values
        rows, columns, offsets = pattern.rows(), pattern.columns, pattern.offsets
        own = torch.arange(self.num_targets + 1, dtype=torch.int32, device=self.device)
        loops = values.new_ones(self.num_targets)
        if self.whole.has_loops:
            loops.index_add_(0, rows, values * (rows == columns))
            others = (rows != columns).nonzero()[:, 0]
            rows, columns, values = rows[others], columns[others], values[others]
            offsets = torch.searchsorted(rows, own, out_int32=True)
        offsets, places = offsets + own, torch.arange(len(rows), device=self.device) + rows
        every, weights = (part.new_empty(len(rows) + self.num_targets) for part in (columns, values))
        every.index_copy_(0, places, columns)[offsets[1:] - 1] = own[:-1]
        weights[offsets[1:] - 1] = loops
        return SparseMatrix(Pattern(offsets, every, pattern.shape), weights.index_copy_(0, places, values))
