"""The edge weights of a user's own layer: those that it reports, and those of PyG's attention layers inside it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn

if TYPE_CHECKING:
    from torch_geometric.nn import MessagePassing

Listener = Callable[[Tensor, Tensor], None]  # of (2, edges), sources above targets, and (edges, heads)

_listener: ContextVar[Listener | None] = ContextVar("weights_listener", default=None)


def report_weights(edge_index: Tensor | Sequence[Tensor], weights: Tensor) -> None:
    """From inside your layer, show these weights on the Attention page. It does nothing unless gnnviz is looking.

    ``edge_index`` has the sources and then the targets. ``weights`` has a number for each edge, or one for each head.
    """
    if listener := _listener.get():
        edges = edge_index if isinstance(edge_index, Tensor) else torch.stack(list(edge_index))
        if edges.ndim != 2 or len(edges) != 2 or weights.shape[:1] != edges.shape[1:]:
            raise ValueError(
                f"report_weights takes edges of shape (2, E) and a weight for each, not {tuple(edges.shape)} and "
                f"{tuple(weights.shape)}"
            )
        listener(edges.long(), weights.detach().float().reshape(len(weights), weights.shape[1:].numel()))


@contextmanager
def hearing(model: nn.Module, listener: Listener) -> Iterator[None]:
    """Pass on every report that is made while the model runs."""
    from torch_geometric.nn import GATConv, GATv2Conv, TransformerConv
    from torch_geometric.utils import is_sparse, to_edge_index

    def attended(module: MessagePassing, inputs: tuple[Any, Any, dict[str, Any]], out: object) -> None:
        # TransformerConv passes its attention to no hook, and holds it only until its ``forward`` ends.
        edges, weights = inputs[0], module._alpha if isinstance(module, TransformerConv) else inputs[2]["alpha"]
        if is_sparse(edges):  # a matrix has a row for each target
            edges = to_edge_index(edges)[0].flip(0)
        elif module.flow == "target_to_source":
            edges = edges.flip(0)
        report_weights(edges, weights)

    with ExitStack() as hooks:
        hooks.callback(_listener.reset, _listener.set(listener))
        for module in model.modules():
            if isinstance(module, GATConv | GATv2Conv | TransformerConv):
                hooks.enter_context(module.register_propagate_forward_hook(attended))
        yield


def kind_of(edges: Tensor, weights: Tensor) -> str:
    """Under which name a snapshot keeps them: as attention only if they are shares of each target's total."""
    totals = weights.new_zeros(int(edges[1].max()) + 1, weights.shape[1]).index_add_(0, edges[1], weights)[edges[1]]
    return (
        "attention"
        if bool((weights >= 0).all()) and torch.allclose(totals, torch.ones_like(totals), atol=1e-3)
        else "reported"
    )
