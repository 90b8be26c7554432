"""One visible graph, ready on the device. Each phase of a task looks through its own, so that nothing held out leaks."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gnnviz.graphs import Graph
from gnnviz.models.network import Network
from gnnviz.models.sparse import SparseMatrix, States
from gnnviz.models.structure import Structure
from gnnviz.recipes import Recipe
from gnnviz.recipes.models import Sage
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
        self.scaler = scaler or Scaler.fit(raw, inputs)
        self.features = self.scaler.apply(raw, inputs)
        self.x = self._on_device(self.features)
        matrix = adjacency(graph, inputs, weighted=model.uses_weights, symmetric=not model.uses_direction)
        self.structure = Structure(matrix, device, graph.positions)
        self.membership = None if membership is None else torch.as_tensor(membership, device=device)
        self.num_graphs = 1 if membership is None else int(membership[-1]) + 1
        sampled = isinstance(model, Sage) and (model.batch_size or any(model.fanouts))
        self._fanouts = model.fanouts if isinstance(model, Sage) and sampled else None
        self._rng = np.random.default_rng([recipe.training.seed, 1])

    def _on_device(self, features: Any) -> States:
        if sp.issparse(features):
            return SparseMatrix.of(features, self.device)
        return torch.as_tensor(features, device=self.device)

    def _rows(self, rows: np.ndarray) -> States:
        return (
            self.x[self.structure.tensor(rows)] if isinstance(self.x, Tensor) else self._on_device(self.features[rows])
        )

    def outputs(self, network: Network, nodes: Tensor | None = None, *, shuffled: bool = False) -> Tensor:
        """The network's output for ``nodes``, or for all. In training, GraphSAGE samples their neighbourhoods.

        ``shuffled`` hands each node another's features.
        """
        count = self.graph.num_nodes
        if self._fanouts is None or not network.training:
            out = network(self._rows(self._rng.permutation(count)) if shuffled else self.x, self.structure)
            return out if nodes is None else out.index_select(0, nodes)
        targets, repeat = np.unique(np.arange(count) if nodes is None else nodes.cpu().numpy(), return_inverse=True)
        sources, blocks = sample_blocks(self.structure.adjacency, targets, self._fanouts, self._rng)
        x = self._rows(self._rng.permutation(count)[sources] if shuffled else sources)
        out = network(x, [Structure(block, self.device) for block in blocks])
        return out.index_select(0, self.structure.tensor(repeat))
