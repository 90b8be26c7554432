"""Work for the tour's slides. Each job covers all of a slide's settings, so that no control has to wait for one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gnnviz import files
from gnnviz.files import Arrays
from gnnviz.jobs.codecs import ARRAYS
from gnnviz.jobs.request import JobProgress, job
from gnnviz.runs import Store

if TYPE_CHECKING:
    from gnnviz.inspection.checkpoint import Checkpoint

_DRAWN = ("node", "layer", "parent", "size", "omitted")


def _tree(model: Checkpoint, node: int, sample: int | None = None) -> list[dict[str, object]]:
    from gnnviz.inspection.computation_graph import unroll

    return [{name: place.get(name) for name in _DRAWN} for place in unroll(model, node, sample)["places"]]


@job(ARRAYS)
def renumbered(progress: JobProgress, run: str, numberings: int) -> Arrays:
    """The trained network on copies of its graph whose nodes are listed in other orders, of which the first is its own.

    ``orders[i]`` is the old row of each new one. ``outputs[i]`` and ``trees[i]`` go by the new rows.
    """
    import torch

    from gnnviz.inspection.checkpoint import Checkpoint

    model = Checkpoint(Store().open(run))
    graph, rng = model.run.dataset.graph, np.random.default_rng(0)
    orders = [np.arange(graph.num_nodes), *(rng.permutation(graph.num_nodes) for _ in range(numberings - 1))]
    outputs, trees = [], []
    for done, order in enumerate(orders):
        progress(done / numberings, "Renumbering the nodes")
        model.visible = model.visible_graph(graph.subgraph(order))
        with torch.no_grad():
            outputs.append(model.outcome(model.visible.outputs(model.network)).numpy())
            trees.append([_tree(model, node) for node in range(graph.num_nodes)])
    return {"orders": np.array(orders), "outputs": np.array(outputs), "trees": files.json_array(trees)}


@job(ARRAYS)
def sampled(progress: JobProgress, run: str, node: int, draws: int) -> Arrays:
    """A node's computation graph with its neighbours drawn as in training, from the seeds 0, 1, 2 and so on."""
    from gnnviz.inspection.checkpoint import Checkpoint

    model = Checkpoint(Store().open(run))
    return {"trees": files.json_array([_tree(model, node, seed) for seed in range(draws)])}
