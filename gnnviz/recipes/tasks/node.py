"""The settings of the tasks that learn a target on nodes."""

from __future__ import annotations

from typing import Literal

from gnnviz.recipes.tasks.base import ClassesTask, NumberMetric, SupervisedTask, metric_setting
from gnnviz.settings import Values


class NodeTask(ClassesTask):
    label, level = "Classify nodes", "node"

    name: Literal["node"] = "node"


class RegressionTask(SupervisedTask):
    label, level, target = "Predict a number", "node", "numbers"

    name: Literal["regression"] = "regression"
    metric: NumberMetric = metric_setting("r2")

    def defaults(self) -> Values:
        return {"width": 32, "dropout": 0.1, "epochs": 300, "patience": 60}
