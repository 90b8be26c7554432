"""What a trained run predicts on any graph."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
import torch

from gnnviz import files
from gnnviz.errors import GraphError
from gnnviz.graphs import Dataset, Graph
from gnnviz.recipes.compatibility import transfer_incompatibility
from gnnviz.runs import Run
from gnnviz.tasks import task_class
from gnnviz.tasks.visible_graph import VisibleGraph
from gnnviz.training.device import computing
from gnnviz.training.weights import load_networks

CPU = torch.device("cpu")


@torch.no_grad()
def predict(run: Run, dataset: Dataset) -> files.Arrays:
    """What the run makes of a dataset: ``output`` as in a snapshot, the likeliest missing links, or an ``embedding``."""
    if reason := transfer_incompatibility(run.dataset, run.recipe, dataset):
        raise GraphError(reason)
    recipe, graph = run.recipe, dataset.graph
    if recipe.inputs.features == "given":
        graph = _with_features_of(run.dataset.graph, graph)
    membership = dataset.membership if dataset.many or not run.dataset.many else np.zeros(graph.num_nodes, dtype=int)
    with computing(CPU, graph, recipe):
        return task_class(recipe.task).predict(
            (network, VisibleGraph(graph, recipe, CPU, scaler, membership)) for network, scaler in load_networks(run)
        )


def _with_features_of(trained: Graph, graph: Graph) -> Graph:
    """Put the features in the trained order. A category that this graph lacks is a column of zeros."""
    place = {name: column for column, name in enumerate(graph.feature_names)}
    pairs = np.array([(place[name], column) for column, name in enumerate(trained.feature_names) if name in place])
    choose = sp.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(graph.num_features, trained.num_features))
    return replace(graph, features=graph.features @ choose, feature_names=trained.feature_names)
