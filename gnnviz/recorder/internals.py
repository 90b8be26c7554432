"""The recorder's two uses of other libraries' private parts. ``tests/recorder/test_internals.py`` pins them."""

from __future__ import annotations

from torch import Tensor, nn
from torch_geometric.nn import TransformerConv


def transformer_attention(layer: TransformerConv) -> Tensor:
    """The attention, (edges, heads), of a layer that has just propagated.

    No hook is handed it. ``return_attention_weights`` would have to be passed to ``forward``, which a subclass may
    have replaced.
    """
    return layer._alpha


def uncompiled(model: nn.Module) -> nn.Module:
    """The module inside a result of ``torch.compile``, or else the model itself. Hooks would make it compile again."""
    return getattr(model, "_orig_mod", model)
