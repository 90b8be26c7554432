"""The settings of the tasks that learn a target on nodes."""

from __future__ import annotations

from typing import Literal

from gnnviz.recipes.tasks.base import TaskSettings
from gnnviz.settings import Values


class NodeTask(TaskSettings):
    label, level, target = "Classify nodes", "node", "classes"

    name: Literal["node"] = "node"


class RegressionTask(TaskSettings):
    label, level, target = "Predict a number", "node", "numbers"

    name: Literal["regression"] = "regression"

    def defaults(self) -> Values:
        return {"width": 32, "dropout": 0.1, "epochs": 300, "patience": 60}
