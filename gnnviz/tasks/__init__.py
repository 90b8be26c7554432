"""A file for each level's training, one for the kinds of target, and what they share: scores and input features."""

from __future__ import annotations

import torch

from gnnviz.graphs import Dataset
from gnnviz.recipes import Recipe
from gnnviz.recipes.tasks import Level, TaskSettings
from gnnviz.tasks.edge import EdgePrediction
from gnnviz.tasks.embed import Embedding
from gnnviz.tasks.graph import GraphPrediction
from gnnviz.tasks.link import LinkPrediction
from gnnviz.tasks.node import NodePrediction
from gnnviz.tasks.ranking import Ranking
from gnnviz.tasks.task import Task

_BY_LEVEL: dict[Level, type[Task]] = {
    "node": NodePrediction,
    "pair": LinkPrediction,
    "graph": GraphPrediction,
    "edge": EdgePrediction,
    "query": Ranking,
}


def task_class(settings: TaskSettings) -> type[Task]:
    """The class that trains a task. It follows from the level, and serves every kind of target."""
    return Embedding if settings.probed else _BY_LEVEL[settings.level]


def make_task(dataset: Dataset, recipe: Recipe, device: torch.device) -> Task:
    """The recipe's task, with the dataset split and an untrained network on the device."""
    return task_class(recipe.task)(dataset, recipe, device)
