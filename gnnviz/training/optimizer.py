"""Adam, AdamW and SGD, through torch's functional forms.

Its optimiser classes import the compiler, which takes a second. Here the state also exists before the first step and
stays in place, as a captured step needs.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from gnnviz.models.network import Network
from gnnviz.recipes.recipe import Training

_Options = dict[str, Any]
_ADAM: _Options = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False}
_SGD: _Options = {"momentum": 0.9, "dampening": 0.0, "nesterov": False}


class Optimizer:
    """``state`` lists every tensor that a step changes, apart from the network's ``parameters``."""

    def __init__(self, network: Network, settings: Training) -> None:
        self._settings, self.parameters = settings, list(network.parameters())
        first = network.layers[0] if network.input_layer is None else network.input_layer
        decays = dict.fromkeys(
            (first if settings.decayed == "first-layer" else network).parameters(), settings.weight_decay
        )
        for layer in network.layers:
            if (own := network.settings.own_decay) is not None:
                decays |= dict.fromkeys(layer.parameters(), own)
            decays |= {values: 0 for name, values in layer.named_parameters() if name in layer.undecayed}
        self._decays = [decays.get(parameter, 0.0) for parameter in self.parameters]
        # For each parameter: the moving means of its gradient and of the square, and the count of its steps.
        self._states = [(torch.zeros_like(p), torch.zeros_like(p), p.new_zeros(())) for p in self.parameters]
        self.state = [tensor for state in self._states for tensor in state]

    def step(self, loss: Tensor) -> None:
        """Take one step down the gradient of ``loss``. A parameter that it doesn't depend on is left alone."""
        gradients = torch.autograd.grad(loss, self.parameters, allow_unused=True)
        groups: dict[float, list[tuple[Tensor, ...]]] = {}
        for parameter, gradient, state, decay in zip(
            self.parameters, gradients, self._states, self._decays, strict=True
        ):
            if gradient is not None:
                groups.setdefault(decay, []).append((parameter.detach(), gradient.contiguous(), *state))
        for decay, members in groups.items():
            self._update(decay, list(map(list, zip(*members, strict=True))))

    def _update(self, decay: float, columns: Sequence[list]) -> None:
        (weights, gradients, means, squares, counts), kind = columns, self._settings.optimizer
        common: _Options = {"lr": self._settings.learning_rate, "weight_decay": decay, "maximize": False, "fused": True}
        if kind == "sgd":
            sgd(weights, gradients, means, **common, **_SGD)
        else:
            common["decoupled_weight_decay"] = kind == "adamw"
            adam(weights, gradients, means, squares, [], counts, **common, **_ADAM)
