"""The network that every model shares: dropout, a layer and an activation, repeated."""

from __future__ import annotations

import pkgutil
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.heartbeat import heartbeat
from gnnviz.models.layer import Layer
from gnnviz.models.ops.sparse import States, dropout
from gnnviz.models.ops.structure import Structure
from gnnviz.recipes import ModelSettings

_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "elu": nn.ELU,
    "prelu": nn.PReLU,
    "leaky-relu": partial(nn.LeakyReLU, 0.2),
    "tanh": nn.Tanh,
    "none": nn.Identity,
}
LEARNED_ID_WIDTH = 32


def make_layer(settings: ModelSettings, in_width: int, width: int, index: int) -> Layer:
    """An untrained layer of the class that the settings name."""
    return pkgutil.resolve_name(settings.layer)(settings, in_width, width, index)


class Network(nn.Module):
    """A model's layers, stacked.

    With ``out_width``, the last layer gives that many raw scores. Without, it is a hidden layer like the others.
    """

    def __init__(
        self, settings: ModelSettings, in_width: int, out_width: int | None, *, learned_ids: bool = False
    ) -> None:
        super().__init__()
        self.settings = settings
        # The input is then one-hot, so multiplying by this table looks up each node's own vector.
        self.ids = nn.Parameter(torch.randn(in_width, LEARNED_ID_WIDTH) * 0.1) if learned_ids else None
        width = LEARNED_ID_WIDTH if learned_ids else in_width
        layers = []
        for index in range(settings.depth):
            last = index == settings.depth - 1
            layers.append(make_layer(settings, width, out_width if last and out_width else settings.width, index))
            width = layers[-1].out_width
        self.layers = cast("Sequence[Layer]", nn.ModuleList(layers))
        self.activations = nn.ModuleList(
            _ACTIVATIONS[settings.activation]() for _ in layers[: -1 if out_width else None]
        )
        self.out_width = width
        self.head: Any = None  # whatever a task trains on top

    def steps(self, x: States, graph: Structure | Sequence[Structure]) -> Iterator[tuple[Layer, States, Tensor]]:
        """Each layer with its input and its output. ``graph`` is one structure, or a block for each layer."""
        h: Any = x if self.ids is None else x @ self.ids
        for index, layer in enumerate(self.layers):
            heartbeat()
            if self.training and (index or self.settings.input_dropout):
                h = dropout(h, self.settings.dropout)
            before, h = h, layer(h, graph if isinstance(graph, Structure) else graph[index])
            if index < len(self.activations):
                h = layer.finish(self.activations[index](h))
            yield layer, before, h

    def forward(self, x: States, graph: Structure | Sequence[Structure]) -> Tensor:
        return deque(self.steps(x, graph), maxlen=1)[0][2]


def to_numpy(values: Tensor | np.ndarray) -> np.ndarray:
    """The values on the host. From the CPU, they share the tensor's memory."""
    return values.detach().cpu().numpy() if isinstance(values, Tensor) else values
