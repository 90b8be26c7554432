"""The recipe that a user gets without asking: published set-ups where there are any, and sound ones elsewhere.

Settings that no paper gives were chosen on validation scores only.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.errors import RecipeError
from gnnviz.graphs import Dataset
from gnnviz.graphs.statistics import components
from gnnviz.recipes import sizes
from gnnviz.recipes.compatibility import split_columns
from gnnviz.recipes.footprint import SAFE_SHARE, fits_gpu
from gnnviz.recipes.models import MODELS
from gnnviz.recipes.recipe import Inputs, Recipe, Split, Training
from gnnviz.recipes.tasks import TASKS
from gnnviz.settings import Settings
from gnnviz.spectral.spectrum import most_eigenpairs

Values = dict[str, Any]

_CITATIONS = ("cora", "citeseer", "pubmed")
# Ids take a row of weights for each node, so a graph with more gets structural features.
_MOST_IDS = 100_000

# As published for the citation graphs. The fields' own defaults are those of Kipf and Welling's GCN.
_PUBLISHED: dict[str, Values] = {
    "gcn": {"decayed": "first-layer"},
    "cheb": {"decayed": "first-layer"},
    "gat": {"width": 8, "activation": "elu", "dropout": 0.6, "learning_rate": 0.005, "epochs": 1000, "patience": 100},
    "monet": {"decayed": "first-layer", "epochs": 300},
    "sage": {"width": 64},
    "spectral": {"width": 32, "decayed": "first-layer"},
}

# For other graphs, which mostly have more labels and fewer features, and so need more room and less dropout.
_GENERAL: dict[str, Values] = {
    "gat": {"width": 8, "heads": 4, "activation": "elu", "dropout": 0.2, "attention_dropout": 0.1},
}

# Attention is dropped out, and heads are many and narrow, only where labels are few.
_ROOMY_GAT: Values = {"width": 16, "heads": 4, "attention_dropout": 0}
_UNREGULARISED: Values = {"dropout": 0, "weight_decay": 0}

# By task, with the two objectives of embedding apart.
_BY_TASK: dict[str, Values] = {
    "regression": {"width": 32, "dropout": 0.1, "epochs": 300, "patience": 60},
    "link": _UNREGULARISED
    | {"width": 32, "train_share": 0.85, "validation_share": 0.05, "scaling": "standard", "batch_size": 0}
    | {"epochs": 200, "learning_rate": 0.01},
    "graph": _UNREGULARISED | {"width": 32, "depth": 3, "learning_rate": 0.005, "epochs": 100},
    "infomax": _UNREGULARISED
    | {"width": 64, "depth": 1, "activation": "prelu", "batch_size": 0}
    | {"learning_rate": 0.001, "epochs": 300, "patience": 20},
    "walk": _UNREGULARISED | {"width": 64, "learning_rate": 0.005, "epochs": 60, "scaling": "standard"},
}

# For a large graph, where an epoch is a hundred steps or more, and few are needed.
_MINI_BATCHES: Values = {"samples": (10, 5), "epochs": 10, "patience": 3}
_MINI_BATCHES_BY_TASK: dict[str, Values] = {
    "link": {"samples": (5, 3), "epochs": 3},
    "infomax": {"epochs": 3},
    "walk": {"samples": (5, 3), "epochs": 2},
}
# A batch is about this share of the nodes, or of the edges, so that its neighbourhoods overlap as much at any size.
_BATCH_SHARE = 1 / 200
# A filter reads the whole graph at each step, so an epoch is one step.
_FILTERS: Values = {"epochs": 100, "patience": 10}
_WHOLE: Values = {"samples": (0,), "batch_size": 0}
_LARGE_BASIS = 16

# By (origin, task, model), where "*" is every model and "citations" is Cora, CiteSeer and PubMed.
_BY_DATASET: dict[tuple[str, str, str], Values] = {
    ("citations", "node", "sage"): {"l2_normalize": False},
    ("citations", "link", "gcn"): {"width": 64, "depth": 1},
    ("citations", "infomax", "gcn"): {"width": 512},
    ("citations", "walk", "sage"): {"width": 128, "dropout": 0.4, "learning_rate": 0.002},
    ("pubmed", "node", "gat"): {"output_heads": 8, "weight_decay": 1e-3, "learning_rate": 0.01},
    ("texas", "node", "sage"): {"width": 64, "direction": "ignore"},
    ("karate", "node", "*"): {"train_share": 0.2, "validation_share": 0.3, "epochs": 100},
    ("informants", "node", "*"): {"depth": 1, "learning_rate": 0.03, "weight_decay": 0, "attention_dropout": 0},
    ("airports-brazil", "node", "*"): {"features": "structure"},
}


def default_task(dataset: Dataset) -> str:
    if dataset.many:
        return "graph"
    if dataset.target is None or not dataset.target.known.any():
        return "link"
    return "regression" if dataset.target.classes is None else "node"


def _groups(model: str, task: str) -> dict[str, type[Settings]]:
    for what, name, known in (("model", model, MODELS), ("task", task, TASKS)):
        if name not in known:
            raise RecipeError(f"There is no {what} called '{name}'. Choose one of: {', '.join(known)}.")
    return {"model": MODELS[model], "task": TASKS[task], "split": Split, "inputs": Inputs, "training": Training}


def setting_names(model: str, task: str) -> list[str]:
    return [name for group in _groups(model, task).values() for name in group.settings()]


def make_recipe(
    dataset: Dataset, model: str = "gcn", task: str | None = None, *, device: str = "cpu", **settings: Any
) -> Recipe:
    """The default recipe for this dataset, model and task, with ``settings`` in place of the defaults.

    A large graph trains in mini-batches, unless it fits whole on a GPU that ``device`` would use.
    """
    task = task or default_task(dataset)
    names = setting_names(model, task)
    if unknown := sorted(set(settings) - set(names)):
        raise RecipeError(
            f"'{unknown[0]}' is not a setting of the model {model} or the task {task}. "
            f"The settings are: {', '.join(names)}."
        )
    if sizes.is_large(dataset.graph) and not settings.get("batch_size"):
        whole = _recipe(model, task, _defaults(dataset, model, task, settings, whole=True) | settings)
        if fits_gpu(dataset, whole, device, SAFE_SHARE):
            return whole
    return _recipe(model, task, _defaults(dataset, model, task, settings, whole=False) | settings)


def _recipe(model: str, task: str, values: Values) -> Recipe:
    return Recipe.checked(
        {
            key: group.checked({name: values[name] for name in group.settings() if name in values})
            for key, group in _groups(model, task).items()
        }
    )


def _defaults(dataset: Dataset, model: str, task: str, chosen: Values, *, whole: bool) -> Values:
    graph = dataset.graph
    values = _split(dataset, task, chosen)
    large = sizes.is_large(graph) and not dataset.many
    unseen_nodes = dataset.many or chosen.get("split") == "inductive"
    if graph.features is None:
        values["features"] = "structure" if unseen_nodes or large or graph.num_nodes > _MOST_IDS else "one-hot"
    if dataset.origin in _CITATIONS:
        values |= {"scaling": "rows"} | _PUBLISHED.get(model, {})
    else:
        given = chosen.get("features", values.get("features", "given")) == "given"
        words = given and sp.issparse(graph.features) and graph.num_features >= 100
        values |= {"width": 32, "input_dropout": words} | _GENERAL.get(model, {})
    aim = chosen.get("objective", "infomax") if task == "embed" else task
    if aim in _BY_TASK:
        values |= _BY_TASK[aim] | (_ROOMY_GAT if model == "gat" else {})
    for origin in ["citations"] * (dataset.origin in _CITATIONS) + [dataset.origin]:
        values |= _BY_DATASET.get((origin, aim, "*"), {}) | _BY_DATASET.get((origin, aim, model), {})
    if large and whole:
        values |= _WHOLE
    elif large and model in ("cheb", "spectral"):
        values |= _FILTERS
    elif large:
        batch = _BATCH_SHARE * (graph.num_edges if task == "link" else graph.num_nodes)
        values |= _MINI_BATCHES | _MINI_BATCHES_BY_TASK.get(aim, {})
        values["batch_size"] = int(np.clip(float(f"{batch:.1g}"), 500, 50_000))
    if model == "spectral":
        # Each component has an eigenvector of frequency 0, which says nothing about what varies within it.
        zeros = int(components(graph).max()) + 1
        varying = _LARGE_BASIS if large else int(np.clip(graph.num_nodes // 4, 8, 200))
        values["basis"] = max(1, min(zeros + varying, most_eigenpairs(graph.num_nodes), 2000))
    return values


def _split(dataset: Dataset, task: str, chosen: Values) -> Values:
    if task in ("link", "graph"):
        return {}
    columns = split_columns(dataset.graph)
    values: Values = {"split_column": columns[0]} if columns else {}
    if chosen.get("split_column"):
        return {"split": "column"}
    if "train_share" in chosen or "validation_share" in chosen:
        return values
    if dataset.graph.splits is not None:
        return values | {"split": "public"}
    return values | {"split": "column"} if columns else values
