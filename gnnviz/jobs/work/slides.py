"""Work for the tour's slides. Each job covers all of a slide's settings, so that no control has to wait for one."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from gnnviz import files
from gnnviz.files import Arrays
from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.inspection.computation_graph import unroll
from gnnviz.jobs.work import Progress
from gnnviz.runs import Store

_DRAWN = ("node", "layer", "parent", "size", "omitted")


def _tree(model: Checkpoint, node: int, sample: int | None = None) -> list[dict[str, Any]]:
    return [{name: place.get(name) for name in _DRAWN} for place in unroll(model, node, sample)["places"]]


@torch.no_grad()
def renumbered(progress: Progress, run: str, numberings: int) -> Arrays:
    """The trained network on copies of its graph whose nodes are listed in other orders, of which the first is its own.

    ``orders[i]`` is the old row of each new one. ``outputs[i]`` and ``trees[i]`` go by the new rows.
    """
    model = Checkpoint(Store().open(run))
    graph, rng = model.run.dataset.graph, np.random.default_rng(0)
    orders = [np.arange(graph.num_nodes), *(rng.permutation(graph.num_nodes) for _ in range(numberings - 1))]
    outputs, trees = [], []
    for done, order in enumerate(orders):
        progress(done / numberings, "Renumbering the nodes")
        model.visible = model.visible_graph(graph.subgraph(order))
        outputs.append(model.outcome(model.visible.outputs(model.network)).numpy())
        trees.append([_tree(model, node) for node in range(graph.num_nodes)])
    return {"orders": np.array(orders), "outputs": np.array(outputs), "trees": files.json_array(trees)}


def sampled(progress: Progress, run: str, node: int, draws: int) -> Arrays:
    """A node's computation graph with its neighbours drawn as in training, from the seeds 0, 1, 2 and so on."""
    model = Checkpoint(Store().open(run))
    return {"trees": files.json_array([_tree(model, node, seed) for seed in range(draws)])}
