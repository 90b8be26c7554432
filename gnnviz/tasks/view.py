"""One visible graph, ready on the device. Each phase of a task looks through its own, so that nothing held out leaks."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.models.block import Block
from gnnviz.models.network import Network, to_numpy
from gnnviz.models.pulse import pulse
from gnnviz.models.sparse import SparseMatrix, States
from gnnviz.models.structure import Structure
from gnnviz.recipes import Recipe, sizes
from gnnviz.recipes.models import Mlp, Sampled
from gnnviz.recipes.recipe import Inputs
from gnnviz.tasks.features import Scaler, adjacency, raw_features
from gnnviz.tasks.sampling import sample_blocks


class View:
    """Without a ``scaler``, this is the training graph, and one is fitted to it."""

    def __init__(
        self,
        graph: Graph,
        recipe: Recipe,
        device: torch.device,
        scaler: Scaler | None = None,
        membership: np.ndarray | None = None,
    ) -> None:
        model, inputs = recipe.model, recipe.inputs
        self.graph, self.device = graph, device
        raw = raw_features(graph, inputs, membership)
        pulse()
        self.scaler = scaler or Scaler.fit(raw, inputs)
        self.features = self.scaler.apply(raw, inputs)
        self.x = self._on_device(self.features)
        pulse()
        matrix = adjacency(graph, inputs, weighted=model.uses_weights, symmetric=not model.uses_direction)
        self.structure = Structure(matrix, device, graph.positions)
        self.membership = None if membership is None else torch.as_tensor(membership, device=device)
        self.num_graphs = 1 if membership is None else int(membership[-1]) + 1
        self._fanouts = (
            model.fanouts if isinstance(model, Sampled) and (model.batch_size or any(model.fanouts)) else None
        )
        self._alone = isinstance(model, Mlp) and model.batch_size > 0
        self._rng = np.random.default_rng([recipe.training.seed, 1])

    def rescaled(self, raw: Any, inputs: Inputs, scaler: Scaler) -> View:
        """With its ``raw`` features under another scaling. The graph and its operators are shared."""
        other = copy.copy(self)
        other.scaler, other.features = scaler, scaler.apply(raw, inputs)
        other.x = self._on_device(other.features)
        return other

    def reaching(self, node: int, hops: int) -> tuple[np.ndarray, States, Block]:
        """The rows within so many hops of a node, itself first, their features, and the messages among them."""
        rows = sample_blocks(self.structure.adjacency, np.array([node]), [0] * hops, self._rng)[0]
        among = self.structure.adjacency[rows][:, rows]
        among.sort_indices()
        return rows, self._rows(rows), Block(among, self.structure, rows)

    def _on_device(self, features: Any) -> States:
        if sp.issparse(features):
            return SparseMatrix.of(features, self.device)
        return torch.as_tensor(features, device=self.device)

    def _rows(self, rows: np.ndarray) -> States:
        if isinstance(self.x, Tensor):
            return self.x.index_select(0, self.structure.tensor(rows))
        return self._on_device(self.features[rows])

    def _blocks(self, targets: np.ndarray, fanouts: Sequence[int]) -> tuple[np.ndarray, list[Block]]:
        sources, blocks = sample_blocks(self.structure.adjacency, targets, fanouts, self._rng)
        return sources, [Block(block, self.structure, sources) for block in blocks]

    def outputs(self, network: Network, nodes: Tensor | None = None, *, shuffled: bool = False) -> Tensor:
        """The network's output for ``nodes``, or for all. In training, their neighbourhoods may be sampled.

        ``shuffled`` hands each node another's features.
        """
        out, rows = self.distinct_outputs(network, nodes, shuffled=shuffled)
        return out if rows is None else out.index_select(0, rows)

    def distinct_outputs(self, network: Network, nodes: Any, *, shuffled: bool = False) -> tuple[Tensor, Any]:
        """The same, with each node's output only once, and in the shape of ``nodes`` the row of each."""
        count = self.graph.num_nodes
        if not (network.training and (self._fanouts or self._alone)):
            return network(self._rows(self._rng.permutation(count)) if shuffled else self.x, self.structure), nodes
        targets, repeat = np.unique(np.arange(count) if nodes is None else nodes.cpu().numpy(), return_inverse=True)
        if self._fanouts:
            sources, blocks = self._blocks(targets, self._fanouts)
        else:
            sources = targets
            blocks = [Block(sp.csr_array((len(targets),) * 2), self.structure, targets)] * len(network.layers)
        if shuffled:
            large = sizes.is_large(self.graph)  # where shuffling every node would take longer than the step
            sources = self._rng.integers(count, size=len(sources)) if large else self._rng.permutation(count)[sources]
        return network(self._rows(sources), blocks), self.structure.tensor(repeat)

    def readings(self, network: Network, rows: np.ndarray | None = None) -> tuple[Tensor, tuple[Arrays, ...]]:
        """The output for all nodes, and ``Snapshot.layers`` for all or for these ``rows``."""
        graph, layers = self.structure, []
        if rows is not None:
            sources, (graph,) = self._blocks(rows, [0])
        for layer, before, out in network.steps(self.x, self.structure):
            if rows is None:
                layers.append({"embedding": out, **layer.readings(before, graph)})
            else:
                layers.append(
                    {"embedding": out[graph.tensor(rows)], **layer.readings(before[graph.tensor(sources)], graph)}
                )
        return out, _on_host(layers)

    def local_readings(self, network: Network, rows: np.ndarray) -> tuple[Arrays, ...]:
        """The same layers, worked out from no more of the graph than reaches these ``rows``, if the model allows."""
        if not isinstance(network.settings, Sampled):
            return self.readings(network, rows)[1]
        sources, blocks = self._blocks(rows, [0] * len(network.layers))
        # The last block's targets and sources are the first rows of every layer's output and input.
        last = blocks[-1]
        near = last.tensor(np.arange(last.adjacency.shape[1]))
        steps = network.steps(self._rows(sources), blocks)
        return _on_host([{"embedding": out[: len(rows)], **layer.readings(x[near], last)} for layer, x, out in steps])


def _on_host(layers: list[dict[str, Any]]) -> tuple[Arrays, ...]:
    return tuple({name: to_numpy(values) for name, values in readings.items()} for readings in layers)
