"""The network that every model shares.

In the textbook it is dropout, a layer and an activation, repeated. A modern one has a linear layer at either end, and puts
each layer in a ``Wrapping``.
"""

from __future__ import annotations

import pkgutil
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from gnnviz.heartbeat import heartbeat
from gnnviz.models.layer import Layer
from gnnviz.models.ops.dropout import dropout
from gnnviz.models.ops.normalisation import normalisation
from gnnviz.models.ops.sparse import States
from gnnviz.models.ops.structure import Structure
from gnnviz.models.wrapping import Dense, Wrapping
from gnnviz.recipes import ModelSettings

_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "gelu": nn.GELU,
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


@dataclass(frozen=True)
class LayerPass:
    """What went into one layer, and what came of it."""

    layer: Layer
    entering: States
    read: States  # the same after dropout or normalisation, as the layer got it
    extra: tuple[Tensor, ...]  # what else the layer was given: the first states, if it ``reads_first``
    state: Tensor
    output: Tensor  # of the network, after the last layer; before that, the state


class Network(nn.Module):
    """A model's layers, stacked.

    With ``out_width``, it gives that many raw scores. Without, it gives hidden states.
    """

    def __init__(
        self, settings: ModelSettings, in_width: int, out_width: int | None, *, learned_ids: bool = False
    ) -> None:
        super().__init__()
        self.settings, ends, activation = settings, settings.has_ends, _ACTIVATIONS[settings.activation]
        # The input is then one-hot, so multiplying by this table looks up each node's own vector.
        self.ids = nn.Parameter(torch.randn(in_width, LEARNED_ID_WIDTH) * 0.1) if learned_ids else None
        width = LEARNED_ID_WIDTH if learned_ids else in_width
        self.input_layer = nn.Sequential(Dense(width, settings.hidden_width), activation()) if ends else None
        layers, width = [], settings.hidden_width if ends else width
        for index in range(settings.depth):
            scores = out_width if index == settings.depth - 1 and not ends else None
            layers.append(make_layer(settings, width, scores or settings.width, index))
            width = layers[-1].out_width
        self.layers = cast("Sequence[Layer]", nn.ModuleList(layers))
        self.activations = nn.ModuleList(activation() for _ in layers[: -1 if out_width and not ends else None])
        wrappings = nn.ModuleList(Wrapping(settings, width) for _ in layers if settings.modern)
        self.wrappings = cast("Sequence[Wrapping]", wrappings)
        self.out_width = out_width or (settings.width if ends else width)
        joined = width * (settings.depth if settings.jumping == "concat" else 1)
        self.last_norm = normalisation(settings.norm, joined)
        self.output_layer = Dense(joined, self.out_width) if ends else None
        self.head: Any = None  # whatever a task trains on top

    def _dropped(self, h: States) -> Any:
        return dropout(h, self.settings.dropout) if self.training else h

    def steps(self, x: States, graph: Structure | Sequence[Structure]) -> Iterator[LayerPass]:
        """Each layer's pass. ``graph`` is one structure, or a block for each layer."""
        settings = self.settings
        h: Any = x if self.ids is None else x @ self.ids
        h = self._dropped(h) if settings.input_dropout else h
        first = h = h if self.input_layer is None else self.input_layer(h)
        states: list[Tensor] = []
        for index, layer in enumerate(self.layers):
            heartbeat()
            structure, entering = graph if isinstance(graph, Structure) else graph[index], h
            extra = (first,) if layer.reads_first else ()
            if settings.modern:
                read, h = self.wrappings[index](h, layer, self.activations[index], structure, *extra)
            else:
                read = self._dropped(h) if index or settings.has_ends else h
                h = layer(read, structure, *extra)
                if index < len(self.activations):
                    h = layer.finish(self.activations[index](h))
            states = [*states, h] if settings.jumping != "none" else [h]
            last = index == settings.depth - 1
            yield LayerPass(layer, entering, read, extra, h, self.closing(states)[-1][1] if last else h)

    def closing(self, states: Sequence[Tensor]) -> list[tuple[str, Tensor]]:
        """Each step from the layers' states, or the last alone, to the network's output. The first is that last state."""
        h = states[-1]
        steps, jumping = [("state", h)], self.settings.jumping
        if jumping != "none":
            each = [state[: len(h)] for state in states]  # in a block, the targets are the first of the sources
            h = torch.cat(each, dim=1) if jumping == "concat" else torch.stack(each).amax(0)
            steps.append((f"every layer's, {'side by side' if jumping == 'concat' else 'the largest'}", h))
        if self.settings.norm != "none":
            steps.append((f"{self.settings.norm} norm", h := self.last_norm(h)))
        if self.output_layer is not None:
            steps.append(("output layer", self.output_layer(h if self.settings.modern else self._dropped(h))))
        return steps

    def forward(self, x: States, graph: Structure | Sequence[Structure]) -> Tensor:
        return deque(self.steps(x, graph), maxlen=1)[0].output

    def learned(self) -> list[Tensor]:
        """Every tensor that training changes: the parameters, and running statistics. The head's buffers are fixed."""
        statistics = [values for name, values in self.named_buffers() if not name.startswith("head.")]
        return [*(parameter.detach() for parameter in self.parameters()), *statistics]


def to_numpy(values: Tensor | np.ndarray) -> np.ndarray:
    """The values on the host. From the CPU, they share the tensor's memory."""
    return values.detach().cpu().numpy() if isinstance(values, Tensor) else values
