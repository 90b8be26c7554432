"""A user's own class as a layer. It is built as ``Layer(in_channels, out_channels)`` and called with ``(x, edge_index)``."""

from __future__ import annotations

import copy

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy
from torch_geometric.explain.algorithm.utils import clear_masks, set_masks

from gnnviz.exceptions import TrainingError
from gnnviz.models.layer import Layer, Readings
from gnnviz.models.ops.edges import Edges
from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.reporting import hearing, kind_of
from gnnviz.models.wrapping import Dense
from gnnviz.recipes.layer_files import blamed, module_of
from gnnviz.recipes.models.own_layer import OwnLayerSettings

# A small graph, on which a new layer shows how wide it is and whether it reports weights.
_TRIAL_EDGES = [[0, 1, 1, 2, 2, 3, 3, 0, 0, 2, 3, 4], [1, 0, 2, 1, 3, 2, 0, 3, 2, 0, 4, 3]]
_TRIAL_NODES = 5


class OwnLayer(Layer[OwnLayerSettings]):
    """Where the class gives another width than it is asked for, as heads side by side do, a linear step follows it."""

    def __init__(self, settings: OwnLayerSettings, in_width: int, width: int, index: int) -> None:
        super().__init__(settings, in_width, width, index)
        if (described := settings.described) is None:
            raise TrainingError(settings.absence())
        kind = settings.given_class or getattr(module_of(described.source), described.name)
        arguments = {keyword: getattr(settings, name) for name, keyword in settings.keywords.items()}
        self.weights_kind, self.loops, self.heads = "", False, 0
        with blamed(settings.name, "as it was built", TrainingError):
            self.layer: nn.Module = kind(in_width, width, **arguments)
        x = torch.randn(_TRIAL_NODES, in_width, generator=torch.Generator().manual_seed(0))
        with torch.no_grad(), blamed(settings.name, "on a trial graph of five nodes", TrainingError):
            if any(map(is_lazy, self.layer.parameters())):
                self.layer.eval()(x, torch.tensor(_TRIAL_EDGES))
            trial = copy.deepcopy(self.layer).eval()  # which may cache the edges that it first sees
            with torch.random.fork_rng(devices=[]), hearing(trial, self._note_kind):
                given = self._checked(trial(x, torch.tensor(_TRIAL_EDGES)), _TRIAL_NODES).shape[1]
        self.projection = Dense(given, width) if given != width else nn.Identity()

    def _note_kind(self, edges: Tensor, weights: Tensor) -> None:
        self.weights_kind, self.loops, self.heads = (
            kind_of(edges, weights),
            bool((edges[0] == edges[1]).any()),
            weights.shape[1],
        )

    def _checked(self, out: object, count: int) -> Tensor:
        if not (isinstance(out, Tensor) and out.ndim == 2 and len(out) == count):
            found = f"a tensor of shape {tuple(out.shape)}" if isinstance(out, Tensor) else f"a {type(out).__name__}"
            raise TrainingError(
                f"{self.settings.name} returned {found} for {count:,} nodes. It must return a row for each node."
            )
        return out

    def forward(self, x: States, graph: Structure) -> Tensor:
        edges = graph.edges
        index = graph.cached("edge index", lambda: torch.stack([edges.source, edges.target]).long())
        if edges.mask is not None:  # only PyG's message passing can be masked
            set_masks(self.layer, edges.mask, index, apply_sigmoid=False)
        try:
            with blamed(self.settings.name, "in its forward pass", TrainingError):
                out = self.layer(x.to_dense(), index)
        finally:
            if edges.mask is not None:
                clear_masks(self.layer)
        return self.projection(self._checked(out, x.shape[0])[: graph.num_targets])

    def readings(self, x: States, graph: Structure) -> Readings:
        """Its last report, on the graph's own edges, so that they are the same at every epoch. One that it omits weighs 0."""
        if not self.weights_kind:
            return {}
        edges: Edges = graph.looped if self.loops else graph.edges
        count, reports = x.shape[0], list[tuple[Tensor, Tensor]]()
        with hearing(self.layer, lambda index, weights: reports.append((index, weights))):
            self(x, graph)
        found = torch.zeros(len(edges.source), self.heads, device=graph.device)
        if reports and len(found):
            (index, weights), (keys, order) = reports[-1], (edges.target.long() * count + edges.source).sort()
            nearest = torch.searchsorted(keys, wanted := index[1] * count + index[0]).clamp(max=len(keys) - 1)
            found.index_add_(0, order[nearest], weights * (keys[nearest] == wanted)[:, None])
        return {"fixed_edges": graph.in_whole(edges.index), self.weights_kind: found}
