"""Tiny and degenerate graphs. Each is odd in the way that its name says, and its seed decides the rest."""

from dataclasses import replace

import numpy as np

from gnnviz.graphs import Dataset, Graph, Target
from tests.samples import TASK_VARIANTS

HUB = "hub of 50,000"
_CLASSES = ("a", "b", "c")


def _graph(rng, nodes, edges, directed=None):
    """With three features and up to three classes; perhaps directed, perhaps weighted, with a node unlabelled."""
    edges = np.array(edges, dtype=np.int64).reshape(-1, 2).T
    labels = np.where(np.arange(nodes) == 4, -1, np.arange(nodes) % 3)
    return Graph(
        [f"n{row}" for row in range(nodes)],
        edges,
        weights=rng.choice([0, 0.5, 1, 1e3], edges.shape[1]) if rng.random() < 0.5 else None,
        directed=rng.random() < 0.3 if directed is None else directed,
        features=rng.normal(size=(nodes, 3)) + labels[:, None],
        target=Target("kind", labels, _CLASSES[:nodes]),
    )


def _ordinary(rng):
    ring = [(node, (node + 1) % 24) for node in range(24)]
    return _graph(rng, 24, [*ring, *rng.integers(24, size=(16, 2))])


def _labelled(rng, labels, classes=_CLASSES):
    return replace(_ordinary(rng), target=Target("kind", labels, classes))


def _featured(rng, features):
    return replace(_ordinary(rng), features=features)


def _star(rng, leaves, directed=None):
    return _graph(rng, leaves + 1, np.c_[np.zeros(leaves), np.arange(1, leaves + 1)], directed)


def _with_gaps(rng):
    """One column is wholly empty, and so is one row."""
    features = np.where(rng.random((24, 3)) < 0.3, np.nan, rng.normal(size=(24, 3)))
    features[0] = features[:, 1] = np.nan
    return _featured(rng, features)


_MAKERS = {
    "one node": lambda rng: _graph(rng, 1, []),
    "a pair": lambda rng: _graph(rng, 2, [(0, 1)]),
    "no edges": lambda rng: _graph(rng, 3, []),
    "all lone nodes": lambda rng: _graph(rng, 30, []),
    "only loops": lambda rng: _graph(rng, 9, [(node, node) for node in range(9)]),
    "few edges": lambda rng: _graph(rng, 7, [(node, node + 1) for node in range(6)]),
    "complete": lambda rng: _graph(rng, 6, np.transpose(np.triu_indices(6, 1))),
    "outward star": lambda rng: _star(rng, 11, directed=True),
    "one class": lambda rng: _labelled(rng, np.zeros(24), ("a",)),
    "a class of one": lambda rng: _labelled(rng, np.where(np.arange(24) == rng.integers(24), 2, np.arange(24) % 2)),
    "no labels": lambda rng: replace(_ordinary(rng), target=None),
    "constant features": lambda rng: _featured(rng, np.full((24, 3), rng.choice([0, 1, 5e6]))),
    "missing features": _with_gaps,
    "all features missing": lambda rng: _featured(rng, np.full((24, 3), np.nan)),
    "no features": lambda rng: replace(_ordinary(rng), features=None, feature_names=()),
    HUB: lambda rng: _star(rng, 50_000),
}
ODD = tuple(_MAKERS)
TINY = tuple(name for name in ODD if name != HUB)

_FEW_EDGES = {"link": "needs at least 6 edges"}
_NO_EDGES = _FEW_EDGES | {"walk": "Random walks need edges"}
_ONE_CLASS = {"node": "of one class", "regression": "same value everywhere"}
# The tasks that a graph can't be trained for, each with words from the reason.
REFUSALS = {
    "one node": _NO_EDGES | _ONE_CLASS | {"infomax": "needs at least two"},
    "a pair": _FEW_EDGES,
    "no edges": _NO_EDGES,
    "all lone nodes": _NO_EDGES,
    "only loops": _FEW_EDGES,
    "complete": {"link": "already joined"},
    "one class": _ONE_CLASS | {"graph": "of one class"},
    "no labels": dict.fromkeys(("node", "regression", "graph"), "Nothing here has a label"),
}


def possible_tasks(name):
    return [task for task in TASK_VARIANTS if task not in REFUSALS.get(name, ())]


def odd_graph(name, seed=0):
    return _MAKERS[name](np.random.default_rng([seed, *name.encode()]))


def odd_dataset(name, task="node", seed=0):
    """For ``regression`` the classes become numbers. For ``graph`` it is a set of four such graphs, in two classes."""
    graph = odd_graph(name, seed)
    if task == "regression" and graph.target is not None:
        graph = replace(graph, target=Target("level", np.where(graph.target.known, graph.target.values, np.nan)))
    if task != "graph":
        return Dataset(name, graph)
    count = graph.num_nodes
    union = Graph(
        range(4 * count),
        np.hstack([graph.edges + copy * count for copy in range(4)]),
        weights=None if graph.weights is None else np.tile(graph.weights, 4),
        directed=graph.directed,
        features=None if graph.features is None else graph.features[np.tile(np.arange(count), 4)],
    )
    labels = {"one class": [0, 0, 0, 0], "a class of one": [0, 1, 0, 0], "no labels": [-1] * 4}.get(name, [0, 1, 0, 1])
    return Dataset(name, union, membership=np.arange(4).repeat(count), graph_target=Target("kind", labels, ("a", "b")))
