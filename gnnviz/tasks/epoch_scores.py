"""The scores of classes and rankings, as an epoch takes them: on the device, and with shapes that no value decides.

``scoring.estimates`` has the same on the host, with intervals. Each is NaN where it is undefined.
"""

from __future__ import annotations

import torch
from torch import Tensor


def auc(scores: Tensor, wanted: Tensor, unwanted: Tensor | None = None) -> Tensor:
    """The chance that a wanted row outscores an unwanted one, by default any other, with a tie counting half."""
    unwanted = ~wanted if unwanted is None else unwanted
    others = scores.masked_fill(~unwanted, torch.inf).sort().values
    beaten = torch.searchsorted(others, scores) + torch.searchsorted(others, scores, right=True)
    return (beaten * wanted).sum() / (2 * wanted.sum() * unwanted.sum())


def average_precision(scores: Tensor, wanted: Tensor, unwanted: Tensor | None = None) -> Tensor:
    """The mean, over the wanted rows, of the share of wanted ones among those that score as much."""
    falling = -scores if unwanted is None else (-scores).masked_fill(~(wanted | unwanted), torch.inf)
    hits = torch.searchsorted(falling.masked_fill(~wanted, torch.inf).sort().values, falling, right=True)
    return (hits / torch.searchsorted(falling.sort().values, falling, right=True) * wanted).sum() / wanted.sum()


RANKINGS = {"auc": auc, "ap": average_precision}


def class_score(metric: str, out: Tensor, truth: Tensor, rare: int) -> Tensor:
    """A score of raw outputs, (rows, classes)."""
    if metric in RANKINGS:
        return RANKINGS[metric](out[:, rare] - out[:, 1 - rare], truth == rare)
    predicted = out.argmax(1)
    right = (predicted == truth).to(out.dtype)
    if metric == "accuracy":
        return right.mean()

    def totals(classes: Tensor, values: Tensor) -> Tensor:
        return out.new_zeros(out.shape[1]).index_add_(0, classes, values)

    found, true = totals(truth, right), totals(truth, torch.ones_like(right))
    if metric == "balanced_accuracy":
        return (found / true).nanmean()
    return (2 * found / (true + totals(predicted, torch.ones_like(right)))).nanmean()
