"""Several labels or numbers, learned together. A blank counts in neither the loss nor a score."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from gnnviz.files import Arrays
from gnnviz.graphs import Target
from gnnviz.tasks.epoch_scores import RANKINGS
from gnnviz.tasks.targets import Steps, TargetHead


class Several(TargetHead):
    """The raw output has a column for each of the target's group. Calling it gives the prediction of the one that is shown."""

    def __init__(self, target: Target) -> None:
        super().__init__()
        assert target.group is not None
        self.labels, self.width = target.group.kind == "labels", len(target.group.names)
        self.shown, self.shown_name = target.group.names.index(target.name), target.name
        self.mean = nn.Buffer(torch.zeros(self.width, dtype=torch.float64))
        self.spread = nn.Buffer(torch.ones(self.width, dtype=torch.float64))
        self._units = [1.0] * self.width  # the spreads as plain numbers, which an epoch can use on any device

    def values(self, target: Target) -> np.ndarray:
        assert target.group is not None
        return target.group.values

    def fit(self, seen: np.ndarray) -> None:
        if not self.labels:
            known = np.ma.masked_invalid(seen)
            self._units = [float(spread) or 1.0 for spread in known.std(axis=0).filled(1)]
            self.mean.copy_(torch.from_numpy(known.mean(axis=0).filled(0)))
            self.spread.copy_(torch.tensor(self._units))

    def encode(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean.numpy()) / self.spread.numpy()

    def each(self, out: Tensor) -> Tensor:
        return out.sigmoid() if self.labels else out.cpu() * self.spread + self.mean

    def members(self, out: Tensor) -> Arrays:
        return {"each": self.each(out.detach().cpu().double()).numpy()}

    def forward(self, out: Tensor) -> Tensor:
        shown = self.each(out)[..., self.shown, None]
        return torch.cat([1 - shown, shown], dim=-1) if self.labels else shown

    def loss(self, out: Tensor, truth: Tensor, weights: Tensor | None = None) -> Tensor:
        known, filled = ~truth.isnan(), truth.nan_to_num()
        if not self.labels:
            return ((out - filled).square() * known).sum() / known.sum().clamp(min=1)
        losses = binary_cross_entropy_with_logits(out, filled, pos_weight=weights, reduction="none")
        return (losses * known).sum() / known.sum().clamp(min=1)

    def score(self, metric: str, out: Tensor, truth: Tensor, rare: int) -> Tensor:
        """The mean over the columns that have a score."""
        if self.labels:
            columns = zip(out.T.contiguous(), truth.T, strict=True)
            return torch.stack([RANKINGS[metric](each, true == 1, true == 0) for each, true in columns]).nanmean()
        errors = (out - truth).abs().nanmean(0) if metric == "mae" else (out - truth).square().nanmean(0)
        if metric == "r2":
            variances = (truth - truth.nanmean(0)).square().nanmean(0)
            return torch.where(variances > 0, 1 - errors / variances, torch.nan).nanmean()
        errors = errors.sqrt() if metric == "rmse" else errors
        return torch.stack([unit * error for unit, error in zip(self._units, errors, strict=True)]).nanmean()

    def steps(self, out: Tensor) -> Steps:
        return [("sigmoid" if self.labels else "× spread + mean", self.each(out)), (self.shown_name, self(out))]
