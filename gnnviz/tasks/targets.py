"""What each kind of target asks of a network, at any level: its loss, its scores, and the read-out of a prediction."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from gnnviz.files import Arrays
from gnnviz.graphs import Target, TargetKind
from gnnviz.tasks.epoch_scores import class_score

if TYPE_CHECKING:
    from sklearn.linear_model import LogisticRegression, Ridge

# The steps from a state to a prediction, each with its label and its result.
Steps = list[tuple[str, Tensor]]


class TargetHead(nn.Module):
    """Stands between a network's raw output, (rows, ``width``), and a target. Calling it gives the prediction.

    It learns nothing by gradient, and stays on the CPU, since not every GPU has double precision. ``loss`` and
    ``score`` run in every epoch, so they must not leave the device.
    """

    kind: ClassVar[TargetKind]
    fewest: ClassVar[int] = 1  # rows that a score needs
    predicted_type: ClassVar[type[np.generic]]
    width: int  # of the raw output

    def values(self, target: Target) -> np.ndarray:
        """What it learns of a target."""
        return target.values

    def members(self, out: Tensor) -> Arrays:
        """Where it learns a group of targets: ``each``, with the probability or the number of every one."""
        return {}

    def fit(self, seen: np.ndarray) -> None:
        """Learn whatever scaling it needs from the training values."""

    def encode(self, values: np.ndarray) -> np.ndarray:
        """A target's values as the ``truth`` that the loss and the scores take."""
        return values

    def raw(self, prediction: Tensor) -> Tensor:
        """A raw output that gives this prediction."""
        raise NotImplementedError

    def loss(self, out: Tensor, truth: Tensor, weights: Tensor | None = None) -> Tensor:
        """The mean loss. Classes may each have a weight."""
        raise NotImplementedError

    def score(self, metric: str, out: Tensor, truth: Tensor, rare: int) -> Tensor:
        raise NotImplementedError

    def steps(self, out: Tensor) -> Steps:
        """The read-out of one row, step by step."""
        raise NotImplementedError

    def linear_model(self, penalty: float, *, balanced: bool) -> LogisticRegression | Ridge:
        """An unfitted linear model of such a target, to probe an embedding with."""
        raise NotImplementedError


class Classes(TargetHead):
    """One class for each row: a softmax, trained by cross-entropy."""

    kind, predicted_type = "classes", np.int32

    def forward(self, out: Tensor) -> Tensor:
        return out.softmax(-1)

    def raw(self, prediction: Tensor) -> Tensor:
        return prediction.clamp(min=1e-30).log()

    def loss(self, out: Tensor, truth: Tensor, weights: Tensor | None = None) -> Tensor:
        # torch's own cross-entropy takes the mean on a single one of a GPU's processors.
        likelihoods = out.log_softmax(1).gather(1, truth[:, None])
        if weights is None:
            return -likelihoods.mean()
        shares = weights.index_select(0, truth)
        return -(shares @ likelihoods[:, 0]) / shares.sum()

    def score(self, metric: str, out: Tensor, truth: Tensor, rare: int) -> Tensor:
        return class_score(metric, out, truth, rare)

    def steps(self, out: Tensor) -> Steps:
        return [("softmax", self(out))]

    def linear_model(self, penalty: float, *, balanced: bool) -> LogisticRegression:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=1 / penalty, max_iter=300, class_weight="balanced" if balanced else None)


class Numbers(TargetHead):
    """A number for each row: standardised, and trained by squared error."""

    kind, fewest, predicted_type = "numbers", 2, np.float32

    def __init__(self) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(1, dtype=torch.float64))
        self.spread = nn.Buffer(torch.ones(1, dtype=torch.float64))
        self._unit = 1.0  # the spread as a plain number, which an epoch can use on any device

    def forward(self, out: Tensor) -> Tensor:
        return out.cpu() * self.spread + self.mean

    def fit(self, seen: np.ndarray) -> None:
        self.mean.fill_(seen.mean())
        self._unit = float(seen.std() or 1.0)
        self.spread.fill_(self._unit)

    def encode(self, values: np.ndarray) -> np.ndarray:
        return (values[:, None] - self.mean.item()) / self.spread.item()

    def raw(self, prediction: Tensor) -> Tensor:
        return (prediction - self.mean) / self.spread

    def loss(self, out: Tensor, truth: Tensor, weights: Tensor | None = None) -> Tensor:
        return mse_loss(out, truth)

    def score(self, metric: str, out: Tensor, truth: Tensor, rare: int) -> Tensor:
        """An error in the target's unit, or R², which is undefined (NaN) where the truth doesn't vary."""
        if metric != "r2":
            return self._unit * (mse_loss(out, truth).sqrt() if metric == "rmse" else (out - truth).abs().mean())
        variance = truth.var(correction=0)
        return torch.where(variance > 0, 1 - mse_loss(out, truth) / variance, torch.nan)

    def steps(self, out: Tensor) -> Steps:
        spread, mean = (f"{x:,.0f}" if abs(x) >= 1000 else f"{x:.4g}" for x in (self.spread.item(), self.mean.item()))
        return [(f"× {spread} (spread)", out * self.spread), (f"+ {mean} (mean)", self(out))]

    def linear_model(self, penalty: float, *, balanced: bool) -> Ridge:
        from sklearn.linear_model import Ridge

        return Ridge(penalty)


_HEADS: dict[TargetKind, type[TargetHead]] = {head.kind: head for head in (Classes, Numbers)}


def head_for(target: Target) -> TargetHead:
    """A new head for this kind of target."""
    head = _HEADS[target.kind]()
    head.width = target.width
    return head


def to_device(network: nn.Module, device: torch.device) -> None:
    """Move a network, all but its target's head."""
    heads = {name: module for name, module in network.named_modules() if isinstance(module, TargetHead)}
    for name in heads:
        network.set_submodule(name, nn.Identity())
    network.to(device)
    for name, head in heads.items():
        network.set_submodule(name, head)
