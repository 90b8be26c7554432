"""One network with its optimiser: takes an epoch's steps, remembers its best weights, and knows when to give up."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from gnnviz.exceptions import TrainingError
from gnnviz.heartbeat import heartbeat
from gnnviz.recipes import Recipe
from gnnviz.scoring.metrics import METRICS
from gnnviz.tasks import Task
from gnnviz.training.capture import NotCaptured, Step, captured, copy_into
from gnnviz.training.optimizer import Optimizer

# Training has diverged when its loss is this many times the larger of 1 and its first loss.
_EXPLOSION = 1e6


class Learner:
    """The best epoch has the best validation score, and among equals the lowest validation loss.

    With no validation set, the training loss decides. Patience runs out when neither has improved for that long.
    """

    def __init__(self, task: Task, fold: int) -> None:
        self.task, self.fold, self.network = task, fold, task.networks[fold]
        self.optimizer = Optimizer(self.network, task.recipe.training)
        self.figures: dict[str, float] = {}
        self.best_epoch = 0
        self.best_figures: dict[str, float] = {}
        self.done = False
        self.note = ""  # why its epochs aren't captured, where they should have been
        self._names: list[str] = []
        self._replay: Step | None = None
        self._weights = self.network.learned()
        self._best_weights = [weight.clone() for weight in self._weights]
        self._best = (-math.inf, -math.inf)
        self._lowest_loss, self._improved, self._ceiling = math.inf, 0, math.inf

    def step(self) -> dict[str, Tensor]:
        """Train for an epoch and evaluate, without leaving the device."""
        self.network.train()
        losses = []
        for loss in self.task.losses(self.fold):
            self.optimizer.step(loss)
            losses.append(loss.detach())
        self.network.eval()
        heartbeat(None, "Evaluating")
        with torch.no_grad():
            return {"loss": torch.stack(losses).mean(), **self.task.evaluate(self.fold)}

    def _stacked_step(self) -> Tensor:
        figures = self.step()
        self._names = list(figures)
        return torch.stack(list(figures.values()))

    @property
    def captured(self) -> bool:
        return self._replay is not None

    def capture(self) -> None:
        """From now on, replay each epoch as one CUDA graph, if that can be done."""
        try:
            self._replay = captured(self._stacked_step, self._weights, self.optimizer.state)
        except NotCaptured as reason:
            self.note = f"Epochs ran step by step, which is slower, because {str(reason).rstrip('.')}."

    def epoch(self, epoch: int) -> None:
        if epoch == 2 and self.task.device.type == "cuda" and self.task.fixed_shapes:
            self.capture()
        values = (self._replay or self._stacked_step)().tolist()
        self.figures = dict(zip(self._names, values, strict=True))
        loss = self.figures.get("validation_loss", self.figures["loss"])
        if not (self.figures["loss"] < self._ceiling and math.isfinite(loss)):
            raise TrainingError(_divergence(epoch, self.task.recipe))
        if epoch == 1:
            self._ceiling = _EXPLOSION * max(1, self.figures["loss"])
        score = METRICS[self.task.metric].sign * self.figures.get("validation_score", math.nan)
        standing = (-math.inf if math.isnan(score) else score, -loss)
        if standing[0] > self._best[0] or loss < self._lowest_loss:
            self._improved, self._lowest_loss = epoch, min(loss, self._lowest_loss)
        if standing > self._best:
            self._best, self.best_epoch, self.best_figures = standing, epoch, self.figures
            copy_into(self._best_weights, self._weights)
        patience = self.task.recipe.training.patience
        self.done = 0 < patience <= epoch - self._improved

    def restore_best(self) -> None:
        copy_into(self._weights, self._best_weights)
        self.network.eval()


def _divergence(epoch: int, recipe: Recipe) -> str:
    advice = [f"lower the learning rate from {recipe.training.learning_rate:g}"]
    if recipe.inputs.scaling == "none":
        advice.append("standardise the features")
    advice += recipe.model.divergence_advice()
    if recipe.model.depth > 4:
        advice.append("use fewer layers")
    return f"Training diverged at epoch {epoch}: the loss grew without bound. To steady it, {', or '.join(advice)}."
