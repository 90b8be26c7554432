"""One visible graph, ready on the device. Each phase of a task looks through its own, so that nothing held out leaks."""

from __future__ import annotations

import copy

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.graphs.edge_inputs import edge_inputs
from gnnviz.graphs.relations import relation_matrix
from gnnviz.heartbeat import heartbeat
from gnnviz.models.layer import Readings
from gnnviz.models.network import LayerPass, Network, to_numpy
from gnnviz.models.ops.block import Block, sample_blocks
from gnnviz.models.ops.sparse import SparseMatrix, States, shuffle_rows, spans, take_rows
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes import Recipe, sizes
from gnnviz.recipes.recipe import Inputs
from gnnviz.tasks.features import Features, adjacency, joined, raw_features
from gnnviz.tasks.scaling import Scaler


class VisibleGraph:
    """A graph's features and structure as a network takes them.

    Without a ``scaler``, this is the training graph, and one is fitted to it. ``open_rows`` aren't held out.
    ``more`` are features that the task adds.
    """

    def __init__(
        self,
        graph: Graph,
        recipe: Recipe,
        device: torch.device,
        scaler: Scaler | None = None,
        membership: np.ndarray | None = None,
        open_rows: np.ndarray | None = None,
        more: np.ndarray | None = None,
    ) -> None:
        model, inputs = recipe.model, recipe.inputs
        self.graph, self.device, self.task = graph, device, recipe.task
        raw = raw_features(graph, inputs, membership)
        raw = raw if more is None else joined(raw, more)
        heartbeat()
        self.scaler = scaler or Scaler.fit(raw, inputs, graph.feature_names, open_rows)
        self.features = self.scaler.apply(raw, inputs)
        self.x = self._on_device(self.features)
        heartbeat()
        undirected = not (graph.directed and model.uses_direction and inputs.direction != "ignore")
        matrix = adjacency(graph, inputs, weighted=model.uses_weights, symmetric=undirected)
        # A GPU that trains on the whole graph has room to evaluate it at once.
        in_pieces = (device.type == "cpu" or model.batch_size > 0) and not recipe.edge_inputs(graph)
        self.structure = Structure(matrix, device, graph.positions, in_pieces=in_pieces, undirected=undirected)
        self.structure.describe_edges = lambda names: edge_inputs(graph, names, *matrix.tocoo().coords[::-1])
        self.structure.relate_edges = lambda names: relation_matrix(graph, names, *matrix.tocoo().coords[::-1])
        self.membership = None if membership is None else torch.as_tensor(membership, device=device)
        self.num_graphs = 1 if membership is None else int(membership[-1]) + 1
        self.samples = model.trains_on_blocks
        self._snapshot_block: tuple[np.ndarray, Tensor, Block] | None = None

    def rescaled(self, raw: Features, inputs: Inputs, scaler: Scaler) -> VisibleGraph:
        """A copy with its ``raw`` features under another scaling. The graph and its operators are shared."""
        other = copy.copy(self)
        other.scaler, other.features = scaler, scaler.apply(raw, inputs)
        other.x = self._on_device(other.features)
        return other

    def members(self, graphs: Tensor) -> VisibleGraph:
        """Some graphs of a set, ascending, for a step of training. The time that it takes is by their size alone."""
        assert self.membership is not None
        firsts, ends = (torch.searchsorted(self.membership, graphs, side=side) for side in ("left", "right"))
        nodes, other = spans(firsts, ends - firsts)[0], copy.copy(self)
        other.x, other.structure = take_rows(self.x, nodes), Block.of_components(self.structure, nodes)
        other.membership, other.num_graphs = torch.repeat_interleave(ends - firsts, output_size=len(nodes)), len(graphs)
        return other

    def reaching(self, node: int, hops: int) -> tuple[np.ndarray, States, Block]:
        """The rows within so many hops of a node, itself first, their features, and the messages among them."""
        nodes = sample_blocks(self.structure, torch.tensor([node], device=self.device), [0] * hops)[0]
        return to_numpy(nodes), take_rows(self.x, nodes), Block.among(self.structure, nodes)

    def _on_device(self, features: Features) -> States:
        if sp.issparse(features):
            return SparseMatrix.of(features, self.device)
        return torch.as_tensor(features, device=self.device)

    def outputs(self, network: Network, nodes: Tensor | None = None, *, shuffled: bool = False) -> Tensor:
        """The network's output for ``nodes``, or for all. In training, their neighbourhoods may be sampled.

        ``shuffled`` hands each node another's features.
        """
        out, rows = self._outputs(network, nodes, shuffled)
        return out if rows is None else out.index_select(0, rows)

    def distinct_outputs(self, network: Network, nodes: Tensor) -> tuple[Tensor, Tensor]:
        """The output of each distinct one of ``nodes``, perhaps among others, and in their shape the row of each."""
        out, rows = self._outputs(network, nodes, False)
        assert rows is not None
        return out, rows

    def _outputs(self, network: Network, nodes: Tensor | None, shuffled: bool) -> tuple[Tensor, Tensor | None]:
        count, graph = self.structure.num_targets, self.structure
        if not (network.training and self.samples):
            return network(shuffle_rows(self.x) if shuffled else self.x, graph), nodes
        targets, repeat = (
            (torch.arange(count, device=self.device), None) if nodes is None else nodes.unique(return_inverse=True)
        )
        if network.settings.reach == "neighbours":
            sources, blocks = sample_blocks(graph, targets, network.settings.fanouts)
        else:
            sources, blocks = targets, [Block.without_edges(graph, targets)] * len(network.layers)
        if shuffled and sizes.is_large(self.graph):  # where shuffling every node would take longer than the step
            sources = torch.randint_like(sources, count)
        elif shuffled:
            sources = torch.randperm(count, device=self.device)[sources]
        return network(take_rows(self.x, sources), blocks), repeat

    def _block_of(self, rows: np.ndarray) -> tuple[Tensor, Block]:
        """All the messages to some rows, after their sources. A run asks for the same rows at every snapshot."""
        if self._snapshot_block is None or self._snapshot_block[0] is not rows:
            sources, (block,) = sample_blocks(self.structure, self.structure.tensor(rows).long(), [0])
            self._snapshot_block = rows, sources, block
        return self._snapshot_block[1:]

    def readings(self, network: Network, rows: np.ndarray | None = None) -> tuple[Tensor, tuple[Arrays, ...]]:
        """The output for all nodes, and ``Snapshot.layers`` for all or for these ``rows``."""
        layers = []
        for step in network.steps(self.x, self.structure):
            if rows is None:
                layers.append({"embedding": self._embedding(step), **step.layer.readings(step.read, self.structure)})
            else:
                sources, block = self._block_of(rows)
                found = step.layer.readings(take_rows(step.read, sources), block)
                layers.append({"embedding": self._embedding(step)[sources[: len(rows)]], **found})
        return step.output, _on_host(layers)

    def _embedding(self, step: LayerPass) -> Tensor:
        """The layer's state. Where the network's output is itself an embedding, that stands for the last layer's."""
        return step.state if self.task.predicts_nodes else step.output

    def local_readings(self, network: Network, rows: np.ndarray) -> tuple[Arrays, ...]:
        """The same layers, worked out from no more of the graph than reaches these ``rows``, if the model allows."""
        if network.settings.reach != "neighbours":
            return self.readings(network, rows)[1]
        sources, blocks = sample_blocks(self.structure, self.structure.tensor(rows).long(), [0] * len(network.layers))
        # The last block's targets and sources are the first rows of every layer's output and input.
        last = blocks[-1]
        near = torch.arange(last.matrix.shape[1], device=self.device)
        steps = network.steps(take_rows(self.x, sources), blocks)
        return _on_host(
            [
                {"embedding": self._embedding(step)[: len(rows)], **step.layer.readings(step.read[near], last)}
                for step in steps
            ]
        )


def _on_host(layers: list[Readings]) -> tuple[Arrays, ...]:
    return tuple({name: to_numpy(values) for name, values in readings.items()} for readings in layers)
