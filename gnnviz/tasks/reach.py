"""The same few nodes, computed at every epoch from only the messages that reach them. On Cora that is a fifth of all."""

from __future__ import annotations

import numpy as np
from torch import Tensor

from gnnviz.models.network import Network, to_numpy
from gnnviz.models.ops.block import Block, sample_blocks
from gnnviz.models.ops.sparse import States, take_rows
from gnnviz.recipes import ModelSettings, sizes
from gnnviz.tasks.visible_graph import VisibleGraph

# With fewer messages an epoch is all overhead. With more stored features, a copy of them costs memory that matters.
_FEWEST_MESSAGES, _MOST_FEATURES = 5_000, 30_000_000
_WORTHWHILE = 2 / 3  # of all messages, at most


class Reach:
    """Gives the output for distinct ``nodes``. It is that on the whole graph, which is used where little would be saved."""

    def __init__(self, visible: VisibleGraph, nodes: Tensor, model: ModelSettings) -> None:
        self._visible, self._nodes = visible, nodes
        self.part: tuple[States, list[Block]] | None = None
        if _can_cut(visible, model) and _share_reaching(visible, to_numpy(nodes), model.depth) <= _WORTHWHILE:
            sources, blocks = sample_blocks(visible.structure, nodes, [0] * model.depth)
            self.part = take_rows(visible.x, sources), blocks

    def outputs(self, network: Network) -> Tensor:
        return network(*self.part) if self.part else self._visible.outputs(network, self._nodes)


def _can_cut(visible: VisibleGraph, model: ModelSettings) -> bool:
    """Batch normalisation takes its statistics from every node, and sampling draws other neighbours at every step."""
    local = model.reach == "neighbours" and model.norm != "batch" and not model.trains_on_blocks
    small = visible.features.size <= _MOST_FEATURES and not sizes.is_large(visible.graph)
    return local and small and visible.structure.adjacency.nnz >= _FEWEST_MESSAGES


def _share_reaching(visible: VisibleGraph, nodes: np.ndarray, depth: int) -> float:
    adjacency, messages = visible.structure.adjacency, 0
    for _ in range(depth):
        sources = adjacency[nodes].indices
        nodes, messages = np.union1d(nodes, sources), messages + len(sources)
    return messages / (depth * adjacency.nnz)
