"""A target as one network learns it: the loss, and the recipe's metric."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from gnnviz.files import Arrays
from gnnviz.graphs import Target
from gnnviz.models.network import to_numpy
from gnnviz.scoring.decisions import best_cutoff
from gnnviz.scoring.estimates import Predictions
from gnnviz.scoring.groups import by_member, mean_estimate
from gnnviz.scoring.metrics import METRICS, rare_class
from gnnviz.tasks.targets import TargetHead


class Objective:
    """Fits the ``head`` to the ``training`` rows. With ``balanced``, each class weighs the same in the loss."""

    def __init__(
        self, head: TargetHead, target: Target, training: np.ndarray, metric: str, balanced: bool, device: torch.device
    ) -> None:
        self.head, self.target, self.metric, self.rare = head, target, metric, rare_class(target)
        head.fit(seen := head.values(target)[training])
        self.weights: Tensor | None = None
        if balanced and seen.ndim > 1:  # of each label's yes, against its no
            ratios = (seen == 0).sum(axis=0).clip(min=1) / (seen == 1).sum(axis=0).clip(min=1)
            self.weights = torch.tensor(ratios, dtype=torch.float32, device=device)
        elif balanced:
            sizes = np.bincount(target.values[training], minlength=target.width)
            self.weights = torch.tensor(sizes.max() / sizes.clip(min=1), dtype=torch.float32, device=device)

    def loss(self, out: Tensor, truth: Tensor) -> Tensor:
        return self.head.loss(out, truth, self.weights)

    def score(self, out: Tensor, truth: Tensor) -> Tensor:
        return self.head.score(self.metric, out, truth, self.rare)

    def cutoff(self, output: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
        """The cutoff that suits the predictions for these rows, if the metric leaves the threshold open."""
        if not METRICS[self.metric].ranks:
            return None
        known = self.target.known[rows]
        return np.array([best_cutoff(self.target.values[rows][known], output[known], self.rare)])

    def script_data(self) -> Arrays:
        """The weights of the classes, and the unit of an error, where there are such."""
        found = {} if self.weights is None else {"class_weights": to_numpy(self.weights)}
        return found | ({"all/unit": to_numpy(self.head.get_buffer("spread"))} if METRICS[self.metric].error else {})

    def prediction(self, out: Tensor) -> np.ndarray:
        """The read-out of raw outputs, in double precision, so that very sure ones stay apart."""
        return to_numpy(self.head(out.cpu().double()))

    def scores(self, out: Tensor, rows: np.ndarray, cutoff: np.ndarray | None) -> dict[str, float | None]:
        """The metric and those beside it, from the raw outputs for these rows."""
        if self.target.group and (found := self.head.members(out)):
            members = by_member(self.target.group, found["each"], rows).values()
            names = [
                name for name in (self.metric, *METRICS[self.metric].beside) if name not in ("precision", "recall")
            ]
            return {name: mean.value if (mean := mean_estimate(members, name)) else None for name in names}
        return Predictions(self.target.values[rows], self.prediction(out), self.rare, cutoff).scores(self.metric)
