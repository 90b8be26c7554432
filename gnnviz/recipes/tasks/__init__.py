"""The tasks on offer. Each has its settings here, and its training in ``gnnviz.tasks``, in files of the same name."""

from __future__ import annotations

from typing import get_args

from gnnviz.graphs import Dataset, TargetKind
from gnnviz.recipes.tasks.base import Level, TaskSettings
from gnnviz.recipes.tasks.embed import EmbedTask
from gnnviz.recipes.tasks.graph import GraphRegressionTask, GraphTask, SetTask
from gnnviz.recipes.tasks.link import LinkTask
from gnnviz.recipes.tasks.node import NodeTask, RegressionTask

__all__ = ["TASKS", "AnyTask", "EmbedTask", "Level", "SetTask", "TaskSettings", "default_task", "task_for"]

AnyTask = NodeTask | RegressionTask | LinkTask | GraphTask | GraphRegressionTask | EmbedTask
TASKS: dict[str, type[TaskSettings]] = {kind.model_fields["name"].default: kind for kind in get_args(AnyTask)}


def task_for(level: Level, target: TargetKind | None) -> str | None:
    """The name of the task that learns this kind of target at this level, if there is one."""
    return next((name for name, task in TASKS.items() if (task.level, task.target) == (level, target)), None)


def default_task(dataset: Dataset) -> str:
    """The name of the task that a dataset asks for: to learn its target, or else its links."""
    target = dataset.target
    if dataset.many:
        return str(task_for("graph", target.kind if target else "classes"))
    return (target is not None and target.known.any() and task_for("node", target.kind)) or LinkTask().name
