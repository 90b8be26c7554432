"""Which network suits a graph, judged by its properties and its training labels alone.

The thresholds and the values were chosen on validation scores.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse as sp

from gnnviz.caching import cached
from gnnviz.graphs import Dataset, Graph, Part
from gnnviz.recipes import sizes
from gnnviz.recipes.models import ModelSettings
from gnnviz.recipes.recipe import Split
from gnnviz.recipes.splits import node_parts
from gnnviz.settings import Values

# Counts of training labels: too few for a modern network at all, few, enough for its full depth, and enough for words.
_FEWEST, _FEW, _MANY, _MANY_FOR_WORDS = 50, 500, 1000, 5000
# Features are like words if they are this many, mostly zero, and a row has several.
_WORDS_FROM, _WORDS_IN_A_ROW = 100, 4
_LABELS_FOR_A_NUMBER = (
    5  # with so many for each numeric feature, a modern network does no worse on any graph that was tried
)
# A default run takes about this long at most, on one core.
_SECONDS = 100

_MODERN: Values = {"network": "modern", "skip": True, "own_state": True, "feed_forward": True, "activation": "gelu"}
_MODERN |= {"optimizer": "adamw", "weight_decay": 0, "decayed": "all", "width": 64, "added_features": "degree"}
_FOR_NUMBERS: Values = {"norm": "batch", "dropout": 0.3, "input_dropout": False, "learning_rate": 0.01}
_FOR_NUMBERS |= {"depth": 5, "epochs": 300, "patience": 80}
_FOR_WORDS: Values = {"norm": "layer", "dropout": 0.5, "input_dropout": True, "learning_rate": 0.003}
_FOR_WORDS |= {"depth": 2, "epochs": 200, "patience": 50}

_FOR_MOLECULES: Values = {"norm": "layer", "dropout": 0.1, "input_dropout": False, "learning_rate": 0.001, "depth": 4}
_FOR_MOLECULES |= {"added_features": "none", "feed_forward": False}


@dataclass(frozen=True)
class Traits:
    labels: int  # that are trained on
    features: Literal["ids", "words", "numbers"]
    # By how much averaging each node with its neighbours makes those labels easier to tell apart, where that was tried.
    gain: float | None = None

    @property
    def choice(self) -> tuple[Literal["textbook", "modern"], str]:
        """The network that suits, and why."""
        labels = f"{self.labels:,} training labels"
        if self.features == "ids":
            return "textbook", "nodes are known only by their ids, which a stronger one would memorise"
        if self.labels < _FEWEST:
            return "textbook", f"{labels} are too few for a stronger one"
        if self.gain is None:
            return "modern", f"{labels} are enough to train it"
        chance = 0.7 / self.labels**0.5  # about how far luck moves the gain
        if self.gain > (-chance if self.features == "words" else chance):
            return "textbook", f"there are only {labels}, and neighbours are alike enough for plain averaging"
        return "modern", "among the training labels, averaging over neighbours blurs what a node's own features say"

    def textbook(self) -> Values:
        """What the textbook network takes here, beyond its usual defaults."""
        few = {"weight_decay": 5e-3} if self.labels < _FEW else {}
        return {"width": 64, "dropout": 0.6, **few} if self.features == "words" else {}


def feature_kind(graph: Graph, features: str) -> Literal["ids", "words", "numbers"]:
    if features in ("one-hot", "learned"):
        return "ids"
    if features != "given" or graph.features is None or graph.num_features < _WORDS_FROM:
        return "numbers"
    some = sp.csr_array(graph.features[:: 1 + graph.num_nodes // 500])
    # A few measurements beside a column of many categories are sparse too, but no row can spare any of them.
    scattered = some.count_nonzero(axis=0) < some.shape[0] / 2
    return (
        "words" if some[:, scattered].nnz >= _WORDS_IN_A_ROW * some.shape[0] and scattered.mean() > 0.8 else "numbers"
    )


@cached(16)
def traits(dataset: Dataset, split: Split, seed: int, features: str) -> Traits:
    """Of a single graph with a target, under this split and this choice of features."""
    graph, parts = dataset.graph, node_parts(dataset.graph, split, seed)
    rows, kind = np.flatnonzero(parts == Part.TRAIN), feature_kind(graph, features)
    scarce = (
        _FEWEST
        <= len(rows)
        < (_MANY_FOR_WORDS if kind == "words" else min(_LABELS_FOR_A_NUMBER * graph.num_features, _MANY))
    )
    if not scarce or features != "given" or graph.features is None or graph.target is None:
        return Traits(len(rows), kind)
    joined = graph.adjacency(weighted=False, symmetric=True)[rows] * (
        parts <= Part.TRAIN if split.split == "inductive" else 1
    )
    joined = sp.csr_array(joined + sp.eye_array(graph.num_nodes, format="csr")[rows])
    heard = np.unique(joined.indices)
    x, mean = (
        sp.csr_array(graph.features[heard], dtype=np.float64),
        (joined / joined.sum(axis=1)[:, None]).tocsr()[:, heard],
    )
    own = np.searchsorted(heard, rows)
    x.data = np.nan_to_num(x.data)
    if kind == "words":
        x = sp.csr_array(x.sign() / np.sqrt(np.diff(x.indptr).clip(min=1))[:, None])
    else:
        spread = np.sqrt(((x[own] ** 2).mean(axis=0) - x[own].mean(axis=0) ** 2).clip(min=0))
        x = sp.csr_array(x / np.where(spread > 0, spread, np.inf))
    values = graph.target.values[rows]
    classes = values if graph.target.classes else np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
    return Traits(len(rows), kind, _separability(mean @ x, classes) - _separability(x[own], classes))


def _separability(x: sp.csr_array, classes: np.ndarray) -> float:
    """The mean recall of giving each row the class whose other rows' mean is nearest."""
    _, classes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    rows = np.arange(len(classes))
    means = (sp.csr_array((1 / counts[classes], (classes, rows))) @ x).toarray()
    distances = (x**2).sum(axis=1)[:, None] - 2 * (x @ means.T) + (means**2).sum(axis=1)
    # Taking a row out of its own class moves that mean away from it.
    distances[rows, classes] *= (counts / (counts - 1).clip(min=1e-3))[classes] ** 2
    distances -= np.bincount(classes, distances[rows, classes]) / counts / counts  # a small class's mean is noisier
    return float(np.mean((np.bincount(classes, distances.argmin(axis=1) == classes) / counts)[counts > 1]))


