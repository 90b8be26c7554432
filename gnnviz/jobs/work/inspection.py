"""Work on one node of a run. It needs torch."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from gnnviz import files
from gnnviz.analysis.what_if import Change, changed
from gnnviz.errors import TrainingError
from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.jobs.work import Progress
from gnnviz.models.pulse import listening
from gnnviz.runs import Store
from gnnviz.training import explain as explaining
from gnnviz.training import unroll as unrolling
from gnnviz.training.rebuilt import Rebuilt


def warm(progress: Progress, server: str) -> Arrays:
    """Does nothing, but a worker that has done it has imported torch."""
    return {}


def readings(progress: Progress, run: str, epoch: int, rows: list[int]) -> Arrays:
    """For ``Snapshot.from_arrays``: the layers at these nodes, which a large graph's stored snapshots may lack."""
    with listening(lambda share, doing: progress(share or 0, doing or "Working out the layers")):
        found = Rebuilt(Store().open(run), epoch).snapshot(np.unique(rows))
    changing, fixed = replace(found, output=None, pooled=None, parameters={}, rounded=False).to_arrays(exact=True)
    return changing | fixed


def unroll(progress: Progress, run: str, epoch: int, node: int, sample: int | None) -> Arrays:
    return {"tree": files.json_array(unrolling.unroll(Rebuilt(Store().open(run), epoch), node, sample))}


def explain(progress: Progress, run: str, epoch: int, node: int) -> Arrays:
    return explaining.explain(Rebuilt(Store().open(run), epoch), node, lambda done: progress(done, "GNNExplainer"))


@torch.no_grad()
def what_if(progress: Progress, run: str, epoch: int, changes: list[list[Any]]) -> Arrays:
    """The outcome for every node, or every graph of a set, ``before`` and ``after`` the changes."""
    model = Rebuilt(Store().open(run), epoch)
    graph = model.run.dataset.graph

    def outcome(of: Graph) -> np.ndarray:
        view = model.view_of(of)
        return model.outcome(view.outputs(model.network), view).numpy()

    before = outcome(graph)
    if not changes:
        return {"before": before, "after": before}
    progress(0.5, "Predicting")
    after = outcome(changed(graph, [Change(*change) for change in changes]))
    if not np.isfinite(after).all():
        raise TrainingError(
            "With these changes the network's numbers overflow. Undo the last, and try a smaller value."
        )
    return {"before": before, "after": after}
