"""One file for each task, and what they share: splits, input features and neighbour sampling."""

from __future__ import annotations

import torch

from gnnviz.graphs import Dataset
from gnnviz.recipes import Recipe
from gnnviz.tasks.embed import Embedding
from gnnviz.tasks.graph import GraphClassification
from gnnviz.tasks.link import LinkPrediction
from gnnviz.tasks.node import NodeClassification
from gnnviz.tasks.regression import Regression
from gnnviz.tasks.task import Task

TASKS: dict[str, type[Task]] = {
    "node": NodeClassification,
    "regression": Regression,
    "link": LinkPrediction,
    "graph": GraphClassification,
    "embed": Embedding,
}


def make_task(dataset: Dataset, recipe: Recipe, device: torch.device) -> Task:
    return TASKS[recipe.task.name](dataset, recipe, device)
