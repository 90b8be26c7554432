"""One network with its optimiser: takes an epoch's steps, remembers its best weights, and knows when to give up."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from gnnviz.errors import TrainingError
from gnnviz.models.network import Network
from gnnviz.models.pulse import pulse
from gnnviz.recipes import Recipe
from gnnviz.recipes.models import Gcn
from gnnviz.recipes.recipe import Training
from gnnviz.tasks import Task

# Training has diverged when its loss is this many times the larger of 1 and its first loss.
_EXPLOSION = 1e6


def make_optimizer(network: Network, settings: Training) -> torch.optim.Optimizer:
    decayed = list((network.layers[0] if settings.decayed == "first-layer" else network).parameters())
    others = [parameter for parameter in network.parameters() if all(parameter is not own for own in decayed)]
    groups = [{"params": decayed, "weight_decay": settings.weight_decay}]
    groups += [{"params": others, "weight_decay": 0.0}] if others else []
    if settings.optimizer == "sgd":
        return torch.optim.SGD(groups, lr=settings.learning_rate, momentum=0.9, fused=True)
    kind = torch.optim.Adam if settings.optimizer == "adam" else torch.optim.AdamW
    return kind(groups, lr=settings.learning_rate, fused=True)


class Learner:
    """The best epoch has the highest validation score, and among equals the lowest validation loss.

    With no validation set, the training loss decides. Patience runs out when neither has improved for that long.
    """

    def __init__(self, task: Task, fold: int) -> None:
        self.task, self.fold, self.network = task, fold, task.networks[fold]
        self.optimizer = make_optimizer(self.network, task.recipe.training)
        self.figures: dict[str, float] = {}
        self.best_epoch = 0
        self.best_figures: dict[str, float] = {}
        self.done = False
        self._weights = [parameter.detach() for parameter in self.network.parameters()]
        self._best_weights = [weight.clone() for weight in self._weights]
        self._best = (-math.inf, -math.inf)
        self._lowest_loss, self._improved, self._ceiling = math.inf, 0, math.inf

    def step(self) -> dict[str, Tensor]:
        """Train for an epoch and evaluate, without leaving the device."""
        self.network.train()
        losses = []
        for loss in self.task.losses(self.fold):
            loss.backward()
            self.optimizer.step()
            self.optimizer.zero_grad()
            losses.append(loss.detach())
        self.network.eval()
        pulse(None, "Evaluating")
        with torch.no_grad():
            return {"loss": torch.stack(losses).mean(), **self.task.evaluate(self.fold)}

    def epoch(self, epoch: int) -> None:
        on_device = self.step()
        self.figures = dict(zip(on_device, torch.stack(list(on_device.values())).tolist(), strict=True))
        loss = self.figures.get("validation_loss", self.figures["loss"])
        if not (self.figures["loss"] < self._ceiling and math.isfinite(loss)):
            raise TrainingError(_divergence(epoch, self.task.recipe))
        if epoch == 1:
            self._ceiling = _EXPLOSION * max(1, self.figures["loss"])
        score = self.figures.get("validation_score", math.nan)
        standing = (-math.inf if math.isnan(score) else score, -loss)
        if standing[0] > self._best[0] or loss < self._lowest_loss:
            self._improved, self._lowest_loss = epoch, min(loss, self._lowest_loss)
        if standing > self._best:
            self._best, self.best_epoch, self.best_figures = standing, epoch, self.figures
            torch._foreach_copy_(self._best_weights, self._weights)
        patience = self.task.recipe.training.patience
        self.done = 0 < patience <= epoch - self._improved

    def restore_best(self) -> None:
        torch._foreach_copy_(self._weights, self._best_weights)
        self.network.eval()


def _divergence(epoch: int, recipe: Recipe) -> str:
    advice = [f"lower the learning rate from {recipe.training.learning_rate:g}"]
    if recipe.inputs.scaling == "none":
        advice.append("standardise the features")
    if isinstance(recipe.model, Gcn) and recipe.model.propagation == "sum":
        advice.append("use a normalised propagation matrix")
    if recipe.model.depth > 4:
        advice.append("use fewer layers")
    return f"Training diverged at epoch {epoch}: the loss grew without bound. To steady it, {', or '.join(advice)}."
