"""Node regression, trained by squared error on the standardised target and scored by R² and mean absolute error."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from gnnviz.graphs import Dataset, Part
from gnnviz.models.network import Network
from gnnviz.recipes import Recipe
from gnnviz.tasks.supervised import SupervisedNodes
from gnnviz.tasks.task import Outcome, plain_network
from gnnviz.tasks.visible_graph import VisibleGraph


class Units(nn.Module):
    """Turns a standardised output back into the user's units, on the CPU, since not every GPU has double precision."""

    def __init__(self) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(1, dtype=torch.float64))
        self.spread = nn.Buffer(torch.ones(1, dtype=torch.float64))

    def forward(self, out: Tensor) -> Tensor:
        return out.cpu() * self.spread + self.mean


class Regression(SupervisedNodes):
    metric = "r2"

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        network = plain_network(recipe, in_width, 1)
        network.head = Units()
        return network

    @classmethod
    def read_out(cls, network: Network, out: Tensor, visible: VisibleGraph) -> Tensor:
        return network.head(out)

    def on_device(self, network: Network) -> Network:
        units, network.head = network.head, None
        network.to(self.device).head = units
        return network

    def encode(self, values: np.ndarray) -> np.ndarray:
        seen, units = values[self.parts == Part.TRAIN], self.networks[0].head
        mean, spread = seen.mean(), seen.std() or 1.0
        units.mean.fill_(mean)
        units.spread.fill_(spread)
        return (values[:, None] - mean) / spread

    def loss(self, out: Tensor, truth: Tensor) -> Tensor:
        return mse_loss(out, truth)

    def score(self, out: Tensor, truth: Tensor) -> Tensor:
        """R², which is undefined (NaN) where the truth doesn't vary."""
        variance = truth.var(correction=0)
        return torch.where(variance > 0, 1 - mse_loss(out, truth) / variance, torch.nan)

    def test(self) -> Outcome:
        if not (tested := self.tested()):
            return Outcome({"r2": None, "mae": None})
        out, truth = tested
        error = (out - truth).abs().mean().cpu() * self.networks[0].head.spread
        return Outcome({"r2": self.score(out, truth).item(), "mae": error.item()})