def modern(dataset: Dataset, model: type[ModelSettings], features: str, labels: int | None = None) -> Values:
    """A modern network's settings, cut down to what trains in a few minutes."""
    graph = dataset.graph
    values = _MODERN | (_FOR_NUMBERS if feature_kind(graph, features) == "numbers" else _FOR_WORDS)
    values |= model.modern_defaults()
    if sizes.is_large(graph) or (labels is not None and labels < _MANY):
        values["depth"] = min(values["depth"], 2 if sizes.is_large(graph) else 3)
    cuts = [("width", values["width"] // 2), ("epochs", 200), ("depth", 3), ("depth", 2), ("epochs", 100)]
    for name, value in [] if sizes.is_large(graph) else cuts:
        settings = model.checked({key: values[key] for key in model.settings() if key in values})
        if values["epochs"] * epoch_seconds(graph, settings) > _SECONDS:
            values[name] = min(values[name], value)
    return values


def for_molecules(dataset: Dataset, model: type[ModelSettings]) -> Values:
    """A modern network's settings on molecules. A larger set gets a narrower one, and fewer passes."""
    atoms, shape = dataset.graph.num_nodes, model.modern_defaults()
    width = 128 if 10_000 < atoms < 30_000 else 64
    epochs = int(np.clip(float(f"{3e8 / (atoms * width):.1g}"), 10, 150))
    values = _MODERN | _FOR_MOLECULES | shape | {"epochs": epochs, "patience": max(epochs // 3, 10)}
    return values | {"width": width * shape.get("width", 64) // 64, "graphs_per_step": 32 if atoms < 30_000 else 64}


def epoch_seconds(graph: Graph, model: ModelSettings) -> float:
    """About how long an epoch of a modern network takes on one core: dense work on nodes, and sparse work on edges."""
    on_nodes, on_edges = model.hidden_width * graph.num_nodes, model.message_work() * sizes.messages(graph)
    return model.depth * (4.5e-8 * on_nodes + 1.6e-10 * on_edges)
