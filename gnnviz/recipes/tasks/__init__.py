"""The tasks on offer. Each has its settings here, and its training in ``gnnviz.tasks``, in files of the same name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import get_args

from gnnviz.graphs import Dataset, TargetKind
from gnnviz.graphs.edge_labels import edge_question
from gnnviz.recipes.tasks.base import Level, TaskSettings
from gnnviz.recipes.tasks.edge import EdgeRegressionTask, EdgeTask
from gnnviz.recipes.tasks.embed import EmbedTask
from gnnviz.recipes.tasks.graph import GraphRegressionTask, GraphTask, SetTask
from gnnviz.recipes.tasks.link import LinkTask
from gnnviz.recipes.tasks.node import NodeTask, RegressionTask
from gnnviz.recipes.tasks.ranking import CompleteTask, RecommendTask

__all__ = ["TASKS", "AnyTask", "EmbedTask", "Level", "SetTask", "TaskSettings", "default_task", "task_for"]

AnyTask = (
    NodeTask
    | RegressionTask
    | LinkTask
    | GraphTask
    | GraphRegressionTask
    | EmbedTask
    | RecommendTask
    | CompleteTask
    | EdgeTask
    | EdgeRegressionTask
)
TASKS: dict[str, type[TaskSettings]] = {kind.model_fields["name"].default: kind for kind in get_args(AnyTask)}


def task_for(level: Level, target: TargetKind | None) -> str | None:
    """The name of the task that learns this kind of target at this level, if there is one."""
    return next((name for name, task in TASKS.items() if (task.level, task.target) == (level, target)), None)


def default_task(dataset: Dataset, chosen: Mapping[str, object] | None = None) -> str:
    """The name of the task that a dataset asks for: to learn its target, to recommend, to complete triples, or links.

    ``chosen`` settings that only links have, or that do away with the weights' signs, are taken as asking for links.
    """
    target, graph, chosen = dataset.target, dataset.graph, chosen or {}
    if dataset.many:
        return str(task_for("graph", target.kind if target else "classes"))
    if target is not None and target.known.any():
        return str(task_for("node", target.kind))
    if chosen.get("split") == "inductive" or chosen.keys() & {"non_edges", "link_direction"}:
        return LinkTask().name
    question = edge_question(graph, None, False)
    if question and not (question.signed and chosen.get("edge_weights", "use") != "use"):
        return str(task_for("edge", "classes" if question.classes else "numbers"))
    rankings = () if chosen.get("metric") in ("auc", "ap") else (RecommendTask(), CompleteTask())
    return next((task.name for task in rankings if task.suits(graph)), LinkTask().name)
