"""Some nodes' messages, cut out of a whole graph for a mini-batch or a snapshot, without leaving the device."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.models.ops.sampling import sample_rows
from gnnviz.models.ops.sparse import Pattern, SparseMatrix
from gnnviz.models.ops.structure import Rows, Structure
from gnnviz.spectral import PropagationKind, degrees
from gnnviz.spectral.operators import DEGREE_POWERS, inverse_power


class Block(Structure):
    """A part of a graph, like a block of DGL or a sampled subgraph of PyG.

    Source ``i`` is the node ``nodes[i]`` of the graph that it is cut from, and the targets are the first of the sources.
    Its messages are those ``entries`` of that graph's matrix, so each keeps its id. Degrees and positions are the whole
    graph's, so a block that has all of a node's messages computes it exactly.
    """

    def __init__(self, matrix: SparseMatrix, graph: Structure, nodes: Tensor, entries: Tensor) -> None:
        self._whole, self._nodes, self._edge_ids = graph.whole, graph.in_whole(nodes).int(), graph.edge_ids(entries)
        self.device, self.num_targets, self.in_pieces = graph.device, matrix.shape[0], False
        self._cache = {"matrix": matrix}

    @classmethod
    def of_components(cls, whole: Structure, nodes: Tensor) -> Block:
        """Some graphs of a set, by all of their nodes."""
        rows, entries = sample_rows(whole.matrix, nodes, 0)
        return cls(rows.renumbered(nodes), whole, nodes, entries)

    @classmethod
    def among(cls, graph: Structure, nodes: Tensor) -> Block:
        """All the messages from one of these nodes to another. It is cut on the host, so it is not for training."""
        rows, entries = sample_rows(graph.matrix, nodes, 0)
        kept = SparseMatrix(rows.pattern, entries).to_scipy()[:, nodes.cpu().numpy()]
        kept.sort_indices()
        entries = graph.tensor(kept.data)
        return cls(SparseMatrix(Pattern.of(kept, graph.device), graph.matrix.values[entries]), graph, nodes, entries)

    @classmethod
    def without_edges(cls, graph: Structure, nodes: Tensor) -> Block:
        """These nodes alone."""
        offsets = nodes.new_zeros(len(nodes) + 1, dtype=torch.int32)
        none = offsets[:0]
        return cls(SparseMatrix(Pattern(offsets, none, (len(nodes),) * 2), none.float()), graph, nodes, none)

    @cached_property
    def adjacency(self) -> sp.csr_array:
        return self.matrix.to_scipy()

    @property
    def whole(self) -> Structure:
        return self._whole

    def in_whole(self, rows: Rows) -> Rows:
        return self._nodes[rows] if isinstance(rows, Tensor) else self._nodes.cpu().numpy()[rows]

    def edge_ids(self, entries: Tensor) -> Tensor:
        return self._edge_ids.index_select(0, entries)

    def _filter_operator(self, key: Hashable, build: Callable[[sp.csr_array], sp.csr_array]) -> SparseMatrix:
        """These nodes' part of the whole graph's filter.

        A filter reaches many hops, so the block must be ``of_components``.
        """
        nodes = self._nodes
        return self.whole.filter_operator(key, build)[nodes].renumbered(nodes)

    def _propagation(self, kind: PropagationKind, self_loops: bool) -> SparseMatrix:
        def factors(power: float) -> Tensor:
            whole, key = self.whole, ("degree power", power, self_loops)
            found = whole.cached(key, lambda: whole.tensor(inverse_power(degrees(whole.adjacency) + self_loops, power)))
            return found.index_select(0, self._nodes)

        matrix, (left, right) = self._plus_identity if self_loops else self.matrix, DEGREE_POWERS[kind]
        values = matrix.values * factors(left).index_select(0, matrix.pattern.rows())
        return SparseMatrix(matrix.pattern, values.mul_(factors(right).index_select(0, matrix.pattern.columns)))

    def _looped(self) -> Pattern:
        return self._plus_identity.pattern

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


def sample_blocks(
    graph: Structure, targets: Tensor, fanouts: Sequence[int], rng: torch.Generator | None = None
) -> tuple[Tensor, list[Block]]:
    """The nodes whose features are needed for distinct ``targets``, and a block of messages for each layer.

    ``fanouts`` start at the targets and blocks at the input. In each block the targets are the first sources.
    """
    nodes, blocks = targets, []
    for fanout in fanouts:
        rows, entries = sample_rows(graph.matrix, nodes, fanout, rng)
        new = torch.zeros(graph.num_targets, dtype=torch.bool, device=graph.device)
        new.index_fill_(0, rows.pattern.columns.long(), True).index_fill_(0, nodes, False)
        nodes = torch.cat([nodes, new.nonzero()[:, 0]])
        blocks.append(Block(rows.renumbered(nodes), graph, nodes, entries))
    return nodes, blocks[::-1]
