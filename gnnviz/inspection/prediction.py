"""What a trained run predicts on any graph."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
import torch

from gnnviz import files
from gnnviz.exceptions import GraphError
from gnnviz.graphs import Categories, Dataset, Graph
from gnnviz.graphs.text_features import encoded_as, source_column
from gnnviz.recipes.compatibility import transfer_incompatibility
from gnnviz.runs import Run
from gnnviz.tasks import task_class
from gnnviz.tasks.edge import EdgePrediction
from gnnviz.tasks.ranking import Ranking
from gnnviz.tasks.suggestions import SUGGESTIONS, likeliest_for, likeliest_missing
from gnnviz.tasks.visible_graph import VisibleGraph
from gnnviz.training.device import computing
from gnnviz.training.weights import load_networks

CPU = torch.device("cpu")


@torch.no_grad()
def predict(run: Run, dataset: Dataset, node: int | None = None, count: int = SUGGESTIONS) -> files.Arrays:
    """What the run makes of a dataset: ``output`` and ``cutoff`` as in a snapshot, missing links, or an ``embedding``.

    A run on edges gives an ``edge_output``, and a ranking the ``states`` that answer any query.
    The links are the ``count`` likeliest, or all those of one ``node``.
    """
    if reason := transfer_incompatibility(run.dataset, run.recipe, dataset):
        raise GraphError(reason)
    recipe, graph = run.recipe, dataset.graph
    if recipe.inputs.features == "given":
        graph = _with_features_of(run.dataset.graph, graph)
    graph = _with_kinds(graph, recipe.inputs.kinds(run.dataset.graph))
    membership = dataset.membership if dataset.many or not run.dataset.many else np.zeros(graph.num_nodes, dtype=int)
    with computing(CPU, graph, recipe):
        trained = (
            (network, VisibleGraph(graph, recipe, CPU, scaler, membership)) for network, scaler in load_networks(run)
        )
        if recipe.task.level == "pair":
            return likeliest_missing(*next(trained), count) if node is None else likeliest_for(*next(trained), node)
        if recipe.task.level == "query":
            return Ranking.states(*next(trained))
        if recipe.task.level == "edge":
            output = EdgePrediction.predict_edges((run.dataset, recipe), *load_networks(run)[0], graph)
            return {"edge_output": output} | {name: run.result[name] for name in {"edge_cutoff"} & run.result.keys()}
        found = task_class(recipe.task).predict(trained)
    cutoff = (best := run.snapshot()) and best.cutoff_at()
    return found if cutoff is None else found | {"cutoff": np.array([cutoff])}


def _with_features_of(trained: Graph, graph: Graph) -> Graph:
    """Put the features in the trained order. A category or word that this graph lacks is a column of zeros.

    A column of text is encoded again, since on its own it may have been read otherwise, or lost its rare words.
    """
    names, parts = list(graph.feature_names), [] if graph.features is None else [graph.features]
    for column in dict.fromkeys(map(source_column, sorted(set(trained.feature_names) - set(names)))):
        if column in graph.columns and graph.columns[column].dtype == object:
            wanted = [name for name in trained.feature_names if source_column(name) == column]
            parts.append(encoded_as(graph.columns[column], column, wanted))
            names += wanted
    place = {name: column for column, name in enumerate(names)}
    pairs = np.array([(place[name], column) for column, name in enumerate(trained.feature_names) if name in place])
    choose = sp.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(names), trained.num_features))
    features = parts[0] if len(parts) == 1 else sp.hstack(list(map(sp.csr_array, parts)), format="csr")
    return replace(graph, features=features @ choose, feature_names=trained.feature_names)


def _with_kinds(graph: Graph, names: tuple[str, ...]) -> Graph:
    """Number the kinds as in training. The target goes, as it has a say in whether kinds are features."""
    if graph.kinds is None:
        return graph
    if not names:
        return replace(graph, kinds=None)
    codes = np.array([names.index(name) if name in names else -1 for name in graph.kinds.names])
    return replace(graph, kinds=Categories(codes[graph.kinds.codes], names), target=None)
