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


def sample(task="node", seed=0):
    """A dataset for the task that has a public split, a split column, positions and a few unlabelled nodes."""
    if task == "graph":
        return gnnviz.load(f"shapes:graphs=20,seed={seed}")
    dataset = gnnviz.load(f"communities:nodes=60,classes=3,signal=3,seed={seed}")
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
