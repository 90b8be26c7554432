"""Small datasets that several test modules train on."""

from dataclasses import replace

import numpy as np

import gnnviz
from gnnviz.graphs import Part, Target

TASK_VARIANTS = {
    "node": {"task": "node"},
    "regression": {"task": "regression"},
    "link": {"task": "link"},
    "graph": {"task": "graph", "folds": 2},
    "infomax": {"task": "embed", "objective": "infomax"},
    "walk": {"task": "embed", "objective": "walk"},
}
# What learning scores on ``easy``. Guessing scores a third at most on classes, 0 on a regression and a half on links.
FLOORS = {"node": 0.8, "regression": 0.5, "link": 0.7, "graph": 0.7, "infomax": 0.7, "walk": 0.6}


def sample(task="node", seed=0, communities="classes=3,signal=3"):
    """A dataset for the task that has a public split, a split column, positions and a few unlabelled nodes."""
    if task == "graph":
        return gnnviz.load(f"shapes:graphs=20,seed={seed}")
    dataset = gnnviz.load(f"communities:nodes=60,{communities},seed={seed}")
    graph, rng = dataset.graph, np.random.default_rng(seed)
    parts = np.resize([Part.TRAIN, Part.VALIDATION, Part.TRAIN, Part.TEST], 60)
    unlabelled = np.arange(60) % 17 == 5
    if task == "regression":
        target = Target(
            "income", np.where(unlabelled, np.nan, 5e4 + 1e4 * graph.target.values + 100 * rng.normal(size=60))
        )
    else:
        target = replace(graph.target, values=np.where(unlabelled, -1, graph.target.values))
    column = np.array(["", "Train", "val", "test "], dtype=object)[parts]
    graph = replace(graph, target=target, splits=parts, columns={"fold": column}, positions=rng.random((60, 2)))
    return replace(dataset, graph=graph, origin="")


def easy(task):
    """Any model can learn it in a few epochs, since the features and the edges both give the classes away."""
    dataset = sample(task, communities="classes=5,homophily=1,degree=4")
    classes = dataset.target.values[dataset.membership] if dataset.many else np.arange(60) // 12
    features = np.eye(5)[classes] + np.random.default_rng(0).normal(0, 0.1, (len(classes), 5))
    return replace(dataset, graph=replace(dataset.graph, features=features, feature_names=()), origin="")
