"""Why a prediction came out as it did: PyG's GNNExplainer (Ying 2019), driving gnnviz's own network."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.nn import MessagePassing

from gnnviz.files import Arrays
from gnnviz.graphs.molecules import is_molecular
from gnnviz.inspection.checkpoint import CPU, Checkpoint
from gnnviz.models.ops.sparse import SparseMatrix, States
from gnnviz.models.ops.structure import Structure
from gnnviz.scoring.metrics import rare_class
from gnnviz.tasks.visible_graph import VisibleGraph
from gnnviz.training.device import computing

STEPS, _PATH_STEPS = 100, 64
# PyG draws its first edge mask the wider, the fewer rows x has. With this many, every edge starts near one half.
_GATE_ROWS = 64


def between_nodes(graph: Structure) -> Tensor:
    """The entries of its matrix that are messages from one node to another, and no loops."""
    return (graph.edges.source != graph.edges.target).nonzero()[:, 0]


class _Masked(MessagePassing):
    """Networks, each with its features, as PyG's explainer expects a model: it gives one row of their mean outcome.

    ``x`` holds a factor for each feature, and not the features, so that sparse ones are never made dense.
    """

    def __init__(
        self, models: list[tuple[Checkpoint, VisibleGraph]], graph: Structure, row: int, on_call: Callable[[], None]
    ) -> None:
        super().__init__()
        self._models, self._graph, self._row, self._on_call = models, graph, row, on_call
        self.entries = between_nodes(graph)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        self._on_call()
        gates = torch.ones(edge_index.shape[1], 1)
        return self.gated(x[0], (self.explain_message(gates, None) if self.explain else gates)[:, 0])

    def gated(self, factors: Tensor, gates: Tensor) -> Tensor:
        """The outcome with a factor on each feature, and on the message of each of the ``entries``."""
        graph = self._graph.masked(torch.ones_like(self._graph.matrix.values).index_put([self.entries], gates))
        return self.outcome(lambda x: _scaled(x, factors), graph)

    def outcome(self, altered: Callable[[States], States], graph: Structure) -> Tensor:
        found = [
            model.outcome(model.network(altered(seen.x), graph), seen)[[self._row]] for model, seen in self._models
        ]
        return torch.stack(found).mean(0).float()


def _node_shares(masked: _Masked, graph: Structure, column: int) -> np.ndarray:
    """Integrated gradients (Sundararajan 2017), as all nodes' features grow from zero. They sum to the outcome's change."""
    shares = torch.zeros(graph.num_targets)
    for step in range(_PATH_STEPS):
        levels = torch.full((graph.num_targets, 1), (step + 0.5) / _PATH_STEPS, requires_grad=True)
        outcome = masked.outcome(lambda x, levels=levels: x.to_dense() * levels, graph)  # type: ignore[misc]
        shares += torch.autograd.grad(outcome[0, column], levels)[0][:, 0] / _PATH_STEPS
    return shares.numpy()


def _scaled(features: States, factors: Tensor) -> States:
    if isinstance(features, SparseMatrix):
        return SparseMatrix(features.pattern, features.values * factors.index_select(0, features.pattern.columns))
    return features * factors


def explain(
    model: Checkpoint,
    node: int,
    progress: Callable[[float], None] = lambda done: None,
    peers: Sequence[Checkpoint] = (),
) -> Arrays:
    """The ``edges`` that reach the node with their ``edge_mask``, the ``feature_mask``, and the ``outcomes``.

    Those are the outcome as it is, with only the explanation kept, and with only the explanation taken away. In a set
    of graphs, it is the prediction for the node's graph that is explained, averaged with that of any ``peers``. A molecule
    also has its ``atoms``, and their ``atom_shares`` in that ``column`` of the outcome.
    """
    dataset, calls = model.run.dataset, iter(range(10 * STEPS))
    classifies = model.run.recipe.task.supervised and model.run.recipe.task.target == "classes"
    row, models = node, [(model, model.visible)]
    if dataset.membership is not None:
        own = torch.from_numpy(dataset.membership[[node]])
        row, models = 0, [(each, each.visible.members(own)) for each in (model, *peers)]
    elif model.local:
        row, near = 0, copy.copy(model.visible)
        _, near.x, near.structure = model.visible.reaching(node, len(model.network.layers))
        models = [(model, near)]
    graph = models[0][1].structure
    masked = _Masked(models, graph, row, lambda: progress(min(next(calls) / STEPS, 1)))
    ends = graph.edges.index[:, masked.entries.numpy()].astype(np.int64)
    x, gates = torch.ones(_GATE_ROWS, model.visible.x.shape[1]), torch.ones(ends.shape[1], requires_grad=True)
    whole = masked.gated(x[0], gates)
    uses_edges = whole.requires_grad and ends.size > 0
    # The masks are pulled towards zero with a fixed force, so a prediction in the user's units is first standardised.
    scale = (
        1
        if classifies
        else 1 / float(model.outcome(model.visible.outputs(model.network)).std(0, correction=0).mean() or 1)
    )
    masked.register_forward_hook(lambda _, __, out: out.clamp(min=1e-12) if classifies else out * scale)
    explainer = Explainer(
        masked,
        # Among a node's few edges, the entropy penalty outweighs the one on size and lifts idle edges to 1 by chance.
        GNNExplainer(epochs=STEPS, lr=0.05, edge_ent=0.0),
        explanation_type="model",
        model_config={
            "mode": "multiclass_classification" if classifies else "regression",
            "task_level": "graph",
            "return_type": "probs" if classifies else "raw",
        },
        node_mask_type="common_attributes",
        edge_mask_type="object" if uses_edges else None,
    )
    with computing(CPU, dataset.graph, model.run.recipe):
        found = explainer(x, torch.from_numpy(ends))
    features, edges = found.node_mask[0], found.edge_mask if uses_edges else torch.zeros(ends.shape[1])
    with torch.no_grad():
        outcomes = torch.cat([whole, masked.gated(features, edges), masked.gated(1 - features, 1 - edges)])
    reaching = (edges > 0).numpy()
    atoms: Arrays = {}
    if dataset.many and dataset.target and is_molecular(dataset.graph):
        column = rare_class(dataset.target) if dataset.target.width == 2 else int(whole.argmax())
        atoms = {
            "atoms": graph.in_whole(np.arange(graph.num_targets)),
            "atom_shares": _node_shares(masked, graph, column),
        }
        atoms["column"] = np.array(column)
    return atoms | {
        "edges": graph.in_whole(ends[:, reaching]),
        "edge_mask": edges.numpy()[reaching],
        "feature_mask": features.numpy(),
        "outcomes": outcomes.numpy(),
    }
